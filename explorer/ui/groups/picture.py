"""The middle of the workspace: the product, a line that explains it, and the chosen witness."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedWidget, QWidget

from explorer.groups.exhibit import Exhibit, Finding
from explorer.ui.groups.board import CENTRED, Attention, Placed
from explorer.ui.groups.product_view import OrderBars, ProductGrid
from explorer.ui.groups.verdicts import breakable
from explorer.ui.widgets.controls import box, button, column, label, row


class Picture(QWidget):
    def __init__(self, attention: Attention, retry: Callable[[], object]) -> None:
        super().__init__()
        self._attention = attention
        self._legend = ""
        self.grid, self.bars = ProductGrid(attention), OrderBars()
        self.title, self.caption = label(look="strong"), label(look="muted")
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setMinimumHeight(2 * self.caption.fontMetrics().lineSpacing())
        self.heading = box(column(self.title, self.caption, spacing=2, margin=9), "bar")
        self.written, self.message = label(), label(look="muted")
        self.written.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.written.setContentsMargins(14, 6, 14, 10)
        self.message.setAlignment(CENTRED)
        self.retry = button("Analyse Again", retry)
        self._scrolls = [_scrolled(self.grid), _scrolled(self.bars)]
        self._waiting = box(column(None, self.message, row(None, self.retry, None), None))
        self._pages = QStackedWidget()
        for page in (self._waiting, *self._scrolls):
            self._pages.addWidget(page)
        layout = column(self._pages, self.written, spacing=0)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self.grid.chosen.connect(lambda: self._reveal(self.grid.placed[self.grid.current]))

    def say(self, message: str, *, offer_retry: bool = False) -> None:
        """What is shown while there is no result."""
        self.message.setText(message)
        self.retry.setVisible(offer_retry)

    def set_exhibit(self, exhibit: Exhibit | None) -> None:
        self.title.setText("Subgroup product")
        if exhibit is None:
            self._legend = ""
            self._pages.setCurrentWidget(self._waiting)
            return
        self.title.setText(exhibit.title)
        self._legend = _legend(exhibit)
        self.grid.set_grid(exhibit.grid, len(exhibit.orbit_labels))
        self.bars.set_bars(exhibit.bars)
        self._pages.setCurrentWidget(self._scrolls[exhibit.grid is None])

    def set_finding(self, finding: Finding | None) -> None:
        witness = finding.witness if finding else None
        self._attention.marks = witness.marks if witness else {}
        marked = [each for each in self.grid.placed if self._attention.mark_of(each.tile)]
        if not marked:  # the points of a group file are not in the grid, which should stay legible
            self._attention.marks = {}
        self._attention.changed.emit()
        self.written.setText(breakable(witness.written) if witness else "")
        self.written.setVisible(bool(self.written.text()))
        if finding and marked and not self.written.text():
            statement = finding.statement
            self.caption.setText(breakable(f"{statement.condition}: {statement.sentence}"))
        else:
            self.caption.setText(self._legend)
        if marked:
            self._reveal(marked[-1])

    def _reveal(self, placed: Placed) -> None:
        centre = placed.area.center().toPoint()
        self._scrolls[0].ensureVisible(centre.x(), centre.y(), 20, 20)


def _scrolled(widget: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidget(widget)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for part in (widget, area.viewport()):
        part.setAutoFillBackground(False)
    return area


def _legend(exhibit: Exhibit) -> str:
    if not (grid := exhibit.grid):
        return "There are too many products to draw. The bars show sizes, on a logarithmic scale."
    if exhibit.letter:
        parts = [f"Each cell is {exhibit.letter} after a move from each subgroup, last one first."]
    elif grid.columns[0].wires:
        parts = ["Each cell is a product, with every point wired down to its image."]
    else:
        parts = ["Each cell is a product. Point at it to read its cycles."]
    if grid.repeats:
        parts.append("Hatched cells repeat an earlier one.")
    if grid.missing:
        parts.append("Dashed ones are missing.")
    if len(parts) == 1 and exhibit.letter:
        parts.append("Click a letter to see its orbits.")
    return " ".join(parts)
