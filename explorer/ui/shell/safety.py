"""What keeps the process alive when Python code misbehaves inside Qt."""

import ctypes
import gc
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from types import FunctionType, TracebackType
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from explorer.core.errors import ExplorerError
from explorer.ui.shell.window import MainWindow


class Collector(QTimer):
    """Collects garbage on the GUI thread: on a job's thread it would destroy widgets and crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.timeout.connect(self._collect)
        self.start(500)

    def _collect(self) -> None:
        # A full collection takes a tenth of a second once torch is loaded, so it waits for a lull.
        windows = QApplication.topLevelWidgets()
        busy = any(isinstance(each, MainWindow) and each.jobs.active for each in windows)
        counts = zip(gc.get_count(), (700, 10, 100 if busy else 5), strict=True)
        due = [age for age, (count, most) in enumerate(counts) if count > most]
        if 2 in due:
            collect_everything()
        elif due:
            gc.collect(max(due))


def collect_everything() -> None:
    gc.collect()
    if sys.platform == "linux":  # glibc keeps each thread's peak until it is asked to give it back
        getattr(ctypes.CDLL(None), "malloc_trim", bool)(0)


class ErrorHook(QObject):
    """As `sys.excepthook`, turns an error that escaped a slot into a message in the window."""

    _caught = Signal(BaseException)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._seen: set[str] = set()
        self._window = window
        # Queued, since the error may come from the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self._caught.emit(error)

    def _show(self, error: BaseException) -> None:
        text = "".join(traceback.format_exception(error))
        # Showing or dismissing the message repaints, which would bring a painting error back.
        if text not in self._seen or "paintEvent" not in text:
            self._seen.add(text)
            self._window.report(error)
            if sys.stderr and not isinstance(error, ExplorerError):
                sys.stderr.write(text)


def guard_event_handlers() -> None:
    """Send errors in the event handlers of every Python subclass of QObject to `sys.excepthook`.

    If one raises during a call from Python, such as `show()` or `grab()`, PySide 6.12 leaves the
    error pending, drops a reference to each handler that it looks up next, and crashes.
    """
    known: list[type] = [QObject]
    for kind in known:
        known += kind.__subclasses__()
        _guard(kind)

    def on_subclass(kind: Any, /, **options: object) -> None:
        super(QObject, kind).__init_subclass__(**options)
        _guard(kind)

    QObject.__init_subclass__ = classmethod(on_subclass)  # type: ignore[assignment, method-assign]


def _guard(kind: type) -> None:
    qt_bases = [base for base in kind.__mro__ if base.__module__.startswith("PySide6")]
    for name, member in list(vars(kind).items()):
        handles_events = name.endswith("Event") or name in ("event", "eventFilter")
        overrides = handles_events and any(hasattr(base, name) for base in qt_bases)
        if overrides and isinstance(member, FunctionType):
            setattr(kind, name, _reporting(member))


def _reporting(handler: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(handler)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return handler(*arguments, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return False

    return guarded
