"""Starting Qt and running the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, QLoggingCategory, QTimer
from PySide6.QtWidgets import QApplication

from explorer.core.errors import InputError
from explorer.core.runner import Lane
from explorer.ui.shell.preferences import Preferences
from explorer.ui.shell.safety import Collector, ErrorHook, guard_event_handlers
from explorer.ui.shell.window import TITLE, MainWindow


def application() -> QApplication:
    """The process's Qt application, set up on the first call."""
    existing = QApplication.instance()
    qt = existing if isinstance(existing, QApplication) else QApplication(sys.argv[:1])
    if qt.findChild(Collector) is None:
        qt.setApplicationName(TITLE)
        qt.setStyle("Fusion")
        Collector(qt)
        guard_event_handlers()
        # The GUI thread needs the GIL back hundreds of times a frame; the default wait is 5 ms.
        sys.setswitchinterval(0.0005)
    return qt


def run(file: Path | None, workspace: str | None, screenshot: Path | None) -> None:
    qt = application()
    window = MainWindow(Preferences())
    sys.excepthook = ErrorHook(window)
    failures: list[BaseException] = []
    if screenshot:
        window.failed.connect(failures.append)
        # The offscreen platform warns of each window feature that it lacks.
        QLoggingCategory.setFilterRules("default.warning=false")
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
    qt.processEvents()  # for any error in painting it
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
