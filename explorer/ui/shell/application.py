"""Starting Qt, and what keeps the process alive and responsive."""

import gc
import signal
import sys
import traceback
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from explorer.core.errors import ExplorerError, InputError
from explorer.core.runner import Lane
from explorer.ui.shell.preferences import Preferences
from explorer.ui.shell.window import TITLE, MainWindow


def application() -> QApplication:
    """The process's Qt application, set up on the first call."""
    existing = QApplication.instance()
    qt = existing if isinstance(existing, QApplication) else QApplication(sys.argv[:1])
    if qt.findChild(_Collector) is None:
        qt.setApplicationName(TITLE)
        qt.setStyle("Fusion")
        _Collector(qt)
        # The GUI thread needs the GIL back hundreds of times a frame; the default wait is 5 ms.
        sys.setswitchinterval(0.0005)
    return qt


class _Collector(QTimer):
    """Collects garbage on the GUI thread: on a job's thread it would destroy widgets and crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self.timeout.connect(self._collect)
        self.start(500)

    def _collect(self) -> None:
        counts = zip(gc.get_count(), gc.get_threshold(), strict=True)
        if due := [age for age, (count, most) in enumerate(counts) if count > most]:
            gc.collect(max(due))


class ErrorHook(QObject):
    """As `sys.excepthook`, turns an error that escaped a slot into a message in the window."""

    _caught = Signal(BaseException)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._last = ""
        self._window = window
        # Queued, since the error may come from the middle of painting.
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self._caught.emit(error)

    def _show(self, error: BaseException) -> None:
        text = "".join(traceback.format_exception(error))
        if text != self._last or not self._window.notice.text():  # or a repaint would loop
            self._last = text
            self._window.report(error)
            if sys.stderr and not isinstance(error, ExplorerError):
                sys.stderr.write(text)


def run(file: Path | None, workspace: str | None, screenshot: Path | None) -> None:
    qt = application()
    window = MainWindow(Preferences())
    sys.excepthook = ErrorHook(window)
    failures: list[BaseException] = []
    if screenshot:
        window.failed.connect(failures.append)
    window.show()
    if file:
        window.open(file)
    if workspace:
        if file:
            settle(window)
        window.show_page(workspace)
    if screenshot is None:
        signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
        qt.exec()
        window.shut_down()
        return
    settle(window)
    picture = window.grab()
    window.shut_down()
    if failures:
        raise failures[0]
    if not picture.save(str(screenshot)):
        raise InputError(f"{screenshot}: cannot write a picture there; name a .png in a folder")


def settle(window: MainWindow) -> None:
    """Run the event loop until every job but training has ended and its results are drawn."""
    quiet = 0
    while quiet < 3:
        loop = QEventLoop()
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        busy = any(ticket.lane is not Lane.TRAINING for ticket in window.jobs.active)
        quiet = 0 if busy else quiet + 1
    window.jobs_dock.refresh()
