"""The examples' pictures on the start page: the two commands, and the edited one's path."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QPainter

from explorer.roles import scan
from explorer.roles.examples import EXAMPLES
from explorer.ui.roles.drawing import CENTRED, Change, Grid, change_colour, paint_tile
from explorer.ui.widgets.controls import resized

_PADDING, _GAP, _HEIGHT = 8, 3, 20


def paint(name: str, painter: QPainter, rect: QRectF) -> None:
    original, edited = EXAMPLES[name].edit
    side = min(rect.height(), rect.width() * 0.26)
    actions = scan.actions_of(edited)
    path = scan.trace(actions)
    tall = min(rect.height(), 1.6 * side)
    grid = Grid(QRectF(rect.right() - side, rect.center().y() - tall / 2, side, tall), path)
    grid.paint_cells(painter)
    grid.paint_line(painter, path, actions)

    painter.save()
    painter.setFont(resized(painter.font(), 0.9))
    measure = QFontMetricsF(painter.font()).horizontalAdvance
    widest = max(
        sum(measure(word) + _PADDING + _GAP for word in words) for words in (original, edited)
    )
    scale = min(1.15, (rect.width() - side - 6) / widest)
    painter.translate(rect.left(), rect.center().y())
    painter.scale(scale, scale)
    lines: dict[Change, int] = {"removed": -_HEIGHT - 4, "added": 4}
    for (change, top), words, others in zip(
        lines.items(), (original, edited), (edited, original), strict=True
    ):
        left = 0.0
        for position, word in enumerate(words):
            tile = QRectF(left, top, measure(word) + _PADDING, _HEIGHT)
            kept = others[position : position + 1] == (word,)
            paint_tile(painter, tile, None if kept else change_colour(change))
            painter.drawText(tile, CENTRED, word)
            left = tile.right() + _GAP
    painter.restore()
