"""Pictures that paint themselves: their base, bars and heat maps. All come marked for export."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QRectF, Qt, Signal, SignalInstance
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QSizePolicy,
    QWidget,
)

from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import CENTRED, LEFT, RIGHT, resized
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.layers import paint_cells


class Painted(QWidget):
    """A picture that takes the room it is given."""

    def __init__(self, name: str, least_height: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(120, least_height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        as_picture(self, self.accessibleName)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)


class Bar(NamedTuple):
    name: str
    share: float | None
    text: str
    mark: float | None = None
    """A second figure, drawn as a tick."""


class Bars(Painted):
    """Shares from 0 to 1, one a line."""

    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name, 90)
        self.bars: Sequence[Bar] = ()
        self.lit: int | None = None
        as_picture(self, self.accessibleName, self._rows)

    def show_bars(self, bars: Sequence[Bar], lit: int | None = None) -> None:
        self.bars, self.lit = bars, lit
        self.update()

    def _rows(self) -> Rows:
        return [["name", "value"], *([bar.name, bar.share] for bar in self.bars)]

    def _line(self) -> float:
        return min(36, self.height() / max(len(self.bars), 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = int(event.position().y() / self._line())
        if index < len(self.bars) and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(index)

    def draw(self, painter: QPainter) -> None:
        theme, line = colours(), self._line()
        metrics = QFontMetrics(resized(self.font(), 1, bold=True))
        gutter = min(
            max(130, self.width() // 3),
            max((metrics.horizontalAdvance(b.name) for b in self.bars), default=0) + 16,
        )
        for index, bar in enumerate(self.bars):
            track = QRectF(gutter, (index + 0.18) * line, self.width() - gutter - 58, line * 0.64)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(theme.line, 0.14))
            painter.drawRoundedRect(track, 3, 3)
            painter.setBrush(
                theme.accent if self.lit in (None, index) else faded(theme.accent, 0.5)
            )
            unfilled = track.width() * (1 - max(bar.share or 0, 0))
            painter.drawRoundedRect(track.adjusted(0, 0, -unfilled, 0), 3, 3)
            if bar.mark is not None:
                x = track.left() + track.width() * max(bar.mark, 0)
                painter.setPen(QPen(theme.text, 2))
                painter.drawLine(QLineF(x, track.top() - 2, x, track.bottom() + 2))
            painter.setPen(theme.muted if bar.share is None else theme.text)
            painter.setFont(resized(self.font(), 1, bold=index == self.lit))
            name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, gutter - 14)
            whole = QRectF(0, index * line, self.width(), line)
            painter.drawText(whole, LEFT, name)
            painter.drawText(whole, RIGHT, bar.text)


def paint_heat(painter: QPainter, rect: QRectF, values: NDArray[Any], peak: float = 0) -> None:
    """A matrix as cells: blue above zero and orange below, the stronger the further."""
    theme, values = colours(), np.nan_to_num(values)
    shares = np.atleast_2d(values / (peak or float(abs(values).max()) or 1)).clip(-1, 1)[..., None]
    ground, up, down = (np.array(c.getRgb()) for c in (theme.surface, theme.accent, theme.bad))
    rgba = (ground + abs(shares) * (np.where(shares > 0, up, down) - ground)).astype(np.uint32)
    paint_cells(painter, rect, rgba @ np.array([1 << 16, 1 << 8, 1, 1 << 24], np.uint32))
    painter.setPen(QPen(theme.border, 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(rect)


class HeatMap(Painted):
    """A matrix with named rows and columns, and its numbers where they fit."""

    picked = Signal(int, int)

    def __init__(self, name: str) -> None:
        super().__init__(name, 120)
        self._area, self._cell = QRectF(), (0, 0)
        self.show_matrix(np.zeros((0, 0)), (), ())
        as_picture(self, self.accessibleName, self._rows)

    def show_matrix(
        self, values: NDArray[Any], rows: Sequence[str], columns: Sequence[str], peak: float = 0
    ) -> None:
        """`peak` gets the strongest colour; by default the largest value does."""
        self.values, self._names, self._peak = values, (rows, columns), peak
        if np.greater_equal(self._cell, values.shape).any():
            self._cell = 0, 0
        self.exported: Rows = ()
        """The rows to export, where the picture shows only some."""
        self.update()

    def make_pickable(self) -> SignalInstance:
        """Let a click, or the arrow keys and Enter, pick a cell by its row and column."""
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        return self.picked

    def cell(self, row: int, column: int) -> QRectF:
        """Return where a cell was last drawn."""
        area, (rows, columns) = self._area, self.values.shape
        wide, tall = area.width() / columns, area.height() / rows
        return QRectF(area.left() + column * wide, area.top() + row * tall, wide, tall)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._area.contains(event.position()):
            cells = np.ndindex(self.values.shape)
            self.picked.emit(*next(it for it in cells if self.cell(*it).contains(event.position())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            row, column = (np.add(self._cell, step[::-1]) % self.values.shape).tolist()
            self._cell = row, column
            self.update()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit(*self._cell)
        else:
            super().keyPressEvent(event)

    def _rows(self) -> Rows:
        rows, columns = self._names
        lines = zip(rows, self.values.tolist(), strict=True)
        return self.exported or [["", *columns], *([name, *line] for name, line in lines)]

    def draw(self, painter: QPainter) -> None:
        if not self.values.size:
            return
        theme, (rows, columns) = colours(), self._names
        painter.setFont(resized(self.font(), 0.9))
        metrics, elide = painter.fontMetrics(), Qt.TextElideMode.ElideRight
        gutter, line = min(130, max(map(metrics.horizontalAdvance, rows)) + 10), metrics.height()
        wide = min(96, (self.width() - gutter - 1) / len(columns))
        # Names that are too wide for their columns take turns on two lines.
        lines = 2 if 24 < wide < max(map(metrics.horizontalAdvance, columns)) else 1
        tall = min(48, (self.height() - lines * line - 5) / len(rows))
        self._area = area = QRectF(gutter, lines * line + 4, wide * len(columns), tall * len(rows))
        paint_heat(painter, area, self.values, self._peak)
        if self.hasFocus():
            painter.setPen(QPen(theme.text, 2))
            painter.drawRect(self.cell(*self._cell))
        painter.setPen(theme.muted)
        for i in range(0, len(rows), 1 + int(line / (tall + 2))):
            place = QRectF(0, area.top() + (i + 0.5) * tall - line / 2, gutter - 6, line)
            painter.drawText(place, RIGHT, metrics.elidedText(rows[i], elide, gutter - 6))
        every = 1 + int(24 / wide)
        for j in range(0, len(columns), every):
            room = wide * every * lines
            place = QRectF(gutter + (j + 0.5) * wide - room / 2, j % lines * line, room, line)
            place = place.intersected(QRectF(self.rect()))
            name = metrics.elidedText(columns[j], elide, int(place.width()))
            painter.drawText(place, CENTRED, name)
        peak = self._peak or abs(np.nan_to_num(self.values)).max()
        for (i, j), value in np.ndenumerate(self.values) if wide > 30 and tall > line else ():
            painter.setPen(theme.on_accent if abs(value) > 0.6 * peak else theme.text)
            text = (
                f"{value:z.{1 if peak >= 10 or wide < 35 else 2}f}" if np.isfinite(value) else "–"
            )
            painter.drawText(self.cell(i, j), CENTRED, text)
