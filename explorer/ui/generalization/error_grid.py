"""Two factors against each other, coloured by a probe's error, with the withheld block outlined."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from explorer.generalization.probe.results import Probe
from explorer.ui.generalization.drawing import (
    Cell,
    Figure,
    Lattice,
    paint_frame,
    paint_text,
)
from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import LEFT
from explorer.ui.widgets.exports import Rows, as_picture

_MOST_CELLS, _HEADER, _KEY = 12, 44, 26


class ErrorGrid(Figure):
    """A click or an arrow key chooses a cell, and a second click or Escape lets it go."""

    chosen = Signal()

    def __init__(self) -> None:
        super().__init__("Errors by combination", 180)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.current: Cell | None = None
        self.cells = np.zeros((0, 2), int)
        """The cell of each scored image."""
        self.means = np.zeros((0, 0))
        self._names, self._labels = ["", ""], [list[str](), list[str]()]
        self._block: tuple[Cell, Cell] | None = None
        as_picture(self, self.accessibleName, self._rows)

    def show_errors(self, probe: Probe, axes: tuple[int, int], errors: NDArray[np.float64]) -> None:
        found = probe.findings
        steps = np.array([-(-len(found.values[axis]) // _MOST_CELLS) for axis in axes])
        labels = [list(found.values[axis][::step]) for axis, step in zip(axes, steps, strict=True)]
        if labels != self._labels:
            self.current = None
        self._names, self._labels = [found.factors[axis].name for axis in axes], labels
        self.cells, (sums, counts) = (
            probe.indices[:, axes] // steps,
            np.zeros((2, *map(len, labels))),
        )
        np.add.at(sums, tuple(self.cells.T), errors)
        np.add.at(counts, tuple(self.cells.T), 1)
        self.means = np.divide(sums, counts, np.full_like(sums, np.nan), where=counts > 0)
        ends = np.array([found.region.get(it, (0, len(found.values[it]) - 1)) for it in axes]).T
        first, last = map(tuple, ends // steps)
        self._block = (first, last) if found.region.keys() & {*axes} else None
        self.update()

    def _rows(self) -> Rows:
        yield [*self._names, "error"]
        for (row, column), mean in np.ndenumerate(self.means):
            yield [self._labels[0][row], self._labels[1][column], None if np.isnan(mean) else mean]

    def lattice(self) -> Lattice:
        left, (rows, columns) = self.gutter([*self._labels[0], self._names[0]]), self.means.shape
        width = min(self.width() - left - 4, 110 * columns)
        height = min(self.height() - _HEADER - _KEY, 80 * rows)
        return Lattice(QRectF(left, _HEADER, width, height), rows, columns)

    def draw(self, painter: QPainter) -> None:
        theme, lattice = colours(), self.lattice()
        area = lattice.area
        lattice.paint_labels(painter, self._labels[0], self._labels[1])
        above, corner = QRectF(area.left(), 0, area.width(), 20), QRectF(0, 22, area.left(), 20)
        paint_text(painter, above, self._names[1], colour=theme.text, bold=True)
        paint_text(painter, corner, self._names[0], LEFT, theme.text, bold=True)
        for (row, column), mean in np.ndenumerate(self.means):
            cell, known = lattice.cell(row, column, 1), not np.isnan(mean)
            painter.fillRect(
                cell, faded(theme.bad, 0.04 + 0.7 * min(mean, 1)) if known else theme.window
            )
            if cell.width() > 34 and cell.height() > 15:
                paint_text(
                    painter, cell, f"{mean:.2f}" if known else "–", colour=theme.text, scale=0.9
                )
        key = "The mean error of each combination."
        if self._block:
            block = lattice.cell(*self._block[0]).united(lattice.cell(*self._block[1]))
            paint_frame(painter, block, theme.text, 3)
            key += " The outlined block was withheld."
        paint_text(painter, QRectF(area.left(), area.bottom() + 6, self.width(), 20), key, LEFT)
        if self.current:
            paint_frame(painter, lattice.cell(*self.current, 3), theme.accent, 3)

    def tip_at(self, point: QPointF) -> str:
        cell = self.lattice().at(point)
        return f"{(self.cells == cell).all(axis=1).sum():,} scored" if cell else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        cell = self.lattice().at(event.position())
        self._choose(None if cell == self.current else cell)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            across, down = step
            row, column = self.current or (-down, -across)
            self._choose(self.lattice().within(row + down, column + across))
        elif event.key() == Qt.Key.Key_Escape:
            self._choose(None)
        else:
            super().keyPressEvent(event)

    def _choose(self, cell: Cell | None) -> None:
        self.current = cell
        self.update()
        self.chosen.emit()
