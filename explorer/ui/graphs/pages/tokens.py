"""The influence of a text's tokens: by the model's attention, and as it is measured."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit

from explorer.core.dag import Drawing
from explorer.examine.findings import Finding
from explorer.graphs.document import GraphsDocument, TokenQuestion
from explorer.graphs.influence import for_people
from explorer.graphs.measurements import TokenInfluence
from explorer.graphs.settings import EXAMPLE_TEXT, TokenSettings
from explorer.graphs.tokens import TokenAnalysis, attend_and_measure
from explorer.models.examples import CAUSAL
from explorer.ui.graphs.pages.shared import LipschitzSlider
from explorer.ui.graphs.token_views import ShadedWords, TokenDag
from explorer.ui.widgets.controls import box, button, column, label, leave_undo_to_window
from explorer.ui.widgets.form import SettingsForm
from explorer.ui.widgets.panels import Panel, Verdict, scrolling
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.tables import Table
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.model_choice import PageModelChoice
from explorer.ui.workspace.model_pages import ModelNeed, ask_model, refuse_stale
from explorer.ui.workspace.models import OpenModel
from explorer.ui.workspace.page import Page

_NEED = ModelNeed(
    ("text", "attention"),
    "This view needs a text model with attention.",
    "Open one in the Model workspace.",
    CAUSAL,
)
_COLUMNS = {
    "Token": "",
    "δ": "The sum of c^length over its paths",
    "β": "Its share of all the δ",
    "Meas.": "Its share of the gradient's norms",
}


class TokensPage(Page[GraphsDocument]):
    reads = ("influence.c", "influence.text", "influence.tokens")
    needs = ()

    def __init__(self, context: Context[GraphsDocument], *shared: object) -> None:
        super().__init__(context)
        self.analysis: TokenAnalysis | None = None
        self.text = QLineEdit(placeholderText="Type a sentence, and press Enter")
        self.text.setAccessibleName("Sentence")
        self.text.editingFinished.connect(self._type)
        leave_undo_to_window(self.text)
        self.measured = ShadedWords("Measured influence", 0)
        self.structural = ShadedWords("Influence by the paths of attention", 1)
        self.dag, self._about_measured = TokenDag(), label(look="muted")
        self.verdict, self.table = Verdict(), Table("Tokens by influence", _COLUMNS, wide=0)
        self.table.horizontalHeader().setMinimumSectionSize(48)
        self.table.setMinimumHeight(340)
        for view in (self.measured, self.structural, self.dag):
            view.picked.connect(self._explain)
            view.pointed.connect(self._light)
        self.table.currentCellChanged.connect(self._light)
        self.verdict.clicked.connect(self._light_strongest)
        views = column(
            self._about_measured,
            self.measured,
            label("By structure: β, each token's share of the paths below", "muted"),
            self.structural,
            self.dag,
            spacing=8,
        )
        self.open_button = button("Open as a Graph", self._open, icon="graphs")
        findings = Panel(
            "Influence of tokens",
            "Each node reads the K tokens that it attends to most, averaged over the heads, and "
            "itself in the layer before. δ and β count the paths of that DAG, and the gradient "
            "says what the model really depends on. Click a word to explain its output instead.",
            self.verdict,
            self.table,
            self.open_button,
        )
        picture = box(column(self.text, self.area.holding(scrolling(views)), spacing=10, margin=12))
        self.arrange(picture, inputs=[self._build_inputs()], findings=[findings])
        context.models.changed.connect(self._redraw_in_view)

    def _build_inputs(self) -> Panel:
        self.choice = PageModelChoice(self.context.host, "attention")
        self.form = SettingsForm(self.document.influence.tokens, ("position", "top_k"))
        self.form.edited.connect(
            lambda: self.context.change(
                "Change Settings", **{"influence.tokens": self.form.value()}
            )
        )
        self.constant = LipschitzSlider(self.context)
        about = "Position -1 is the last token. c scales δ, and leaves β as it is."
        return Panel("Attention", about, self.choice, self.form, self.constant)

    def draw(self) -> None:
        choices = self.document.influence
        self.form.set_value(choices.tokens)
        if not self.text.isModified():
            self.text.setText(choices.text)
        self.analysis = analysis = TokenAnalysis(self._ask(), self.constant.c)
        found, words = analysis.found, analysis.words
        self._about_measured.setText(f"Measured: the gradient of {found.target}")
        self.measured.show_shares(words, found.measured, found.position)
        self.structural.show_shares(words, analysis.structural, found.position)
        self.dag.show_analysis(analysis)
        self.verdict.state(analysis.statements[0])
        figures = zip(
            words,
            analysis.influence.absolute.values(),
            analysis.structural,
            found.measured,
            strict=True,
        )
        self.table.show_rows(
            [
                (word, for_people(delta), f"{beta:.3f}", f"{share:.3f}")
                for word, delta, beta, share in figures
            ]
        )

    def _ask(self) -> TokenInfluence:
        context, choices = self.context, self.document.influence
        refuse_stale(context.models, model := _NEED.selected(context.models))
        job = attend_and_measure, choices.text, choices.tokens
        return ask_model(context, model, "tokens", *job, inputs=self._question(model))

    def _question(self, model: OpenModel) -> TokenQuestion:
        text, settings = self.document.influence.text, self.document.influence.tokens
        return TokenQuestion(model.identity, text, settings.position, settings.top_k)

    def open_finding(self, finding: Finding) -> None:
        usual = {"influence.text": EXAMPLE_TEXT, "influence.tokens": TokenSettings()}
        self.context.change("Open Finding", **usual)
        if model := self.context.models.selected:
            self.context.results.supply(
                "tokens", self._question(model), finding.result, self.redraw
            )

    def parts(self) -> Sequence[Part]:
        settings = {
            "Sentence": self.document.influence.text,
            **self.form.entries(),
            "c": self.constant.c,
        }
        return [settings, self.verdict, self.measured, self.structural, self.dag, self.table]

    def _type(self) -> None:
        if self.text.isModified():
            self.text.setModified(False)
            last = self.document.influence.tokens.but({"position": -1})
            self.context.change(
                "Type a Sentence", **{"influence.text": self.text.text(), "influence.tokens": last}
            )

    def _explain(self, token: int) -> None:
        settings = self.document.influence.tokens.but({"position": token})
        self.context.change("Choose a Token", **{"influence.tokens": settings})

    def _light(self, token: int) -> None:
        for view in (self.measured, self.structural, self.dag):
            view.light(token)

    def _light_strongest(self) -> None:
        if self.analysis:
            self.table.selectRow(self.analysis.structural.index(max(self.analysis.structural)))

    def _open(self) -> None:
        if self.analysis:
            self.context.host.open_in("graphs", Drawing(self.analysis.dag, name="Attention"))
            self.context.show_page("influence")
