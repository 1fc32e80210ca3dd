"""What all pages of a group share: the verdicts beside them, and the orbits below them."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QSpinBox

from explorer.groups.document import GroupsDocument
from explorer.groups.group_file import GroupFile
from explorer.groups.views.overview import Overview
from explorer.groups.views.tiles import Tile
from explorer.groups.views.witnesses import Witness
from explorer.groups.vision.document import Setup
from explorer.ui.groups.orbit_rows import OrbitRows
from explorer.ui.groups.tile_view import Highlights
from explorer.ui.groups.verdicts import MEANINGS, ConditionCard, breakable
from explorer.ui.groups.witness_player import WitnessPlayer
from explorer.ui.kit import Panel
from explorer.ui.widgets.controls import box, column, label, leave_undo_to_window, row, scroll_to
from explorer.ui.widgets.history import History
from explorer.ui.widgets.panels import scrolling
from explorer.ui.widgets.report import Chapter
from explorer.ui.workspace.context import Context

_NO_VERDICT = "There is no verdict yet."
_SEARCHES = ("lattice", "splittings")


class GroupFindings(QObject):
    changed = Signal()
    """The selection, or the witness on show, has changed."""

    def __init__(self, context: Context[GroupsDocument], model_setup: History[Setup]) -> None:
        super().__init__(context)
        self._context, self.model_setup = context, model_setup
        self.overview: Overview | None = None
        self.shown_witness: str | None = None
        self.highlights = Highlights(self)
        self.written = label()
        self.written.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._build_orbits()
        self._build_verdicts()

    def _build_orbits(self) -> None:
        self.player, self.orbits = WitnessPlayer(), OrbitRows(self.highlights)
        self.point = QSpinBox()
        self.orbits.chosen.connect(self.choose)
        self.point.setAccessibleName("Point whose orbits are shown")
        self.point.setToolTip("The point whose orbits are shown")
        self.point.valueChanged.connect(lambda number: self._select(number - 1))
        leave_undo_to_window(self.point)
        self.orbit_panel = Panel(
            "Orbits",
            "Everything that each subgroup can make of the selected object. Click a tile, or use "
            "the arrow keys, to select another. ∩ marks what two subgroups both reach. The "
            "stabiliser counts the subgroup's elements that leave the object looking as it did.",
            self.orbits,
        )
        self.orbit_panel.body.setSpacing(2)
        heading = self.orbit_panel.body.itemAt(0)
        assert heading is not None
        heading.layout().insertWidget(2, self.point)  # type: ignore[union-attr]
        rows = scrolling(column(self.orbit_panel, None, margin=6))
        self.timeline = box(row(column(self.player, None, margin=9), rows, spacing=0))

    def _build_verdicts(self) -> None:
        self.headline, self.summary = label(look="title"), label(_NO_VERDICT, "muted")
        self.names, self.departure = label(), label(look="muted")
        self.cards = {name: ConditionCard(name, self.highlights) for name in MEANINGS}
        for name, card in self.cards.items():
            card.clicked.connect(partial(self.toggle_witness, name))
        self.verdicts = Panel(
            "Verdict",
            "A1 to A3 together say that each element of G is exactly one product of the "
            "subgroups' moves, and that moves of different subgroups commute. The others are "
            "about the objects, which can stay entangled although G splits. "
            "Click a verdict to see its witness.",
            self.headline,
            self.summary,
            self.names,
            self.departure,
            *self.cards.values(),
            self.written,
        )
        self.written.hide()

    def set_overview(self, overview: Overview | None) -> None:
        if overview is self.overview:
            return
        before, self.overview = self.overview, overview
        self.highlights.pointed = None
        self.headline.setText(overview.overall.headline if overview else "")
        self.summary.setText(overview.overall.sentence if overview else _NO_VERDICT)
        self.names.setText(overview.names.stated() if overview else "")
        self.names.setVisible(bool(self.names.text()))
        for name, card in self.cards.items():
            card.set_finding(overview.findings.get(name) if overview else None)
        self.point.setVisible(bool(overview and isinstance(overview.document, GroupFile)))
        self.point.blockSignals(True)
        self.point.setRange(1, overview.action.size if overview else 1)
        self.point.blockSignals(False)
        same = before and overview and before.action.size == overview.action.size
        self._select(self.highlights.point if same else 0)
        # After a change to φ, what the user wants to see is where it breaks.
        broken = (
            overview
            and overview.document.moved
            and overview.findings["B2"].statement.holds is False
        )
        self.show_witness("B2" if broken and self._context.page == "phi" else None)

    def chapters(self) -> Iterator[Chapter]:
        said = [each.text() for each in (self.summary, self.names, self.departure)]
        yield Chapter(self.headline.text(), [*said, self.verdicts, self.written.text()])
        yield Chapter(self.orbit_panel.title.text(), [self.orbits])

    def scroll_to_verdict(self) -> None:
        scroll_to(self.verdicts.title)

    # Selection and witnesses

    def choose(self, tile: Tile) -> None:
        self._select(tile.point, tile)
        self.show_witness(None)

    def highlight(self, twins: frozenset[object]) -> None:
        self.highlights.selected = twins
        self.highlights.changed.emit()

    def _select(self, point: int, chosen: Tile | None = None) -> None:
        self.highlights.point = point
        if not (overview := self.overview):
            self.orbit_panel.title.setText("Orbits")
            self.orbits.set_orbits([], "")
            self.player.rest_on(None)
            return
        tile, naming = overview.tiles.point(point), overview.tiles.naming
        self.highlights.selected = frozenset(each.twin for each in (tile, chosen) if each)
        self.point.blockSignals(True)
        self.point.setValue(point + 1)
        self.point.blockSignals(False)
        self.orbit_panel.title.setText(f"Orbits of {naming.point(point)}"[:60])
        self.orbits.set_orbits(overview.orbits(point), naming.noun)
        self.player.rest_on(tile)
        self._tell_views()

    def _tell_views(self) -> None:
        self.highlights.changed.emit()
        self.changed.emit()

    def turn_witness(self, steps: int) -> None:
        """Show the witness of the next verdict, or of the one before."""
        names = [None, *(it for it in self.cards if self.overview and it in self.overview.findings)]
        name = names[(names.index(self.shown_witness) + steps) % len(names)]
        self.toggle_witness(name)

    def toggle_witness(self, name: str | None) -> None:
        self.show_witness(None if name == self.shown_witness else name)
        if not (self.overview and name and self.shown_witness and self.highlights.marks):
            return
        view, of_file = self._context.page, isinstance(self.overview.document, GroupFile)
        if name in ("B2", "bijective") and self.overview.can_draw_phi:
            self._context.show_page("phi")
        elif name[0] != "A" and (of_file or view in _SEARCHES):
            self._context.show_page("orbits")
        elif name[0] == "A" and view in ("orbits", "phi", *_SEARCHES):
            self._context.show_page("product")

    def show_witness(self, name: str | None) -> None:
        finding = self.overview.findings.get(name) if self.overview and name else None
        witness = finding.witness if finding else Witness()
        if finding or self.shown_witness:
            self.shown_witness = name if finding else None
            for condition, card in self.cards.items():
                card.set_selected(condition == self.shown_witness)
        if name and finding:
            self.cards[name].body.addWidget(self.written)
            scroll_to(self.cards[name])
        self.highlights.marks = witness.marks
        self.player.play(witness)
        self.written.setText(breakable(witness.written))
        self.written.setVisible(bool(witness.written))
        if witness.point is not None:
            self._select(witness.point)
        else:
            self._tell_views()
