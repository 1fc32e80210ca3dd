"""Drags on a canvas."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

if TYPE_CHECKING:
    from explorer.ui.widgets.canvas import Canvas


class Gesture:
    """One drag, from press to release. Escape drops it, so it changes nothing before `finish`."""

    def __init__(self, canvas: "Canvas", at: QPointF) -> None:
        self.canvas = canvas
        self.origin = self.at = at
        self.moved = False

    def move(self, event: QMouseEvent) -> None:
        pass

    def finish(self) -> None:
        pass

    def paint(self, painter: QPainter) -> None:
        pass


class Pan(Gesture):
    def __init__(self, canvas: "Canvas", at: QPointF) -> None:
        super().__init__(canvas, at)
        self._grabbed = canvas.view.to_scene(at)

    def move(self, event: QMouseEvent) -> None:
        if self.canvas.cursor().shape() != Qt.CursorShape.ClosedHandCursor:
            self.canvas.setCursor(Qt.CursorShape.ClosedHandCursor)
        self.canvas.set_view(self.canvas.view.showing(self._grabbed, self.at))


class PanOrMenu(Pan):
    def finish(self) -> None:
        if not self.moved:
            self.canvas.ask_for_menu(self.at)
