"""What the workspace's views share: the document, and a way to ask for results."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from explorer.core.errors import ExplorerError, InputError, explain
from explorer.core.jobs import Job, Progress
from explorer.core.runner import Lane
from explorer.core.settings import Settings
from explorer.roles.document import Document
from explorer.ui.widgets.controls import box, button, column, label, row
from explorer.ui.widgets.form import SettingsForm
from explorer.ui.widgets.history import History
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.workspace import Host, Workspace

T = TypeVar("T")
S = TypeVar("S", bound=Settings)


class Desk(Workspace):
    """The workspace, as its pages know it."""

    page_wanted = Signal(str)

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.history = History(self.undo_stack, Document(), self.redraw)

    @property
    def document(self) -> Document:
        return self.history.value

    def commit(self, text: str, **changes: Any) -> None:
        self.adopt(text, replace(self.document, **changes))

    def adopt(self, text: str, document: Document) -> None:
        if document != self.document:
            self.history.commit(text, document)

    def redraw(self) -> None:
        raise NotImplementedError

    def without_roles(self) -> str:
        if self.running("training"):
            return "Training is under way. This view fills in when ROLE has learned the roles."
        return "This model has no roles yet. Press “Learn roles only”."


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


class Page(QObject):
    """One view: a `picture` for the middle and `side` panels for the right."""

    picture: QWidget
    side: list[QWidget]

    def __init__(self, desk: Desk) -> None:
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


class FoldedForm(QWidget, Generic[S]):
    """A settings form whose rarer fields are folded away. It refuses bad values in place."""

    changed = Signal(Settings)

    def __init__(self, settings: S, usual: tuple[str, ...]) -> None:
        super().__init__()
        rare = tuple(name for name in type(settings).model_fields if name not in usual)
        self._names = tuple(filter(None, (usual, rare)))
        self.forms = [SettingsForm(settings, names) for names in self._names]
        self.refusal = Notice()
        self.more = button("More settings", self._unfold)
        self.more.setFlat(True)
        self.setLayout(column(*self.forms, self.more, self.refusal))
        self._shown = settings
        (self.forms[1] if rare else self.more).hide()
        for form in self.forms:
            form.edited.connect(self.accept)

    def editor(self, name: str) -> Any:
        return self.forms[name not in self._names[0]].editor(name)

    def show_settings(self, settings: S) -> None:
        """What is half typed stays, unless the settings themselves have changed."""
        if settings != self._shown:
            self._shown = settings
            self.refusal.hide()
            for form in self.forms:
                form.set_value(settings)

    def accept(self) -> bool:
        """Announce what the forms hold, or say what is wrong with it."""
        settings = self._shown
        try:
            for form, names in zip(self.forms, self._names, strict=True):
                settings = settings.but(form.value().model_dump(include=set(names)))
        except InputError as error:
            self.refusal.report(error)
            return False
        self.refusal.hide()
        if settings != self._shown:
            self.changed.emit(settings)
        return True

    def _unfold(self) -> None:
        folded = self.forms[1].isHidden()
        self.forms[1].setVisible(folded)
        self.more.setText("Fewer settings" if folded else "More settings")
