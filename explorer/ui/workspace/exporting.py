"""A workspace's export menu, and the saving and copying that its entries do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from explorer.core.errors import InputError
from explorer.core.jobs import Job, as_job
from explorer.core.runner import Lane
from explorer.core.tables import rows_as_text, write_rows
from explorer.ui.widgets.controls import literal
from explorer.ui.widgets.exports import Exportable, Exporter
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.pictures import PICTURE_KINDS, Picture, are_slow, save_png
from explorer.ui.widgets.report import Chapter, report_pieces, write_report
from explorer.ui.widgets.worker_painting import painting_job
from explorer.ui.workspace.host import Host

T = TypeVar("T")


class Exports(Exporter):
    """A workspace's `export_menu`, and what its entries do."""

    def __init__(self, workspace: QWidget, host: Host, notice: Notice) -> None:
        super().__init__(workspace)
        self._workspace, self._host, self._notice = workspace, host, notice
        self.is_stale: Callable[[], bool] = lambda: False
        """Whether the screen still shows a result of earlier inputs, which must not be exported."""
        self.menu = QMenu("&Export", workspace)
        self.always: list[QAction] = []
        """The entries after those for what is in view."""
        self.menu.aboutToShow.connect(self.refresh)
        self.menu_wanted.connect(self.fill)

    def attempt(self, export: Callable[[], object]) -> None:
        """Export what is in view, unless it is stale. The notice says why an export failed."""
        if self.is_stale():
            self._notice.refuse("This view is still being worked out. Export it once it is done.")
        else:
            self._notice.attempt(export)

    def in_view(self) -> list[Exportable]:
        """List the marked widgets that are in view, the largest picture first."""
        marks = self._workspace.findChildren(Exportable)
        return sorted(
            (mark for mark in marks if mark.widget.isVisibleTo(self._workspace)),
            key=lambda mark: (not mark.pictured, -mark.widget.width() * mark.widget.height()),
        )

    def refresh(self) -> None:
        self.menu.clear()
        for old in self.menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            old.deleteLater()
        for mark in self.in_view():
            title = literal(mark.title[:60])
            self.fill(self.menu.addMenu(title), mark)
        self.menu.addSeparator()
        self.menu.addActions(self.always)

    def fill(self, menu: QMenu, mark: Exportable) -> None:
        entries: dict[str, Callable[[Exportable], None]] = {}
        if mark.pictured:
            entries |= {"Save Picture…": self._save_picture, "Copy Picture": self._copy_picture}
        if mark.tabled:
            what = "Numbers" if mark.pictured else "Table"
            entries |= {f"Save {what} as CSV…": self._save_rows, f"Copy {what}": self._copy_rows}
        for text, act in entries.items():
            menu.addAction(text, partial(self.attempt, partial(act, mark)))
        menu.addActions(mark.more)

    def save_main_picture(self) -> None:
        self.attempt(lambda: self._save_picture(self._main()))

    def copy_main_picture(self) -> None:
        self.attempt(lambda: self._copy_picture(self._main()))

    def save(
        self, name: str, kinds: Mapping[str, Sequence[str]], write: Callable[[Path], object]
    ) -> None:
        """Ask where to, write there, and say how it went."""

        def act() -> None:
            if path := self.ask(name, kinds):
                write(path)
                self._confirm(path)

        self.attempt(act)

    def save_report(self, title: str, chapters: Callable[[], Iterable[Chapter]]) -> None:
        """Save the report. The widgets are read in one go, so that it is of one moment."""

        def act() -> None:
            if path := self.ask(title, {"Web page": (".html",)}):
                pieces = report_pieces(title, chapters())
                slow = are_slow(*(piece for piece in pieces if isinstance(piece, Picture)))
                self.write_pictures(path, partial(write_report, pieces), slow=slow)

        self._notice.attempt(act)

    def ask(self, name: str, kinds: Mapping[str, Sequence[str]]) -> Path | None:
        return self._host.choose_destination(name[:80], kinds)

    def write_in_background(
        self,
        path: Path,
        job: Callable[..., Job[object]],
        *arguments: object,
        lane: Lane = Lane.PROCESS,
    ) -> None:
        """Write a file that takes long, in a job that is listed and can be cancelled."""
        ticket = self._host.jobs.start(
            lane,
            job,
            *arguments,
            title=f"Saving {path.name}",
            done=lambda _: self._confirm(path),
            failed=self._notice.report,
        )
        ticket.writes = path.name

    def write_pictures(self, path: Path, write: Callable[[Path], object], *, slow: bool) -> None:
        """Run a `write` that paints. If it is slow it runs in a process, and so must pickle."""
        if slow:
            self.write_in_background(path, painting_job(partial(write, path)))
        else:
            write(path)
            self._confirm(path)

    def _confirm(self, path: Path) -> None:
        self._notice.confirm(f"Saved {path}")

    def _main(self) -> Exportable:
        if main := next((mark for mark in self.in_view() if mark.pictured), None):
            return main
        raise InputError("There is no picture in view.")

    def _save_picture(self, mark: Exportable) -> None:
        picture = _shown(mark, mark.picture())
        if not (path := self.ask(mark.title, PICTURE_KINDS)):
            return
        if path.suffix.lower() == ".png":
            self.write_in_background(path, as_job, save_png, picture.image(), path, lane=Lane.QUICK)
        else:
            picture = picture.recorded()
            self.write_pictures(path, picture.save, slow=are_slow(picture))

    def _copy_picture(self, mark: Exportable) -> None:
        picture, data = _shown(mark, mark.picture()), QMimeData()
        data.setImageData(picture.image())
        picture = picture.recorded()
        if not (slow := are_slow(picture)):
            data.setData("image/svg+xml", picture.data(".svg"))
        QGuiApplication.clipboard().setMimeData(data)
        how = " as an image. To have it in lines, save it as SVG or PDF." if slow else ""
        self._notice.confirm(f"Copied {mark.title}{how}")

    def _save_rows(self, mark: Exportable) -> None:
        write = partial(write_rows, rows=_shown(mark, mark.rows()))
        self.save(mark.title, {"CSV table": (".csv",)}, write)

    def _copy_rows(self, mark: Exportable) -> None:
        QGuiApplication.clipboard().setText(rows_as_text(_shown(mark, mark.rows()), "\t"))
        self._notice.confirm(f"Copied {mark.title}")


def _shown(mark: Exportable, content: T | None) -> T:
    if not content:
        raise InputError(f"There is nothing in “{mark.title}” yet.")
    return content
