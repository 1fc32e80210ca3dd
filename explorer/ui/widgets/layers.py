"""Painting that takes a short cut on screen, and none on its way into an exported picture."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap
from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.scene_painting import draw_rects

_MOST_SHAPED_CELLS = 20_000  # more than that are an image in any format
_EXPORTING = ContextVar("exporting", default=False)


def exporting() -> bool:
    """Whether what is being painted goes into a file. Leave out caches and hints while it does."""
    return _EXPORTING.get()


@contextmanager
def for_export() -> Iterator[None]:
    token = _EXPORTING.set(True)
    try:
        yield
    finally:
        _EXPORTING.reset(token)


def blank_pixmap(widget: QWidget, colour: QColor | Qt.GlobalColor) -> QPixmap:
    """Of a widget's size and sharpness."""
    pixmap = QPixmap(widget.size() * widget.devicePixelRatio())
    pixmap.setDevicePixelRatio(widget.devicePixelRatio())
    pixmap.fill(colour)
    return pixmap


class Layer:
    """A widget's slow painting, kept until its size, the theme or a key of its own changes."""

    def __init__(self, widget: QWidget, paint: Callable[[QPainter], object]) -> None:
        self._widget, self._paint = widget, paint
        self._kept: tuple[object, QPixmap] | None = None

    def drop(self) -> None:
        self._kept = None
        self._widget.update()

    def draw(self, painter: QPainter, key: object = None) -> None:
        if exporting():
            self._paint_with(painter)
            return
        widget = self._widget
        key = key, widget.size(), widget.devicePixelRatio(), colours()
        if not self._kept or self._kept[0] != key:
            pixmap = blank_pixmap(widget, Qt.GlobalColor.transparent)
            with QPainter(pixmap) as keeper:
                self._paint_with(keeper)
            self._kept = key, pixmap
        painter.drawPixmap(0, 0, self._kept[1])

    def _paint_with(self, painter: QPainter) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._widget.font())
        self._paint(painter)
        painter.restore()


def paint_cells(painter: QPainter, rect: QRectF, rgb: NDArray[np.uint32]) -> None:
    """A matrix of colours, each as `QColor.rgb` gives it, that fills `rect`."""
    height, width = rgb.shape
    if not exporting() or rgb.size > _MOST_SHAPED_CELLS:
        data = rgb.astype(np.uint32).tobytes()
        painter.drawImage(rect, QImage(data, width, height, QImage.Format.Format_RGB32).copy())
        return
    cell = np.array([rect.width() / width, rect.height() / height])
    painter.save()
    painter.setPen(Qt.PenStyle.NoPen)
    for colour in np.unique(rgb).tolist():
        corners = np.argwhere(rgb == colour)[:, ::-1] * cell + (rect.left(), rect.top())
        painter.setBrush(QColor(colour))
        # A little overlap, or viewers show seams between the cells.
        draw_rects(painter, np.hstack([corners, np.broadcast_to(cell + 0.3, corners.shape)]))
    painter.restore()
