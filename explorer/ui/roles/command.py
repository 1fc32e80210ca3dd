"""One command: the line it is typed in, and its bindings."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QWidget

from explorer.roles.task import Task, Tokens, WordError, swapped
from explorer.ui.roles.chips import ChipRow
from explorer.ui.roles.drawing import Change
from explorer.ui.widgets.controls import label, leave_undo_to_window, tip
from explorer.ui.widgets.notice import Notice

GUTTER = 76


class CommandView(QWidget):
    typed = Signal(tuple)
    swapped = Signal(tuple)

    def __init__(self, title: str, help_text: str, change: Change) -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText="Type a command and press Enter", maxLength=1000)
        self.line.setAccessibleName(f"{title} command")
        self.line.setToolTip(tip(help_text))
        leave_undo_to_window(self.line)
        self.line.editingFinished.connect(self._read)
        self.row = ChipRow(change, tall=True)
        self.row.clicked.connect(self._offer_swaps)
        self.refusal = Notice()
        self.swaps = QMenu(self)
        self._task: Task | None = None
        self._words: Tokens = ()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(0)
        grid.setVerticalSpacing(4)
        grid.setColumnMinimumWidth(0, GUTTER)
        grid.addWidget(label(title, "heading", wrap=False), 0, 0)
        grid.addWidget(self.line, 0, 1)
        grid.addWidget(self.refusal, 1, 1)
        grid.addWidget(self.row, 2, 1)

    def show_command(self, task: Task, words: Tokens) -> None:
        """What is half typed stays, unless the command itself has changed."""
        self._task = task
        if words != self._words or not self.line.isModified():
            self._words = words
            self.swaps.close()
            self.line.setText(" ".join(words))
            self.refusal.hide()

    def tab_stops(self) -> Sequence[QWidget]:
        return [self.line, *self.row.chips.values()]

    def _read(self) -> None:
        assert self._task is not None
        try:
            words = self._task.parse(self.line.text())
        except WordError as error:
            self.refusal.refuse(str(error))
            self._select_word(error.position)
            return
        self.refusal.hide()
        self.line.setText(" ".join(words))
        if words != self._words:
            self.typed.emit(words)

    def _select_word(self, position: int) -> None:
        text = self.line.text()
        if self.line.hasFocus() and position < len(text.split()):
            rest = text.split(maxsplit=position)[-1]
            self.line.setSelection(len(text) - len(rest), len(rest.split()[0]))

    def _offer_swaps(self, position: int) -> None:
        if self._task is None or position >= len(self._words):
            return
        self.swaps.clear()
        for word in self._task.swaps(self._words, position):
            choose = partial(self.swapped.emit, swapped(self._words, position, word))
            self.swaps.addAction(word.replace("&", "&&"), choose)
        if self.swaps.isEmpty():
            self.swaps.addAction("No other word fits here").setEnabled(False)
        chip = self.row.chips[position]
        chip.setFocus(Qt.FocusReason.OtherFocusReason)
        self.swaps.popup(chip.mapToGlobal(chip.rect().bottomLeft()))
        self.swaps.setActiveAction(self.swaps.actions()[0])
