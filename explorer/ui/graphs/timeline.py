"""Which node holds a pebble when: a row a node, in the order they are first pebbled."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from explorer.graphs.pebbling.schedule import Schedule
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import resized
from explorer.ui.widgets.layers import Layer
from explorer.ui.widgets.scene_painting import draw_rects

_GUTTER = 84
_MOST_BARS = 50_000


class Timeline(QWidget):
    step_picked = Signal(int)

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._step = 0
        self._bars = Layer(self, self._paint_bars)
        self.set_schedule(Schedule.of_moves([]))
        self.setMouseTracking(True)
        canvas.hover_changed.connect(self.update)
        canvas.selection_changed.connect(self.update)

    def set_schedule(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._rows: dict[str, int] | None = None
        self._bars.drop()

    def set_step(self, step: int) -> None:
        self._step = step
        self.update()

    @property
    def rows(self) -> dict[str, int]:
        if self._rows is None:
            first = dict.fromkeys(self._schedule.order)
            self._rows = {self._schedule.ids[node]: row for row, node in enumerate(first)}
        return self._rows

    def cell(self, row: int, step: int) -> QRectF:
        width = (self.width() - _GUTTER) / (len(self._schedule) + 1)
        height = min(self.height() / max(len(self.rows), 1), 18)
        return QRectF(_GUTTER + step * width, row * height, width, height)

    def _paint_bars(self, painter: QPainter) -> None:
        unit = self.cell(0, 0)
        nodes, starts, ends = self._schedule.stays
        rows = np.array([self.rows.get(name, 0) for name in self._schedule.ids], int)[nodes]
        bars = np.column_stack(
            [
                _GUTTER + starts * unit.width(),
                rows * unit.height(),
                np.maximum((ends - starts) * unit.width(), 1),
                np.full(len(rows), max(unit.height() - 1.5, 1)),
            ]
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(self.rect(), colours().canvas)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colours().nth(1))
        draw_rects(painter, np.unique(bars.round(), axis=0) if len(bars) > _MOST_BARS else bars)
        every = math.ceil(10 / unit.height())
        for name in list(self.rows)[every // 2 :: every]:
            self._paint_name(painter, name)

    def _paint_name(self, painter: QPainter, name: str, *, picked: bool = False) -> None:
        middle = min(max(self.cell(self.rows[name], 0).center().y(), 5), self.height() - 5)
        place = QRectF(2, middle - 7, _GUTTER - 8, 14)
        painter.setFont(resized(self.font(), 0.78, bold=picked))
        if picked:
            painter.fillRect(place.adjusted(0, 2, 0, -2), colours().canvas)
        nodes = self._canvas.drawing.dag.nodes
        text = " ".join(((name in nodes and nodes[name].label) or name).split())
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _GUTTER - 8)
        painter.setPen(colours().accent if picked else colours().muted)
        painter.drawText(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._bars.draw(painter)
            for name in (*self._canvas.selection[-8:], self._canvas.hovered):
                if name is not None and name in self.rows:
                    band = self.cell(self.rows[name], 0)
                    band.setRight(self.width())
                    painter.fillRect(band.adjusted(0, -1, 0, 0), faded(colours().accent, 0.3))
                    self._paint_name(painter, name, picked=True)
            x = self.cell(0, self._step).center().x()
            painter.setPen(QPen(colours().text, 1.2))
            painter.drawLine(QLineF(x, 0, x, self.height()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        unit, at = self.cell(0, 0), event.position()
        row = int(at.y() // unit.height())
        name = list(self.rows)[row] if 0 <= row < len(self.rows) else None
        self._canvas.hover(name if name in self._canvas.scene.index else None)
        if event.buttons() & Qt.MouseButton.LeftButton and at.x() >= _GUTTER:
            self.step_picked.emit(int((at.x() - _GUTTER) // unit.width()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if (name := self._canvas.hovered) is not None:
            self._canvas.select([name])
            self._canvas.reveal(name)

    def leaveEvent(self, event: QEvent) -> None:
        self._canvas.hover(None)
