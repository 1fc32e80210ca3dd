"""Saving anything that can be painted as SVG, PDF or PNG."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from explorer.core.atomic import replacing
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.scene import Scene
from explorer.ui.widgets.scene_painting import Inks, ScenePainter, View

PICTURE_SUFFIXES = (".svg", ".pdf", ".png")

_DOTS_PER_INCH = 96
_LONGEST_SIDE = 12_000  # pixels; PDF readers refuse much larger pages
_MOST_PIXELS = 50_000_000
_MARGIN = 16


def save_picture(path: Path, size: QSize, paint: Callable[[QPainter], object]) -> None:
    """The format follows the suffix. A PNG has twice the pixels, where that stays reasonable."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    device: QPaintDevice
    if path.suffix.lower() == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setResolution(_DOTS_PER_INCH)
        device.setSize(size)
        device.setViewBox(QRectF(0, 0, size.width(), size.height()))
    elif path.suffix.lower() == ".pdf":
        device = QPdfWriter(buffer)
        device.setResolution(_DOTS_PER_INCH)
        inches, exact = QSizeF(size) / _DOTS_PER_INCH, QPageSize.SizeMatchPolicy.ExactMatch
        device.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", exact))
        device.setPageMargins(QMarginsF())
    else:
        ratio = min(2, (_MOST_PIXELS / (size.width() * size.height())) ** 0.5)
        device = QImage(size * ratio, QImage.Format.Format_RGB32)
        device.setDevicePixelRatio(ratio)
    with QPainter(device) as painter:
        painter.fillRect(0, 0, size.width() + 1, size.height() + 1, colours().canvas)
        paint(painter)
    if isinstance(device, QImage):
        device.save(buffer, "PNG")  # type: ignore[call-overload]
    with replacing(path) as stream:
        stream.write(buffer.data().data())


def save_scene(path: Path, scene: Scene, inks: Inks | None = None) -> None:
    left, top, right, bottom = box = scene.bounds()
    zoom = min(1, _LONGEST_SIDE / max(right - left, bottom - top))
    frame = QRectF(_MARGIN, _MARGIN, (right - left) * zoom, (bottom - top) * zoom)

    def paint(painter: QPainter) -> None:
        with ScenePainter(painter, scene, View.fitting(box, frame, 1), in_full=zoom > 0.1) as it:
            it.everything(np.arange(len(scene.ids)), np.arange(len(scene.ends)), inks)

    save_picture(path, frame.size().toSize() + QSize(2 * _MARGIN, 2 * _MARGIN), paint)
