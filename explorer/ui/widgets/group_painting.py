"""Painting what a scene has of groups: frames, the boxes of folded groups, and shapes on edges."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from explorer.graphs.outline import HEADING, Item, is_stack
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import LEFT
from explorer.ui.widgets.scene import Box, Indices, Scene

_MOST_SHAPES = 150
SWITCH = 20.0
"""The side of the corner that holds a group's + or −."""


def set_font(painter: QPainter, pixels: int, *, bold: bool = False) -> None:
    font = QFont(painter.font())
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    painter.setFont(font)


def write(
    painter: QPainter,
    rect: QRectF,
    text: str,
    flags: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignCenter,
) -> None:
    """Write one line, shortened in the middle if it does not fit."""
    metrics, line = QFontMetricsF(painter.font()), " ".join(text[:200].split())
    painter.drawText(
        rect, flags, metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, rect.width() - 2)
    )


def rect_of(box: Box) -> QRectF:
    return QRectF(QPointF(*box[:2]), QPointF(*box[2:]))


def paint_frames(painter: QPainter, scene: Scene, *, titled: bool) -> None:
    theme = colours()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for group, box in scene.frames:
        rect = rect_of(box)
        painter.setPen(QPen(faded(theme.line, 0.55), 0))
        painter.setBrush(faded(theme.line, 0.06))
        painter.drawRoundedRect(rect, 7, 7)
        if titled:
            set_font(painter, 11, bold=True)
            painter.setPen(theme.muted)
            write(
                painter,
                QRectF(rect.x() + SWITCH, rect.y(), rect.width() - SWITCH, HEADING),
                group[-1],
                LEFT,
            )
            _switch(painter, rect, plus=False)


def box_colour(item: Item) -> QColor:
    theme = colours()
    return theme.tint(theme.nth(3 if item.backward else 0), 0.16)


def paint_stack(painter: QPainter, rect: QRectF, item: Item) -> None:
    """Paint the further sheets behind a box of repeated blocks."""
    for offset in (6, 3) if is_stack(item.group) else ():
        painter.drawRoundedRect(rect.translated(offset, offset), 6, 6)


def paint_box_text(painter: QPainter, rect: QRectF, item: Item) -> None:
    set_font(painter, 13)
    write(painter, rect.adjusted(SWITCH - 4, 1, -4, -14), item.text)
    _switch(painter, rect, plus=True)
    set_font(painter, 10)
    write(painter, rect.adjusted(2, 18, -2, -2), item.note)


def paint_shapes(painter: QPainter, scene: Scene, edges: Indices) -> None:
    """Write each shape beside the start of its edge, unless it would cover another or a node."""
    shapes = scene.outline.shapes if scene.outline else {}
    chosen = [edge for edge in edges.tolist() if edge in shapes]
    set_font(painter, 10)
    painter.setPen(colours().muted)
    metrics, taken = QFontMetricsF(painter.font()), list[QRectF]()
    for edge in chosen if len(chosen) <= _MOST_SHAPES else ():
        (x, y), (to_x, to_y) = scene.xy[scene.ends[edge]].tolist()
        down = min(28, abs(to_y - y) / 2) * (1 if to_y > y else -1)
        x += (to_x - x) * down / (to_y - y) if down else (to_x - x) / 2
        rect = QRectF(x + 6, y + down - 6, metrics.horizontalAdvance(shapes[edge]) + 2, 12)
        covers = len(scene.nodes_in((rect.left(), rect.top(), rect.right(), rect.bottom())))
        if not covers and not any(map(rect.intersects, taken)):
            taken.append(rect)
            painter.drawText(rect, LEFT, shapes[edge])


def _switch(painter: QPainter, rect: QRectF, *, plus: bool) -> None:
    x, y = rect.x() + SWITCH / 2, rect.y() + SWITCH / 2
    painter.drawLine(QLineF(x - 3.5, y, x + 3.5, y))
    if plus:
        painter.drawLine(QLineF(x, y - 3.5, x, y + 3.5))
