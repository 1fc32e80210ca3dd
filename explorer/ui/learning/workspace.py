"""The Learning workspace: it holds the study and the reports, and shows one part at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import Field
from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from explorer.core.settings import Record
from explorer.graphs.dag import Drawing
from explorer.graphs.layout import is_quick, laid_out, layout_job
from explorer.learning.builtin import AnyLibrary, is_own, registered
from explorer.learning.library import Library
from explorer.learning.report import Report
from explorer.learning.structure import Search
from explorer.learning.study import Study
from explorer.ui.kit import History, Host, Lane, Section, Workspace
from explorer.ui.learning import exchange
from explorer.ui.learning.canvas import CompositionCanvas
from explorer.ui.learning.evaluate import EvaluatePart
from explorer.ui.learning.examples import EXAMPLES, drawing_of
from explorer.ui.learning.examples_panel import ExamplesPanel
from explorer.ui.learning.functions import FunctionsPart
from explorer.ui.learning.neural import EXPERIMENTS, NeuralPart
from explorer.ui.learning.part import Follower, Part
from explorer.ui.learning.sources import GraphPanel, LibraryPanel
from explorer.ui.learning.structure import StructurePart
from explorer.ui.widgets.controls import Segmented, action_button, box, column, row
from explorer.ui.widgets.report import Chapter


class _Saved(Record):
    study: dict[str, Any]
    part: str = "evaluate"
    experiment: str = "sensitivity"
    reports: dict[str, tuple[str, Report]] = Field(default_factory=dict)
    search: tuple[str, Search | None] = ("", None)


def _example(name: str) -> Study:
    return Study(drawing_of(name), registered(EXAMPLES[name].library), drawn=EXAMPLES[name].drawn)


class LearningWorkspace(Workspace):
    study_changed = Signal()

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.history = History(self.undo_stack, _example("figures"), self._changed)
        self.reports: dict[str, tuple[str, Report]] = {}
        """By job: the fingerprint of what it ran on, and what it measured."""
        self.canvas = CompositionCanvas()
        self.graph_panel, self.library_panel = GraphPanel(self), LibraryPanel(self)
        self.examples_panel = ExamplesPanel(self)
        self.evaluate, self.functions = EvaluatePart(self), FunctionsPart(self)
        self.structure, self.neural = StructurePart(self), NeuralPart(self)
        self._parts: dict[str, Part] = {
            "evaluate": self.evaluate,
            "functions": self.functions,
            "structure": self.structure,
            "neural": self.neural,
        }
        self.part: Part = self.evaluate
        self.parts = Segmented({name: name.title() for name in self._parts})
        self.parts.chosen.connect(self.set_part)
        self._panels: list[Follower] = [
            self.neural.panel,
            self.graph_panel,
            self.library_panel,
            self.evaluate.inputs_panel,
            self.examples_panel,
        ]
        self._pictures = QStackedWidget()
        self._pictures.addWidget(self.canvas)
        self._pictures.addWidget(self.neural.chart)
        self._timelines = self.evaluate.timeline, self.functions.chart, self.structure.chart
        self._timeline: QWidget | None = None
        self._below = box(column(*self._timelines))
        self.arrange(
            self._pictures,
            inputs=self._panels,
            findings=list(self._parts.values()),
            toolbar=self._add_actions(),
            timeline=self._below,
        )
        self.show_picture(self.canvas)
        self.setFocusProxy(self.canvas)

    def _add_actions(self) -> QWidget:
        def filing(text: str, act: Callable[[LearningWorkspace], None]) -> QAction:
            return self.add_action(text, partial(self.attempt, partial(act, self)))

        add = self.add_action
        open_task = add("Open Task…", partial(self.host.choose_file, "learning"), icon="open")
        filing("Load Tables…", exchange.load_library)
        self._load_examples = filing("Load Examples…", exchange.load_examples)
        self.add_export(
            "Composition Task…", partial(self.attempt, partial(exchange.export_task, self))
        )
        self.menu.addSeparator()
        add("Draw an Example", partial(self.examples_panel.draw, 1), "N")
        fit = add("Fit", self.canvas.fit, "F", icon="fit")
        self.menu.addSeparator()
        for number, name in enumerate(self._parts, 1):
            add(name.title(), partial(self.set_part, name), f"Alt+{number}")
        buttons = map(action_button, (open_task, fit, self.export_action))
        return box(row(self.parts, None, *buttons, spacing=3, margin=4), "bar")

    # The document

    @property
    def study(self) -> Study:
        return self.history.value

    def commit(self, text: str, study: Study) -> None:
        self.history.commit(text, study)

    def keep(self, job: str, source: str, report: Report) -> None:
        self.reports[job] = source, report
        self.edited.emit()

    def take_graph(self, drawing: Drawing) -> None:
        self._placed(drawing, lambda it: self._replace("Choose Graph", self.study.with_drawing(it)))

    def take_library(self, library: AnyLibrary, text: str) -> None:
        self._replace(text, self.study.with_library(library))

    def swap_library(self, library: AnyLibrary) -> None:
        lost = "Your own tables were replaced." if is_own(self.study.library) else ""
        self._replace("Choose Library", self.study.with_library(library), lost)

    def _replace(self, text: str, study: Study, lost: str = "") -> None:
        if self.study.given and not study.given:
            lost += " The typed and loaded examples do not fit this, and were removed."
        self.commit(text, study)
        if lost:
            self.notice.inform(lost.strip(), {"Undo": self.undo_stack.undo})

    def _placed(self, drawing: Drawing, then: Callable[[Drawing], object]) -> None:
        if drawing.placed or is_quick(drawing.dag):
            then(drawing if drawing.placed else laid_out(drawing))
        else:
            title = f"Laying out {drawing.name}"
            self.start(Lane.PROCESS, layout_job, drawing, key="layout", title=title, done=then)

    def open_default(self) -> None:
        self.open_example("figures")

    def open_example(self, name: str) -> None:
        self._open(_example(name), EXAMPLES[name].part)

    def open_content(self, content: Any) -> None:
        study = Study.of_task(content, self.study.choices)
        part = "structure" if study.structure is None else "functions"
        self._placed(study.drawing, lambda it: self._open(replace(study, drawing=it), part))

    def _open(self, study: Study, part: str) -> None:
        self._switch(part)
        self.commit(f"Open {study.drawing.name}", study)

    def restore(self, section: Section) -> None:
        saved = _Saved.checked(section.data)
        study = Study.from_data(saved.study)
        if not study.drawing.placed:
            study = replace(study, drawing=laid_out(study.drawing))
        self.reports = dict(saved.reports)
        self.structure.searched, self.structure.search = saved.search
        if saved.experiment in EXPERIMENTS:
            self.neural.experiment = saved.experiment
        self._switch(saved.part if saved.part in self._parts else "evaluate")
        self.history.reset(study)

    def save(self) -> Section:
        search = self.structure.search
        saved = _Saved(
            study=self.study.data(),
            part=self.parts.value(),
            experiment=self.neural.experiment,
            reports=self.reports,
            search=(self.structure.searched if search else "", search),
        )
        return Section(saved.model_dump(mode="json"))

    def chapters(self) -> Iterator[Chapter]:
        study = self.study
        canvas = self.canvas
        if self.part not in (self.evaluate, self.functions):  # which show other graphs
            canvas = CompositionCanvas()
            nodes = study.dag.nodes.items()
            canvas.show_drawing(
                study.drawing, {k: v.function or "?" for k, v in nodes if v.arguments}
            )
        yield Chapter(study.drawing.name, [canvas, {"Library": study.library.name}])
        for part in self._parts.values():
            yield from part.chapters()
        if isinstance(study.library, Library) and len(study.task.y):
            yield Chapter("Examples", [self.examples_panel.list, study.choices.examples])

    # The views

    def _changed(self) -> None:
        self.notice.hide()
        self.study_changed.emit()
        self.refresh()

    def _switch(self, name: str) -> None:
        self.parts.set_value(name)
        if self._parts[name] is not self.part:
            before, self.part = self.part, self._parts[name]
            before.leave()
            self.canvas.select([])

    def set_part(self, name: str) -> None:
        self._switch(name)
        self.notice.hide()
        self.refresh()

    def refresh(self) -> None:
        shown = [*self.part.inputs(), self.part]
        for each in (*self._panels, *self._parts.values()):
            each.setVisible(each in shown)
        for each in shown:
            each.refresh()
        self._load_examples.setEnabled(isinstance(self.study.library, Library))

    def show_picture(self, picture: QWidget, timeline: QWidget | None = None) -> None:
        self._pictures.setCurrentWidget(picture)
        another = timeline is not None and timeline is not self._timeline
        self._timeline = timeline
        for each in self._timelines:
            each.setVisible(each is timeline)
        self._below.setVisible(timeline is not None)
        if timeline and another and isinstance(splitter := self._below.parent(), QSplitter):
            splitter.setSizes([self.height(), timeline.minimumHeight()])
