"""The finished runs and the codes files, which of them is in view, and the jobs that add to them.

Each one holds the data and the settings that it came from, and undo never takes one away.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from PySide6.QtCore import QObject, Signal

from explorer.core.errors import ExplorerError, explain
from explorer.core.jobs import Progress
from explorer.core.runner import Lane
from explorer.generalization import runs
from explorer.generalization.data.source import Source
from explorer.generalization.document import CodesFile, GeneralizationDocument, Result, ResultLog
from explorer.generalization.runs import AutoencoderRun, Recipe
from explorer.generalization.sweep_rows import SweepRow
from explorer.generalization.views import Samples, judge_file, redrawn_samples
from explorer.ui.widgets.jobs import Ticket
from explorer.ui.workspace.context import Context, NoResult


class Runs(QObject):
    added = Signal()
    """The log has gained something that should be saved."""
    trained_further = Signal(Progress)
    evaluated_further = Signal(str)
    """What the evaluation of the result in view is doing."""

    def __init__(self, context: Context[GeneralizationDocument]) -> None:
        super().__init__(context)
        self._context = context
        self.log: ResultLog = ()
        self.chosen = -1
        """The place in the log of the result that the user last chose."""
        self.showing_file = True
        """Whether Data and Probe are about a codes file, while one is the result in view."""
        self.training: Ticket | None = None
        self.unfinished: tuple[Source, Recipe] | None = None
        """The run that is under way, or that was stopped."""
        self.failures: dict[int, str] = {}
        """By place in the log, why an evaluation failed."""

    @property
    def results(self) -> dict[int, Result]:
        return self._context.document.results(self.log)

    @property
    def rows(self) -> tuple[SweepRow, ...]:
        return self._context.document.rows(self.log)

    @property
    def place(self) -> int:
        """The place of the result in view: the one that was chosen, or else the latest."""
        return self.chosen if self.chosen in self.results else max(self.results, default=-1)

    @property
    def result(self) -> Result | None:
        return self.results.get(self.place)

    @property
    def file(self) -> CodesFile | None:
        return self.result if self.showing_file and isinstance(self.result, CodesFile) else None

    def take_best(self) -> None:
        """Add the best checkpoint of the run in view as a result of its own, and evaluate it."""
        if isinstance(run := self.result, AutoencoderRun):
            self.chosen = self.keep(best := run.at_best())
            self._evaluate(self.chosen, best)
            self._context.redraw()

    def choose(self, place: int) -> None:
        self.chosen, self.showing_file = place, True
        self._context.redraw()

    def keep(self, item: Result | SweepRow, place: int | None = None) -> int:
        """Add an item to the end of the log, or put it in the place of its earlier state."""
        place = len(self.log) if place is None else place
        self.log = (*self.log[:place], item, *self.log[place + 1 :])
        if not isinstance(item, CodesFile):  # only looking at a file is no change
            self.added.emit()
        return place

    def remove(self) -> None:
        if result := self.result:
            removed = self._context.document.removed | {self.place}
            self._context.change(f"Remove {result.title}", removed=removed)

    # For a page's `draw`

    def in_view(self) -> Result:
        if self.result is None:
            train = partial(self._context.show_page, "data")
            message = "There are no results yet. Train a model, or open a codes file."
            raise NoResult(message, "Choose the data and a model", train)
        return self.result

    def samples(self) -> tuple[AutoencoderRun, list[Samples]]:
        """Return the run in view, with some of its unseen and of its training images."""
        if not isinstance(run := self.in_view(), AutoencoderRun):
            readouts = partial(self._context.show_page, "readouts")
            message = "A codes file has no images and no decoder."
            raise NoResult(message, "See its read-outs", readouts)
        return run, self._context.ask(
            "samples", redrawn_samples, run.source, run.recipe.split, run.split, run.model
        )

    def doubt(self) -> str:
        """Say what is wrong with the data of the run in view, once that has been checked."""
        if isinstance(run := self.result, AutoencoderRun):
            lane = Lane.PROCESS if run.source.path else Lane.QUICK
            with suppress(NoResult):
                return self._context.ask(
                    "data check", runs.check_data, run.source, run.split, lane=lane
                )
        return ""

    def locate(self) -> None:
        """Ask where the missing file of the run in view is now, and tell all that use it."""
        context, run = self._context, self.result
        old = run.source if isinstance(run, AutoencoderRun) else context.document.source
        if path := context.host.choose_source({old.name: [PurePath(old.name).suffix]}):
            new = old.moved_to(path)
            for place, item in enumerate(self.log):
                if isinstance(item, AutoencoderRun) and item.source == old:
                    self.failures.pop(place, None)
                    self.keep(replace(item, source=new), place)
            if context.document.source == old:
                context.change("Locate the Data", source=new)
            context.redraw()

    # Jobs

    def train(self) -> None:
        def trained(run: AutoencoderRun) -> None:
            self.unfinished, self.chosen = None, self.keep(run)
            self._evaluate(self.chosen, run)

        def failed(error: BaseException) -> None:
            self.unfinished = None
            context.notice.report(error)

        context = self._context
        self.unfinished = context.document.source, context.document.recipe
        context.notice.hide()
        self.training = context.jobs.start(
            Lane.TRAINING,
            runs.train,
            *self.unfinished,
            key="training",
            title=context.document.recipe.model.title,
            done=trained,
            failed=failed,
            progressed=self.trained_further.emit,
            ended=context.redraw,
        )
        context.show_page("training")

    @property
    def evaluating(self) -> bool:
        return self._context.jobs.running(f"evaluation {self.place}")

    @property
    def judged_by(self) -> str:
        """The field of the document whose settings would evaluate the result in view."""
        return "file_recipe" if isinstance(self.result, CodesFile) else "recipe"

    def evaluate_again(self) -> None:
        self.added.emit()
        self.evaluate()

    def evaluate(self) -> None:
        """Evaluate the result in view, by the settings as they are now."""
        if result := self.result:
            now: Recipe = getattr(self._context.document, self.judged_by)
            changes = {"readouts": now.readouts, "metrics": now.metrics}
            self._evaluate(
                self.place, replace(result, recipe=result.recipe.model_copy(update=changes))
            )
            self._context.redraw()

    def _evaluate(self, place: int, result: Result) -> None:
        def failed(error: BaseException) -> None:
            self.failures[place] = explain(error)
            if not isinstance(error, ExplorerError) or result.evaluation or place != self.place:
                self._context.notice.report(error)

        def progressed(progress: Progress) -> None:
            if progress.message and place == self.place:
                self.evaluated_further.emit(f"{progress.message}…")

        self.failures.pop(place, None)
        job: Any = runs.evaluate if isinstance(result, AutoencoderRun) else judge_file
        self._context.jobs.start(
            Lane.TRAINING if isinstance(result, AutoencoderRun) else Lane.PROCESS,
            job,
            result,
            key=f"evaluation {place}",
            title=f"Evaluating {result.title}",
            done=partial(self.keep, place=place),
            failed=failed,
            progressed=progressed,
            ended=self._context.redraw,
        )
