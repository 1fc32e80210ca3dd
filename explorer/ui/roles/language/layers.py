"""Swaps at one block at a time, and thematic role against word order by layer."""

from collections.abc import Callable, Sequence
from typing import Any

from explorer.core.jobs import Job
from explorer.core.statement import Statement
from explorer.examine.findings import Finding
from explorer.roles.document import RolesDocument
from explorer.roles.language.by_layer import SwapsByLayer, swaps_by_layer
from explorer.roles.language.statements import about_layers
from explorer.roles.language.thematic import roles_by_layer
from explorer.ui.roles.language.session import Session
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import column, label
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.result_area import ResultArea
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.page import Page


class _LayerTest:
    """A chart and its verdict, or the button that makes them."""

    def __init__(
        self,
        key: str,
        job: Callable[..., Job[Any]],
        judge: Callable[[Any], Statement],
        title: str,
        offer: tuple[str, str],
    ) -> None:
        self.key, self._job, self._judge, self._offer = key, job, judge, offer
        self.heading, self.chart, self.verdict = label(title, "heading"), Chart(title, 0), Verdict()
        self.area = ResultArea().holding(self.chart)
        self.witness = ""

    def draw(self, session: Session) -> None:
        try:
            found = session.ask(self.key, self._job, title="Testing layers", offer=self._offer)
        except NoResult as missing:
            self.area.say(missing.message, missing.action, missing.act)
        else:
            self.chart.show_data(found.chart())
            self.verdict.state(said := self._judge(found))
            self.witness = said.witness
            self.area.reveal()
        self.verdict.setVisible(self.area.revealed)


class LayersPage(Page[RolesDocument]):
    reads = ("language", "schemes")

    def __init__(self, context: Context[RolesDocument], session: Session) -> None:
        super().__init__(context)
        self.session = session
        self.swaps = _LayerTest(
            "swaps by layer",
            swaps_by_layer,
            SwapsByLayer.statement,
            "Swaps at one block at a time",
            ("At which blocks does a swap of two bindings work?", "Swap at every block"),
        )
        self.thematic = _LayerTest(
            "roles by layer",
            roles_by_layer,
            about_layers,
            "Thematic role against word order",
            ("Does a layer hold who did what, or only the order of the words?", "Test every layer"),
        )
        self._tests = tests = self.swaps, self.thematic
        content = column(*(part for it in tests for part in (it.heading, it.area)), margin=12)
        for it in tests:
            content.setStretchFactor(it.area, 1)
            it.verdict.clicked.connect(lambda it=it: self._operate_at(it.witness))
        verdicts = Panel(
            "By layer",
            "Above, held-out sentences have two bindings swapped at one block. Below, two nouns' "
            "roles alone are moved, by the part that follows the slots in every frame, or by the "
            "part that follows their order. Click a verdict to operate at its block.",
            *(it.verdict for it in tests),
        )
        self.arrange(content, findings=[verdicts])

    def draw(self) -> None:
        self.session.require_model()
        for it in self._tests:
            it.draw(self.session)

    def open_finding(self, finding: Finding) -> None:
        self.session.open_finding(self.swaps.key, finding)

    def parts(self) -> Sequence[Part]:
        return [part for it in self._tests if it.area.revealed for part in (it.verdict, it.chart)]

    def _operate_at(self, layer: str) -> None:
        if layer:
            self.session.take_up("Choose Layer", self.session.chains[0], every_layer=False)
            self.context.models.select_layer(layer)
            self.context.show_page("prompt")
