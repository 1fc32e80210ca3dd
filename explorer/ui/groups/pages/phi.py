"""The cells of Y, with each object where φ puts it. Dragging an object changes φ."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen

from explorer.groups.coordinates import Cell, Moved, Placement
from explorer.groups.document import GroupsDocument
from explorer.groups.group_file import GroupFile
from explorer.groups.notation import SUBSCRIPTS, amount
from explorer.groups.views.diagrams import sides
from explorer.groups.views.overview import MOST_CELLS, Overview
from explorer.groups.views.tiles import Tiles, coordinate
from explorer.ui.groups.findings import GroupFindings
from explorer.ui.groups.pages.shared import GroupPage
from explorer.ui.groups.tile_view import Caption, Highlights, Placed, TileView, paint_tile
from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import button
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.panels import scrolling
from explorer.ui.workspace.context import Context, NoResult

_SMALLEST, _LARGEST = 28, 92
_MARGIN, _GAP, _TITLE = 10, 8, 22


class PhiGrid(TileView):
    dropped = Signal(int, object, bool)
    """An object, its new cell, and whether it changes places with what is there."""

    def __init__(self, highlights: Highlights) -> None:
        super().__init__(highlights, "Cells of Y")
        self.dims_unmarked = True
        self.cells: dict[Cell, QRectF] = {}
        self._shown: tuple[Placement, Tiles] | None = None
        self._empty: list[QRectF] = []
        self._objects = 0  # the tiles before the headings, in the order of their points
        self._grabbed: tuple[int, QPointF] | None = None
        self._carried_to: QPointF | None = None
        as_picture(self, "Cells of Y", self._rows)

    def _rows(self) -> Rows:
        if self._shown:
            placement, tiles = self._shown
            yield "object", *map(_y, range(len(placement.shape)))
            for point, cell in enumerate(placement.phi.tolist()):
                yield tiles.naming.point(point), *(None if at < 0 else at for at in cell)

    def set_placement(self, placement: Placement, tiles: Tiles) -> None:
        self._shown, self._grabbed, self._carried_to = (placement, tiles), None, None
        self.refresh()

    def arrange(self) -> None:
        if not self._shown:
            return
        placement, tiles = self._shown
        shape, (down, across) = placement.shape, sides(placement.shape)
        rows, columns = (list(product(*(range(shape[i]) for i in axes))) for axes in (down, across))
        held: dict[Cell, list[int]] = {}
        for point, cell in enumerate(placement.phi.tolist()):
            held.setdefault(tuple(cell), []).append(point)
        loose = held.pop((-1,) * len(shape), [])
        wide = len(down) + len(columns)
        per_line = max(wide, 12)
        high = len(across) + len(rows) + math.ceil(len(loose) / per_line)
        spare_x, spare_y = 2 * (_MARGIN + _TITLE), 2 * _MARGIN + (_GAP + _TITLE) * (1 + bool(loose))
        widest = max(wide, min(per_line, len(loose)))
        self.setMinimumSize(widest * _SMALLEST + spare_x, high * _SMALLEST + spare_y)
        room = min((self.width() - spare_x) // widest, (self.height() - spare_y) // high)
        side = max(_SMALLEST, min(_LARGEST, room))
        left = (self.width() - wide * side - _GAP - _TITLE) // 2
        top = (self.height() - high * side - spare_y) // 2 + _MARGIN + _TITLE
        x, y = left + len(down) * side + _GAP, top + len(across) * side + _GAP

        self.cells, objects = {}, {}
        for (i, row), (j, column) in product(enumerate(rows), enumerate(columns)):
            places = dict(zip((*down, *across), (*row, *column), strict=True))
            cell = tuple(places[axis] for axis in range(len(shape)))
            area = self.cells[cell] = QRectF(x + j * side, y + i * side, side, side)
            points = held.get(cell, [])
            count = math.ceil(math.sqrt(len(points)))
            for index, point in enumerate(points):
                part = side / count
                corner = area.topLeft() + QPointF(index % count, index // count) * part
                objects[point] = Placed(
                    QRectF(corner.x(), corner.y(), part, part), tiles.point(point)
                )
        self._empty = [area for cell, area in self.cells.items() if len(held.get(cell, ())) != 1]
        below = y + len(rows) * side + _GAP
        if loose:
            self.captions.append(Caption(QRectF(0, below, self.width(), _TITLE), "In no cell"))
        start = (self.width() - min(per_line, len(loose)) * side) // 2
        for index, point in enumerate(loose):
            i, j = divmod(index, per_line)
            area = QRectF(start + j * side, below + _TITLE + i * side, side, side)
            objects[point] = Placed(area, tiles.point(point), "missing")
        self.placed, self._objects = [objects[point] for point in sorted(objects)], len(objects)

        def heading(axis: int, place: int, x: float, y: float) -> Placed:
            tile = coordinate(tiles, axis, place, placement.axes[axis][place])
            return Placed(QRectF(x, y, side, side), tile, subgroup=axis, note=f"In {_y(axis)}")

        for k, axis in enumerate(down):
            title = QRectF(left + k * side, y - _TITLE, side, _TITLE)
            self.captions.append(Caption(title, _y(axis), subgroup=axis, strong=True))
            self.placed += [
                heading(axis, row[k], left + k * side, y + i * side) for i, row in enumerate(rows)
            ]
        for k, axis in enumerate(across):
            title = QRectF(x + len(columns) * side, top + k * side, _TITLE + 4, side)
            self.captions.append(Caption(title, _y(axis), subgroup=axis, strong=True))
            self.placed += [
                heading(axis, it[k], x + j * side, top + k * side) for j, it in enumerate(columns)
            ]

    def paint_ground(self, painter: QPainter) -> None:
        painter.setPen(QPen(colours().line, 1, Qt.PenStyle.DashLine))
        for area in self._empty:
            painter.drawRoundedRect(area.adjusted(3, 3, -3, -3), 6, 6)

    def _cell_at(self, at: QPointF) -> Cell | None:
        return next((cell for cell, area in self.cells.items() if area.contains(at)), None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.index_at(event.position())
        if (
            index is not None
            and index < self._objects
            and event.button() == Qt.MouseButton.LeftButton
        ):
            self._grabbed = index, event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self._grabbed:
            super().mouseMoveEvent(event)
        elif self._carried_to or (event.position() - self._grabbed[1]).manhattanLength() > 4:
            self._carried_to = event.position()
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grabbed, carried = self._grabbed, self._carried_to
        self._grabbed = self._carried_to = None
        self.update()
        if grabbed and carried is not None:
            swap = not event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._drop(grabbed[0], event.position(), swap=swap)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if not (shifted and event.key() in ARROWS and self.current < self._objects):
            super().keyPressEvent(event)
            return
        here, last = self.placed[self.current].area.center(), list(self.cells.values())[-1]
        step = QPointF(*ARROWS[Qt.Key(event.key())]) * last.width()
        self._drop(self.current, here + step if self._cell_at(here) else last.center(), swap=True)

    def _drop(self, point: int, at: QPointF, *, swap: bool) -> None:
        cell = self._cell_at(at)
        if cell and cell != self._cell_at(self.placed[point].area.center()):
            self.dropped.emit(point, cell, swap)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._grabbed and (at := self._carried_to) is not None:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                if cell := self._cell_at(at):
                    painter.fillRect(self.cells[cell], faded(colours().accent, 0.25))
                placed = self.placed[self._grabbed[0]]
                area = placed.area.translated(at - self._grabbed[1])
                paint_tile(painter, placed._replace(area=area), ring=2)


def _y(axis: int) -> str:
    return f"Y{str(axis + 1).translate(SUBSCRIPTS)}"


class PhiPage(GroupPage):
    def __init__(self, context: Context[GroupsDocument], findings: GroupFindings) -> None:
        self.grid = PhiGrid(findings.highlights)
        super().__init__(context, findings, "The coordinates φ", scrolling(self.grid))
        self.reset = button("Reset φ", lambda: self._commit("Reset φ", ()))
        self.tools.addWidget(self.reset)
        self.grid.chosen.connect(lambda tile: findings.choose(tile) if tile.point >= 0 else None)
        self.grid.dropped.connect(self._move)

    def present(self, overview: Overview) -> None:
        placement, noun = overview.placement, overview.tiles.naming.noun
        self.reset.setEnabled(bool(overview.document.moved))
        if not placement:
            raise NoResult(
                "There is no φ. The products give one when G can take any point to any other, "
                "and a group file can state its own under “phi”."
            )
        if not overview.can_draw_phi:
            cells = amount(math.prod(placement.shape))
            raise NoResult(
                f"This view draws up to {MOST_CELLS} objects and cells. Objects: "
                f"{overview.action.size:,}. Cells: {cells}. The verdicts still test all of φ."
            )
        self.grid.set_placement(placement, overview.tiles)
        caption = f"Drag any {noun} to another cell to change places, or with Shift to share it."
        if placement.clash:
            caption += " Some have several cells, and stand in the first that was found."
        elif np.any(placement.phi < 0):
            caption += " No product reaches the dashed ones."
        self.explain(f"φ puts each {noun} in a cell of Y", caption)

    def _move(self, point: int, cell: Cell, swap: bool) -> None:
        if (overview := self.overview) and overview.placement and overview.can_draw_phi:
            moved = overview.placement.moving(overview.document.moved, point, cell, swap=swap)
            self._commit("Change φ", moved)

    def _commit(self, name: str, moved: Moved) -> None:
        if self.overview:
            old = self.overview.document
            new = replace(old, moved=moved) if isinstance(old, GroupFile) else old.but(moved=moved)
            self.context.commit(name, new)
