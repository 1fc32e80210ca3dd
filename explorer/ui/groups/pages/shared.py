"""What the pages of a scene or a group have in common."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from explorer.core.jobs import Job
from explorer.core.runner import Lane
from explorer.groups.analysis import GroupSettings
from explorer.groups.chain import Group
from explorer.groups.document import GroupsDocument
from explorer.groups.encoder import Encoder
from explorer.groups.group_file import GroupFile
from explorer.groups.lattice import Subgroup
from explorer.groups.notation import amount
from explorer.groups.table import ORDER, CayleyTable
from explorer.groups.views.overview import Overview, make_overview
from explorer.groups.views.tiles import Tile
from explorer.ui.groups.findings import GroupFindings
from explorer.ui.groups.verdicts import breakable
from explorer.ui.widgets.controls import button, column, label, row
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.page import Page

T = TypeVar("T")

# Beyond these a search would hold up the window, and gets a process.
_QUICK_DEGREE, _QUICK_ORDER = 12, 24
_LISTED_ORDER = 64  # beyond it a search is listed in the jobs dock


class GroupPage(Page[GroupsDocument]):
    """A title and a caption over one picture of the document's `Overview`."""

    def __init__(
        self, context: Context[GroupsDocument], findings: GroupFindings, name: str, picture: QWidget
    ) -> None:
        super().__init__(context)
        self.name, self.shared, self.highlights = name, findings, findings.highlights
        self.overview: Overview | None = None
        """None until the document as it is now has been analysed."""
        self._presented: Overview | None = None
        self.title, self.caption = label(name, "strong"), label(look="muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        # A caption that follows the pointer must not move the picture under it.
        self.caption.setFixedHeight(2 * self.caption.fontMetrics().lineSpacing() + 2)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.tools = row()
        self.stop = button("Cancel", lambda: context.jobs.cancel(name))
        self.stop.hide()
        top = row(self.title, self.tools, self.stop)
        top.setStretchFactor(self.title, 1)
        heading = column(top, self.caption, spacing=2)
        heading.setContentsMargins(12, 8, 12, 0)
        layout = column(heading, self.area.holding(picture), spacing=0)
        layout.setStretchFactor(self.area, 1)
        self.arrange(layout)
        findings.changed.connect(self._follow_if_shown)

    def draw(self) -> None:
        self.overview = None
        self.stop.hide()
        self.overview = overview = self._analyse()
        if overview is not self._presented:
            self._presented = None
        self.shared.set_overview(overview)
        if self._presented is None:
            self.explain(self.name, "")
            self.present(overview)
            self._presented = overview
        self.follow()

    def _analyse(self) -> Overview:
        document = self.document
        assert not isinstance(document, Encoder)
        lane, title = Lane.QUICK, ""
        if isinstance(document, GroupFile) and document.decomposition.degree > _QUICK_DEGREE:
            # A listed job would blank the picture after each drag in φ.
            lane, title = Lane.PROCESS, "" if document.moved else f"Analysing {document.name}"
        job = make_overview, document, GroupSettings()
        return self.context.ask("overview", *job, lane=lane, title=title)

    def clear(self) -> None:
        """Remove an old result's verdicts, at the moment that its picture goes."""
        if self.in_view and not self.overview:
            self._presented = None
            self.explain(self.name, "")
            self.shared.set_overview(None)

    def _follow_if_shown(self) -> None:
        if self.in_view and self.overview and self.overview is self._presented:
            self.follow()

    def present(self, overview: Overview) -> None:
        """Show a new overview, or raise `NoResult`."""
        raise NotImplementedError

    def follow(self) -> None:
        """Catch up with the selection, and with the witness on show."""

    def search(self, job: Callable[[Group], Job[T]], overview: Overview) -> T:
        """Ask for the result of a search through G that the user can cancel."""
        if not (group := overview.group):
            raise too_large(overview, ORDER.most)
        lane = Lane.QUICK if group.order <= _QUICK_ORDER else Lane.PROCESS
        title = self.name if group.order > _LISTED_ORDER else ""
        try:
            return self.context.ask(self.name, job, group, inputs=overview, lane=lane, title=title)
        except NoResult as missing:
            self.stop.setVisible(lane is Lane.PROCESS and missing.awaited is not None)
            raise

    def explain(self, title: str, caption: str) -> None:
        self.title.setText(title)
        self.caption.setText(breakable(caption))

    def parts(self) -> Sequence[Part]:
        return [self.title.text(), self.caption.text(), self.area]


def too_large(overview: Overview, most: int) -> NoResult:
    return NoResult(
        f"This view takes groups of up to {most:,} elements, fewer on very many points, and "
        f"the order of G is {amount(overview.order)}. Verdicts and orbits have no such limit."
    )


def generated(overview: Overview, table: CayleyTable, subgroup: Subgroup) -> str:
    """Name a subgroup by its generators."""
    names = (brief(overview.tiles.element(table.elements[each])) for each in subgroup.generators)
    return f"⟨{', '.join(names) or 'e'}⟩"


def brief(tile: Tile) -> str:
    """An element's name, short enough for a caption."""
    return "e" if tile.name == "()" else tile.name if len(tile.name) < 30 else tile.name[:28] + "…"
