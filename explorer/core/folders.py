"""Where the application keeps things between runs."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "COMPOSITIONALITY_EXPLORER_HOME"
_NAME = "compositionality-explorer"


def settings_folder() -> Path:
    return _chosen("settings") or platformdirs.user_config_path(_NAME, appauthor=False)


def data_folder() -> Path:
    """For what would be missed: plugins, and unsaved work."""
    return _chosen("data") or platformdirs.user_data_path(_NAME, appauthor=False)


def cache_folder() -> Path:
    """For what can be computed again: checkpoints, and unpacked data sets."""
    return _chosen("cache") or platformdirs.user_cache_path(_NAME, appauthor=False)


def _chosen(part: str) -> Path | None:
    home = os.environ.get(HOME_VARIABLE)
    return Path(home, part) if home else None
