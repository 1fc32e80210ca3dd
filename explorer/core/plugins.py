"""Filling the registry: the built-in parts and the plugins each offer `register(registry)`."""

import importlib
import importlib.metadata
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from explorer.core.errors import ExplorerError, explain
from explorer.core.folders import data_folder
from explorer.core.registry import Registry

API_VERSION = 1
ENTRY_POINT_GROUP = "compositionality_explorer.plugins"
FOLDER_VARIABLE = "COMPOSITIONALITY_EXPLORER_PLUGINS"
# In the environment, so that worker processes inherit it.
DISABLE_VARIABLE = "COMPOSITIONALITY_EXPLORER_NO_PLUGINS"

_SUBJECTS = ("graphs", "groups", "roles", "learning", "generalization")


class Plugin(NamedTuple):
    name: str
    error: str | None


def registry() -> Registry:
    """This process's registry."""
    return _loaded()[0]


def plugins() -> list[Plugin]:
    """Every plugin that was found, loaded or not."""
    return _loaded()[1]


def user_folder() -> Path:
    return data_folder() / "plugins"


def load() -> tuple[Registry, list[Plugin]]:
    """A new registry. A plugin that fails in any way adds nothing, and harms no other."""
    filled = Registry()
    for subject in _SUBJECTS:
        for package in ("explorer", "explorer.ui"):
            importlib.import_module(f"{package}.{subject}").register(filled)
    found = () if os.environ.get(DISABLE_VARIABLE) else _discover()
    return filled, [Plugin(name, _try(filled, import_it)) for name, import_it in found]


_loaded = cache(load)


def _try(filled: Registry, import_it: Callable[[], ModuleType]) -> str | None:
    try:
        with filled._all_or_nothing():
            module = import_it()
            wanted = getattr(module, "API_VERSION", API_VERSION)
            if wanted != API_VERSION:
                raise ExplorerError(f"it needs API version {wanted}, and this is {API_VERSION}")
            if not hasattr(module, "register"):
                raise ExplorerError("it has no register(registry) function")
            module.register(filled)
    except (Exception, SystemExit) as error:
        return explain(error)
    return None


def _discover() -> Iterator[tuple[str, Callable[[], ModuleType]]]:
    for bundled in pkgutil.iter_modules(importlib.import_module("explorer.plugins").__path__):
        yield bundled.name, partial(importlib.import_module, f"explorer.plugins.{bundled.name}")
    for point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP):
        yield point.name, partial(importlib.import_module, point.module)
    for folder in filter(None, (str(user_folder()), os.environ.get(FOLDER_VARIABLE))):
        for module in pkgutil.iter_modules([folder]):
            file = f"{module.name}/__init__.py" if module.ispkg else f"{module.name}.py"
            yield module.name, partial(_import_file, module.name, Path(folder, file))


def _import_file(name: str, path: Path) -> ModuleType:
    # The prefix keeps a plugin called `json` or `tree` from shadowing a library.
    spec = importlib.util.spec_from_file_location(f"explorer_plugin_{name}", path)
    if spec is None or spec.loader is None:
        raise ExplorerError(f"{path} cannot be imported")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
