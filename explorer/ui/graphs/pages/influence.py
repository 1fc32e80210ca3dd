"""The locus of influence: sources coloured by how much they can move the outputs."""

import math
from collections.abc import Sequence

from explorer.core.jobs import as_job
from explorer.core.runner import Lane
from explorer.graphs.document import GraphsDocument
from explorer.graphs.influence import Amount, Influence, added, for_people, influence, log10
from explorer.graphs.statements import about_influence
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.model_inputs import Tracer
from explorer.ui.graphs.pages.shared import ABOUT_C, GraphPage, LipschitzSlider, SameWiring
from explorer.ui.graphs.player import Player
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import Segmented, box, button, column, label
from explorer.ui.widgets.exports import Rows, as_table
from explorer.ui.widgets.panels import Panel
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.tables import Table
from explorer.ui.workspace.context import Context

_MOST_LISTED = 200
_SHADES = 24
_COLUMNS = {"Source": "", "δ": "Absolute influence", "β": "Its share of all the influence"}


class InfluencePage(GraphPage):
    reads = ("graph.drawing.dag", "graph.drawing.placed", "influence.c")

    def __init__(
        self, context: Context[GraphsDocument], canvas: GraphCanvas, player: Player, tracer: Tracer
    ) -> None:
        super().__init__(context, canvas, player, tracer)
        self.found: Influence | None = None
        self.verdict.clicked.connect(lambda: self._select(0))
        self.constant = LipschitzSlider(context)
        self.measure = Segmented({"delta": "δ  absolute", "beta": "β  relative"})
        self.measure.chosen.connect(self._paint)
        self.sources = Table("Sources by influence", _COLUMNS, wide=0)
        self.sources.setWordWrap(False)
        self.sources.setFixedHeight(170)
        self._listed: list[str] = []
        self._rows: Rows = ()
        as_table(self.sources, self.sources.accessibleName, lambda: self._rows)
        self.sources.currentCellChanged.connect(self._select)
        self.tokens_button = button(
            "See the Tokens' Influence", lambda: context.show_page("tokens")
        )
        note = label(
            "On a model's operators δ says little: a whole text or image is one source, and "
            "constants are none. The Tokens view has a source for each token.",
            "muted",
        )
        self.pointer = box(column(note, self.tokens_button))
        panel = Panel(
            "Locus of influence",
            "If each function magnifies a change in an argument at most c times, a source's δ "
            "bounds its effect on the outputs: the sum of c^length over its paths. β is its share "
            "of all the δ. A stronger colour is more influence. Select a source to see its paths.",
            self.verdict,
            self.pointer,
            self.measure,
            self.sources,
        )
        constant = Panel("Lipschitz constant", ABOUT_C, self.constant)
        self.arrange(None, inputs=[constant], findings=[panel])
        context.changed.connect(self._paint)  # since any new drawing clears the canvas's colours
        canvas.restyled.connect(self._paint)

    def draw(self) -> None:
        self.require_nodes()
        dag, c = self.dag, self.constant.c
        lane = Lane.QUICK if dag.edge_count < 5_000 else Lane.PROCESS
        self.found = found = self.context.ask(
            "influence", as_job, influence, dag, c, inputs=(SameWiring(dag), c), lane=lane
        )
        self.pointer.setVisible(dag.of_operators)
        self._listed = found.ranked()
        rows = [(dag.name(k), found.absolute[k], found.relative[k]) for k in self._listed]
        self._rows = [("source", "δ", "β"), *rows]
        self.sources.show_rows([])
        self.sources.show_rows(
            [
                (" ".join(name.split()), for_people(delta), f"{beta:.3f}")
                for name, delta, beta in rows[:_MOST_LISTED]
            ]
        )
        self.verdict.state(about_influence(dag, found))
        self._paint()

    def leave(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.found, self.canvas.marks.captions = None, {}
        self.canvas.set_fills({})

    def parts(self) -> Sequence[Part]:
        return [{"c": self.constant.c}, self.verdict, self.sources]

    def _paint(self) -> None:
        """δ is shaded logarithmically from the weakest source, and β linearly from 0."""
        found, index, theme = self.found, self.canvas.scene.index, colours()
        if found is None:
            return
        ids, absolute, relative = self.canvas.scene.ids, dict[str, Amount](), dict[str, float]()
        for name in filter(index.__contains__, found.absolute):  # they add up on a folded group
            shown = ids[index[name]]
            absolute[shown] = added(absolute.get(shown, 0), found.absolute[name])
            relative[shown] = relative.get(shown, 0) + found.relative[name]
        if self.measure.value() == "delta":
            logs = {name: log10(each) for name, each in absolute.items()}
            floor = min((each for each in logs.values() if each > -math.inf), default=0) - 0.15
            values = {name: max(0, each - floor) for name, each in logs.items()}
            captions = {name: f"δ {for_people(each)}" for name, each in absolute.items()}
        else:
            values = relative
            captions = {name: f"β {each:.2f}" for name, each in relative.items()}
        shades = [theme.tint(theme.nth(0), step / _SHADES) for step in range(_SHADES + 1)]
        most = max(values.values(), default=1) or 1
        fills = {index[name]: shades[round(_SHADES * it / most)] for name, it in values.items()}
        self.canvas.marks.captions = captions
        self.canvas.set_fills(fills)

    def _select(self, line: int) -> None:
        if 0 <= line < len(self._listed) and (name := self._listed[line]) in self.dag.nodes:
            self.canvas.select([name])
            self.canvas.reveal(name)
