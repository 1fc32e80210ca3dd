"""Growth: several tasks, solved before and after their library takes in what they share."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSplitter

from explorer.core.dag import Dag, Node
from explorer.core.errors import InputError
from explorer.core.notes import with_notes
from explorer.core.runner import Lane
from explorer.core.text import counted
from explorer.learning import composition, growth, statements, task_file
from explorer.learning.document import LearningDocument
from explorer.learning.growth import Growth
from explorer.learning.saving import same_library
from explorer.learning.solve import solve_together
from explorer.learning.task import CompositionTask
from explorer.ui.learning import editing
from explorer.ui.learning.canvas import CompositionCanvas
from explorer.ui.learning.editing import TABLE_SUFFIXES, LearningContext
from explorer.ui.learning.selection import Selection
from explorer.ui.widgets.controls import button, icon_button, label, row, tip
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.tables import Listing, Table
from explorer.ui.workspace.context import NoResult
from explorer.ui.workspace.inputs import InputPanel, RunButton
from explorer.ui.workspace.page import Page

_MEANINGS = (
    "Choose one to see its solution.",
    "The length of the shortest solution in the first library.",
    "How long that search took, or its time limit.",
    "The length in the grown library, and in brackets written out in the first functions.",
    "How long the last search took.",
)


class TasksPanel(InputPanel[LearningDocument]):
    def __init__(self, context: LearningContext) -> None:
        super().__init__(
            context,
            "Tasks",
            "The tasks share one library. Add the examples that the other tabs show, or a file of "
            "examples, which then gets the same library.",
        )
        self.caption, self.list = label(look="muted"), Listing("Tasks")
        self.list.setFixedHeight(150)
        self.current = button("Add current", lambda: context.notice.attempt(self._add_current))
        self.current.setToolTip(tip("Add the examples that the other tabs show, as one task."))
        self.load = icon_button("open", "Add a task from a file", self.load_file)
        self.remove = icon_button("delete", "Remove the chosen task, or all", self._remove)
        self.add(self.caption, self.list, row(self.current, None, self.load, self.remove))

    def draw(self) -> None:
        tasks = self.document.tasks
        library = f" on {tasks[0].library.name}" if tasks else ""
        self.caption.setText(f"{counted(len(tasks), 'task')}{library}.")
        self.list.show_lines([task.name for task in tasks])
        self.remove.setEnabled(bool(tasks))

    def _add_current(self) -> None:
        self._add(replace(self.document.task, structure=None))

    def _add(self, task: CompositionTask) -> None:
        tasks = self.document.tasks
        if not len(task.y):
            raise InputError("There are no examples to add. Open or draw some under Structure.")
        if tasks and not same_library(task.library, tasks[0].library):
            raise InputError(
                f"These tasks use {tasks[0].library.name}, and this one has another library. "
                "Remove them all to start a new set."
            )
        self.context.change("Add Task", tasks=(*tasks, task))

    def load_file(self, path: Path | None = None) -> None:
        def add(loaded: tuple[CompositionTask, str]) -> None:
            self.context.notice.attempt(partial(self._add, loaded[0]))
            if loaded[1]:
                self.context.notice.inform(loaded[1])

        if path := path or self.context.host.choose_source({"Examples": TABLE_SUFFIXES}):
            tasks, own = self.document.tasks, editing.own_library(self.document)
            library = tasks[0].library if tasks else own
            self.context.jobs.start(
                Lane.PROCESS, with_notes, task_file.read_any, path, library, done=add
            )

    def _remove(self) -> None:
        chosen = self.list.currentRow()
        tasks = self.document.tasks
        kept = tasks[:chosen] + tasks[chosen + 1 :] if chosen >= 0 else ()
        self.context.change("Remove Tasks", tasks=kept)


class GrowthPage(Page[LearningDocument]):
    needs = ()

    def __init__(self, context: LearningContext, selection: Selection) -> None:
        super().__init__(context)
        self._jobs, self.growth = selection.jobs, Growth(tasks=(), rounds=())
        self.tasks, self.canvas, self.verdict = TasksPanel(context), CompositionCanvas(), Verdict()
        self.table = Table("Tasks", dict(zip(growth.COLUMNS, _MEANINGS, strict=True)), 0)
        self.table.currentCellChanged.connect(lambda *_: self._choose(-1))
        self.added = Listing("Added functions")
        self.added.setMinimumHeight(260)
        self.added.currentRowChanged.connect(self._choose)
        self.verdict.clicked.connect(lambda: self.table.selectRow(self.table.rowCount() - 1))
        self.open = button("Open task with this library", self._open_task)
        self.form = context.form("choices.growth")
        self.run = RunButton(context, "growth", "Grow", self.start)
        about = (
            "Each task is searched for. The sub-compositions that shorten the solutions most join "
            "the library, three in a round, and all the tasks are searched for again."
        )
        picture = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for widget in (self.table, self.canvas):
            picture.addWidget(widget)
        picture.setSizes([360, 260])
        self.arrange(
            picture,
            inputs=[self.tasks, Panel("Growth", about, self.form, self.run)],
            findings=[self.verdict, Panel("Added functions", about, self.added, self.open)],
        )

    def start(self) -> None:
        if not self.document.tasks:
            self.context.change("Take the Figure Tasks", tasks=tuple(growth.figure_tasks()))
        if not self.form.accept():
            return
        document = self.document
        with suppress(NoResult):  # the page then offers to run the library's file
            self._jobs.require(document.tasks[0].library)
            self.context.results.start(
                "growth",
                solve_together,
                document.tasks,
                document.choices.growth,
                inputs=document.inputs_of("growth"),
                lane=Lane.PROCESS,
                title="Growing a library",
            )
        self.redraw()

    def draw(self) -> None:
        document = self.document
        self.tasks.draw()
        result = self.context.results.find("growth", document.inputs_of("growth"))
        if not document.tasks:
            message = (
                "A library can grow by what several solutions share. Of twelve tasks on figures, "
                "the last three are too long to find until it has. Or add your own on the left."
            )
            raise NoResult(message, "Grow on the figure tasks", self.start)
        if result and result.state == "running" and not result.value:
            raise NoResult(result.message)
        if not result or not result.value or result.state == "failed":
            self._jobs.require(document.tasks[0].library, self.start)
            message = result.message if result else "The library has not grown on these tasks yet."
            raise NoResult(message, "Grow", self.start)
        if result.value is not self.growth:
            self._list(result.value)
        self.canvas.show_composition(shown := self._chosen())
        unsolved = "No solution was found in time." if self.growth.finished else ""
        solved = any(node.output for node in shown.nodes.values())
        self.canvas.corner = composition.text_of(shown) if solved else unsolved
        self.open.setEnabled(self.growth.finished)

    def _list(self, found: Growth) -> None:
        self.growth, chosen = found, self.table.currentRow()
        self.verdict.state(statements.about_growth(found))
        last = len(found.tasks) - 1 if found.finished else 0
        with QSignalBlocker(self.table):
            self.table.show_rows(found.rows())
            self.table.selectRow(chosen if 0 < chosen < len(found.tasks) else last)
        self.added.show_lines(list(self._additions()), self.added.currentRow())

    def _additions(self) -> Iterator[str]:
        for number, each in enumerate(self.growth.rounds):
            for added in each.added:
                saving = f"{counted(added.saved, 'call')} in {len(added.tasks)} tasks"
                yield f"{added.text}\nAfter round {number}, it saved {saving}."

    def _choose(self, addition: int) -> None:
        self.added.show_lines(self.added.lines(), addition)
        self.redraw()

    def _chosen(self) -> Dag:
        """Return the chosen function's body, or else the chosen task's latest solution."""
        task = self.document.tasks[at := max(self.table.currentRow(), 0)]
        if self.added.currentRow() >= 0:
            added = self.growth.added[self.added.currentRow()]
            return composition.parse(added.body, added.parameters, task.library.constants)
        _, old, new = self.growth.before_and_after()[at]
        text = next((it.expression for it in (new, old) if it and it.expression), "")
        return task.parse(text) if text else Dag(dict.fromkeys(task.inputs, Node()))

    def parts(self) -> list[Part]:
        return [self.verdict, self.table, self.added, self.document.choices.growth]

    def _open_task(self) -> None:
        if self.is_current:
            task = self.document.tasks[max(self.table.currentRow(), 0)]
            editing.open_task(
                self.context, replace(task, library=self.growth.applied_to(task.library))
            )
