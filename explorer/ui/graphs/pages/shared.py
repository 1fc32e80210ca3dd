"""What the pages of Graphs have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from PySide6.QtWidgets import QWidget

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.graphs.document import GraphsDocument
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.model_inputs import Tracer
from explorer.ui.graphs.player import Player
from explorer.ui.widgets.controls import Slider, label, row
from explorer.ui.widgets.form import SettingsForm
from explorer.ui.widgets.panels import Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.page import Page

ABOUT_C = "c is the most that a function can magnify a change in one of its arguments."
_STEPS = 20  # of the slider, for each unit of c


@dataclass(frozen=True, eq=False)
class SameWiring:
    """A graph as the input of a result that does not depend on its labels, sizes and costs."""

    dag: Dag

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SameWiring) and self.dag.wired_like(other.dag)


class GraphPage(Page[GraphsDocument]):
    """A page that is given the workspace's canvas, player and tracer."""

    reads: ClassVar[Sequence[str]] = ("graph.drawing.dag", "graph.drawing.placed", "graph.rules")

    def __init__(
        self, context: Context[GraphsDocument], canvas: GraphCanvas, player: Player, tracer: Tracer
    ) -> None:
        super().__init__(context)
        self.canvas, self.player, self.tracer = canvas, player, tracer
        self.verdict = Verdict()
        self._problem: object = None

    @property
    def dag(self) -> Dag:
        return self.canvas.drawing.dag

    @property
    def rules(self) -> PebbleSettings:
        return self.document.graph.rules

    def take_up(self, problem: object) -> bool:
        """Return whether this is a new problem, and if so take the old schedule off the player."""
        before, self._problem = self._problem, problem
        if changed := before != problem:
            self.player.set_schedule(None)
        return changed

    def require_nodes(self) -> None:
        if not self.dag.nodes:
            placed = self.document.graph.drawing.placed
            raise NoResult("Add some nodes first." if placed else "The graph is not laid out yet.")

    def leave(self) -> None:
        self.take_up(None)

    def parts(self) -> Sequence[Part]:
        played = self.in_view and len(self.player.schedule) > 0
        return [*super().parts(), *self.player.charts * played]

    def rules_form(self, *only: str) -> SettingsForm[PebbleSettings]:
        form = SettingsForm(self.rules, only)

        def commit() -> None:
            try:
                graph = self.document.graph.with_rules(form.value())
            except InputError as error:
                form.set_value(self.rules)
                self.context.notice.report(error)
            else:
                self.context.commit("Change Rules", self.document.with_graph(graph))

        form.edited.connect(commit)
        self.context.changed.connect(lambda: form.set_value(self.rules))
        return form


class LipschitzSlider(QWidget):
    """A slider for c. A drag shows at once, and becomes one undo step when it ends."""

    def __init__(self, context: Context[GraphsDocument]) -> None:
        super().__init__()
        self._context = context
        self.slider, self._caption = Slider(), label(wrap=False)
        self.slider.setRange(1, 5 * _STEPS)
        self.slider.setAccessibleName("Lipschitz constant c")
        self.slider.setToolTip("c: how much a function can magnify a change in one argument")
        self._caption.setMinimumWidth(self.fontMetrics().horizontalAdvance("c = 0.00 "))
        self.setLayout(row(self._caption, self.slider))
        self._draw()
        self.slider.valueChanged.connect(self._commit)
        self.slider.sliderReleased.connect(self._commit)
        context.changed.connect(self._draw)

    @property
    def c(self) -> float:
        if self.slider.isSliderDown():
            return self.slider.value() / _STEPS
        return self._context.document.influence.c

    def _draw(self) -> None:
        self.slider.setValue(round(self.c * _STEPS))
        self._caption.setText(f"c = {self.c:g}")

    def _commit(self) -> None:
        if self.slider.isSliderDown():
            self._context.redraw()
        else:
            self._context.change("Change c", **{"influence.c": self.slider.value() / _STEPS})
