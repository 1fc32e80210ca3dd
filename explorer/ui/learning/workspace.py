"""The Learning workspace: a graph, a library and examples, and their pages."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from pydantic import Field

from explorer.core.errors import InputError
from explorer.core.project import Section
from explorer.core.settings import Record
from explorer.core.text import counted
from explorer.graphs.placing import with_positions
from explorer.learning import task_file
from explorer.learning.document import LearningDocument
from explorer.learning.examples_file import Examples
from explorer.learning.figures import Figures
from explorer.learning.growth import Growth
from explorer.learning.records import ExperimentResult
from explorer.learning.search import SearchResult
from explorer.ui.learning import editing
from explorer.ui.learning.canvas import CompositionCanvas
from explorer.ui.learning.examples import EXAMPLES
from explorer.ui.learning.examples_panel import ExamplesPanel
from explorer.ui.learning.findings import TITLES, chapter_of
from explorer.ui.learning.inputs import GraphPanel, LibraryPanel
from explorer.ui.learning.selection import Selection
from explorer.ui.widgets.controls import action_button
from explorer.ui.widgets.report import Chapter
from explorer.ui.workspace.host import Host
from explorer.ui.workspace.paged import PagedWorkspace


class _Saved(Record):
    study: dict[str, Any] = Field(default_factory=dict)
    experiment: str = "sensitivity"
    reports: dict[str, tuple[str, ExperimentResult]] = Field(default_factory=dict)
    search: tuple[str, SearchResult | None] = ("", None)
    growth: tuple[str, Growth | None] = ("", None)


class LearningWorkspace(PagedWorkspace[LearningDocument]):
    pages: ClassVar = {
        "puzzle": ("Puzzle", ".pages.puzzle:PuzzlePage"),
        "evaluate": ("Evaluate", ".pages.evaluate:EvaluatePage"),
        "functions": ("Functions", ".pages.functions:FunctionsPage"),
        "structure": ("Structure", ".pages.structure:StructurePage"),
        "growth": ("Growth", ".pages.growth:GrowthPage"),
        "neural": ("Neural", ".pages.neural:NeuralPage"),
    }
    saved_results = (*TITLES, "growth")
    tab_key = "part"

    def __init__(self, host: Host) -> None:
        super().__init__(host, editing.example_document("puzzle"))
        context, add = self.context, self.add_action
        self.selection = Selection(context)
        self.shared = (self.selection,)
        self.graph_panel, self.examples_panel = GraphPanel(context), ExamplesPanel(context)
        self.library_panel = LibraryPanel(context, self.selection)
        open_task = add("Open Task…", partial(host.choose_file, "learning"), icon="open")
        add("Load Library…", lambda: self.library_panel.load())
        add("Load Examples…", self.examples_panel.load_file)
        self.add_export("Composition Task…", partial(self.attempt, self._export_task))
        self.add_export("Python Function…", self._export_python)
        self.menu.addSeparator()
        add("Draw an Example", self._draw_example, "N")
        fit = add("Fit", lambda: self.canvas.fit(), "F", icon="fit")
        self.furnish(
            inputs={
                "graph": self.graph_panel,
                "library": self.library_panel,
                "examples": self.examples_panel,
            },
            tools=[*map(action_button, (open_task, fit, self.export_action))],
        )

    @property
    def canvas(self) -> CompositionCanvas:
        """The canvas of the page in view."""
        canvas: CompositionCanvas = self.page(self.context.page).canvas
        return canvas

    def draw(self) -> None:
        for panel in (self.graph_panel, self.library_panel, self.examples_panel):
            panel.setVisible(self.context.page not in ("puzzle", "growth"))
        self.setFocusProxy(self.canvas)

    def _draw_example(self) -> None:
        if self.context.page == "puzzle" and self.document.is_puzzle:
            self.page("puzzle").panel.add_row()
        else:
            self.examples_panel.draw_more(1)

    def open_default(self) -> None:
        self.open_example("puzzle")

    def open_example(self, name: str) -> None:
        new = replace(editing.example_document(name), tasks=self.document.tasks)
        with self.drawing_once():
            self.context.commit(f"Open {new.drawing.name}", new)
            self.show_page(EXAMPLES[name].page)

    def open_content(self, content: Any) -> None:
        if isinstance(content, Examples):
            self.attempt(lambda: self._open_examples(content))
        else:
            with self.drawing_once():
                editing.open_task(self.context, content)

    def _open_examples(self, examples: Examples) -> None:
        library = examples.library_like(self.document.library)
        self.open_content(examples.task(library))
        self.notice.inform(
            f"{examples.name} has {counted(len(examples.rows), 'example')} of {examples.output}. "
            f"A composition is sought among the functions of {library.name}.",
            {"Load your own…": lambda: self.library_panel.load()},
        )

    def _export_python(self) -> None:
        page = self.page(self.context.page)

        def answer() -> Any:
            if not (hasattr(page, "answer") and page.is_current):
                raise InputError("There is no composition in view. Find one under Structure.")
            return page.answer()

        editing.save_python(self.context, answer)

    def _export_task(self) -> None:
        task = self.document.task
        if self.context.page in ("puzzle", "structure"):
            task = replace(task, structure=None)
        kinds = {"Composition task": [".json"]}
        self.exports.save(task.name, kinds, partial(task_file.write, task))

    def restore(self, section: Section) -> None:
        saved = _Saved.checked(section.data)
        document = LearningDocument.from_data(saved.study)
        document = replace(document, drawing=with_positions(document.drawing))
        if saved.experiment in TITLES.keys() - {"comparison"}:
            self.selection.experiment = saved.experiment
        results = {**saved.reports, "search": saved.search, "growth": saved.growth}
        with self.drawing_once():
            for job, (inputs, result) in results.items():
                if result:
                    self.context.results.put(job, inputs, result)
            self.history.reset(document)

    def save(self) -> Section:
        return self.save_later()()

    def save_later(self) -> Callable[[], Section]:
        """Each job's result is saved: that of the document as it is, or else the latest."""
        document, results = self.document, self.context.results
        kept: dict[str, Any] = {}
        for job in (*TITLES, "search", "growth"):
            if latest := results.latest(job):
                current = results.find(job, document.inputs_of(job))
                result = current if current and current.value else latest
                kept[job] = result.inputs, result.value
        apart = {job: kept.pop(job) for job in ("search", "growth") if job in kept}
        saved = _Saved(experiment=self.selection.experiment, reports=kept, **apart)
        return lambda: Section(saved.model_dump(mode="json") | {"study": document.data()})

    def chapters(self) -> Iterator[Chapter]:
        document, canvas = self.document, CompositionCanvas()
        calls = {k: v.function or "?" for k, v in document.dag.nodes.items() if v.arguments}
        canvas.show_drawing(document.drawing, calls)
        yield Chapter(document.drawing.name, [canvas, {"Library": document.library.name}])
        yield from super().chapters()
        for job, title in TITLES.items():
            if (found := self.context.results.find(job, document.inputs_of(job))) and found.value:
                settings = document.choices.examples, getattr(document.choices, job)
                yield chapter_of(title, found.value, *settings)
        if len(document.task.y) and not isinstance(document.library, Figures):
            yield Chapter("Examples", [self.examples_panel.list, document.choices.examples])
