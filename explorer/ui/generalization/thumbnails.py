"""The examples' pictures on the start page, made of the built-in sprites."""

from functools import cache

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from explorer.generalization.data.dataset import Images
from explorer.generalization.data.sprites import large
from explorer.ui.generalization.drawing import (
    Lattice,
    paint_frame,
    paint_hatch,
    paint_image,
    paint_text,
)
from explorer.ui.widgets.colours import colours

# Rows of sprites, each as the indices of its shape, scale, orientation, x and y.
_SPRITES = {
    "traversal": [
        [(2, 3, 0, 3 * step, 8) for step in range(6)],
        [(2, step, 0, 8, 8) for step in range(6)],
    ],
    "message": [[(0, 4, 2, 8, 8)], [(2, 4, 2, 8, 8)]],
    "withheld": [[(shape, step, 0, 8, 8) for step in range(6)] for shape in (1, 2)],
}
_MESSAGES = "7 2 9 4", "7 5 9 4"


@cache
def _images(name: str) -> Images:
    data, wanted = large(), np.array(_SPRITES[name])
    sizes = [len(factor.values) for factor in data.factors]
    rows = np.ravel_multi_index(tuple(wanted.reshape(-1, len(sizes)).T), sizes)
    images = data.images(np.asarray(rows))
    return images.reshape(*wanted.shape[:2], *images.shape[1:])


def paint(name: str, painter: QPainter, rect: QRectF) -> None:
    theme, side = colours(), min(rect.height() / 2, rect.width() / 6)
    area = QRectF(0, 0, 6 * side, 2 * side)
    area.moveCenter(rect.center())
    lattice = Lattice(area, 2, 6)
    for row, images in enumerate(_images(name)):
        for column, image in enumerate(images, 6 - len(images)):
            paint_image(painter, lattice.cell(row, column, 1.5), image)
        if name == "traversal":
            paint_frame(painter, lattice.cell(row, 2 + row, 1.5), theme.nth(1), 2.5)
        elif name == "withheld":
            for column in range(4, 4 + 2 * row):
                paint_hatch(painter, lattice.cell(row, column, 1.5), theme.nth(1))
        else:
            for column, token in enumerate([*_MESSAGES[row].split(), "→"]):
                chip = lattice.cell(row, column, 4)
                if column < 4:
                    changed = (row, column) == (1, 1)
                    paint_frame(painter, chip, theme.nth(1) if changed else theme.line, 1 + changed)
                paint_text(painter, chip, token, colour=theme.text)
