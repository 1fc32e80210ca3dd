"""A layer's states over an image, as four maps of its patches."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen

from explorer.models.images import Picture
from explorer.models.inspection import States
from explorer.ui.model.token_states import state_rows
from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import LEFT, resized
from explorer.ui.widgets.exports import as_picture
from explorer.ui.widgets.layers import paint_cells
from explorer.ui.widgets.painted import Painted, paint_heat

_GAP, _STRIP = 14, 22


class PatchStates(Painted):
    """A click or the arrow keys choose a patch, which is marked in every map."""

    def __init__(self) -> None:
        super().__init__("States by patch", 240)
        self.states: States | None = None
        self._spot = np.array([0.5, 0.3])  # as shares of the height and width, so that it stays
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        as_picture(self, self.accessibleName, lambda: state_rows(self.states))

    def show_states(self, states: States) -> None:
        self.states = states
        self.update()

    @property
    def _grid(self) -> tuple[int, int]:
        assert self.states
        assert self.states.colours is not None
        return self.states.colours.shape[0], self.states.colours.shape[1]

    @property
    def patch(self) -> tuple[int, int]:
        """The row and the column of the chosen patch."""
        down, across = np.clip(self._spot * self._grid, 0, np.subtract(self._grid, 1)).astype(int)
        return int(down), int(across)

    def _maps(self) -> list[QRectF]:
        (rows, columns), caption = self._grid, self.fontMetrics().height() + 4
        room = (self.height() - 3 * caption - 2 * _GAP - _STRIP - 1) / 2
        cell = min(room / rows, (self.width() - _GAP - 2) / 2 / columns)
        wide, tall = cell * columns, cell * rows
        left = (self.width() - 2 * wide - _GAP) / 2
        return [
            QRectF(left + x * (wide + _GAP), caption + y * (tall + caption + _GAP), wide, tall)
            for y in range(2)
            for x in range(2)
        ]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        for area in self._maps() if self.states else ():
            if area.contains(event.position()) and event.buttons() & Qt.MouseButton.LeftButton:
                inside = event.position() - area.topLeft()
                self._spot = np.array([inside.y() / area.height(), inside.x() / area.width()])
                self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.states and (step := ARROWS.get(Qt.Key(event.key()))):
            self._spot = (np.add(self.patch, step[::-1]) + 0.5) / self._grid
            self.update()
        else:
            super().keyPressEvent(event)

    def draw(self, painter: QPainter) -> None:
        states = self.states
        if not states or states.colours is None or states.seen is None:
            return
        theme, maps, (down, across) = colours(), self._maps(), self.patch
        first = len(states.names)
        chosen = first + down * self._grid[1] + across
        lengths = states.lengths[first:].reshape(self._grid)
        _paint_picture(painter, maps[0], states.seen)
        _paint_picture(painter, maps[1], states.colours)
        paint_heat(painter, maps[2], lengths - lengths.min())
        paint_heat(painter, maps[3], states.similarities(chosen)[first:].reshape(self._grid), 1)
        line = self.fontMetrics().height() + 4
        strip = QRectF(maps[2].left(), maps[2].bottom() + _GAP + line, 0, _STRIP)
        strip.setRight(maps[3].right())
        values = states.values[chosen]
        paint_heat(painter, strip, values, 2 * float(np.sqrt(np.square(values).mean())))
        captions = (
            "What the model sees",
            "Three principal components",
            f"Length, {lengths.min():,.1f} to {lengths.max():,.1f}",
            "Cosine with the marked patch",
            f"The marked patch (row {down + 1}, column {across + 1}): {len(values):,} channels",
        )
        painter.setFont(resized(self.font(), 0.92))
        painter.setPen(theme.muted)
        for area, caption in zip((*maps, strip), captions, strict=True):
            shown = painter.fontMetrics().elidedText(
                caption, Qt.TextElideMode.ElideRight, int(area.width())
            )
            painter.drawText(
                QRectF(area.left(), area.top() - line, area.width(), line), LEFT, shown
            )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for area in maps:
            cell = area.width() / self._grid[1]
            mark = QRectF(area.left() + across * cell, area.top() + down * cell, cell, cell)
            for colour, width in ((theme.surface, 4), (theme.text, 2)):
                painter.setPen(QPen(colour, width))
                painter.drawRect(mark)


def _paint_picture(painter: QPainter, area: QRectF, picture: Picture) -> None:
    packed = picture @ np.array([1 << 16, 1 << 8, 1], np.uint32) | 0xFF000000
    paint_cells(painter, area, packed.astype(np.uint32))
