"""Stepping, playing and scrubbing through a schedule."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from explorer.core.text import counted
from explorer.graphs.pebbling.game import describe
from explorer.graphs.pebbling.memory import amount
from explorer.graphs.pebbling.schedule import Schedule, peaks_of
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.timeline import Timeline
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import OneLine, Segmented, column, row, tip
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.plots import Plot
from explorer.ui.widgets.transport import Transport

_MOST_POINTS = 700
_ABOUT = (
    "In use is the number of pebbles, or the memory, after each move. Timeline has a row for each "
    "node, with a bar while it holds a pebble. Click either to go to that step."
)


class _LoadPlot(Plot):
    def __init__(self) -> None:
        super().__init__()
        self.now = pg.InfiniteLine(0)
        self.item.addItem(self.now, ignoreBounds=True)
        self.count_along("left")
        self.count_along("bottom")
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        self.now.setPen(pg.mkPen(colours().text))

    def set_load(self, load: NDArray[np.float64], name: Callable[[float], str]) -> None:
        starts, peaks = peaks_of(load, _MOST_POINTS)
        edges = np.append(starts, len(load)) - 0.5
        self.set_line("load", np.repeat(edges, 2)[1:-1], np.repeat(peaks, 2), 1, fillLevel=0)
        self.item.setXRange(-0.5, max(len(load), 10) - 0.5, padding=0.005)
        self.item.setYRange(0, max(peaks.max(), 1) * 1.1, padding=0)
        axis = self.item.getAxis("left")
        axis.tickStrings = lambda values, *_: [name(value) if value else "0" for value in values]
        axis.picture = None


class Player(QWidget):
    stepped = Signal()

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.schedule = Schedule.of_moves([])
        self.transport = Transport()
        self.transport.moved.connect(self._follow)
        self.caption = OneLine()
        self.plot, self.timeline = _LoadPlot(), Timeline(canvas)
        self.plot.picked.connect(lambda x, _: self.transport.go(round(x)))
        self.timeline.step_picked.connect(self.transport.go)
        self.charts: list[QWidget] = [
            as_picture(self.plot, "In use at each step", self._rows),
            as_picture(self.timeline, "Timeline"),
        ]
        charts = QStackedWidget()
        for chart in self.charts:
            charts.addWidget(chart)
        charts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        charts.setMinimumHeight(56)
        self.chart = Segmented({"load": "In use", "timeline": "Timeline"})
        self.chart.setToolTip(tip(_ABOUT))
        self.chart.chosen.connect(lambda name: charts.setCurrentIndex(name == "timeline"))
        heading = row(self.caption, self.chart)
        heading.setStretchFactor(self.caption, 1)
        layout = column(self.transport, heading, charts, spacing=3, margin=7)
        layout.setStretchFactor(charts, 1)
        self.setLayout(layout)
        self.set_schedule(None)

    @property
    def step(self) -> int:
        return self.transport.step

    def set_schedule(
        self, schedule: Schedule | None, *, weighted: bool = False, at_end: bool = False
    ) -> None:
        """Show a schedule at its start, or with `at_end` at its end, animating one changed move."""
        old, before = self.schedule, self.step
        self.schedule = schedule = schedule or Schedule.of_moves([])
        dag, self.weighted = self._canvas.drawing.dag, weighted
        self._load = schedule.memory_in_use(dag) if weighted else schedule.in_use()
        self._canvas.pebbles.weighed = dag if weighted else None
        sized = partial(amount, in_bytes=dag.of_operators)
        self.plot.set_load(self._load, sized if weighted else "{:g}".format)
        self.timeline.set_schedule(schedule)
        self.transport.reset(len(schedule), len(schedule) if at_end else 0)
        self._show(before if at_end else self.step, schedule if self.step > before else old)

    def _rows(self) -> Rows:
        load = self._load if self.weighted else self._load.astype(int)
        return [("step", "memory" if self.weighted else "pebbles"), *enumerate(load.tolist())]

    def play_from_start(self) -> None:
        self.transport.go(0)
        self.transport.toggle()

    def go_to_peak(self) -> None:
        self.transport.go(int(self._load.argmax()))

    def _follow(self, before: int) -> None:
        self._show(before, self.schedule)
        if self.step:
            self._canvas.reveal(self.schedule[self.step - 1][-1])

    def _show(self, before: int, moves: Schedule) -> None:
        """Show the current step. If it is one step from `before`, animate that one of `moves`."""
        step, total, held = self.step, len(self.schedule), self.schedule.held_at(self.step)
        move = moves[min(step, before)] if abs(step - before) == 1 else None
        self._canvas.pebbles.show(held, move, undone=step < before, ms=self.transport.animation_ms)
        self.plot.now.setValue(step)
        self.timeline.set_step(step)
        parts = [f"Step {step:,} of {total:,}" if total else "No moves yet"]
        if step:
            dag = self._canvas.drawing.dag
            load = (
                amount(self._load[step], dag.of_operators)
                if self.weighted
                else counted(len(held), "pebble")
            )
            parts += [describe(dag, self.schedule[step - 1]), f"{load} in use"]
        self.caption.setText("  ·  ".join(parts))
        self.stepped.emit()
