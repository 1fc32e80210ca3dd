"""Puzzle: rows of figures, the rules that they leave, and the row that would tell those apart."""

from functools import partial

from explorer.core.dag import Dag
from explorer.core.text import counted
from explorer.learning import puzzle, statements
from explorer.learning.document import LearningDocument
from explorer.learning.figures import Figures
from explorer.learning.puzzle import Narrowing, Question
from explorer.ui.learning import editing
from explorer.ui.learning.canvas import CompositionCanvas
from explorer.ui.learning.editing import LearningContext
from explorer.ui.learning.figure_rows import FigureButton, FigureRows
from explorer.ui.learning.puzzle_panel import PuzzlePanel
from explorer.ui.learning.selection import Selection
from explorer.ui.widgets.controls import box, button, empty, label, row
from explorer.ui.widgets.flow import FlowLayout
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.tables import Listing
from explorer.ui.workspace.context import NoResult
from explorer.ui.workspace.page import Page

_MOST_LISTED = 50


class PuzzlePage(Page[LearningDocument]):
    needs = ()

    def __init__(self, context: LearningContext, selection: Selection) -> None:
        super().__init__(context)
        self._jobs, self.found = selection.jobs, Narrowing((), 0, (), 0)
        self.panel, self.rows, self.canvas = PuzzlePanel(context), FigureRows(), CompositionCanvas()
        self.rows.chosen.connect(self._choose_cell)
        self.rows.removed.connect(self.panel.remove_row)
        self.canvas.selection_changed.connect(self._choose_input)
        self.verdict, self.rules = Verdict(), Listing("Rules")
        self.verdict.clicked.connect(lambda: self.rules.setCurrentRow(0))
        self.rules.setMinimumHeight(96)
        self.rules.currentRowChanged.connect(self.redraw)
        self.prompt, self._choices = label(), FlowLayout(6)
        self.choices: list[FigureButton] = []
        self.own = button("Use my drawing", lambda: self._answer(self.panel.answer))
        self.reveal = button("Tell me", lambda: self._answer(None))
        about = (
            "Of 120 simple rows, this is the one whose output is expected to leave the fewest of "
            "the rules. Choose its output, or click the question mark and draw it."
        )
        asking = self.prompt, box(self._choices), row(self.own, self.reveal)
        self.question = Panel("What does the last row give?", about, *asking)
        about = (
            "The rules that fit best, the shortest first. Ways to write the same rule count once. "
            "The chosen one is shown at work on a new row, whose figures you can draw."
        )
        picture = row(spacing=0)
        picture.addWidget(self.rows, 6)
        picture.addWidget(self.area.holding(self.canvas), 5)
        findings = [self.verdict, self.question, Panel("Rules", about, self.rules)]
        self.arrange(box(picture, "canvas"), inputs=[self.panel], findings=findings)

    def draw(self) -> None:
        document, task, rows = self.document, self.document.task, self.rows
        self.panel.draw()
        rows.setVisible(document.is_puzzle)
        if not isinstance(document.library, Figures):
            first = editing.example_document("puzzle")
            message = f"A puzzle is made of figures, and the library in use is {task.library.name}."
            raise NoResult(
                message,
                "Start a puzzle",
                partial(editing.open_document, self.context, first, "puzzle"),
            )
        if not document.is_puzzle:
            message = (
                f"A puzzle has at most {puzzle.MOST_INPUTS} inputs and {puzzle.MOST_ROWS} rows."
            )
            search = partial(self.context.show_page, "structure")
            raise NoResult(message, "Search under Structure", search)
        rows.names, rows.rows = [*map(document.dag.name, task.inputs)], task.examples.tolist()
        rows.lit = None if isinstance(self.panel.target, str) else self.panel.target
        self.clear()
        job = puzzle.narrow, task, task.library, document.choices.search
        inputs = document.inputs_of("search")
        found = self._jobs.ask("puzzle", *job, inputs=inputs, partial_results=True)
        if found is not self.found:
            self.found = found
            self.rules.show_lines([rule.text() for rule in found.rules[:_MOST_LISTED]], 0)
            self._offer(found.question)
        self.verdict.state(statements.about_puzzle(found, task))
        rows.counts = found.counts
        undrawn = len(task.y) > 0 and not any(task.y)
        asking = found.question if len(task.y) < puzzle.MOST_ROWS and not undrawn else None
        rows.asked = (*asking.inputs, self.panel.answer) if asking else ()
        self.question.setVisible(asking is not None)
        self.own.setEnabled(self.panel.target == (len(task.y), len(task.inputs)))
        self.reveal.setVisible(self.panel.knows_rule)
        self.canvas.show_composition(self.answer(), document)
        self.canvas.corner = "On a new row"

    def clear(self) -> None:
        self.rows.counts = self.rows.asked = ()
        self.rows.update()

    def parts(self) -> list[Part]:
        return [self.verdict, self.rows, self.canvas, self.rules]

    def answer(self) -> Dag:
        return self.document.task.parse(self.found.rules[max(self.rules.currentRow(), 0)].text())

    def _offer(self, question: Question | None) -> None:
        empty(self._choices)
        choices = enumerate(question.choices if question else (), 1)
        self.choices = [FigureButton(figure, f"Answer {number}") for number, figure in choices]
        for choice in self.choices:
            choice.clicked.connect(partial(self._answer, choice.figure))
            self._choices.addWidget(choice)
        if question:
            more = ", among them these" if question.outputs > len(self.choices) else ""
            outputs = counted(question.outputs, "different figure")
            self.prompt.setText(f"The rules give {outputs} for it{more}.")

    def _answer(self, figure: int | None) -> None:
        """Add the row that is asked about, with this output or else with the hidden rule's."""
        if self.is_current and (question := self.found.question):
            output = self.panel.output_of(question.inputs) if figure is None else figure
            self.panel.append([*question.inputs, output])

    def _choose_cell(self, line: int, column: int) -> None:
        asked = line == len(self.rows.rows)
        self.panel.choose((line, len(self.rows.names) if asked else column))

    def _choose_input(self) -> None:
        for name in self.canvas.selection[-1:]:
            if name in self.document.input_names:
                self.panel.choose(name)
