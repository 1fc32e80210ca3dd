"""The base of every workspace."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QUndoStack
from PySide6.QtWidgets import QMenu, QWidget

from explorer.core.jobs import Job, Progress
from explorer.core.project import Section
from explorer.core.runner import Lane
from explorer.ui.widgets.actions import Shortcut, make_action
from explorer.ui.widgets.jobs import Ticket
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.report import Chapter
from explorer.ui.workspace.columns import Columns
from explorer.ui.workspace.exporting import Exports
from explorer.ui.workspace.host import Host
from explorer.ui.workspace.jobs import KeyedJobs

T = TypeVar("T")


class Workspace(QWidget):
    """Override the hooks at the end. A workspace lives as long as its project.

    After building it, the shell calls `restore` if the project has its section. Otherwise it calls
    `open_default`, unless the workspace was built to open an example or a file.
    """

    edited = Signal()
    """Emit after a change that should be saved but is not on the undo stack."""

    def __init__(self, host: Host) -> None:
        super().__init__(host.parent)
        self.host = host
        self.undo_stack = QUndoStack(self)
        self.notice = Notice()
        self.menu = QMenu(self)
        self.edit_menu = QMenu(self)
        """Its actions join Undo and Redo in the Edit menu."""
        self._keyed_jobs = KeyedJobs(self, host.jobs, self.notice.report)
        self.exports = exports = Exports(self, host, self.notice)
        self.export_menu = exports.menu
        """Lists the marked pictures and tables that are in view, and then the report."""
        self.export_action = make_action(
            self, "Save the Main Picture…", exports.save_main_picture, "Ctrl+E", icon="save"
        )
        exports.always = [
            self.export_action,
            make_action(self, "Copy the Main Picture", exports.copy_main_picture, "Ctrl+Shift+C"),
            make_action(self, "Report as HTML…", self._save_report),
        ]
        self.export_menu.addActions(exports.always)

    def arrange(
        self,
        picture: QWidget,
        *,
        inputs: Sequence[QWidget],
        findings: Sequence[QWidget],
        toolbar: QWidget | None = None,
        timeline: QWidget | None = None,
    ) -> None:
        """Inputs on the left, findings on the right, and time below the picture."""
        self.notice.float_over(Columns(self).fill(picture, inputs, findings, toolbar, timeline))

    def add_action(
        self, text: str, slot: Callable[[], object], *shortcuts: Shortcut, icon: str = ""
    ) -> QAction:
        """Add an entry to this workspace's menu."""
        action = make_action(self, text, slot, *shortcuts, icon=icon)
        self.menu.addAction(action)
        return action

    def add_export(self, text: str, slot: Callable[[], object], *shortcuts: Shortcut) -> QAction:
        """Add an entry to the export menu, for a file that is neither a picture nor a table."""
        action = make_action(self, text, slot, *shortcuts)
        self.export_menu.insertAction(self.exports.always[-1], action)
        self.exports.always.insert(-1, action)
        return action

    def _save_report(self) -> None:
        title = f"{self.menu.title().replace('&', '')} report".strip()
        self.exports.save_report(title, self.chapters)

    def attempt(self, act: Callable[[], object]) -> None:
        """Do something that may be refused. The notice then says why."""
        self.notice.attempt(act)

    def start(
        self,
        lane: Lane,
        function: Callable[..., Job[T]],
        *arguments: object,
        done: Callable[[T], object],
        key: str = "",
        title: str = "",
        failed: Callable[[BaseException], object] | None = None,
        progressed: Callable[[Progress], object] = lambda progress: None,
        improved: Callable[[T], object] = lambda partial: None,
        ended: Callable[[], object] = lambda: None,
    ) -> Ticket:
        """Run a job as `KeyedJobs.start` does. `improved` receives each partial result."""

        def report(progress: Progress) -> None:
            progressed(progress)
            if progress.partial is not None:
                improved(progress.partial)

        return self._keyed_jobs.start(
            lane,
            function,
            *arguments,
            key=key,
            title=title,
            done=done,
            failed=failed,
            progressed=report,
            ended=ended,
        )

    def running(self, key: str) -> bool:
        return self._keyed_jobs.running(key)

    def cancel(self, key: str) -> None:
        self._keyed_jobs.cancel(key)

    def open_default(self) -> None:
        """Show what a new project starts with."""

    def open_example(self, name: str) -> None:
        """Show an example that was registered for this workspace, as one undo step."""

    def open_content(self, content: Any) -> None:
        """Show what one of this workspace's file formats has read, as one undo step."""

    def contents(self) -> Sequence[Any]:
        """Return what is open here and could be of use elsewhere, as plain data."""
        return ()

    def chapters(self) -> Iterable[Chapter]:
        """Return the report's content. Unless this is overridden, it is what is in view."""
        return [Chapter("", [self])]

    def restore(self, section: Section) -> None:
        """Take up what `save` returned. If this raises, the section is kept as it was."""

    def save(self) -> Section | None:
        """Return its part of the project file. Another thread writes it, so do not change it."""
        return None

    def save_later(self) -> Callable[[], Section | None]:
        """Return a function that gives what `save` gives now. Override it if `save` is slow."""
        section = self.save()
        return lambda: section
