"""Rows of images: reconstructions to compare, and a strip to choose from."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from explorer.generalization.data.dataset import Images
from explorer.ui.generalization.drawing import (
    Figure,
    Lattice,
    paint_frame,
    paint_image,
)
from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours


class Gallery(Figure):
    """Named rows of images, of which as many columns are shown as fit."""

    def __init__(self, name: str, largest: int = 66) -> None:
        super().__init__(name, 60)
        self.rows: Mapping[str, Images] = {}
        self._tips: Sequence[str] = ()
        self._largest = largest

    def show_rows(self, rows: Mapping[str, Images], tips: Sequence[str] = ()) -> None:
        self.rows, self._tips = rows, tips
        self.setMaximumHeight(max(len(rows) * self._largest, self.minimumHeight()))
        self.update()

    def lattice(self) -> Lattice:
        left, rows = self.gutter(self.rows), max(len(self.rows), 1)
        side = min(self.height() / rows, self._largest)
        count = min(map(len, self.rows.values()), default=0)
        columns = min(count, max(round((self.width() - left) / side + 0.4), 1))
        side = min(side, (self.width() - left) / max(columns, 1))
        return Lattice(QRectF(left, 0, columns * side, rows * side), rows, columns)

    def draw(self, painter: QPainter) -> None:
        lattice = self.lattice()
        lattice.paint_labels(painter, self.rows, ())
        for row, images in enumerate(self.rows.values()):
            for column in range(lattice.columns):
                paint_image(painter, lattice.cell(row, column, 2), images[column])

    def tip_at(self, point: QPointF) -> str:
        cell = self.lattice().at(point)
        return self._tips[cell[1]] if cell and self._tips else ""


class Strip(Gallery):
    chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name, 46)
        self.current = 0
        self.setMinimumHeight(46)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        if self.current < (lattice := self.lattice()).columns:
            frame = lattice.cell(0, self.current, 1.5)
            paint_frame(painter, frame, colours().text if self.hasFocus() else colours().accent, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self.lattice().at(event.position()):
            self._choose(cell[1])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            self._choose(self.lattice().within(0, self.current + sum(step))[1])
        else:
            super().keyPressEvent(event)

    def _choose(self, column: int) -> None:
        self.current = column
        self.update()
        self.chosen.emit(column)
