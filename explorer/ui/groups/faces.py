"""Painting what a tile shows: a letter in a pose, or a permutation as wires."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from explorer.groups.letters import strokes
from explorer.groups.scene import Pose
from explorer.ui.widgets.colours import colours, faded

_LETTER_UNITS = 9.4  # the lattice is 8 high, and the pen adds its width
_HUES = (2, 3, 5, 4, 6)  # series that the first two subgroups do not use


@cache
def _outline(letter: str) -> QPainterPath:
    path = QPainterPath()
    for start, *rest in strokes(letter):
        if path.isEmpty() or path.currentPosition() != QPointF(*start):
            path.moveTo(*start)
        if len(rest) == 1:
            path.lineTo(*rest[0])
        else:
            path.quadTo(*rest[0], *rest[1])
    return path


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(
        colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    )


def paint_letter(painter: QPainter, area: QRectF, letter: str, pose: Pose) -> None:
    theme = colours()
    ink = theme.nth(_HUES[(pose.hue.numerator - 1) % len(_HUES)]) if pose.hue else theme.text
    scale = min(area.width(), area.height()) / _LETTER_UNITS
    place = QTransform.fromTranslate(area.center().x(), area.center().y())
    place.rotate(-360 * float(pose.turn)).scale(-scale if pose.mirrored else scale, scale)
    painter.strokePath(place.map(_outline(letter)), _pen(ink, 1.2 * scale))


def paint_wires(painter: QPainter, area: QRectF, images: tuple[int, ...]) -> None:
    """Each point on the top row is wired to its image on the bottom row."""
    theme = colours()
    step = area.width() / len(images)
    width = max(1.0, min(2.4, step / 4))
    top, middle, bottom = area.top() + 2, area.center().y(), area.bottom() - 2
    for point, image in enumerate(images):
        start, end = (area.left() + (each + 0.5) * step for each in (point, image))
        path = QPainterPath(QPointF(start, top))
        path.cubicTo(start, middle, end, middle, end, bottom)
        ink = faded(theme.line, 0.55) if point == image else theme.text
        painter.strokePath(path, _pen(ink, width))
        painter.setPen(_pen(ink, width * 1.9))
        painter.drawPoints([QPointF(start, top), QPointF(end, bottom)])
