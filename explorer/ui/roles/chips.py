"""Bindings as chips, each a filler and its role."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from explorer.roles.tpr import Binding
from explorer.ui.roles.drawing import CENTRED, SIGNS, Change, change_colour, paint_tile
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import resized, tip
from explorer.ui.widgets.flow import FlowLayout


class Chip(QAbstractButton):
    """Tall, with the role under the filler, or flat, as "filler:role"."""

    pointed = Signal(bool)

    def __init__(self, tall: bool) -> None:
        super().__init__()
        self.change: Change = "kept"
        self.lit = False
        self._tall = tall
        self._lines = ("", "")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if tall else Qt.FocusPolicy.NoFocus)
        if tall:
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_binding(self, binding: Binding, change: Change) -> None:
        self.change = change
        self._lines = binding.filler, f"{SIGNS[change]}role {binding.role}"
        self.setText(f"{SIGNS[change]}{binding}")
        about = f"The filler “{binding.filler}” in role {binding.role}, {change}."
        self.setAccessibleName(about)
        self.setToolTip(tip(f"{about} Click to swap it." if self._tall else about))
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        if not self._tall:
            return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 16, line + 9)
        filler = QFontMetrics(resized(self.font(), 1.05, bold=True))
        role = QFontMetrics(resized(self.font(), 0.85))
        # Wide enough for any role and its sign, so that the two commands' chips stay in columns.
        width = max(filler.horizontalAdvance(self._lines[0]), role.horizontalAdvance("+ role 00"))
        return QSize(width + 12, 2 * line + 10)

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = None if self.change == "kept" else change_colour(self.change)
        tile = QRectF(self.rect()).adjusted(1.5, 1.5, -1.5, -1.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_tile(painter, tile, colour, self.lit)
            if self.hasFocus():
                painter.fillRect(QRectF(8, tile.bottom() - 2, self.width() - 16, 3), colours().text)
            if not self._tall:
                painter.drawText(tile, CENTRED, self.text())
                return
            half = tile.height() / 2
            painter.setFont(resized(self.font(), 1.05, bold=True))
            painter.drawText(tile.adjusted(0, 2, 0, 2 - half), CENTRED, self._lines[0])
            painter.setFont(resized(self.font(), 0.85))
            painter.setPen(colour or colours().muted)
            painter.drawText(tile.adjusted(0, half, 0, -2), CENTRED, self._lines[1])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.pointed.emit(True)
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.FocusOut):
            self.pointed.emit(False)
        return super().event(event)


class ChipRow(QWidget):
    """Some or all of one sequence's bindings. Signals give positions in that sequence."""

    pointed = Signal(int)
    left = Signal()
    clicked = Signal(int)

    def __init__(self, change: Change, *, tall: bool) -> None:
        super().__init__()
        self.chips: dict[int, Chip] = {}
        self._change = change
        self._tall = tall
        self._made: list[Chip] = []  # reused, so that the keyboard's focus outlives an edit
        self._flow = FlowLayout(3)
        self.setLayout(self._flow)

    def show_bindings(self, bindings: Sequence[Binding], changed: Collection[int]) -> None:
        """Tall chips show them all, and flat ones only those that changed."""
        positions = range(len(bindings)) if self._tall else sorted(changed)
        while len(self._made) < len(positions):
            chip = Chip(self._tall)
            chip.pointed.connect(partial(self._point, len(self._made)))
            chip.clicked.connect(partial(self._click, len(self._made)))
            self._flow.addWidget(chip)
            self._made.append(chip)
        self.chips = dict(zip(positions, self._made, strict=False))
        for position, chip in self.chips.items():
            chip.show_binding(bindings[position], self._change if position in changed else "kept")
        for index, chip in enumerate(self._made):
            chip.setVisible(index < len(positions))

    def light(self, positions: Collection[int]) -> None:
        for position, chip in self.chips.items():
            if chip.lit != (position in positions):
                chip.lit = not chip.lit
                chip.update()

    def _point(self, index: int, inside: bool) -> None:
        if inside and index < len(self.chips):
            self.pointed.emit(list(self.chips)[index])
        else:
            self.left.emit()

    def _click(self, index: int) -> None:
        self.clicked.emit(list(self.chips)[index])
