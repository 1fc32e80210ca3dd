"""The solver's view: the fewest pebbles, a fixed budget, and the trade-off between the two."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFormLayout, QSpinBox

from explorer.core.errors import explain
from explorer.core.jobs import Job
from explorer.core.runner import Lane
from explorer.core.text import as_sentence, counted
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.solve import Solution, fewest_pebbles, fewest_placements, trade_off
from explorer.ui.graphs.mode import Mode, PointsPlot
from explorer.ui.widgets.controls import (
    button,
    column,
    leave_undo_to_window,
    leave_wheel_to_panel,
    row,
)
from explorer.ui.widgets.panels import Panel, Verdict

if TYPE_CHECKING:
    from explorer.ui.graphs.workspace import GraphsWorkspace

GLANCE = 1.0  # seconds that the solver gets after an edit, without being asked


class SolveMode(Mode):
    def __init__(self, workspace: "GraphsWorkspace") -> None:
        super().__init__(workspace)
        self.solution: Solution | None = None
        self._leanest: Solution | None = None
        """The fewest pebbles and the best bound so far, whatever the budget."""
        self.curve: list[Solution] = []
        self.verdict = Verdict()
        self.verdict.clicked.connect(self.player.go_to_peak)
        self.verdict.setToolTip("Click to see the moment when most pebbles are in use")
        self.form = self.rules_form("rule", "goal", "one_shot", "timeout")
        self.budget = QSpinBox(maximum=10**6)
        self.budget.setKeyboardTracking(False)
        self.budget.setSpecialValueText("fewest")
        self.budget.setToolTip("With a number of pebbles, Solve finds the fewest placements")
        self.budget.valueChanged.connect(lambda: self._search(self._glance()))
        leave_undo_to_window(self.budget)
        leave_wheel_to_panel(self.budget)
        if isinstance(fields := self.form.layout(), QFormLayout):
            fields.insertRow(2, "Pebbles", self.budget)
        self.solve_button = button("Solve", self.solve, icon="play", primary=True)
        self.curve_button = button("Trade-off", self.plot_trade_off)
        self.curve_button.setToolTip("Plot the fewest placements for each number of pebbles")
        self.plot = PointsPlot("Trade-off", "pebbles", "placements")
        self.plot.count_along("bottom")
        self.plot.count_along("left")
        self.plot.chosen.connect(self._choose)
        self.plot.hide()
        panel = Panel(
            "Black pebbling",
            "A pebble is a value in memory. A node can take one when all its arguments hold one, "
            "and a pebble can be removed at any time. The fewest pebbles that reach the outputs "
            "is the least memory in which the graph can be evaluated.",
            self.verdict,
            self.form,
            row(self.solve_button, self.curve_button),
            self.plot,
        )
        self.setLayout(column(panel))

    def refresh(self) -> None:
        self.form.set_value(self.rules)
        if not self._has_new_problem():
            return
        self.workspace.cancel("curve")
        self._leanest = None
        self.plot.hide()
        self.budget.blockSignals(True)
        self.budget.setValue(0)
        self.budget.blockSignals(False)
        for control in (self.solve_button, self.curve_button):
            control.setEnabled(bool(self.dag.nodes))
        self._search(self._glance())

    def leave(self) -> None:
        super().leave()
        self.workspace.cancel("solve")
        self.workspace.cancel("curve")

    def solve(self) -> None:
        """Search for as long as the time limit allows, and then play what was found."""
        self.canvas.setFocus()
        if self.solution and self._proven(self.solution):
            self.player.play_from_start()
        else:
            self._search(self.rules, f"Pebbling {self.canvas.drawing.name}")

    def plot_trade_off(self) -> None:
        self.workspace.start(
            Lane.PROCESS,
            trade_off,
            self.dag,
            self.rules,
            key="curve",
            title=f"Trade-off of {self.canvas.drawing.name}",
            improved=self._show_curve,
            done=self._show_curve,
        )

    def _glance(self) -> PebbleSettings:
        return self.rules.but({"timeout": min(GLANCE, self.rules.timeout)})

    def _search(self, rules: PebbleSettings, title: str = "") -> None:
        self.workspace.cancel("solve")
        self.solution = None
        self.player.set_schedule(None)
        if not self.dag.nodes:
            self.verdict.set_verdict(None, "Nothing to pebble yet", self._remedy())
            return
        self.verdict.set_verdict(None, "Working it out…", " \n ")  # of the usual height
        job: Callable[..., Job[Solution]] = fewest_pebbles
        arguments: tuple[Any, ...] = (self.dag, rules)
        if self.budget.value():
            job, arguments = fewest_placements, (*arguments, self.budget.value())

        def done(solution: Solution) -> None:
            self._show(solution)
            if title:
                self.player.play_from_start()

        self.workspace.start(
            Lane.PROCESS,
            job,
            *arguments,
            self._leanest,
            key="solve",
            title=title,
            improved=self._improve,
            done=done,
            failed=self._refuse,
            ended=self._conclude,
        )

    def _improve(self, solution: Solution) -> None:
        if not 0 < self.budget.value() < solution.schedule.pebbles:
            self._show(solution)

    def _refuse(self, error: BaseException) -> None:
        self.solution = None
        self.player.set_schedule(None)
        self.verdict.set_verdict(False, "No schedule", as_sentence(explain(error)))

    def _conclude(self) -> None:
        if self.solution:
            self._judge(self.solution)
        elif self.verdict.holds is None:
            self.verdict.set_verdict(None, "Stopped", "Solve starts the search again.")

    def _show(self, solution: Solution) -> None:
        shown, self.solution = self.player.schedule, solution
        if not self._leanest or solution.schedule.pebbles <= self._leanest.schedule.pebbles:
            self._leanest = solution
        if (shown.pebbles, len(shown)) != (solution.schedule.pebbles, len(solution.schedule)):
            self.player.set_schedule(solution.schedule)
        self._judge(solution)
        self.plot.mark(_point(solution))

    def _proven(self, solution: Solution) -> bool:
        return solution.shortest if self.budget.value() else solution.optimal

    def _judge(self, solution: Solution) -> None:
        pebbles, placements = solution.schedule.pebbles, solution.schedule.placements
        work = counted(placements, "placement")
        more = (
            "Still searching."
            if self.workspace.running("solve")
            else f"Solve searches for {self.rules.timeout:g} s more."
        )
        if self.budget.value():
            headline = f"{work} with {counted(pebbles, 'pebble')}"
            sentence = "No schedule within this budget has fewer placements."
            if not solution.shortest:
                sentence = f"The fewest found within this budget. {more}"
        elif solution.optimal:
            headline = f"{counted(pebbles, 'pebble')}: optimal"
            sentence = f"No schedule has fewer. This one takes {work}."
        else:
            headline = f"{solution.lower_bound:,} to {pebbles:,} pebbles"
            sentence = f"Fewer than {solution.lower_bound:,} are ruled out. {more}"
        self.verdict.set_verdict(self._proven(solution) or None, headline, sentence)

    def _show_curve(self, curve: list[Solution]) -> None:
        self.curve = curve
        self.plot.set_points([*map(_point, curve)])
        self.plot.show()

    def _choose(self, index: int) -> None:
        self.workspace.cancel("solve")
        self.budget.blockSignals(True)
        self.budget.setValue(self.curve[index].schedule.pebbles)
        self.budget.blockSignals(False)
        self._show(self.curve[index])


def _point(solution: Solution) -> tuple[float, float]:
    return solution.schedule.pebbles, solution.schedule.placements
