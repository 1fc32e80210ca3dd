"""Editing a puzzle: adding and removing rows, and drawing the figure that is chosen."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from explorer.core.dag import Dag, Node
from explorer.core.text import counted
from explorer.learning import composition, puzzle
from explorer.learning.document import LearningDocument
from explorer.learning.task import random_figures
from explorer.ui.learning import editing
from explorer.ui.learning.editing import LearningContext
from explorer.ui.learning.figure_rows import Cell
from explorer.ui.learning.sketch_pad import SketchPad
from explorer.ui.widgets.controls import button, label, row, tip
from explorer.ui.workspace.inputs import InputPanel


class PuzzlePanel(InputPanel[LearningDocument]):
    def __init__(self, context: LearningContext) -> None:
        super().__init__(
            context,
            "Puzzle",
            "In each row, one rule makes the last figure from the others. A new puzzle hides a "
            "rule, which then gives each row's output. In an empty one you draw them all. Click "
            "any figure to draw on it.",
        )
        self.target: Cell | str = (0, 0)
        """The figure on the pad: one in the rows, or an input of the new row."""
        self.answer = 0
        """What the user has drawn as the output of the row that is asked about."""
        self.generate = button("Add a row", self.add_row)
        self.generate.setToolTip(tip("With random figures (N)"))
        self.blank = button("Blank row", partial(self.add_row, blank=True))
        self.caption, self.pad = label(look="muted"), SketchPad()
        self.pad.drawn.connect(lambda: self._set(self.pad.figure))
        self.clear = button("Clear", lambda: self._set(0))
        self.remove = button("Remove row", self.remove_row)
        self.new, self.empty = button("New puzzle", self.hide_new_rule), button("Empty", lambda: 0)
        menu = QMenu(self.empty)
        for count in range(1, puzzle.MOST_INPUTS + 1):
            menu.addAction(counted(count, "Input"), partial(self.start_empty, count))
        self.empty.setMenu(menu)
        self.add(row(self.new, self.empty), row(self.generate, self.blank), self.caption, self.pad)
        self.add(row(self.clear, self.remove))

    @property
    def rows(self) -> list[list[int]]:
        return self.document.task.examples.tolist()  # type: ignore[no-any-return]

    @property
    def knows_rule(self) -> bool:
        """Whether the document's graph is a hidden rule that gives every row."""
        return self.document.can_draw and not self.document.task.errors_of(self.document.dag)

    def choose(self, target: Cell | str) -> None:
        self.target = target
        self.context.redraw()

    def draw(self) -> None:
        usable = self.document.is_puzzle
        for widget in (self.caption, self.pad, self.clear, self.remove, self.generate, self.blank):
            widget.setVisible(usable)
        if not usable:
            return
        rows, names, name = self.rows, self.document.input_names, self.document.dag.name
        at, asked = self.target, (len(rows), len(names))
        if at not in names and at != asked and (isinstance(at, str) or at >= (len(rows), 0)):
            at = self.target = (len(rows) - 1, 0) if rows else names[0]
        if isinstance(at, str):
            figure, where = self.document.input_values[at], f"{name(at)} of the new row"
        elif at == asked:
            figure, where = self.answer, "your answer"
        else:
            at = self.target = at[0], min(at[1], len(names))
            line, column = at
            headings = [*map(name, names), "y"]
            figure, where = rows[line][column], f"{headings[column]} of row {line + 1}"
        self.caption.setText(f"Drawing {where}")
        self.pad.figure = figure
        self.pad.update()
        self.remove.setEnabled(not isinstance(at, str) and at != asked)
        for each in (self.generate, self.blank):
            each.setEnabled(len(rows) < puzzle.MOST_ROWS)

    def output_of(self, inputs: Sequence[int]) -> int:
        document = self.document
        x = document.library.domain.as_rows([inputs], len(inputs))
        return int(composition.predict(document.dag, document.library, x)[0])

    def _set(self, figure: int) -> None:
        document, rows, at = self.document, self.rows, self.target
        if isinstance(at, str):
            self.context.change("Draw a Figure", inputs={**document.inputs, at: figure})
        elif at[0] == len(rows):
            self.answer = figure
            self.context.redraw()
        elif (cells := rows[at[0]])[at[1]] != figure:
            cells[at[1]] = figure
            if at[1] < len(cells) - 1 and self.knows_rule:
                cells[-1] = self.output_of(cells[:-1])
            self.context.commit("Draw a Figure", document.with_rows(rows))

    def add_row(self, *, blank: bool = False) -> None:
        """Without a hidden rule, the row's output is left for the user to draw."""
        count, width = len(self.rows), len(self.document.input_names)
        seed = self.document.choices.examples.seed
        inputs = [0] * width if blank else random_figures(width, range(count, count + 1), seed)[0]
        output = self.output_of(inputs) if self.knows_rule else 0
        self.append([*inputs, output], 0 if blank or self.knows_rule else width)

    def append(self, cells: Sequence[int], column: int = 0) -> None:
        if len(rows := self.rows) < puzzle.MOST_ROWS:
            self.target, self.answer = (len(rows), column), 0
            self.context.commit("Add a Row", self.document.with_rows([*rows, cells]))

    def remove_row(self) -> None:
        if self.remove.isEnabled():
            rows = [cells for number, cells in enumerate(self.rows) if number != self.target[0]]
            self.context.commit("Remove a Row", self.document.with_rows(rows))

    def hide_new_rule(self) -> None:
        random = np.random.default_rng()
        self._start(puzzle.random_rule(random), 2, int(random.integers(10**6)))

    def start_empty(self, inputs: int) -> None:
        self._start(Dag(dict.fromkeys(puzzle.INPUTS[:inputs], Node())), 0, 0)

    def _start(self, rule: Dag, rows: int, seed: int) -> None:
        self.target, self.answer = (0, 0), 0
        editing.open_document(self.context, editing.puzzle_document(rule, rows), "puzzle", seed)
