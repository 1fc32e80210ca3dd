"""Two factors against each other: which combinations are trained on, and which are withheld."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from explorer.generalization.grid import GridView
from explorer.ui.generalization.drawing import (
    Cell,
    Figure,
    Lattice,
    paint_combination,
    paint_frame,
    paint_hatch,
    paint_text,
)
from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import LEFT
from explorer.ui.widgets.exports import as_picture
from explorer.ui.widgets.layers import Layer, exporting

_HEADER, _KEY = 44, 34


class FactorGrid(Figure):
    """Drag over cells to withhold them, or use Shift and the arrows, and then Enter."""

    marked = Signal(tuple, tuple)
    """Two opposite corners."""

    def __init__(self) -> None:
        super().__init__("Factor grid", 160)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.view: GridView | None = None
        self._anchor = self._cursor = (0, 0)
        self._marking = False
        self._layer = Layer(self, self._paint_grid)
        as_picture(self, self.accessibleName, lambda: self.view.rows() if self.view else ())

    def show_grid(self, view: GridView) -> None:
        self.view, self._marking = view, False
        self._anchor = self._cursor = self.lattice().within(*self._cursor)
        self._layer.drop()

    def lattice(self) -> Lattice:
        down, across = self.view.labels if self.view else ((), ())
        left, rows, columns = self.gutter(down) + 22, len(down) or 1, len(across) or 1
        room = QRectF(left, _HEADER, self.width() - left - 4, self.height() - _HEADER - _KEY)
        side = min(room.width() / columns, room.height() / rows / 1.12, 120)
        area = QRectF(0, 0, side * columns, side * rows * 1.12)
        area.moveCenter(room.center())
        return Lattice(area, rows, columns)

    def draw(self, painter: QPainter) -> None:
        self._layer.draw(painter)
        if self.view and self._marking and not exporting():
            lattice = self.lattice()
            span = lattice.cell(*self._anchor).united(lattice.cell(*self._cursor))
            painter.fillRect(span, faded(colours().accent, 0.25))
            paint_frame(painter, span, colours().accent)

    def _paint_grid(self, painter: QPainter) -> None:
        if (view := self.view) is None:
            return
        theme, lattice, grid = colours(), self.lattice(), view.grid
        area, left = lattice.area, lattice.area.left() - self.gutter(view.labels[0])
        lattice.paint_labels(painter, view.labels[0], view.labels[1], left)
        above = QRectF(area.left(), area.top() - _HEADER, area.width(), 20)
        paint_text(painter, above, view.names[1], colour=theme.text, bold=True)
        painter.save()
        painter.translate(left - 22, area.center().y() + 100)
        painter.rotate(-90)
        paint_text(painter, QRectF(0, 0, 200, 20), view.names[0], colour=theme.text, bold=True)
        painter.restore()
        for (row, column), total in np.ndenumerate(grid.total):
            cell = lattice.cell(row, column, min(3, lattice.width / 16))
            if not total:
                paint_frame(painter, cell, theme.border, 1)
                continue
            trained, tested = (float(it[row, column] / total) for it in (grid.trained, grid.tested))
            paint_combination(painter, cell, view.images[row, column], trained, tested)
        keys = {"Trained on": theme.accent, "Tested on": theme.nth(1), "Unused": theme.border}
        x = max(area.center().x() - 205, 0)
        for name, colour in (*keys.items(), ("Withheld", None)):
            swatch = QRectF(x, area.bottom() + 14, 14, 14)
            if colour:
                painter.fillRect(swatch.adjusted(0, 4, 0, -4), colour)
            else:
                paint_hatch(painter, swatch, theme.nth(1))
            paint_text(painter, QRectF(x + 20, swatch.top(), 85, 14), name, LEFT, scale=0.9)
            x += 108

    def tip_at(self, point: QPointF) -> str:
        if not (self.view and (cell := self.lattice().at(point))):
            return ""
        view, grid = self.view, self.view.grid
        values = (f"{view.names[side]} {view.labels[side][cell[side]]}" for side in (0, 1))
        counts = f"{grid.trained[cell]:,} trained on and {grid.tested[cell]:,} tested on"
        return f"{', '.join(values)}\n{counts}, of {grid.total[cell]:,}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (
            at := self.lattice().at(event.position())
        ):
            self._mark(at, at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._marking:
            self._mark(self._anchor, self.lattice().nearest(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._finish()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            (across, down), (row, column) = step, self._cursor
            moved = self.lattice().within(row + down, column + across)
            extending = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._mark(self._anchor if extending else moved, moved)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self._finish(keep=event.key() != Qt.Key.Key_Escape)
        else:
            super().keyPressEvent(event)

    def _mark(self, anchor: Cell, cursor: Cell) -> None:
        self._anchor, self._cursor, self._marking = anchor, cursor, True
        self.update()

    def _finish(self, keep: bool = True) -> None:
        marking, self._marking = self._marking, False
        self.update()
        if marking and keep and self.view:
            self.marked.emit(self._anchor, self._cursor)
