"""Images, short texts and the widget that the workspace's pictures are painted on."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import CENTRED, RIGHT, resized, tip
from explorer.ui.widgets.painted import Painted

Pixels = NDArray[np.uint8]
"""Height × width × 1 or 3."""
Cell = tuple[int, int]
"""A row and a column."""

_DARKEST = np.array([43, 50, 66])  # black stands out too much in one theme, and not in the other


def paint_image(painter: QPainter, rect: QRectF, pixels: Pixels) -> None:
    if pixels.shape[2] == 1:
        pixels = (_DARKEST + pixels / 255 * (255 - _DARKEST)).astype(np.uint8)
    height, width, _ = pixels.shape
    image = QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888).copy()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(rect, image)


def paint_text(
    painter: QPainter,
    rect: QRectF,
    text: str,
    side: Qt.AlignmentFlag = CENTRED,
    colour: QColor | None = None,
    *,
    scale: float = 1,
    bold: bool = False,
) -> None:
    """One line, shortened to fit. It is muted unless a colour is given."""
    painter.save()
    painter.setFont(resized(painter.font(), scale, bold=bold))
    painter.setPen(colour or colours().muted)
    line = " ".join(text.split())
    shown = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, int(rect.width()))
    painter.drawText(rect, side | Qt.TextFlag.TextDontClip, shown)
    painter.restore()


def paint_frame(painter: QPainter, rect: QRectF, colour: QColor, width: float = 2) -> None:
    painter.setPen(QPen(colour, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(rect, 3, 3)


def paint_hatch(painter: QPainter, rect: QRectF, colour: QColor) -> None:
    """Diagonal lines over a square."""
    side, corner = rect.width(), rect.topLeft()
    painter.setPen(QPen(colour, 1.2))
    for reach in np.linspace(0, 2 * side, 2 * max(round(side / 12), 3) + 1)[1:-1].tolist():
        near, far = max(reach - side, 0), min(reach, side)
        painter.drawLine(corner + QPointF(near, far), corner + QPointF(far, near))
    paint_frame(painter, rect, colour, 1.5)


def paint_combination(
    painter: QPainter, cell: QRectF, pixels: Pixels, trained: float, tested: float
) -> None:
    """An image over a bar of the shares trained and tested on. Hatched, if all is withheld."""
    theme, square = colours(), QRectF(cell.left(), cell.top(), cell.width(), cell.width())
    if len(pixels) > 1:
        paint_image(painter, square, pixels)
    else:  # a codes file has no images
        painter.fillRect(square, faded(theme.line, 0.25))
    if tested == 1:
        painter.fillRect(square, faded(theme.canvas, 0.3))
        paint_hatch(painter, square, theme.nth(1))
    bar = cell.adjusted(0, cell.width() + (cell.height() - cell.width()) * 0.3, 0, 0)
    painter.fillRect(bar, theme.border)
    painter.fillRect(bar.adjusted(0, 0, (trained - 1) * bar.width(), 0), theme.accent)
    painter.fillRect(bar.adjusted((1 - tested) * bar.width(), 0, 0, 0), theme.nth(1))


class Figure(Painted):
    """A picture whose parts have tooltips."""

    def tip_at(self, point: QPointF) -> str:
        return ""

    def gutter(self, texts: Iterable[str], most: int = 120) -> int:
        """The room that these texts need, side by side with a picture."""
        widest = max((self.fontMetrics().horizontalAdvance(text) for text in texts), default=0)
        return min(widest + 14, most)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tip(self.tip_at(QPointF(event.pos()))), self)
            return True
        return super().event(event)


class Lattice:
    """Equal cells that fill a rectangle."""

    def __init__(self, area: QRectF, rows: int, columns: int) -> None:
        self.area, self.rows, self.columns = area, rows, columns
        self.width = max(area.width(), 1) / max(columns, 1)
        self.height = max(area.height(), 1) / max(rows, 1)

    def cell(self, row: int, column: int, inset: float = 0) -> QRectF:
        """Row and column -1 lie just outside."""
        left, top = self.area.left() + column * self.width, self.area.top() + row * self.height
        return QRectF(left, top, self.width, self.height).adjusted(inset, inset, -inset, -inset)

    def at(self, point: QPointF) -> Cell | None:
        inside = self.rows and self.columns and self.area.contains(point)
        return self.nearest(point) if inside else None

    def nearest(self, point: QPointF) -> Cell:
        offset = point - self.area.topLeft()
        return self.within(int(offset.y() // self.height), int(offset.x() // self.width))

    def within(self, row: int, column: int) -> Cell:
        return max(min(row, self.rows - 1), 0), max(min(column, self.columns - 1), 0)

    def paint_labels(
        self, painter: QPainter, rows: Iterable[str], columns: Iterable[str], left: float = 0
    ) -> None:
        """To the left and above. Where they would collide, some are left out."""
        rows, columns = list(rows), list(columns)
        line = painter.fontMetrics().height()
        for row in range(0, len(rows), int(line * 0.9 // self.height) + 1):
            box = QRectF(left, self.cell(row, 0).top(), self.area.left() - left - 8, self.height)
            paint_text(painter, box, rows[row], RIGHT, scale=0.9)
        widest = max(map(painter.fontMetrics().horizontalAdvance, columns), default=0)
        step = int(min(widest, 44) // self.width) + 1
        for column in range(0, len(columns), step):
            middle, room = self.cell(0, column).center().x(), step * self.width
            box = QRectF(middle - room / 2, self.area.top() - line - 4, room, line)
            paint_text(painter, box, columns[column], scale=0.9)
