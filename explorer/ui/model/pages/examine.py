"""A card for each question about the selected model, and another model's beside it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QWidget

from explorer.core.runner import Lane
from explorer.examine.findings import Examination, Finding
from explorer.examine.questions import QUESTIONS, examine_model
from explorer.models.document import ModelDocument
from explorer.models.examples import CAUSAL
from explorer.models.opening import with_model
from explorer.ui.model.links import draw_in_graphs, examination_of
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import (
    OneLine,
    box,
    button,
    column,
    empty,
    label,
    narrow_choice,
    row,
    set_items,
)
from explorer.ui.widgets.panels import Panel, Verdicts
from explorer.ui.widgets.pictures import screen_only
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.model_pages import ModelNeed
from explorer.ui.workspace.models import OpenModel
from explorer.ui.workspace.page import Page

_NEED = ModelNeed(
    (), "Open a model.", "Every analysis that suits it then runs with one click.", CAUSAL
)
_CHART_LINES, _GAP = 14, 14


class FindingCard(QWidget):
    def __init__(self, finding: Finding, model: str, visit: Callable[[], object]) -> None:
        super().__init__()
        self.verdicts, self.chart = Verdicts(), Chart(f"{model}: {finding.question}", 0)
        self.verdicts.state(finding.statements)
        self.verdicts.chosen.connect(lambda witness: visit())
        self.chart.show_data(finding.chart)
        self.chart.setFixedHeight(_CHART_LINES * self.fontMetrics().height())
        self.link = button(
            f"Open in {finding.workspace.capitalize()}", visit, icon=finding.workspace
        )
        self.link.setFlat(True)
        screen_only(self.link)
        self.setLayout(column(self.verdicts, None, self.chart, row(self.link, None)))


class ExaminePage(Page[ModelDocument]):
    def __init__(self, context: Context[ModelDocument]) -> None:
        super().__init__(context)
        self._shown: dict[OpenModel, Examination] = {}
        self._others: list[OpenModel | None] = [None]
        self._other: OpenModel | None = None
        self._names = row(spacing=_GAP, margin=_GAP)
        self.cards: dict[tuple[OpenModel, str], FindingCard] = {}
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self.beside = narrow_choice("The model beside it")
        self.beside.activated.connect(self._examine_other)
        self.status, self.skipped = label(look="muted"), label(look="muted")
        self.cancel_button = button("Cancel", self._cancel)
        compare = Panel(
            "Beside it",
            "Another open model is asked the same questions, on the same inputs.",
            self.beside,
        )
        self._not_asked = Panel(
            "Skipped", "These questions do not suit the model, or it refused them.", self.skipped
        )
        self._progress = box(column(row(self.cancel_button, None), self.status))
        cards = column(self._names, self._scroll, spacing=0)
        self.arrange(cards, findings=[compare, self._progress, self._not_asked])

    def examine(self, model: OpenModel | None = None) -> None:
        """Start on a model, by default the selected one, unless that is under way or done."""
        context, model = self.context, model or self.context.models.selected
        if not (model and model.description):
            return
        question = examination_of(model)
        result = context.results.find(question.key, question)
        if result and result.state in ("running", "finished") and not model.stale:
            return
        if context.models.require(model, context.notice):
            job = with_model, model.source, examine_model
            title = f"Examining {model.source.name}"
            context.results.start(question.key, *job, inputs=question, lane=Lane.MODEL, title=title)
        context.redraw()

    def _cancel(self) -> None:
        for model in filter(None, (self._other, self.context.models.selected)):
            self.context.jobs.cancel(examination_of(model).key)

    def _examine_other(self, place: int) -> None:
        self._other = self._others[place]
        if self._other:
            self.examine(self._other)
        self.redraw()

    def draw(self) -> None:
        models = self.context.models
        model = _NEED.selected(models, self.document.opening)
        others = [it for it in models.all if it.description and it is not model]
        set_items(self.beside, ["No other model", *(it.source.name for it in others)])
        if self._other is model:  # a click on its card selects it, and the two stay side by side
            self._other = next((it for it in self._shown if it is not model), None)
        self._others, self._other = [None, *others], self._other if self._other in others else None
        self.beside.setCurrentIndex(self._others.index(self._other))
        states = {it: self._state_of(it) for it in models.all if it in (model, self._other)}
        running = {it for it in states if self.context.jobs.running(examination_of(it).key)}
        found = {it: examination for it, (examination, _) in states.items() if examination}
        examination, status = states[model]
        if examination is None or (status and not examination.findings):
            if model in running:
                raise NoResult(status, "Cancel", self._cancel)
            invitation = "Every analysis that suits it runs, for a few minutes."
            words = status or f"{model.source.name} has not been examined. {invitation}"
            raise NoResult(words, "Examine", self.examine)
        self.status.setText("\n".join(filter(None, (status for _, status in states.values()))))
        self._progress.setVisible(bool(self.status.text()))
        self.cancel_button.setVisible(bool(running))
        self.skipped.setText(_skipped(list(found.values())))
        self._not_asked.setVisible(bool(self.skipped.text()))
        if list(found.items()) != list(self._shown.items()):
            self._lay_out(found)

    def _state_of(self, model: OpenModel) -> tuple[Examination | None, str]:
        """Return what is known of a model, and say why that is not all."""
        question, name = examination_of(model), model.source.name
        result = self.context.results.find(question.key, question)
        if result and model.stale:
            return result.value, f"{name} has changed since, so its findings are stale."
        if not result or result.state == "finished":
            return result.value if result else None, ""
        return result.value, f"{name}: {result.message}"

    def _lay_out(self, found: dict[OpenModel, Examination]) -> None:
        """Give each question a row, and each model a column."""
        grid, self._shown, self.cards = QGridLayout(), found, {}
        grid.setContentsMargins(_GAP, _GAP, _GAP, _GAP)
        grid.setHorizontalSpacing(_GAP)
        empty(self._names)
        for place, model in enumerate(found):
            self._names.addWidget(OneLine(model.source.name, look="title"), 1)
            grid.setColumnStretch(place, 1)
        for words in (question.words for question in QUESTIONS):
            answers = [
                (place, model, it)
                for place, (model, examination) in enumerate(found.items())
                for it in examination.findings
                if it.question == words
            ]
            line = grid.rowCount()
            if answers:
                grid.addWidget(label(words, "strong"), line, 0, 1, len(found))
            for place, model, it in answers:
                card = FindingCard(it, model.source.name, partial(self._visit, model, it))
                self.cards[model, words] = card
                grid.addWidget(card, line + 1, place)
        grid.setRowStretch(grid.rowCount(), 1)
        bar = self._scroll.verticalScrollBar()
        scrolled = bar.value()
        self._scroll.setWidget(box(grid))
        bar.setValue(scrolled)

    def _visit(self, model: OpenModel, finding: Finding) -> None:
        self.context.models.select(model)
        if finding.page == "memory":
            draw_in_graphs(self.context, model, finding)
        else:
            self.context.host.open_in(finding.workspace, finding)

    def parts(self) -> Sequence[Part]:
        parts: list[Part] = [self.status.text()]
        for (model, question), card in self.cards.items():
            parts += [{model.source.name: question}, card]
        return [*parts, f"Skipped:\n{self.skipped.text()}" * bool(self.skipped.text())]


def _skipped(found: Sequence[Examination]) -> str:
    """List each skipped question once, and name the models only where they differ."""
    reasons: dict[str, dict[str, str]] = {}
    for examination in found:
        for it in examination.skipped:
            reasons.setdefault(it.question, {})[examination.model] = it.why
    lines = []
    for question, whys in reasons.items():
        alike = len(whys) == len(found) and len(set(whys.values())) == 1
        named = [f"{model}: {why}" for model, why in whys.items()]
        lines.append("\n".join([question, *(set(whys.values()) if alike else named)]))
    return "\n\n".join(lines)
