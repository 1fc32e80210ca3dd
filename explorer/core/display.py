"""Whether there is a screen for a window. Without one Qt aborts the process, a notebook's too."""

import os
import sys

from explorer.core.errors import ExplorerError

_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, _VARIABLES))


def require_display() -> None:
    if not has_display():
        raise ExplorerError("There is no display for the window: DISPLAY is not set.")
