"""Getting examples and tables in, and tasks out."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.core.jobs import as_job
from explorer.core.runner import Lane
from explorer.learning import task_file
from explorer.learning.library import Values

if TYPE_CHECKING:
    from explorer.ui.learning.workspace import LearningWorkspace

_TABLES = (".csv", ".tsv", ".txt", ".json")


def load_library(workspace: "LearningWorkspace") -> None:
    if path := workspace.host.choose_source({"Function tables": _TABLES}):
        read = task_file.read_library
        workspace.start(Lane.PROCESS, as_job, read, path, key="load", done=workspace.swap_library)


def load_examples(workspace: "LearningWorkspace", path: Path | None = None) -> None:
    def form() -> tuple[list[str], int]:
        dag = workspace.study.dag
        return [*map(dag.name, dag.sources)], workspace.study.library.size

    def add(examples: Values) -> None:
        if form() == expected:
            workspace.examples_panel.add("Load Examples", examples)
        else:  # the graph or the library changed meanwhile
            load_examples(workspace, path)

    if path := path or workspace.host.choose_source({"Examples": _TABLES}):
        expected, read = form(), task_file.read_examples
        workspace.start(Lane.PROCESS, as_job, read, path, *expected, key="load", done=add)


def export_task(workspace: "LearningWorkspace") -> None:
    task = workspace.study.task
    if workspace.parts.value() == "structure":
        task = replace(task, structure=None)
    kinds = {"Composition task": [".json"]}
    workspace.exports.save(task.name, kinds, partial(task_file.write, task))
