"""Every role scheme side by side, and across a sentence encoder's layers."""

from functools import partial
from itertools import count, starmap
from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QStackedWidget

from explorer.core.charts import ChartData, Series
from explorer.core.runner import Lane
from explorer.core.statement import Statement
from explorer.roles.document import RolesDocument
from explorer.roles.models import Network
from explorer.roles.own.model import OwnModel
from explorer.roles.records import of_schemes
from explorer.roles.schemes import compare
from explorer.roles.schemes.choice import LEARNED, describe, own_schemes, scheme_names
from explorer.roles.schemes.features import OFFERED, FeatureScheme
from explorer.roles.statements import about_schemes
from explorer.ui.roles.drawing import percent
from explorer.ui.roles.training import Training
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import Segmented, button, column, label, row
from explorer.ui.widgets.exports import Rows, as_table
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.painted import Bar, Bars
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.tables import Table
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.page import Page

_COLUMNS = {
    "Scheme": "How each word is given its role.",
    "Substitution": "How often the decoder is exactly right when it gets the fitted sum.",
    "Published": "Substitution accuracy in the papers, on their own networks.",
    "R²": "The share of the encodings' variance that the sum explains.",
    "Order R²": "The same for what differs among sequences with the same words.",
    "Untrained": "The R² of the model before any training. A high R² alone proves little.",
    "Error": "The mean squared error.",
    "Unseen": "The share of scored sequences with a binding that the fit never saw.",
}


class ComparePage(Page[RolesDocument]):
    reads = ("pair", "schemes", "fit_settings")
    needs = ("model",)

    def __init__(self, context: Context[RolesDocument], training: Training) -> None:
        super().__init__(context)
        self.comparison: compare.SchemeComparison | None = None
        self._complete = False
        self._wanted = ""
        """The scheme to select when its row comes."""
        self.bars, self.table = Bars("The schemes' scores"), Table("Role schemes", _COLUMNS, 0)
        self.table.horizontalHeader().setMinimumSectionSize(50)  # eight columns must fit
        self.layers = Chart("R² at each layer", margin=0)
        as_table(self.table, "Role schemes", self._rows)
        self.caption, self.about = label(look="heading"), label(look="muted")
        self.axis = Segmented({"schemes": "Schemes", "layers": "Across layers"})
        self.axis.chosen.connect(self.redraw)
        self._charts = QStackedWidget()
        self._charts.addWidget(self.bars)
        self._charts.addWidget(self.layers)
        heading = row(self.caption, self.axis)
        heading.setStretch(0, 1)
        results = column(self._charts, self.table, self.about, spacing=8)
        results.setStretch(0, 1)
        content = column(heading, self.area.holding(results), spacing=8, margin=12)
        content.setStretch(1, 1)
        self.bars.picked.connect(lambda bar: self.select(self._barred()[bar].scheme))
        self.table.itemSelectionChanged.connect(self._show_choice)

        self.verdict = Verdict()
        self.verdict.clicked.connect(self._select_best)
        self.form = context.form("fit_settings", "encoder", "withheld_pairs", "standardise")
        fitting = Panel(
            "Fit",
            "Each scheme's tensor product encoder is fitted on the training part and scored on "
            "the test part. The closed form answers at once but knows nothing of bindings it never "
            "saw. The factorised encoder is trained, and suits a large vocabulary.",
            self.form,
        )
        self.features = {name: QCheckBox(name.capitalize()) for name in OFFERED}
        self.name = QLineEdit(placeholderText="Name", maxLength=40)
        self.name.returnPressed.connect(self.add_scheme)
        self.refusal = Notice()
        self.add_button = button("Add", self.add_scheme, icon="add")
        self.remove_button = button("Remove this scheme", self.remove_scheme, icon="delete")
        own = Panel(
            "Your own scheme",
            "Tick some features of a word. Two words get the same role when they agree in all. "
            "A tree drawn in Graphs can be a scheme too: press “Use as role scheme” there.",
            column(*self.features.values(), spacing=3),
            row(self.name, self.add_button),
            self.refusal,
            self.remove_button,
        )
        self.arrange(content, inputs=[fitting], findings=[self.verdict], controls=[own])

    def draw(self) -> None:
        document, context = self.document, self.context
        studied, settings = document.pair, document.fit_settings
        layered = isinstance(studied.network, OwnModel) and bool(studied.network.layers)
        self.axis.setVisible(layered)
        if not layered:
            self.axis.set_value("schemes")
        lane = Lane.TRAINING if settings.encoder == "factorised" else Lane.QUICK
        self._complete = False
        comparison = context.ask(
            "compare",
            partial(compare.compare, known=self._still_good()),
            *self._arguments,
            title="Comparing schemes",
            lane=lane,
            partial_results=context.jobs.running("compare"),
        )
        self._complete = not context.jobs.running("compare")
        fitting = Statement(None, "Fitting the schemes…", "")
        self.verdict.state(about_schemes(comparison) if self._complete else fitting)
        if comparison is not self.comparison:
            self._show(comparison)
        self._show_choice()
        if across := self.axis.value() == "layers":
            job, title = compare.across_layers, "Comparing layers"
            self._show_layers(context.ask("layers", job, *self._arguments, title=title, lane=lane))
        self._charts.setCurrentIndex(across)

    @property
    def _arguments(self) -> tuple[object, ...]:
        return self.document.pair, self.document.schemes, self.document.fit_settings

    def _still_good(self) -> list[compare.SchemeFit]:
        """Return the finished fits that the document's last change has left as they were."""
        document = self.document
        last: Any = self.context.results.latest("compare")
        if not last or last.state != "finished":
            return []
        studied, schemes, settings = last.inputs
        if (studied, settings) != (document.pair, document.fit_settings):
            return []
        before, now = own_schemes(schemes), own_schemes(document.schemes)
        return [it for it in last.value.fits if before.get(it.scheme) == now.get(it.scheme)]

    def clear(self) -> None:
        self.caption.clear()
        self.remove_button.hide()

    def select(self, scheme: str) -> None:
        names = [fit.scheme for fit in self.comparison.fits] if self.comparison else []
        self._wanted = "" if self._complete else scheme
        if scheme in names:
            self.table.selectRow(names.index(scheme))

    def parts(self) -> list[Part]:
        if not self._complete:
            return []
        own = self.document.schemes
        described = {name: describe(name, own) for name in own_schemes(own)}
        parts: list[Part] = [self.verdict, self.bars, self.table, described]
        if (found := self.context.results.find("layers", self._arguments)) and found.value:
            self._show_layers(found.value)
            parts.insert(2, self.layers)
        return [*parts, self.document.fit_settings]

    def _show_layers(self, found: dict[str, dict[int, float]]) -> None:
        series = tuple(starmap(Series.through, found.items()))
        self.layers.show_data(ChartData(x_title="Layer", y_title="R²", series=series))

    def _show(self, comparison: compare.SchemeComparison) -> None:
        self.comparison, chosen = comparison, self._wanted
        self.table.show_rows(cells := list(map(_cells, comparison.fits)))
        scored = [line for line in cells if len(line) == len(_COLUMNS)]
        for place in range(len(_COLUMNS)):
            self.table.setColumnHidden(place, {line[place] for line in scored} == {"–"})
        rows = min(self.table.rowCount(), 10) * self.table.verticalHeader().defaultSectionSize()
        self.table.setFixedHeight(rows + self.table.horizontalHeader().sizeHint().height() + 4)
        self.select(chosen)

    def _chosen(self) -> compare.SchemeFit | None:
        rows = self.table.selectionModel().selectedRows()
        return self.comparison.fits[rows[0].row()] if self.comparison and rows else None

    def _barred(self) -> list[compare.SchemeFit]:
        """List the fits that get a bar, which are those that have a score or may yet get one."""
        fits = self.comparison.fits if self.comparison else []
        return [fit for fit in fits if fit.score or fit.note == compare.PENDING]

    def _select_best(self) -> None:
        if self.comparison and (best := self.comparison.best):
            self.select(best.scheme)

    def _show_choice(self) -> None:
        document, chosen = self.document, self._chosen()
        fits, model = self._barred(), document.pair.network
        decodes = any(it.score and it.score.substitution_accuracy is not None for it in fits)
        marks = [fit.published if decodes else fit.control for fit in fits]
        caption = "Substitution accuracy" if decodes else "R² on held-out sequences"
        if self.axis.value() == "schemes" and any(mark is not None for mark in marks):
            caption += f"; a tick marks the {'published figure' if decodes else 'untrained model'}"
        self.bars.setAccessibleName(caption)
        self.caption.setText(caption if self.axis.value() == "schemes" else "R² at each layer")
        bars = [_bar(fit, decodes, mark) for fit, mark in zip(fits, marks, strict=True)]
        self.bars.show_bars(bars, next((i for i, it in enumerate(fits) if it is chosen), None))
        mine = [scheme.name for scheme in document.schemes]
        self.remove_button.setVisible(chosen is not None and chosen.scheme in mine)
        about = "Choose a scheme to read what it is."
        if chosen and chosen.scheme in scheme_names(document.pair, document.schemes):
            about = f"{chosen.scheme}: {describe(chosen.scheme, document.schemes)}"
            if chosen.note and self._complete:
                about += f" It has no score: {chosen.note}."
            if chosen.scope:
                about += f" It is fitted and scored on sequences of {chosen.scope} alone, and so"
                about += " is left out of the verdict."
            if chosen.withheld:
                about += f" Withheld: {', '.join(map(str, chosen.withheld))}."
            if chosen.scheme == LEARNED and chosen.published:
                about += " The published figure is for continuous attention."
        noisy = isinstance(model, Network) and model.record.settings.noise > 0
        if noisy and any(fit.published is not None for fit in fits):
            about += " This network was trained with noise, unlike the paper's, so the published"
            about += " figures are not comparable."
        self.about.setText(about)

    def add_scheme(self) -> None:
        document = self.document
        ticked = tuple(name for name, box in self.features.items() if box.isChecked())
        unused = (f"mine {number}" for number in count(1))
        name = self.name.text().strip() or next(it for it in unused if not document.is_taken(it))
        if not ticked or document.is_taken(name):
            self.refusal.refuse(
                f"There already is a “{name}”." if ticked else "Tick a feature first."
            )
            return
        self.refusal.hide()
        self.name.clear()
        scheme = FeatureScheme(name=name, features=ticked)
        self.context.change("Add Scheme", schemes=(*document.schemes, scheme))
        self.select(name)

    def remove_scheme(self) -> None:
        if chosen := self._chosen():
            kept = tuple(it for it in self.document.schemes if it.name != chosen.scheme)
            self.context.change("Remove Scheme", schemes=kept)

    def _rows(self) -> Rows:
        """Return the table for export, with its numbers unrounded."""
        records = of_schemes(self.comparison) if self.comparison else []
        return [*map(list, records[:1]), *(list(record.values()) for record in records)]


def _cells(fit: compare.SchemeFit) -> list[str]:
    if fit.score is None:
        return [f"{fit.scheme}: {fit.note}"]
    return [
        fit.title,
        percent(fit.score.substitution_accuracy),
        percent(fit.published),
        f"{fit.score.r2:.3f}",
        *("–" if it is None else f"{it:z.3f}" for it in (fit.order_r2, fit.control)),
        f"{fit.score.mse:.3g}",
        percent(fit.unseen),
    ]


def _bar(fit: compare.SchemeFit, decodes: bool, mark: float | None) -> Bar:
    if fit.score is None:
        return Bar(fit.scheme, None, "–")
    share = fit.score.substitution_accuracy if decodes else fit.score.r2
    return Bar(fit.title, share, percent(share) if decodes else f"{share:.3f}", mark)
