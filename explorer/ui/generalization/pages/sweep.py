"""Many runs: their table, and the three plots that compare them."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit

from explorer.core.errors import InputError
from explorer.core.runner import Lane
from explorer.core.settings import naming
from explorer.core.text import counted
from explorer.generalization import plots, sweep
from explorer.generalization.data.source import Source
from explorer.generalization.document import GeneralizationDocument
from explorer.generalization.evaluation.results import METRICS
from explorer.generalization.runs import Recipe
from explorer.generalization.study import shipped
from explorer.generalization.sweep_rows import SweepRow, key_of
from explorer.generalization.sweep_scores import Reading
from explorer.ui.generalization.run_table import RunTable
from explorer.ui.generalization.runs import Runs
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import (
    Segmented,
    button,
    column,
    label,
    narrow_choice,
    row,
    tip,
)
from explorer.ui.widgets.panels import Panel, Verdicts
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.inputs import RunButton
from explorer.ui.workspace.page import Page

PLOTS = {"taps": "Tap against tap", "metric": "Metric against score", "models": "Models"}
_AXES = {"labels": "labels", "training_fraction": "training fraction"}


@lru_cache(1)
def _keys(source: Source, recipe: Recipe, settings: sweep.SweepSettings) -> set[str]:
    return {key_of(source, each) for each in sweep.recipes(recipe, settings)}


class SweepPage(Page[GeneralizationDocument]):
    needs = ()

    def __init__(self, context: Context[GeneralizationDocument], runs: Runs) -> None:
        super().__init__(context)
        self.runs, self.verdicts = runs, Verdicts()
        self.plots, self.chart = Segmented(PLOTS), Chart("Sweep", margin=0)
        self.table, self.caption = RunTable(), label(look="muted")
        self.csv_button = button("Save as CSV…", self.save_table)
        self.clear_button = button("Clear", self.clear)
        for link in (self.csv_button, self.clear_button):
            link.setFlat(True)
        self.choices: dict[str, QComboBox] = {
            name: narrow_choice(name) for name in ("Tap", "Head", "Labels", "Score", "Across")
        }
        self.area.holding(self.chart)
        below = row(self.caption, self.clear_button, self.csv_button)
        below.setStretch(0, 1)
        content = column(row(self.plots, None), self.area, below, self.table, margin=12)
        content.setStretchFactor(self.area, 5)
        content.setStretchFactor(self.table, 3)
        self._reading = Reading()
        self._against = {"taps": "latent", "metric": "mig", "models": "labels"}
        self.plots.chosen.connect(self.redraw)
        self.table.picked.connect(self._adopt)
        reading = QFormLayout()
        reading.setVerticalSpacing(5)
        for name, choice in self.choices.items():
            choice.activated.connect(self._turn if name == "Across" else self.redraw)
            reading.addRow(name, choice)

        self.form = context.form("sweep")
        self.scheduler = QLineEdit(placeholderText="Dask scheduler (optional)")
        self.scheduler.setAccessibleName("Dask scheduler")
        self.scheduler.setToolTip(tip("The address that “dask scheduler” prints."))
        self.start_button = RunButton(context, "sweep", "Start", self._start)
        settings = Panel(
            "Sweep",
            "Each line is a list with commas between, and every combination is a run. An empty "
            "line, and all else, is as in the panels below. Finished runs are not repeated, so a "
            "sweep goes on where it stopped. With a scheduler's address, its workers do the runs.",
            self.form,
            self.scheduler,
            self.start_button,
        )
        reading_panel = Panel(
            "Read-out",
            "Which read-out stands for generalization, and what it is plotted across. A dot is "
            "one seed's run, and a band spans the least and the most over seeds. Click a "
            "heading of the table to sort, and double-click a run to take up its settings.",
            reading,
        )
        self.arrange(content, inputs=[settings], findings=[self.verdicts], controls=[reading_panel])

    @property
    def rows(self) -> tuple[SweepRow, ...]:
        """The user's runs, or the example's until the user has some."""
        own = self.runs.rows
        return own if own or self.context.jobs.running("sweep") else shipped().rows

    def draw(self) -> None:
        rows, running, own = self.rows, self.context.jobs.running("sweep"), bool(self.runs.rows)
        self.start_button.set_idle_text(self._invitation())
        self.clear_button.setVisible(own and not running)
        self.csv_button.setEnabled(bool(rows))
        count = counted(len(rows), "run")
        if diverged := sum(bool(it.evaluation and it.evaluation.relapse) for it in rows):
            count += f", of which {diverged:,} diverged"
        mine = own or running or not rows
        self.caption.setText(count if mine else f"An example of {count}, until you start your own")

        found = [each.evaluation for each in rows if each.evaluation]
        taps = {tap: tap for it in found for tap in it.readouts.taps}
        counts = {n: f"{n:,}" for n in sorted({n for it in found for n in it.readouts.counts})}
        self._reading = Reading(
            self._offer("Tap", taps, "post"),
            self._offer("Labels", counts, 500),
            self._offer("Head", {h: h for it in found for h in it.readouts.heads}, "linear"),
            self._offer("Score", plots.MEASURES, "mean"),
        )
        keys = (key for it in found for key in it.metrics.scores | it.metrics.plugins)
        metrics, plot = {key: METRICS.get(key, key) for key in keys}, self.plots.value()
        self.choices["Across"].clear()
        options = {"taps": taps, "metric": metrics, "models": _AXES}[plot]
        self._against[plot] = self._offer("Across", options, self._against[plot])
        self.table.show_runs(rows, self._reading, self._against["metric"])
        if answer := self._answer(plot):
            self.chart.setAccessibleName(PLOTS[plot])
            self.chart.show_data(answer[0])
            self.verdicts.state([answer[1]])
        elif found:
            raise NoResult("No run has this read-out. Choose another on the right.")
        else:
            raise NoResult("The plots fill in as runs finish." if running else "Start a sweep.")

    def _answer(self, plot: str) -> plots.Answer:
        ask: Any = {
            "taps": plots.tap_against_tap,
            "metric": plots.metric_against_score,
            "models": plots.model_against,
        }[plot]
        answer: plots.Answer = ask(self.rows, self._reading, self._against[plot])
        return answer

    def parts(self) -> list[Part]:
        """Return all three plots. The example's sweep is reported only while it is in view."""
        if not (self.runs.rows or self.in_view):
            return []
        parts: list[Part] = [self.caption.text(), self._reading._asdict()]
        for plot, title in PLOTS.items():
            if answer := self._answer(plot):
                (chart := Chart(title)).show_data(answer[0])
                chart.deleteLater()
                parts += [f"{answer[1].headline}. {answer[1].sentence}", chart]
        return [*parts, self.table]

    def _offer(self, name: str, options: Mapping[Any, str], usual: object) -> Any:
        """Fill a list, and return what is chosen in it."""
        choice = self.choices[name]
        if [choice.itemData(index) for index in range(choice.count())] != list(options):
            wanted = choice.currentData() if choice.currentData() in options else usual
            choice.clear()
            for value, title in options.items():
                choice.addItem(title, value)
            choice.setCurrentIndex(max(choice.findData(wanted), 0))
        return choice.currentData() or usual

    def _turn(self) -> None:
        self._against[self.plots.value()] = self.choices["Across"].currentData()
        self.redraw()

    def _invitation(self) -> str:
        document = self.document
        try:
            wanted = _keys(document.source, document.recipe, document.sweep)
        except InputError:
            return "Start"
        left = wanted - {it.key for it in self.runs.rows if it.evaluation}
        if left == wanted:
            return f"Start {counted(len(wanted), 'run')}"
        done = "Check for changed images" if document.source.kind == "table" else "All are done"
        return f"Resume: {len(left):,} of {len(wanted):,} left" if left else done

    def _start(self) -> None:
        context = self.context
        if not self.form.accept():
            return
        try:
            with naming(sweep.SweepSettings.titles()):
                wanted = sweep.recipes(context.document.recipe, context.document.sweep)
        except InputError as error:
            self.form.refusal.report(error)
            return
        context.notice.hide()
        address = self.scheduler.text().strip()
        # A script's autoencoder is known only in this process.
        built_in = not any(recipe.model.own for recipe in wanted)
        context.jobs.start(
            Lane.PROCESS if address and built_in else Lane.TRAINING,
            sweep.sweep,
            context.document.source,
            wanted,
            self.runs.rows,
            address,
            key="sweep",
            title="Sweep",
            done=lambda rows: None,  # each has come on its own
            progressed=lambda progress: self._keep(progress.partial),
            ended=context.redraw,
        )
        context.redraw()

    def _keep(self, finished: SweepRow | None) -> None:
        if finished:
            self.runs.keep(finished)
            self.context.redraw()

    def clear(self) -> None:
        places = {place for place, item in enumerate(self.runs.log) if isinstance(item, SweepRow)}
        self.context.change("Clear the Sweep", removed=self.document.removed | places)

    def save_table(self) -> None:
        write = partial(sweep.write_table, rows=self.table.runs)
        self.context.exports.save("Sweep", {"CSV table": (".csv",)}, write)

    def _adopt(self, place: int) -> None:
        self.context.change("Take Up a Run's Settings", recipe=self.table.runs[place].recipe)
        offer = {"Train it": self.runs.train} if not self.context.jobs.running("training") else {}
        self.context.notice.inform(
            "A sweep keeps no models. The next run has this one's settings.", offer
        )
