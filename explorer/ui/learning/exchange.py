"""Getting examples and tables in, and tasks, pictures and measurements out."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QPainter

from explorer.core.jobs import as_job
from explorer.core.runner import Lane
from explorer.core.tables import write_rows
from explorer.learning import task_file
from explorer.learning.library import Values
from explorer.ui.learning.chart import Chart
from explorer.ui.widgets.pictures import PICTURE_SUFFIXES, save_picture
from explorer.ui.widgets.scene_painting import ScenePainter, View

if TYPE_CHECKING:
    from explorer.ui.learning.workspace import LearningWorkspace

_TABLES = (".csv", ".tsv", ".txt", ".json")
_PICTURES = {f"{suffix[1:].upper()} picture": (suffix,) for suffix in PICTURE_SUFFIXES}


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
    if workspace.part is workspace.structure:
        task = replace(task, structure=None)
    if path := workspace.host.choose_destination(task.name, {"Composition task": [".json"]}):
        task_file.write(task, path)
        workspace.notice.inform(f"Saved {path}")


def export_picture(workspace: "LearningWorkspace") -> None:
    canvas = workspace.canvas
    if not (canvas.isVisible() and canvas.scene.ids):
        export_chart(workspace)
        return

    def paint(painter: QPainter) -> None:
        scene, frame = canvas.scene, canvas.frame.adjusted(30, 30, -80, -30)
        view = View.fitting(scene.bounds(), frame, 2)
        with ScenePainter(painter, scene, view, in_full=view.zoom > 0.1) as painting:
            painting.everything(nodes := np.arange(len(scene.ids)), np.arange(len(scene.ends)))
            canvas.marks.paint(painting, nodes)

    if path := workspace.host.choose_destination(workspace.study.drawing.name, _PICTURES):
        save_picture(path, canvas.size(), paint)
        workspace.notice.inform(f"Saved {path}")


def export_chart(workspace: "LearningWorkspace") -> None:
    chart = next((each for each in workspace.findChildren(Chart) if each.isVisible()), None)
    if chart is None or chart.report is None:
        workspace.notice.inform("There is no chart in view. Run a comparison or an experiment.")
    elif path := workspace.host.choose_destination("Chart", {**_PICTURES, "Its numbers": [".csv"]}):
        if path.suffix.lower() in PICTURE_SUFFIXES:
            save_picture(path, chart.size(), chart.paint_into)
        else:
            write_rows(path, chart.report.rows())
        workspace.notice.inform(f"Saved {path}")
