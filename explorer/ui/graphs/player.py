"""Stepping, playing and scrubbing through a schedule."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QSlider, QStackedWidget, QWidget

from explorer.core.text import counted
from explorer.graphs.pebbling.game import describe
from explorer.graphs.pebbling.memory import amount
from explorer.graphs.pebbling.schedule import Schedule
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.timeline import Timeline
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import Segmented, action_button, column, label, row
from explorer.ui.widgets.icons import set_icon
from explorer.ui.widgets.plots import Plot
from explorer.ui.widgets.workspace import make_action

_MOVES_A_SECOND = (1, 2, 5, 20, 200)
_MOST_POINTS = 700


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

    def set_load(self, load: NDArray[np.float64], in_bytes: bool) -> None:
        starts = np.unique(np.linspace(0, len(load) - 1, _MOST_POINTS).astype(int))
        peaks = np.maximum.reduceat(load, starts)
        edges = np.append(starts, len(load)) - 0.5
        self.set_line("load", np.repeat(edges, 2)[1:-1], np.repeat(peaks, 2), 1, fillLevel=0)
        self.item.setXRange(-0.5, max(len(load), 10) - 0.5, padding=0.005)
        self.item.setYRange(0, max(peaks.max(), 1) * 1.1, padding=0)
        axis = self.item.getAxis("left")
        axis.tickStrings = lambda values, *_: [amount(v) if in_bytes else f"{v:g}" for v in values]
        axis.picture = None


class Player(QWidget):
    stepped = Signal()

    def __init__(self, canvas: GraphCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.schedule = Schedule.of_moves([])
        self.step = 0
        self._beat = QTimer(self)
        self._beat.timeout.connect(self._advance)
        action = partial(make_action, self)
        self.first = action("First Step", partial(self.go, 0), "Home", icon="first")
        self.back = action("Step Back", lambda: self.go(self.step - 1), ",", icon="previous")
        self.play = action("Play or Pause", self.toggle, "P", icon="play")
        self.forward = action("Step Forward", lambda: self.go(self.step + 1), ".", icon="next")
        self.last = action("Last Step", lambda: self.go(len(self.schedule)), "End", icon="last")
        self.transport = (self.first, self.back, self.play, self.forward, self.last)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step")
        self.slider.valueChanged.connect(self.go)
        self.speed = QComboBox()
        self.speed.setToolTip("Moves a second")
        self.speed.addItems([f"{each}/s" for each in _MOVES_A_SECOND])
        self.speed.setCurrentIndex(1)
        self.speed.currentIndexChanged.connect(self._set_pace)
        self.caption = label(wrap=False)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.plot, self.timeline = _LoadPlot(), Timeline(canvas)
        self.plot.picked.connect(lambda x, _: self.go(round(x)))
        self.timeline.step_picked.connect(self.go)
        charts = QStackedWidget()
        charts.addWidget(self.plot)
        charts.addWidget(self.timeline)
        charts.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        charts.setMinimumHeight(56)
        self.chart = Segmented({"load": "In use", "timeline": "Timeline"})
        self.chart.chosen.connect(lambda name: charts.setCurrentIndex(name == "timeline"))
        controls = row(*map(action_button, self.transport), self.slider, self.speed, spacing=3)
        heading = row(self.caption, self.chart)
        heading.setStretchFactor(self.caption, 1)
        layout = column(controls, heading, charts, spacing=3, margin=7)
        layout.setStretchFactor(charts, 1)
        self.setLayout(layout)
        self._set_pace()
        self.set_schedule(None)

    @property
    def playing(self) -> bool:
        return self._beat.isActive()

    def set_schedule(
        self, schedule: Schedule | None, *, weighted: bool = False, at_end: bool = False
    ) -> None:
        """With `at_end`, one more or one fewer move than before is animated."""
        before, self.schedule = self.schedule, schedule or Schedule.of_moves([])
        self.pause()
        nodes = self._canvas.drawing.dag.nodes
        sizes = [nodes[name].size for name in self.schedule.ids] if weighted else None
        self._load, self._weighted = self.schedule.in_use(sizes), weighted
        self.plot.set_load(self._load, weighted)
        self.timeline.set_schedule(self.schedule)
        self.slider.setEnabled(bool(schedule))
        step = len(self.schedule) if at_end else 0
        source = self.schedule if step > self.step else before
        self._show(step, source if at_end and abs(step - self.step) == 1 else None)

    def go(self, step: int) -> None:
        self.pause()
        self._move_to(step)

    def go_to_peak(self) -> None:
        self.go(int(self._load.argmax()))

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif len(self.schedule):
            if self.step == len(self.schedule):
                self._move_to(0)
            self._beat.start()
            set_icon(self.play, "pause")

    def pause(self) -> None:
        self._beat.stop()
        set_icon(self.play, "play")

    def _set_pace(self) -> None:
        rate = _MOVES_A_SECOND[self.speed.currentIndex()]
        self._stride = max(1, rate // 20)
        self._beat.setInterval(1000 * self._stride // rate)

    def _advance(self) -> None:
        self._move_to(self.step + self._stride)
        if self.step == len(self.schedule):
            self.pause()

    def _move_to(self, step: int) -> None:
        step = min(max(step, 0), len(self.schedule))
        if step != self.step:
            self._show(step, self.schedule if abs(step - self.step) == 1 else None)
            if step:
                self._canvas.reveal(self.schedule[step - 1][-1])

    def _show(self, step: int, animated_from: Schedule | None) -> None:
        held = self.schedule.held_at(step)
        move = animated_from[min(step, self.step)] if animated_from else None
        ms = min(300, self._beat.interval()) if self.playing else 260
        self._canvas.pebbles.show(held, move, undone=step < self.step, ms=ms)
        self.step, total = step, len(self.schedule)
        self.slider.blockSignals(True)
        self.slider.setRange(0, total)
        self.slider.setValue(step)
        self.slider.blockSignals(False)
        for action in self.transport:
            action.setEnabled(step > 0 if action in (self.first, self.back) else step < total)
        self.play.setEnabled(total > 0)
        self.plot.now.setValue(step)
        self.timeline.set_step(step)
        parts = [f"Step {step:,} of {total:,}" if total else "No moves yet"]
        if step:
            parts.append(describe(self._canvas.drawing.dag, self.schedule[step - 1]))
            load = amount(self._load[step]) if self._weighted else counted(len(held), "pebble")
            parts.append(f"{load} in use")
        self.caption.setText("  ·  ".join(parts))
        self.stepped.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()
