"""Collecting garbage on the GUI thread: on a job's thread it would destroy widgets and crash.

A full collection takes a tenth of a second once torch is loaded. So what lasts is frozen, and is
looked at again only in a lull: when a project has closed, or the user is in another window.
"""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from explorer.ui.shell.window import MainWindow

_FEW, _MANY = 700, 20_000  # new objects
_SHORTEST_REST, _LONGEST_REST = 20, 1000  # ticks between full collections; only busy ones count


class Collector(QTimer):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ticks = 0
        self._projects: set[int] = set()
        """Those that were open at some time since the last full collection."""
        self.timeout.connect(self.collect)
        self.start(500)

    def collect(self) -> None:
        windows = [it for it in QApplication.topLevelWidgets() if isinstance(it, MainWindow)]
        projects = {id(each.project) for each in windows}
        self._projects |= projects
        closed = self._projects != projects
        wanted = closed or QApplication.activeWindow() is None
        lull = not any(each.jobs.active for each in windows)
        new = gc.get_count()[0]
        self._ticks += new > _FEW or closed
        if self._ticks > (_SHORTEST_REST if wanted and lull else _LONGEST_REST):
            self._ticks, self._projects = 0, projects
            collect_everything()
        elif new > _FEW:
            gc.collect()
            if new > _MANY or self._ticks % 10 == 0:
                gc.freeze()


def collect_everything() -> None:
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    if sys.platform == "linux":  # glibc keeps each thread's peak until it is asked to give it back
        getattr(ctypes.CDLL(None), "malloc_trim", bool)(0)
