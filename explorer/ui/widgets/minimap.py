"""A small picture of the whole scene, shown while part of it is out of view."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.pictures import screen_only
from explorer.ui.widgets.scene import Box, Scene
from explorer.ui.widgets.scene_painting import View, paint_fitted


def blank_pixmap(widget: QWidget) -> QPixmap:
    """Of a widget's size and sharpness, in the canvas's colour."""
    pixmap = QPixmap(widget.size() * widget.devicePixelRatioF())
    pixmap.setDevicePixelRatio(widget.devicePixelRatioF())
    pixmap.fill(colours().canvas)
    return pixmap


class Minimap(QWidget):
    centred = Signal(float, float)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setFixedSize(132, 96)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._view = View()
        self._window: Box = (0, 0, 0, 0)
        self.set_scene(Scene.build([], [], [], []))
        self.hide()
        screen_only(self)

    def set_scene(self, scene: Scene) -> None:
        self._scene = scene
        self.bounds = scene.bounds()
        self._pixmap: QPixmap | None = None

    def set_window(self, window: Box) -> None:
        """The part of the scene that the canvas shows."""
        self._window = window
        whole = _rect(window).contains(_rect(self.bounds))
        self.setVisible(bool(self._scene.ids) and not whole)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, frame = colours(), QRectF(self.rect())
        if self._pixmap is None:
            self._pixmap = blank_pixmap(self)
            with QPainter(self._pixmap) as painter:
                self._view = paint_fitted(painter, self._scene, frame.adjusted(8, 8, -8, -8), 0.15)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._pixmap)
            painter.setPen(theme.border)
            painter.drawRect(frame)
            painter.setPen(theme.accent)
            painter.setBrush(faded(theme.accent, 0.15))
            window = self._view.transform().mapRect(_rect(self._window)).adjusted(-1, -1, 1, 1)
            painter.drawRect(window.intersected(frame.adjusted(0, 0, -1, -1)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.centred.emit(*self._view.to_scene(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        self._pixmap = None


def _rect(box: Box) -> QRectF:
    left, top, right, bottom = box
    return QRectF(left, top, right - left, bottom - top)
