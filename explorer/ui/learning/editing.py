"""Putting another graph, another library or more examples into the document."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from explorer.core.atomic import write_text
from explorer.core.dag import Dag, Drawing
from explorer.core.jobs import as_job
from explorer.core.runner import Lane
from explorer.core.tables import SUFFIXES
from explorer.graphs.folding import without_groups
from explorer.graphs.placing import is_quick, laid_out, with_positions
from explorer.learning import task_file
from explorer.learning.builtin import is_own, registered
from explorer.learning.document import LearningDocument
from explorer.learning.function_library import AnyLibrary
from explorer.learning.library import Library
from explorer.learning.python_export import python_source
from explorer.learning.task import CompositionTask
from explorer.learning.trials import ExampleSettings
from explorer.ui.learning import examples
from explorer.ui.learning.running import LibraryJobs
from explorer.ui.workspace.context import Context

LearningContext = Context[LearningDocument]

TABLE_SUFFIXES = (*SUFFIXES, ".json")


def place(context: LearningContext, drawing: Drawing, then: Callable[[Drawing], object]) -> None:
    """Hand the drawing on once it is laid out, which takes a job if it is large."""
    if drawing.placed or is_quick(drawing.dag):
        then(with_positions(drawing))
    else:
        title = f"Laying out {drawing.name}"
        context.jobs.start(
            Lane.PROCESS, as_job, laid_out, drawing, key="layout", title=title, done=then
        )


def take_graph(
    context: LearningContext, drawing: Drawing, into: LearningDocument | None = None
) -> None:
    def take(placed: Drawing) -> None:
        _replace(context, "Choose Graph", (into or context.document).with_drawing(placed))

    place(context, without_groups(drawing), take)


def edit_library(context: LearningContext, text: str, library: AnyLibrary) -> None:
    _replace(context, text, context.document.with_library(library))


def swap_library(context: LearningContext, library: AnyLibrary) -> None:
    kind = "tables" if isinstance(old := context.document.library, Library) else "functions"
    lost = f"Your own {kind} were replaced." if is_own(old) else ""
    _replace(context, "Choose Library", context.document.with_library(library), lost)


def own_library(document: LearningDocument) -> AnyLibrary | None:
    return document.library if is_own(document.library) else None


def load_library(context: LearningContext, jobs: LibraryJobs, path: Path | None = None) -> None:
    """Read tables at once, but ask before running a Python file."""

    def take(library: AnyLibrary) -> None:
        jobs.allow(library)
        context.notice.attempt(partial(swap_library, context, library))

    kinds = {"Python functions or tables": (".py", *TABLE_SUFFIXES)}
    if not (path := path or context.host.choose_source(kinds)):
        return
    read = partial(
        context.jobs.start, Lane.PROCESS, task_file.read_library, path, key="load", done=take
    )
    if path.suffix.lower() == ".py":
        message = f"{path.name} is a program, and loading its functions runs it."
        context.notice.inform(message, {f"Run {path.name}": read})
    else:
        read()


def puzzle_document(rule: Dag, rows: int) -> LearningDocument:
    return LearningDocument(
        laid_out(Drawing(rule, name="Puzzle")), registered("Figures"), drawn=rows
    )


def example_document(name: str) -> LearningDocument:
    example = examples.EXAMPLES[name]
    return LearningDocument(
        examples.drawing_of(name), registered(example.library), drawn=example.drawn
    )


def open_task(context: LearningContext, task: CompositionTask) -> None:
    new = LearningDocument.of_task(task)
    page = "functions" if new.structure else "puzzle" if new.is_puzzle else "structure"
    place(context, new.drawing, lambda it: open_document(context, replace(new, drawing=it), page))


def open_document(
    context: LearningContext, new: LearningDocument, page: str, seed: int | None = None
) -> None:
    """Replace the graph, the library and the examples. The settings and the other tasks stay."""
    old = context.document
    new = replace(new, choices=old.choices, tasks=old.tasks)
    if seed is not None:
        new = new.with_choice("examples", ExampleSettings(seed=seed))
    context.commit(f"Open {new.drawing.name}", new)
    context.show_page(page)
    if is_own(old.library) and not is_own(new.library):
        message = "Your own library and its examples were replaced."
        context.notice.inform(message, {"Undo": context.undo})


def save_python(context: LearningContext, answer: Callable[[], Dag]) -> None:
    def ask() -> None:
        source = python_source(answer(), context.document.library)
        context.exports.save("composition", {"Python": [".py"]}, lambda it: write_text(it, source))

    context.exports.attempt(ask)


def _replace(context: LearningContext, text: str, new: LearningDocument, lost: str = "") -> None:
    old = context.document
    if old.given and not new.given:
        lost += " The typed and loaded examples do not fit this, and were removed."
    context.commit(text, new)
    if lost:
        context.notice.inform(lost.strip(), {"Undo": context.undo})
