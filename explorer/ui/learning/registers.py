"""The machine's registers at one step, with what that step read, wrote and forgot."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from explorer.ui.learning.canvas import CompositionCanvas
from explorer.ui.learning.marks import paint_figure
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import resized
from explorer.ui.widgets.exports import as_picture

_SIDE, _PITCH, _LINE = 62, 104, 20


class Register(NamedTuple):
    node: str | None
    name: str
    value: Any
    read: bool
    written: bool
    forgotten: bool


class RegisterStrip(QWidget):
    def __init__(self, canvas: CompositionCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.registers: Sequence[Register] = ()
        self.setMinimumHeight(_SIDE + 2 * _LINE + 6)
        self.setMouseTracking(True)
        as_picture(self, "Registers")
        canvas.hover_changed.connect(self.update)

    def set_registers(self, registers: Sequence[Register]) -> None:
        self.registers = registers
        self.update()

    def _shown(self) -> dict[int, QRectF]:
        """Place the registers that fit, preferring those that the step touches."""
        room = max(1, (self.width() - 70) // _PITCH)
        idle = [not (each.read or each.written or each.forgotten) for each in self.registers]
        numbers = sorted(sorted(range(len(idle)), key=idle.__getitem__)[:room])
        left = (self.width() - _PITCH * len(numbers) + _PITCH - _SIDE) / 2
        top = (self.height() - _SIDE) // 2
        return {n: QRectF(left + i * _PITCH, top, _SIDE, _SIDE) for i, n in enumerate(numbers)}

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            shown = self._shown()
            for number, rect in shown.items():
                self._paint_register(painter, number, rect)
            if hidden := len(self.registers) - len(shown):
                painter.setPen(colours().muted)
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(self.rect(), right, f"+{hidden:,}")

    def _paint_register(self, painter: QPainter, number: int, rect: QRectF) -> None:
        theme, register, centre = colours(), self.registers[number], Qt.AlignmentFlag.AlignCenter
        live = register.node is not None and not register.forgotten
        edge = theme.nth(1) if register.written else theme.accent if register.read else theme.line
        pointed = register.node is not None and register.node == self._canvas.hovered
        style = Qt.PenStyle.SolidLine if live else Qt.PenStyle.DashLine
        painter.setPen(QPen(edge, 2 if register.written or register.read else 1, style))
        painter.setBrush(
            theme.tint(theme.accent) if pointed else theme.surface if live else theme.window
        )
        painter.drawRoundedRect(rect, 7, 7)
        ink = theme.text if live else faded(theme.text, 0.3)
        if register.value is not None and self._canvas.marks.figures:
            paint_figure(painter, rect.adjusted(6, 6, -6, -6), register.value, ink)
        elif register.value is not None:
            painter.setPen(ink)
            text = self._canvas.marks.text(register.value)
            painter.setFont(resized(self.font(), 1.9 if len(text) < 4 else 1, bold=True))
            painter.drawText(rect, centre | Qt.TextFlag.TextWrapAnywhere, text)
        painter.setFont(self.font())
        line = QRectF(rect.center().x() - _PITCH / 2, rect.top() - _LINE - 2, _PITCH, _LINE)
        title = f"r{number + 1}" + (f": {register.name}" if register.name else "")
        painter.setPen(theme.text)
        elided = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, _PITCH - 6)
        painter.drawText(line, centre, elided)
        done = zip(register[3:], ("read", "written", "forgotten"), strict=True)
        painter.setPen(theme.muted)
        words = ", ".join(word for happened, word in done if happened)
        painter.drawText(line.translated(0, _SIDE + _LINE + 4), centre, words)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        under = [n for n, rect in self._shown().items() if rect.contains(event.position())]
        self._canvas.hover(self.registers[under[0]].node if under else None)

    def leaveEvent(self, event: QEvent) -> None:
        self._canvas.hover(None)
