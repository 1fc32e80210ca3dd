"""The examples that the learners see: drawn from the graph, typed, or loaded."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QListWidget

from explorer.core.notes import with_notes
from explorer.core.runner import Lane
from explorer.core.text import as_sentence, listed
from explorer.learning.document import MOST_DRAWN, LearningDocument
from explorer.learning.figures import Figures
from explorer.learning.task_file import read_examples, typed_example
from explorer.learning.values import Domain, Values
from explorer.ui.learning.editing import TABLE_SUFFIXES, LearningContext
from explorer.ui.widgets.controls import button, icon_button, label, local_files, row, tip
from explorer.ui.widgets.exports import Rows, as_table
from explorer.ui.workspace.inputs import InputPanel

_MOST_LISTED = 200


class ExamplesPanel(InputPanel[LearningDocument]):
    def __init__(self, context: LearningContext) -> None:
        super().__init__(
            context,
            "Examples",
            "An example is a value for each input, and the output y. Draw some from the functions "
            "assigned in Evaluate, type one, or load a table with a column for each input and "
            "one for y. Noise makes some of the drawn labels wrong.",
        )
        self.one, self.ten = (button(f"+{n}", partial(self.draw_more, n)) for n in (1, 10))
        self.one.setToolTip("Draw an example from the hidden functions (N)")
        self.ten.setToolTip("Draw ten examples from the hidden functions")
        self.load = icon_button("open", "Load examples", self.load_file)
        self.clear = icon_button("delete", "Remove all examples", self._clear)
        self.list = QListWidget()
        self.list.setAccessibleName("Examples")
        self.list.setFixedHeight(168)
        as_table(self.list, "Examples", self._rows)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.line = QLineEdit(placeholderText="Type the inputs, then y")
        self.line.setAccessibleName("New example")
        self.line.returnPressed.connect(lambda: context.notice.attempt(self._type))
        self.to_puzzle = button("See them in Puzzle", partial(context.show_page, "puzzle"))
        self.conflict = label(look="fault")
        self.form = context.form("choices.examples")
        buttons = row(self.one, self.ten, None, self.load, self.clear)
        self.columns = label(look="muted")
        self.add(
            buttons, self.columns, self.list, self.line, self.to_puzzle, self.conflict, self.form
        )
        self.setAcceptDrops(True)

    def _names(self) -> list[str]:
        return [*map(self.document.dag.name, self.document.input_names)]

    def draw(self) -> None:
        document, task = self.document, self.document.task
        count, figures = len(task.y), isinstance(task.library, Figures)
        self.title.setText(f"Examples: {count:,}")
        more = document.can_draw and self._count_drawn() == document.drawn < MOST_DRAWN
        for control in (self.one, self.ten):
            control.setEnabled(more)
        for widget in (self.one, self.ten, self.form):
            widget.setVisible(task.library.is_safe)
        for written in (self.columns, self.list, self.line):
            written.setVisible(not figures)
        self.columns.setText(f"{listed(self._names(), 6)}  →  y")
        self.to_puzzle.setVisible(document.is_puzzle)
        self.form.setEnabled(document.can_draw)
        self.clear.setEnabled(count > 0)
        self.line.setToolTip(tip(" ".join([*self._names()[:40], "y"])))
        self.list.clear()
        first, text = max(0, count - _MOST_LISTED), task.library.domain.text
        for number, (*x, y) in enumerate(task.examples[first:].tolist(), first + 1):
            place = str(number).rjust(len(str(count)), "\N{FIGURE SPACE}")
            self.list.addItem(f"{place}.   {' '.join(map(text, x))[:200]}  →  {text(y)[:80]}")
        self.list.scrollToBottom()
        conflict = document.contradiction
        self.conflict.setText(as_sentence(conflict[:300]))
        self.conflict.setVisible(bool(conflict))

    def _rows(self) -> Rows:
        """Give the examples in the form that Load Examples reads."""
        cell = self.document.library.domain.cell
        yield *self._names(), "y"
        yield from ([*map(cell, each)] for each in self.document.task.examples.tolist())

    def draw_more(self, count: int) -> None:
        if self.one.isVisible() and self.one.isEnabled():
            drawn = min(self.document.drawn + count, MOST_DRAWN)
            self.context.change("Draw Examples", drawn=drawn)

    def _type(self) -> None:
        names, domain = self.document.input_names, self.document.library.domain
        example = typed_example(self.line.text(), names, domain)
        self._append("Add Example", example)
        self.line.clear()

    def _append(self, text: str, examples: Values) -> None:
        """Add examples, and go to the last of them. They are listed before the drawn ones."""
        self.context.commit(text, self.document.with_examples(examples))
        self.list.setCurrentRow(self.list.count() - 1 - self._count_drawn())

    def load_file(self, path: Path | None = None) -> None:
        def columns() -> tuple[list[str], Domain]:
            return self._names(), self.document.library.domain

        def add(loaded: tuple[Values, str]) -> None:
            examples, notes = loaded
            if columns() == expected:
                self._append("Load Examples", examples)
                if notes:
                    self.context.notice.inform(notes)
            else:  # the graph or the library changed meanwhile
                self.load_file(path)

        if path := path or self.context.host.choose_source({"Examples": TABLE_SUFFIXES}):
            expected, start = columns(), self.context.jobs.start
            start(Lane.PROCESS, with_notes, read_examples, path, *expected, key="load", done=add)

    def _count_drawn(self) -> int:
        return len(self.document.task.examples) - len(self.document.given)

    def _clear(self) -> None:
        self.context.change("Remove Examples", given=(), drawn=0)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        self.load_file(local_files(event.mimeData())[0])
