"""The part of the Memory page that runs a plan on the real model."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtGui import QGuiApplication

from explorer.core.dag import Dag
from explorer.core.runner import Lane
from explorer.graphs.document import GraphsDocument, fingerprint
from explorer.graphs.measurements import Measurement
from explorer.graphs.model_graph import measure_plan, script_for
from explorer.graphs.pebbling.memory import MemoryPlan, amount
from explorer.graphs.statements import about_measurement
from explorer.models.opening import with_model
from explorer.models.source import ONNX, Source
from explorer.ui.graphs.model_inputs import Tracer
from explorer.ui.widgets.controls import box, button, column, label, row
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.tables import Table
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import RunButton

_COLUMNS = {
    "Step": "",
    "Peak": "With gradients, without weights",
    "Time": "Against an ordinary step",
}


class Measuring:
    """`controls` stand with the page's inputs, and `findings` with its results."""

    def __init__(
        self, context: Context[GraphsDocument], tracer: Tracer, choose: Callable[[MemoryPlan], None]
    ) -> None:
        self._context, self._tracer, self._choose = context, tracer, choose
        self._plan: MemoryPlan | None = None
        self.button = RunButton(context, "measure", "Measure", self._measure)
        self.button.setToolTip(
            "Run the chosen plan, an ordinary step, and checkpoints on each block"
        )
        self.copy_button = button("Copy code", self._copy)
        self.step_button = button("Trace a Training Step", self._trace_step)
        self.controls = Panel(
            "Run the plan",
            "Measure times the operators, plans again for the chosen peak, and runs that plan "
            "beside an ordinary step and torch.utils.checkpoint on each block. The weights do not "
            "change. Copy code gives the lines for your training script. If no point is chosen, "
            "both take the one nearest to half of the memory.",
            row(self.button, self.copy_button),
            self.step_button,
        )
        self.verdict, self.table = Verdict(), Table("Predicted and measured", _COLUMNS, wide=0)
        self.table.horizontalHeader().setMinimumSectionSize(48)
        self._stale = label("The model has changed since this was measured.", "fault")
        self.findings = box(column(self.table, self._stale, self.verdict))
        context.jobs.changed.connect(self._enable)

    def draw(self, plan: MemoryPlan | None) -> Measurement | None:
        """Offer what suits the graph, and show its latest measurement, which is also returned."""
        drawing, origin = self._context.document.graph.drawing, self._tracer.origin
        self._plan, is_step = plan, drawing.dag.is_training_step
        runnable = origin is not None and origin.source.kind != ONNX
        self.controls.setVisible(is_step or runnable)
        self.button.setVisible(is_step and runnable)
        self.copy_button.setVisible(is_step)
        self.step_button.setVisible(not is_step)
        self._enable()
        stored = self._context.results.find("measure", fingerprint(drawing)) if runnable else None
        found: Measurement | None = stored.value if stored else None
        self.findings.setVisible(found is not None)
        if found and origin:
            self.verdict.state(about_measurement(found))
            self._stale.setVisible(self._context.models.has_changed(origin.source))
            self._list(found)
        return found

    def _enable(self) -> None:
        """Wait while a budget is planned for, as the plan in view is not the one that is meant."""
        ready = self._plan is not None and not self._context.jobs.running("plan")
        self.copy_button.setEnabled(ready)
        self.button.setEnabled(ready or self._context.jobs.running("measure"))

    def _list(self, found: Measurement) -> None:
        usual = found.ordinary.seconds
        steps = {"Measured": found.planned, "Checkpoints": found.checkpointed}
        rows = [
            (
                "Predicted",
                amount(found.predicted_peak, True),
                f"{found.predicted_slowdown - 1:+.0%}",
            ),
            *(
                (k, amount(it.peak, True), f"{it.seconds / usual - 1:+.0%}")
                for k, it in steps.items()
                if it
            ),
            ("Ordinary", amount(found.ordinary.peak, True), f"{usual:.3g} s"),
        ]
        self.table.show_rows(rows)
        heading = self.table.horizontalHeader().sizeHint().height()
        self.table.setFixedHeight(heading + len(rows) * self.table.rowHeight(0) + 4)

    def _trace_step(self) -> None:
        if origin := self._tracer.origin:
            self._tracer.trace_again(origin.settings.but({"backward": True}))

    def _copy(self) -> None:
        if plan := self._plan:
            self._choose(plan)
            QGuiApplication.clipboard().setText(script_for(plan))
            self._context.notice.confirm("Copied three lines for your training script")

    def _measure(self) -> None:
        context, origin, plan = self._context, self._tracer.origin, self._plan
        if not (origin and plan):
            return
        self._choose(plan)
        drawing = context.document.graph.drawing

        def arrive(result: tuple[Dag, MemoryPlan, Measurement]) -> None:
            dag, chosen, found = result
            context.results.put("measure", fingerprint(drawing), found)
            graph = context.document.graph
            if graph.drawing.dag is drawing.dag and not drawing.dag.is_timed:
                timed = graph.with_drawing(replace(graph.drawing, dag=dag))
                context.commit("Time the Operators", context.document.with_graph(timed))
                self._choose(chosen)

        def start(source: Source) -> None:
            job = with_model, source, measure_plan, origin.settings, drawing.dag, plan
            title = f"Measuring {drawing.name}"
            context.jobs.start(Lane.MODEL, *job, key="measure", title=title, done=arrive)

        self._tracer.with_source(origin.settings, start)
