"""Pictures and tables on their way out. Mark a widget once, and its workspace does the rest."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QMimeData, QObject, QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QAbstractScrollArea, QMenu, QWidget

from explorer.core.errors import InputError
from explorer.core.jobs import Job, as_job
from explorer.core.runner import Lane
from explorer.core.tables import rows_as_text, write_rows
from explorer.ui.widgets.controls import literal
from explorer.ui.widgets.offstage import painting_job
from explorer.ui.widgets.pictures import PICTURE_KINDS, Picture, are_slow, save_png

if TYPE_CHECKING:
    from explorer.ui.widgets.workspace import Workspace

T = TypeVar("T")
W = TypeVar("W", bound=QWidget)
Rows = Iterable[Sequence[object]]
"""The first is the header."""
Title = str | Callable[[], str]

_HERE = Qt.FindChildOption.FindDirectChildrenOnly


def as_picture(widget: W, title: Title, rows: Callable[[], Rows] | None = None) -> W:
    """Let a widget be saved and copied as it looks. `rows` gives the numbers behind it."""
    Exportable(widget, title, rows, pictured=True)
    return widget


def as_table(widget: W, title: Title, rows: Callable[[], Rows] | None = None) -> W:
    """Let a widget be saved and copied as rows. Those of an item view need not be given."""
    if rows is None:
        if not isinstance(widget, QAbstractItemView):
            raise TypeError(f"as_table needs the rows of a {type(widget).__name__}")
        rows = partial(_rows_in, widget)
    Exportable(widget, title, rows, pictured=False)
    return widget


def _rows_in(view: QAbstractItemView) -> Rows:
    model = view.model()
    columns = range(model.columnCount())
    yield [model.headerData(place, Qt.Orientation.Horizontal) for place in columns]
    for line in range(model.rowCount()):
        yield [model.index(line, place).data() for place in columns]


class Exportable(QObject):
    """The mark, which lives as a child of its widget. A later mark replaces an earlier."""

    def __init__(
        self, widget: QWidget, title: Title, rows: Callable[[], Rows] | None, *, pictured: bool
    ) -> None:
        if earlier := self.on(widget):
            widget.customContextMenuRequested.disconnect(earlier._pop_up)
            earlier.setParent(None)
        super().__init__(widget)
        self.widget, self.pictured, self._title, self._rows = widget, pictured, title, rows
        self.more: list[QAction] = []
        """Further ways to export it."""
        self.begin_menu: Callable[[QMenu], object] = lambda menu: None
        """Adds what the right-click menu offers before the exports."""
        widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        widget.customContextMenuRequested.connect(self._pop_up)

    @staticmethod
    def on(widget: QWidget) -> "Exportable | None":
        return widget.findChild(Exportable, options=_HERE)

    @property
    def title(self) -> str:
        return self._title if isinstance(self._title, str) else self._title()

    @property
    def tabled(self) -> bool:
        return self._rows is not None

    def picture(self) -> Picture | None:
        return Picture.of(self.widget).trimmed() if self.pictured else None

    def rows(self) -> list[list[object]]:
        """Nothing, unless there is more than a header."""
        given = self._rows() if self._rows else ()
        rows = [["" if cell is None else cell for cell in cells] for cells in given]
        return rows if len(rows) > 1 else []

    def _pop_up(self, at: QPoint) -> None:
        widget, menu = self.widget, QMenu(self.widget)
        menu.aboutToHide.connect(menu.deleteLater)
        self.begin_menu(menu)
        menu.addSeparator()
        owner: QObject | None = widget
        while owner is not None and not isinstance(getattr(owner, "exports", None), Exports):
            owner = owner.parent()
        if owner is not None:
            owner.exports.fill(menu, self)  # type: ignore[attr-defined]
        ground = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        menu.popup(ground.mapToGlobal(at))


class Exports(QObject):
    """A workspace's `export_menu`, and what its entries do."""

    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.menu = QMenu("&Export", workspace)
        self.always: list[QAction] = []
        """The entries after those for what is in view."""
        self.menu.aboutToShow.connect(self.refresh)

    def in_view(self) -> list[Exportable]:
        """The largest picture first."""
        marks = self._workspace.findChildren(Exportable)
        return sorted(
            (mark for mark in marks if mark.widget.isVisibleTo(self._workspace)),
            key=lambda mark: (not mark.pictured, -mark.widget.width() * mark.widget.height()),
        )

    def refresh(self) -> None:
        self.menu.clear()
        for old in self.menu.findChildren(QMenu, options=_HERE):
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
            menu.addAction(text, partial(self._workspace.attempt, partial(act, mark)))
        menu.addActions(mark.more)

    def save_main_picture(self) -> None:
        self._workspace.attempt(lambda: self._save_picture(self._main()))

    def copy_main_picture(self) -> None:
        self._workspace.attempt(lambda: self._copy_picture(self._main()))

    def save(
        self, name: str, kinds: Mapping[str, Sequence[str]], write: Callable[[Path], object]
    ) -> None:
        """Ask where to, write there, and say how it went."""

        def act() -> None:
            if path := self.ask(name, kinds):
                write(path)
                self._confirm(path)

        self._workspace.attempt(act)

    def ask(self, name: str, kinds: Mapping[str, Sequence[str]]) -> Path | None:
        return self._workspace.host.choose_destination(name[:80], kinds)

    def write_in_background(
        self,
        path: Path,
        job: Callable[..., Job[object]],
        *arguments: object,
        lane: Lane = Lane.PROCESS,
    ) -> None:
        """For a file that takes long. The job is listed, and can be cancelled."""
        ticket = self._workspace.host.jobs.start(
            lane,
            job,
            *arguments,
            title=f"Saving {path.name}",
            done=lambda _: self._confirm(path),
            failed=self._workspace.notice.report,
        )
        ticket.writes = path.name

    def write_pictures(self, path: Path, write: Callable[[Path], object], *, slow: bool) -> None:
        """For a `write` that paints. If it is slow it runs in a process, and so must pickle."""
        if slow:
            self.write_in_background(path, painting_job(partial(write, path)))
        else:
            write(path)
            self._confirm(path)

    def _confirm(self, path: Path) -> None:
        self._workspace.notice.confirm(f"Saved {path}")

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
        self._workspace.notice.confirm(f"Copied {mark.title}{how}")

    def _save_rows(self, mark: Exportable) -> None:
        write = partial(write_rows, rows=_shown(mark, mark.rows()))
        self.save(mark.title, {"CSV table": (".csv",)}, write)

    def _copy_rows(self, mark: Exportable) -> None:
        QGuiApplication.clipboard().setText(rows_as_text(_shown(mark, mark.rows()), "\t"))
        self._workspace.notice.confirm(f"Copied {mark.title}")


def _shown(mark: Exportable, content: T | None) -> T:
    if not content:
        raise InputError(f"There is nothing in “{mark.title}” yet.")
    return content
