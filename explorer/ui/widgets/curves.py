"""Training curves. They are redrawn while a model trains, so they are painted directly."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import CENTRED, LEFT, RIGHT, resized
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.painted import Painted

Curve = tuple[Sequence[float], Sequence[float]]
"""Steps, and the value at each."""

_MOST_POINTS = 300
_GAP = 14


def ticks(least: float, most: float, count: float) -> list[float]:
    """Round numbers between the two, no more than about `count` of them."""
    rough = (most - least) / max(count, 3)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [step * n for n in range(math.ceil(least / step), math.floor(most / step) + 1)]


class CurvePlot(Painted):
    """Side by side, each on its own scale and with its latest value."""

    def __init__(self, title: str = "Training curves") -> None:
        super().__init__(title, 70)
        self.curves: Mapping[str, Curve] = {}
        as_picture(self, title, self._rows)

    def set_curves(self, curves: Mapping[str, Curve]) -> None:
        self.curves = curves
        self.update()

    def _rows(self) -> Rows:
        yield "curve", "step", "value"
        for name, curve in self.curves.items():
            yield from ((name, *point) for point in zip(*curve, strict=True))

    def draw(self, painter: QPainter) -> None:
        width = (self.width() + _GAP) / max(len(self.curves), 1)
        for number, (name, (steps, values)) in enumerate(self.curves.items()):
            kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_POINTS)).astype(int)
            points = np.array([(steps[i], values[i]) for i in kept.tolist()], float).reshape(-1, 2)
            area = QRectF(number * width, 0, width - _GAP, self.height())
            self._draw_one(painter, area, number, name, points[np.isfinite(points).all(axis=1)])

    def _draw_one(
        self, painter: QPainter, area: QRectF, number: int, name: str, points: np.ndarray
    ) -> None:
        theme, line = colours(), self.fontMetrics().height()
        caption = f"{name}: {points[-1, 1]:.4g}" if len(points) else name
        caption = self.fontMetrics().elidedText(
            caption, Qt.TextElideMode.ElideMiddle, int(area.width())
        )
        painter.setFont(self.font())
        painter.setPen(theme.muted)
        painter.drawText(QRectF(area.left(), 0, area.width(), line), LEFT, caption)
        if not len(points):
            return
        least, most = np.array([min(0, points[0, 0]), points[:, 1].min()]), points.max(axis=0)
        span = np.where(most - least > 1e-9 * abs(most), most - least, np.maximum(abs(most), 1))
        painter.setFont(resized(self.font(), 0.82))
        levels = ticks(least[1], least[1] + span[1], (area.height() - 2 * line) / 36)
        gutter = max((painter.fontMetrics().horizontalAdvance(f"{y:g}") for y in levels), default=0)
        frame = area.adjusted(gutter + 6, line + 8, -8, -line - 2)
        scale = np.array([frame.width(), -frame.height()]) / span
        origin = np.array([frame.left(), frame.bottom()]) - least * scale
        for level in levels:
            y = origin[1] + level * scale[1]
            painter.setPen(faded(theme.line, 0.2))
            painter.drawLine(QLineF(frame.left(), y, frame.right(), y))
            painter.setPen(theme.muted)
            painter.drawText(
                QRectF(area.left(), y - line / 2, gutter + 2, line), RIGHT, f"{level:g}"
            )
        for step in ticks(least[0], least[0] + span[0], frame.width() / 55):
            place = QRectF(origin[0] + step * scale[0] - 30, frame.bottom() + 2, 60, line)
            reach = place.center().x() + painter.fontMetrics().horizontalAdvance(f"{step:g}") / 2
            place.translate(min(0, area.right() - reach), 0)
            painter.drawText(place, CENTRED, f"{step:g}")
        placed = [QPointF(x, y) for x, y in (origin + points * scale).tolist()]
        # A pen wider than a pixel is many times slower on a long line.
        painter.setPen(QPen(theme.nth(number), 1 if len(placed) > 60 else 1.6))
        painter.drawPolyline(placed)
        painter.setBrush(theme.nth(number))
        painter.drawEllipse(placed[-1], 2, 2)
