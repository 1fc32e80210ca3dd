"""The multiplication table, arranged by the cosets of one component."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
)
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from explorer.groups.document import GroupsDocument
from explorer.groups.notation import component
from explorer.groups.permutations import Mask
from explorer.groups.table import CayleyTable
from explorer.groups.views.overview import MOST_DRAWN, Overview
from explorer.groups.views.tiles import Tile
from explorer.ui.groups.findings import GroupFindings
from explorer.ui.groups.pages.shared import GroupPage, brief, too_large
from explorer.ui.groups.tile_painting import paint_symbol
from explorer.ui.groups.tile_view import Highlights
from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import set_items
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.layers import Layer, paint_cells
from explorer.ui.widgets.panels import scrolling
from explorer.ui.workspace.context import Context

_MARGIN, _LARGEST = 8, 52
_SYMBOLS_FROM = 12  # a cell's side in pixels


class TableGrid(QWidget):
    """The picture of the table. Its headings are row −1 and column −1."""

    chosen = Signal(Tile)
    moved = Signal()

    def __init__(self, highlights: Highlights) -> None:
        super().__init__()
        self.highlights = highlights
        self.tiles: list[Tile] = []
        self.cells = np.zeros((0, 0), dtype=np.intp)
        self.commuting: Mask = np.zeros((0, 0), dtype=bool)
        self.at: tuple[int, int] | None = None
        """The row and the column under the pointer or the keyboard."""
        self.tints_noncommuting = False
        """Whether colour tells the pairs that do not commute, and not the cosets."""
        self._coset = 1
        self._layer = Layer(self, self._paint_cells)
        self.setAccessibleName("Multiplication table")
        as_picture(self, "Multiplication table", self._rows)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        highlights.changed.connect(self.update)

    def set_table(self, table: CayleyTable, tiles: list[Tile], subgroup: list[int]) -> None:
        order = table.by_cosets(subgroup)
        self.tiles, self._coset, self.at = [tiles[each] for each in order], len(subgroup), None
        self.cells = np.argsort(order)[table.products[np.ix_(order, order)]]
        self.commuting = table.commuting[np.ix_(order, order)]
        self.setMinimumSize(*[2 * (len(order) + 2) + 2 * _MARGIN] * 2)
        self._layer.drop()

    def _rows(self) -> Rows:
        names = [tile.name for tile in self.tiles]
        yield "row · column", *names
        for name, line in zip(names, self.cells.tolist(), strict=True):
            yield name, *(names[element] for element in line)

    @property
    def _side(self) -> int:
        room = min(self.width(), self.height()) - 2 * _MARGIN
        return max(2, min(_LARGEST, int(room / (len(self.tiles) + 1.2))))

    @property
    def has_corners(self) -> bool:
        return self._side >= _SYMBOLS_FROM

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.moved.emit()

    def area(self, row: int, column: int) -> QRectF:
        side, count = self._side, len(self.tiles)
        x, y = ((room - (count - 1) * side) // 2 for room in (self.width(), self.height()))
        gap = side // 5  # after the headings
        return QRectF(
            x + column * side - gap * (column < 0), y + row * side - gap * (row < 0), side, side
        )

    def _go(self, at: tuple[int, int] | None) -> None:
        self.at = at
        self.highlights.point_at(self.tiles[self.cells[at]].twin if at else None)
        self.moved.emit()
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        offset = (event.position() - self.area(0, 0).topLeft()) / self._side
        inside = all(-1.2 <= each < len(self.tiles) for each in (offset.x(), offset.y()))
        self._go((max(0, int(offset.y())), max(0, int(offset.x()))) if inside else None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self.at and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(self.tiles[self.cells[self.at]])

    def leaveEvent(self, event: QEvent) -> None:
        self._go(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS:
            super().keyPressEvent(event)
            return
        (across, down), (row, column) = ARROWS[Qt.Key(event.key())], self.at or (0, 0)
        at = (row + down) % len(self.tiles), (column + across) % len(self.tiles)
        self._go(at)
        self.chosen.emit(self.tiles[self.cells[at]])

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, highlights = colours(), self.highlights
        with QPainter(self) as painter:
            self._layer.draw(painter)
            lit = [
                (each, tile.twin == highlights.pointed)
                for each, tile in enumerate(self.tiles)
                if tile.twin == highlights.pointed
                or (
                    highlights.mark_of(tile)
                    if highlights.marks
                    else tile.twin in highlights.selected
                )
            ]
            corner, side = self.area(0, 0), self._side
            for element, pointed in lit[: 1 + 2000 // len(self.tiles)]:
                painter.setPen(QPen(theme.accent, 1.5 if side >= _SYMBOLS_FROM else 1))
                painter.setBrush(faded(theme.accent, 0.3 if pointed else 0))
                places = (np.argwhere(self.cells == element) * side).tolist()
                painter.drawRects([corner.translated(x, y) for y, x in places])
            if self.at:
                row, column = self.at
                painter.setPen(QPen(theme.text, 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRects([self.area(*at) for at in (self.at, (row, -1), (-1, column))])

    def _paint_cells(self, painter: QPainter) -> None:
        theme, side, count = colours(), self._side, len(self.tiles)
        # The tints are pale under a symbol.
        shares = (0.26, 0.5, 0.12) if side >= _SYMBOLS_FROM else (0.65, 1, 0.3)
        cosets = [
            theme.tint(theme.nth(index), shares[index // len(theme.series) % 3])
            for index in range(count // self._coset)
        ]
        if self.tints_noncommuting:
            tints, chosen = [theme.tint(theme.bad, shares[0]), theme.surface], self.commuting * 1
        else:
            tints, chosen = cosets, self.cells // self._coset
        pixels = np.array([each.rgb() for each in tints], np.uint32)[chosen]
        whole = self.area(0, 0).united(self.area(count - 1, count - 1))
        paint_cells(painter, whole, pixels)
        for index in range(count):
            for area in (self.area(-1, index), self.area(index, -1)):
                painter.fillRect(area, cosets[index // self._coset])
        painter.setPen(QPen(theme.canvas, 2 if side >= _SYMBOLS_FROM else 0.5))
        for at in range(self._coset * side, count * side, self._coset * side):
            painter.drawLine(whole.topLeft() + QPointF(at, 0), whole.bottomLeft() + QPointF(at, 0))
            painter.drawLine(whole.topLeft() + QPointF(0, at), whole.topRight() + QPointF(0, at))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.bad)
        size = max(3, side / 4)
        corner = QPolygonF([QPointF(side - size, 0), QPointF(side, 0), QPointF(side, size)])
        for row, column in np.argwhere(~self.commuting).tolist() if self.has_corners else ():
            painter.drawPolygon(corner.translated(whole.topLeft() + QPointF(column, row) * side))
        inset = side * 0.18
        for row in range(-1, count) if side >= _SYMBOLS_FROM else ():
            for column in range(-1 + (row < 0), count):
                tile = self.tiles[self.cells[max(row, 0), max(column, 0)]]
                paint_symbol(
                    painter, self.area(row, column).adjusted(inset, inset, -inset, -inset), tile
                )


class TablePage(GroupPage):
    def __init__(self, context: Context[GroupsDocument], findings: GroupFindings) -> None:
        self.grid, self.cosets = TableGrid(findings.highlights), QComboBox()
        super().__init__(context, findings, "Multiplication table", scrolling(self.grid))
        self.cosets.setAccessibleName("Arrange by the cosets of")
        self.cosets.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.cosets.activated.connect(self._arrange)
        self.clashes = QCheckBox("Tint non-commuting")
        self.clashes.toggled.connect(self._arrange)
        self.tools.addWidget(self.clashes)
        self.tools.addWidget(self.cosets)
        self.grid.chosen.connect(findings.choose)
        self.grid.moved.connect(self._describe)

    def present(self, overview: Overview) -> None:
        count, before = len(overview.subgroup_orders), self.cosets.currentIndex()
        names = [f"Cosets of {component(index)}" for index in range(count)]
        set_items(self.cosets, names, before if 0 <= before < count else 0)
        self.cosets.setVisible(overview.table is not None)
        self.clashes.setVisible(overview.table is not None)
        if not overview.table:
            raise too_large(overview, MOST_DRAWN)
        self._arrange()

    def _arrange(self) -> None:
        if not ((overview := self.overview) and (table := overview.table)):
            return
        members = table.numbers(overview.members(self.cosets.currentIndex()))
        self.grid.tints_noncommuting = self.clashes.isChecked()
        self.grid.set_table(table, overview.elements, members)
        self._describe()

    def _describe(self) -> None:
        if not (self.overview and self.overview.table):
            return
        grid, caption = self.grid, "Row times column"
        if not grid.tints_noncommuting:
            caption += ", tinted by coset: the blocks are plain if the subgroup is normal"
        if not (clashes := int((~grid.commuting).sum()) // 2):
            caption += ". All pairs commute."
        elif grid.has_corners or grid.tints_noncommuting:
            caption += f". Marked cells are the {clashes:,} pairs that do not commute."
        else:
            caption += f". There are {clashes:,} pairs that do not commute."
        if at := grid.at:
            a, b, ab, ba = (brief(grid.tiles[i]) for i in (*at, grid.cells[at], grid.cells.T[at]))
            other = "They commute." if grid.commuting[at] else f"But {b} · {a} = {ba}."
            caption = f"{a} · {b} = {ab}. {other}"
        self.explain(self.name, caption)
