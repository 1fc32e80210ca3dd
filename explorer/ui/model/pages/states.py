"""What the selected model outputs, and the states of its selected layer."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget

from explorer.core.jobs import Job
from explorer.models.document import ModelDocument
from explorer.models.examples import CAUSAL
from explorer.models.inspection import Description, Output, States, output_of, states_of
from explorer.ui.model.layer_tree import shape_text
from explorer.ui.model.links import draw_in_graphs
from explorer.ui.model.patch_states import PatchStates
from explorer.ui.model.token_states import TokenStates, VectorStrip, visible
from explorer.ui.widgets.controls import OneLine, box, button, column, label, row
from explorer.ui.widgets.painted import Bar, Bars, HeatMap
from explorer.ui.widgets.panels import Panel, Symbol
from explorer.ui.widgets.pictures import screen_only
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.model_pages import ModelNeed, ask_model
from explorer.ui.workspace.models import OpenModel
from explorer.ui.workspace.page import Page

_NEED = ModelNeed(
    (),
    "Open a model by its name, or drop its folder on this window.",
    "Then run it, and look inside it.",
    CAUSAL,
)
_MOST_COMPARED = 128  # tokens


class StatesPage(Page[ModelDocument]):
    def __init__(self, context: Context[ModelDocument]) -> None:
        super().__init__(context)
        self._last_key = ""
        self.title, self.shape = OneLine(look="title"), label(look="muted")
        self.tokens, self.patches = TokenStates(), PatchStates()
        self.cosines = HeatMap("Cosines between tokens")
        self._compared = box(
            column(label("Cosines between the tokens' states", "muted"), self.cosines)
        )
        self._by_token = box(column(self.tokens, self._compared, spacing=12))
        self._views = QStackedWidget()
        self._views.addWidget(self._by_token)
        self._views.addWidget(self.patches)
        self._build_status()
        self._build_findings()
        heading = column(self.title, self.shape, spacing=2)
        picture = column(self._status, heading, self._views, spacing=10, margin=14)
        self.arrange(picture, controls=[self.output_panel, self.about_panel])

    def _build_status(self) -> None:
        """Above a saved result, this says why its model cannot give another."""
        self.status, self._status_symbol = label(), Symbol()
        self.status_button = button("", self._clear_obstacle)
        line = row(self._status_symbol, self.status, self.status_button, margin=7)
        screen_only(self.status_button)
        line.setStretch(1, 1)
        self._status = box(line, "card")

    def _build_findings(self) -> None:
        self.generated, self.account, self.vector = label(), label(), VectorStrip("Output")
        self._generated_card = box(column(self.generated, margin=9), "card")
        self._likeliest_title, self.likeliest = label(look="muted"), Bars("Likeliest")
        self.output_panel = Panel(
            "Output",
            "Text is generated greedily, for at most 20 tokens. The bars are probabilities.",
            self._generated_card,
            self._likeliest_title,
            self.likeliest,
            self.account,
            self.vector,
        )
        self.about = label()
        self.graph_button = button("Draw in Graphs", self.draw_in_graphs, icon="graphs")
        self.about_panel = Panel(
            "Model",
            "A project saves where the model is and its revision, and never its weights.",
            self.about,
            row(self.graph_button, None),
        )
        for text in (self.generated, self.account, self.about):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def draw(self) -> None:
        models = self.context.models
        try:
            model = _NEED.selected(models, self.document.opening)
        except NoResult:
            self.about_panel.hide()
            self.output_panel.hide()
            raise
        described = model.description
        assert described
        self._show_about(model, described)
        if not model.can("run"):
            self.output_panel.hide()
            if obstacle := models.obstacle(model):
                raise NoResult(*obstacle)
            graph_only = "An ONNX file is drawn and planned, and not run."
            raise NoResult(graph_only, "Draw in Graphs", self.draw_in_graphs)
        try:  # first, since it is the quicker of the two
            self._show_states(model, described)
        finally:
            self._show_output(model, described)

    def _ask(self, model: OpenModel, job: Callable[..., Job[Any]], layer: str = "") -> Any:
        """Ask for a job's result on the document's input, at a layer if one is given."""
        assert model.description
        question = self.document.question(model.source, model.description, layer)
        arguments = [self.document.input_for(model.description)]
        if layer:
            arguments.append(layer)
            if question.key != self._last_key:  # or a walk down the tree would queue every layer
                self.context.results.abandon(self._last_key)
                self._last_key = question.key
        return ask_model(self.context, model, question.key, job, *arguments, inputs=question)

    def _show_states(self, model: OpenModel, described: Description) -> None:
        if not model.layer:
            raise NoResult("This model has no inner modules to look at.")
        states: States = self._ask(model, states_of, model.layer)
        obstacle = self.context.models.obstacle(model)
        self._status.setVisible(obstacle is not None)
        if obstacle:
            self.status.setText(obstacle.message)
            self.status_button.setText(obstacle.action)
            calm = model.state in ("unloaded", "busy") and not model.stale
            self._status_symbol.set_icon(*("info", "muted") if calm else ("warning", "warning"))
        kind = next((it.type for it in described.modules if it.path == model.layer), "")
        self.title.setText(model.layer)
        words = f"{kind}, {shape_text(states.shape)}. Blue is above zero, and orange below."
        self.shape.setText(words)
        if states.colours is not None:
            self.patches.show_states(states)
            self._views.setCurrentWidget(self.patches)
            return
        if states is not self.tokens.states:
            names = list(map(visible, states.names))
            self._compared.setVisible(compared := 1 < len(names) <= _MOST_COMPARED)
            if compared:
                self.cosines.show_matrix(states.similarities(slice(None)), names, names, 1)
            self.tokens.show_states(states)
        self._views.setCurrentWidget(self._by_token)

    def _show_output(self, model: OpenModel, described: Description) -> None:
        try:
            output: Output = self._ask(model, output_of)
        except NoResult as missing:
            output = Output(shape=(), shapes={}, account=missing.message if missing.awaited else "")
        self.output_panel.setVisible(bool(output.account or output.likeliest))
        self._generated_card.setVisible(output.generated is not None)
        self.generated.setText((output.generated or "").replace("\n", "↵") or "(no text)")
        self.account.setText(output.account)
        self.account.setVisible(bool(output.account))
        self.vector.show_vector(output.vector)
        self.vector.setVisible(bool(output.vector))
        which = {"causal": "next token", "encoder-decoder": "first token"}.get(described.kind)
        self._likeliest_title.setText(
            f"The likeliest {which if output.generated is not None else 'class'}"
        )
        bars = [Bar(visible(name), share, f"{share:.1%}") for name, share in output.likeliest]
        self.likeliest.show_bars(bars)
        self.likeliest.setFixedHeight(len(bars) * (self.likeliest.fontMetrics().height() + 9))
        for widget in (self._likeliest_title, self.likeliest):
            widget.setVisible(bool(bars))

    def _show_about(self, model: OpenModel, described: Description) -> None:
        source = model.source
        lines = (
            source.location if source.path is None else source.name,
            f"{described.kind.capitalize()}, on the {described.device.upper()}",
            f"{described.parameters:,} parameters in {len(described.layers)} blocks",
            f"Revision {source.revision[:10]}" if source.revision else "",
        )
        self.about.setText("\n".join(filter(None, lines)))
        self.about_panel.show()
        self.graph_button.setEnabled(model.state == "ready" and model.can("graph"))

    def parts(self) -> Sequence[Part]:
        """Name the model, the layer and the input above the pictures, and say if they are stale."""
        model = self.context.models.selected
        assert model
        assert model.description
        given = self.document.input_for(model.description)
        facts = {
            "Model": self.about.text(),
            "Note": self.status.text() * model.stale,
            "Text": given if isinstance(given, str) else "",
            "Generated": "" if self._generated_card.isHidden() else self.generated.text(),
            "Layer": f"{model.layer}: {self.shape.text()}",
        }
        return [{name: fact for name, fact in facts.items() if fact}, *super().parts()]

    def _clear_obstacle(self) -> None:
        models = self.context.models
        if models.selected and (obstacle := models.obstacle(models.selected)):
            obstacle.act()

    def draw_in_graphs(self) -> None:
        if model := self.context.models.selected:
            draw_in_graphs(self.context, model)
