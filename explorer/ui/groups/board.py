"""A widget of tiles that can be pointed at, clicked and walked with the arrow keys."""

from collections.abc import Hashable, Mapping
from typing import Literal, NamedTuple

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from explorer.groups.tiles import Tile
from explorer.ui.groups.faces import paint_letter, paint_wires
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import resized, tip

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_NAMED_FROM = 38  # pixels; a smaller tile has its name in the tooltip only
_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Placed(NamedTuple):
    area: QRectF
    tile: Tile
    look: Literal["plain", "repeat", "missing"] = "plain"
    subgroup: int | None = None
    """Whose colour it takes."""
    badge: str = ""
    note: str = ""
    """For the tooltip, after the name."""


class Caption(NamedTuple):
    area: QRectF
    text: str
    alignment: Qt.AlignmentFlag = CENTRED
    subgroup: int | None = None
    strong: bool = False


class Attention(QObject):
    """What is pointed at, selected and marked, shared by all the boards of a workspace."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.letter = ""
        self.pointed: Hashable = None
        self.selected: frozenset[Hashable] = frozenset()
        self.marks: Mapping[Hashable, str] = {}

    def point_at(self, twin: Hashable) -> None:
        if twin != self.pointed:
            self.pointed = twin
            self.changed.emit()

    def mark_of(self, tile: Tile) -> str | None:
        """The part that a tile plays in the witness on show."""
        return self.marks.get(tile.element, self.marks.get(tile.twin))


class Board(QWidget):
    """A subclass says in `arrange` where its tiles and captions go."""

    chosen = Signal(Tile)

    def __init__(self, attention: Attention, name: str) -> None:
        super().__init__()
        self.attention = attention
        self.placed: list[Placed] = []
        self.captions: list[Caption] = []
        self.current = 0
        """The index of the tile that the arrow keys start from."""
        self.dims_unmarked = False
        self.shows_selection = True
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        attention.changed.connect(self.update)

    def arrange(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        self.placed, self.captions = [], []
        self.arrange()
        self.current = min(self.current, max(0, len(self.placed) - 1))
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def _index_at(self, position: QPointF) -> int | None:
        return next((i for i, each in enumerate(self.placed) if each.area.contains(position)), None)

    def _choose(self, index: int) -> None:
        self.current = index
        self.chosen.emit(self.placed[index].tile)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is not None and event.button() == Qt.MouseButton.LeftButton:
            self._choose(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        self.attention.point_at(None if index is None else self.placed[index].tile.twin)
        if index is None:
            self.unsetCursor()
        else:
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def leaveEvent(self, event: QEvent) -> None:
        self.attention.point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _ARROWS or not self.placed:
            super().keyPressEvent(event)
            return
        dx, dy = _ARROWS[event.key()]
        here = self.placed[self.current].area.center()
        ahead = []
        for index, each in enumerate(self.placed):
            step = each.area.center() - here
            along, aside = step.x() * dx + step.y() * dy, abs(step.x() * dy + step.y() * dx)
            if along > 1:
                ahead.append((along + 4 * aside, index))
        if ahead:
            self._choose(min(ahead)[1])

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent) or event.type() != QEvent.Type.ToolTip:
            return super().event(event)
        text = ""
        if (index := self._index_at(QPointF(event.pos()))) is not None:
            each = self.placed[index]
            text = "\n".join(filter(None, (each.tile.name, each.note)))
        QToolTip.showText(event.globalPos(), tip(text), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for area, text, alignment, subgroup, strong in self.captions:
                plain = theme.text if strong else theme.muted
                painter.setPen(plain if subgroup is None else theme.nth(subgroup))
                painter.setFont(resized(self.font(), 1.1 if strong else 0.95, bold=strong))
                painter.drawText(area, alignment | Qt.TextFlag.TextWordWrap, text)
            # Marked tiles come last, since their labels reach over their neighbours.
            mark_of = self.attention.mark_of
            for index, each in sorted(
                enumerate(self.placed), key=lambda p: bool(mark_of(p[1].tile))
            ):
                if each.area.intersects(QRectF(event.rect())):
                    self._paint(painter, each, self.hasFocus() and index == self.current)

    def _paint(self, painter: QPainter, placed: Placed, focused: bool) -> None:
        theme, attention, tile = colours(), self.attention, placed.tile
        gap = min(3.0, placed.area.width() / 18)
        box = placed.area.adjusted(gap, gap, -gap, -gap)
        radius = min(7.0, box.width() / 7)
        mark = attention.mark_of(tile) if self.dims_unmarked else None
        marked = mark is not None
        pointed = tile.twin == attention.pointed
        dimmed = self.dims_unmarked and attention.marks and not (marked or pointed)
        painter.setOpacity(0.3 if dimmed else 1)

        fill, edge = theme.surface, QPen(theme.border)
        if placed.subgroup is not None:
            colour = theme.nth(placed.subgroup)
            fill, edge = theme.tint(colour, 0.13), QPen(theme.tint(colour, 0.6))
        if placed.look == "missing":
            fill, edge = theme.canvas, QPen(theme.bad, 1.3, Qt.PenStyle.DashLine)
        painter.setPen(edge)
        painter.setBrush(theme.tint(theme.accent, 0.26) if pointed else fill)
        painter.drawRoundedRect(box, radius, radius)
        painter.setPen(Qt.PenStyle.NoPen)
        if placed.look == "repeat":
            painter.setBrush(QBrush(faded(theme.warning, 0.36), Qt.BrushStyle.BDiagPattern))
            painter.drawRoundedRect(box, radius, radius)
        selected = self.shows_selection and tile.twin in attention.selected
        if marked or (not dimmed and (focused or selected)):
            painter.setPen(QPen(theme.accent, 3 if marked or focused else 1.8))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box, radius, radius)
        self._paint_face(painter, box, tile)
        if mark and box.width() >= _NAMED_FROM:
            self._paint_badge(painter, box, mark, theme.accent)
        elif placed.badge and box.width() >= _NAMED_FROM - 6:
            self._paint_badge(painter, box, placed.badge, theme.warning)
        painter.setOpacity(1)

    def _paint_face(self, painter: QPainter, box: QRectF, tile: Tile) -> None:
        theme, side = colours(), box.width()
        drawn = tile.pose is not None or bool(tile.wires)
        font = resized(self.font(), 0.82 if side < 56 else 1)
        painter.setFont(font)
        name = tile.name
        if painter.fontMetrics().horizontalAdvance(name) > side - 4 or name == "()":
            name = tile.text or name
        face = box.adjusted(side * 0.17, side * 0.15, -side * 0.17, -side * 0.15)
        if drawn and side >= _NAMED_FROM:
            line = painter.fontMetrics().height()
            face.setBottom(box.bottom() - line - side * 0.07)
            painter.setPen(theme.muted)
            painter.drawText(
                box.adjusted(0, side - line - side * 0.03, 0, -side * 0.03), CENTRED, name
            )
        if tile.pose is not None:
            paint_letter(painter, face, self.attention.letter, tile.pose)
        elif tile.wires:
            paint_wires(painter, face, tile.wires)
        else:
            painter.setFont(self.font())
            room = (side - 6) / max(1, painter.fontMetrics().horizontalAdvance(tile.text))
            painter.setFont(resized(self.font(), min(1.1, room)))
            painter.setPen(theme.text)
            painter.drawText(box, CENTRED, tile.text)

    def _paint_badge(self, painter: QPainter, box: QRectF, text: str, colour: QColor) -> None:
        painter.setFont(resized(self.font(), 0.78, bold=True))
        metrics = painter.fontMetrics()
        width = max(metrics.height(), metrics.horizontalAdvance(text) + 6)
        left = max(box.right() - width + 3, box.center().x() - width / 2)
        badge = QRectF(left, box.top() - 5, width, metrics.height())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(badge, badge.height() / 2, badge.height() / 2)
        painter.setPen(colours().canvas)
        painter.drawText(badge, CENTRED, text)
