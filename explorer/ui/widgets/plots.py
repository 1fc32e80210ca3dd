"""Plots in the theme's colours."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import box, column, empty, label, resized, row

Curve = tuple[Sequence[float], Sequence[float]]
"""Steps, and the value at each."""

_MOST_POINTS = 300


class Plot(QWidget):
    """Named lines on one pair of axes. `item` is pyqtgraph's `PlotItem`, for anything more."""

    def __init__(self) -> None:
        super().__init__()
        self.view: Any = pg.PlotWidget(enableMenu=False, background=None)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.item: Any = self.view.getPlotItem()
        self.item.setMouseEnabled(False, False)
        self.item.hideButtons()
        self.lines: dict[str, Any] = {}
        self._series: dict[str, int] = {}
        for side in ("left", "bottom"):
            axis = self.item.getAxis(side)
            axis.setStyle(tickFont=resized(self.font(), 0.85), maxTickLevel=1, tickLength=3)
            axis.enableAutoSIPrefix(False)
        self.setLayout(column(self.view))
        self.setMinimumSize(80, 56)
        Plot.recolour(self)

    def set_line(self, name: str, x: ArrayLike, y: ArrayLike, series: int = 0, **how: Any) -> None:
        """Draw or redraw a line in the theme's nth colour. `how` goes to `PlotCurveItem`."""
        if name not in self.lines:
            self.lines[name] = pg.PlotCurveItem(antialias=True)
            self.item.addItem(self.lines[name])
        self.lines[name].setData(np.asarray(x, float), np.asarray(y, float), **how)
        if self._series.get(name) != series:
            self._series[name] = series
            self.recolour()

    def recolour(self) -> None:
        theme = colours()
        for side in ("left", "bottom"):
            self.item.getAxis(side).setPen(theme.border)
            self.item.getAxis(side).setTextPen(theme.muted)
        for name, line in self.lines.items():
            colour = theme.nth(self._series[name])
            line.setPen(pg.mkPen(colour, width=1.5))
            line.setBrush(faded(colour, 0.16))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.recolour()
        super().changeEvent(event)


class CurvePlot(QWidget):
    """A job's curves side by side, each on its own scale and with its latest value."""

    def __init__(self) -> None:
        super().__init__()
        self.plots: dict[str, Plot] = {}
        self._captions: dict[str, QLabel] = {}
        self._drawn: dict[str, Curve] = {}
        self._row = row(spacing=10)
        self.setLayout(self._row)

    def set_curves(self, curves: Mapping[str, Curve]) -> None:
        if list(curves) != list(self.plots):
            self._rebuild(list(curves))
        for series, (name, (steps, values)) in enumerate(curves.items()):
            if not len(values):
                continue
            kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_POINTS)).astype(int)
            shown = [steps[i] for i in kept], [values[i] for i in kept]
            if shown != self._drawn.get(name):
                self._drawn[name] = shown
                self.plots[name].set_line(name, *shown, series)
                self._captions[name].setText(f"{name}: {values[-1]:.4g}")

    def _rebuild(self, names: Sequence[str]) -> None:
        empty(self._row)
        self._drawn = {}
        self.plots = {name: Plot() for name in names}
        self._captions = {name: label(name, "muted", wrap=False) for name in names}
        for name in names:
            cell = box(column(self._captions[name], self.plots[name], spacing=0))
            # A caption that changes must not move its neighbours.
            cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.plots[name].setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._row.addWidget(cell, 1)
