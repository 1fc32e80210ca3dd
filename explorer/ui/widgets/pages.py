"""The views of a workspace that has several, and how they ask for their results."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from explorer.core.errors import ExplorerError, explain
from explorer.core.jobs import Job, Progress
from explorer.core.runner import Lane
from explorer.ui.widgets.controls import box, button, column, label, row
from explorer.ui.widgets.workspace import Workspace

T = TypeVar("T")
W = TypeVar("W", bound=Workspace)


class Stage(QStackedWidget):
    """A result, or in its place a sentence and perhaps a button."""

    def __init__(self, content: QLayout) -> None:
        super().__init__()
        self.message = label(look="muted")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._act: Callable[[], object] = lambda: None
        self.button = button("", lambda: self._act(), primary=True)
        self.addWidget(
            box(column(None, self.message, row(None, self.button, None), None, margin=30))
        )
        self.addWidget(box(content))
        self.say("")

    def say(self, message: str, action: str = "", act: Callable[[], object] = lambda: None) -> None:
        self.message.setText(message)
        self.button.setText(action)
        self.button.setVisible(bool(action))
        self._act = act
        self.setCurrentIndex(0)

    def reveal(self) -> None:
        self.setCurrentIndex(1)


class Page(QObject, Generic[W]):
    """One view: a `picture` for the middle and `side` panels for the right."""

    picture: QWidget
    side: list[QWidget]

    def __init__(self, desk: W) -> None:
        super().__init__(desk)
        self.desk = desk
        self._asked: dict[str, tuple[object, ...]] = {}

    def refresh(self) -> None:
        """Called while the page is in view, whenever the document may have changed."""
        raise NotImplementedError

    def wait(
        self, message: str, action: str = "", act: Callable[[], object] = lambda: None
    ) -> None:
        """Show this in place of the results."""
        raise NotImplementedError

    def ask(
        self,
        key: str,
        function: Callable[..., Job[T]],
        *arguments: object,
        done: Callable[[T], object],
        title: str = "",
        lane: Lane = Lane.QUICK,
        improved: Callable[[T], object] | None = None,
    ) -> None:
        """Run a job, unless its result for these arguments is on screen or on its way."""
        if self._asked.get(key) == arguments:
            return
        self._asked[key] = arguments

        def again() -> None:
            self.forget(key)
            self.refresh()

        def progressed(progress: Progress) -> None:
            if progress.message and not improved:
                self.wait(f"{progress.message}…")

        def failed(error: BaseException) -> None:
            self.wait(explain(error))
            if not isinstance(error, ExplorerError):
                self.desk.notice.report(error)

        def ended() -> None:
            if ticket.state == "cancelled" and self._asked.get(key) is arguments:
                self.wait("Cancelled.", "Start again", again)

        if title:
            self.wait("Waiting for the other training…" if lane is Lane.TRAINING else "Working…")
        ticket = self.desk.start(
            lane,
            function,
            *arguments,
            key=key,
            title=title,
            done=done,
            failed=failed,
            progressed=progressed,
            improved=improved or (lambda partial: None),
            ended=ended,
        )

    def forget(self, *keys: str) -> None:
        for key in keys:
            self._asked.pop(key, None)
            self.desk.cancel(key)
