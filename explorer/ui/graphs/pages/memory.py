"""Weighted pebbling: what saving memory costs in recomputation."""

from PySide6.QtWidgets import QLineEdit

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.runner import Lane
from explorer.examine.findings import Finding
from explorer.graphs.charts import cost_title, measured_points, point_of
from explorer.graphs.document import GraphsDocument
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.memory import (
    MemoryBudget,
    MemoryPlan,
    amount,
    least_cost,
    memory_curve,
)
from explorer.graphs.statements import about_plan
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.measuring import Measuring
from explorer.ui.graphs.model_inputs import Tracer
from explorer.ui.graphs.pages.shared import GraphPage
from explorer.ui.graphs.player import Player
from explorer.ui.graphs.points_plot import PointsPlot
from explorer.ui.widgets.controls import button, label, row
from explorer.ui.widgets.panels import Panel
from explorer.ui.workspace.context import Context, NoResult


class MemoryPage(GraphPage):
    def __init__(
        self, context: Context[GraphsDocument], canvas: GraphCanvas, player: Player, tracer: Tracer
    ) -> None:
        super().__init__(context, canvas, player, tracer)
        self.plans: list[MemoryPlan] = []
        self.plan: MemoryPlan | None = None
        self._found: tuple[Dag, MemoryPlan] | None = None
        self.verdict.clicked.connect(self.player.go_to_peak)
        self.verdict.setToolTip("Click to see the moment when most memory is in use")
        self.plot = PointsPlot(
            "Memory against recomputation", "memory, % of base", "extra compute, %"
        )
        self.plot.setFixedHeight(190)
        self.measuring = Measuring(context, tracer, self._choose)
        self.plot.chosen.connect(lambda index: self._choose(self.plans[index]))
        self.budget = QLineEdit(placeholderText="Budget: 50% or 12GB")
        self.budget.setAccessibleName("Memory budget")
        self.budget.returnPressed.connect(self._plan)
        self.plan_button = button("Plan", self._plan)
        self.note = label(look="muted")
        panel = Panel(
            "Memory against recomputation",
            "Each node has a size and a cost. The base keeps every value until its last use; a "
            "smaller budget evicts values and recomputes them, as gradient checkpointing does. "
            "Click a point to step through its schedule. They are good, but not proven best.",
            self.verdict,
            self.plot,
            self.measuring.findings,
            self.note,
        )
        about = "Plan for one budget: a share of the base's peak memory, or a number of bytes."
        budget = Panel("Budget", about, row(self.budget, self.plan_button))
        self.arrange(None, inputs=[budget, self.measuring.controls], findings=[panel])

    @property
    def rules(self) -> PebbleSettings:
        return self.document.graph.memory_rules

    def draw(self) -> None:
        if self.take_up((self.dag, self.rules)):
            self.plan = self._found[1] if self._found and self._found[0] is self.dag else None
            self.context.jobs.cancel("plan")
        self.plan_button.setEnabled(bool(self.dag.nodes))
        self.measuring.draw(None)
        self.require_nodes()
        title = f"Memory curve of {self.canvas.drawing.name}"
        job = memory_curve, self.dag, self.rules
        try:
            self.plans = self.context.ask(
                "memory curve", *job, lane=Lane.PROCESS, title=title, partial_results=True
            )[::-1]
        except NoResult:
            if self.plan is None:
                raise
            self.plans = []
        self.plan = plan = self.plan or self.plans[-1]
        is_base = plan.peak_memory == plan.base_peak_memory
        half = min(self.plans, key=lambda it: abs(it.memory_share - 0.5), default=plan)
        measured = self.measuring.draw(half if is_base else plan)  # the base would save nothing
        holds, headline, sentence, *_ = about_plan(plan)
        only_base = len(self.plans) == 1 and not self.context.results.running("memory curve")
        if is_base:
            none_found = " No schedule with less memory was found."
            sentence += none_found if only_base else " Click a point to save memory."
        self.verdict.set_verdict(holds, headline, sentence)
        self.note.setText(_note(self.dag))
        self.plot.setVisible(not only_base)
        self.plot.set_y_title(cost_title(plan))
        self.plot.set_points([*map(point_of, self.plans)])
        self.plot.mark(point_of(plan))
        self.plot.set_named(measured_points(measured) if measured and self.dag.is_timed else {})
        if self.player.schedule is not plan.schedule:
            self.player.set_schedule(plan.schedule, weighted=True)

    def open_finding(self, finding: Finding) -> None:
        """Start from Examine's plan, once its graph has been laid out."""
        self._found = self.document.graph.drawing.dag, finding.result[1]
        self.take_up(None)
        self.redraw()

    def leave(self) -> None:
        super().leave()
        self.context.jobs.cancel("plan")

    def _plan(self) -> None:
        try:
            budget = MemoryBudget.parse(self.budget.text())
        except InputError as error:
            self.context.notice.report(error)
            return
        self.context.notice.hide()
        self.context.jobs.start(
            Lane.PROCESS,
            least_cost,
            self.dag,
            self.rules,
            budget,
            key="plan",
            title=f"Planning for {self.budget.text()}",
            done=self._choose,
        )

    def _choose(self, plan: MemoryPlan) -> None:
        self.plan = plan
        self.redraw()


def _note(dag: Dag) -> str:
    nodes = dag.nodes.values()
    if weights := sum(node.parameters for node in nodes):
        inside = " Their gradients are inside it." * dag.is_training_step
        return f"Parameters take another {amount(weights, True)}, outside the budget.{inside}"
    if all(node.size == node.cost == 1 for node in nodes):
        return "Every size and cost is 1. Select a node to change them."
    return ""
