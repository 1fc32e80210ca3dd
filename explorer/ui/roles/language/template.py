"""The template's editor, with example sentences and what the model makes of each."""

import csv
import io
from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QSpinBox

from explorer.core.atomic import write_text
from explorer.core.errors import InputError
from explorer.core.text import as_sentence
from explorer.roles.document import RolesDocument
from explorer.roles.language.ability import check_ability
from explorer.roles.language.statements import about_ability
from explorer.roles.language.template import SHIPPED, Template, read_template, shipped
from explorer.ui.roles.drawing import MARK_SIGNS, one_line
from explorer.ui.roles.language.session import Session
from explorer.ui.widgets.controls import (
    box,
    button,
    column,
    label,
    leave_undo_to_window,
    narrow_choice,
    row,
    tip,
)
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.tables import Listing
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.page import Page

_KINDS = {"Template": (".json",)}
_PAUSE = 700  # milliseconds without a key, after which the text counts
_FIELDS = {
    "Prompt": "What the model reads. {sentence} stands for a filled frame.",
    "Frames": "One a line. A slot's name, such as {agent}, is its role.",
    "Fillers": "Slots, a colon, and their fillers. Slots that share fillers can be swapped.",
    "Answer": "What the output should hold, such as {agent}. It lets the model be checked first.",
}


class TemplatePage(Page[RolesDocument]):
    reads = ("language",)

    def __init__(self, context: Context[RolesDocument], session: Session) -> None:
        super().__init__(context)
        self.session = session
        self._shown: Template | None = None
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(self._read)
        self.prompt, self.frames, self.fillers = (QPlainTextEdit() for _ in range(3))
        self.answer = QLineEdit(placeholderText="None: outputs are compared with the model's own")
        self.tokens = QSpinBox(minimum=1, maximum=512, suffix=" tokens")
        self.tokens.setAccessibleName("Tokens to generate")
        self.tokens.setToolTip(tip("How many tokens to generate."))
        for text, lines in ((self.prompt, 3), (self.frames, 3), (self.fillers, 5)):
            text.setTabChangesFocus(True)
            _hold_lines(text, lines)
        grid, editors = QGridLayout(), (self.prompt, self.frames, self.fillers, self.answer)
        grid.setContentsMargins(0, 0, 0, 0)
        for line, ((title, about), editor) in enumerate(zip(_FIELDS.items(), editors, strict=True)):
            editor.setAccessibleName(title)
            editor.setToolTip(tip(about))
            leave_undo_to_window(editor)
            grid.addWidget(label(title, "heading", wrap=False), line, 0)
            grid.addWidget(editor, line, 1, 1, 1 if editor is self.answer else 2)
        grid.addWidget(self.tokens, 3, 2)
        texts = self.prompt.textChanged, self.frames.textChanged, self.fillers.textChanged
        for changed in (*texts, self.answer.textChanged, self.tokens.valueChanged):
            changed.connect(lambda: self._pause.start())
        self.refusal = Notice()
        self.examples = Listing("Example sentences")
        content = column(box(grid), self.refusal, self.area.holding(self.examples), margin=12)
        content.setStretch(2, 1)

        self.shipped = narrow_choice("Shipped templates")
        self.shipped.setPlaceholderText("Your own")
        self.shipped.addItems([name.capitalize() for name in SHIPPED])
        self.shipped.activated.connect(lambda at: self.use(shipped(SHIPPED[at])))
        files = row(
            button("Open…", self.open, icon="open"), button("Save…", self.save, icon="save")
        )
        about = " ".join(f"{title}: {text}" for title, text in _FIELDS.items())
        self.verdict = Verdict()
        self.verdict.clicked.connect(self.examples.setFocus)
        panel = Panel("Template", about, self.shipped, files)
        self.arrange(content, inputs=[panel], findings=[self.verdict])

    def draw(self) -> None:
        if (template := self.session.template) != self._shown:
            self._show(template)
        known = [at for at, name in enumerate(SHIPPED) if shipped(name) == template]
        self.shipped.setCurrentIndex(known[0] if known else -1)
        ability = self.session.ask("ability", check_ability)
        self.verdict.state(about_ability(ability))
        self.examples.show_lines(
            [
                MARK_SIGNS[it.right]
                + it.sentence
                + f"  →  {one_line(template.abridged(it.output))}" * ability.generates
                for it in ability.examples
            ]
        )

    def leave(self) -> None:
        if self._pause.isActive():  # what was typed last counts, once the page has turned
            self._pause.start(0)

    def parts(self) -> list[Part]:
        it = self.session.template
        texts = it.prompt, "\n".join(it.frames), _lines(it.fillers), it.answer
        return [self.verdict, dict(zip(_FIELDS, texts, strict=True)), self.examples]

    def use(self, template: Template) -> None:
        self._shown = None
        self.context.change("Choose Template", **{"language.template": template})
        self.redraw()

    def open(self) -> None:
        if path := self.context.host.choose_source(_KINDS):
            self.context.notice.attempt(lambda: self.use(read_template(path)))

    def save(self) -> None:
        text = self.session.template.model_dump_json(indent=2)
        self.context.exports.save("template", _KINDS, partial(write_text, text=text))

    def _show(self, template: Template) -> None:
        self._shown = template
        self.prompt.setPlainText(template.prompt)
        _hold_lines(self.prompt, min(max(3, template.prompt.count("\n") + 1), 6))
        self.prompt.moveCursor(QTextCursor.MoveOperation.End)  # examples precede the sentence
        self.frames.setPlainText("\n".join(map(one_line, template.frames)))
        self.fillers.setPlainText(_lines(template.fillers))
        self.answer.setText(template.answer)
        self.tokens.setValue(template.tokens)
        self._pause.stop()
        self.refusal.hide()

    def _read(self) -> None:
        self._pause.setInterval(_PAUSE)
        frames = filter(None, map(str.strip, self.frames.toPlainText().split("\n")))
        try:
            typed = {
                "prompt": self.prompt.toPlainText(),
                "frames": [frame.replace("↵", "\n") for frame in frames],
                "fillers": _fillers(self.fillers.toPlainText()),
                "answer": self.answer.text().strip(),
                "tokens": self.tokens.value(),
            }
            self._shown = Template.checked(typed)
        except InputError as error:
            self.refusal.refuse(as_sentence(str(error)))
            return
        self.refusal.hide()
        self.context.change("Edit Template", **{"language.template": self._shown})


def _hold_lines(text: QPlainTextEdit, lines: int) -> None:
    text.setFixedHeight(lines * text.fontMetrics().height() + 18)


def _lines(fillers: Mapping[str, Sequence[str]]) -> str:
    """Slots with the same fillers share a line. A filler with a comma stands in quotes."""
    slots: dict[Sequence[str], list[str]] = {}
    for slot, its in fillers.items():
        slots.setdefault(its, []).append(slot)
    return "\n".join(
        f"{', '.join(names)}: {', '.join(map(_quoted, its))}" for its, names in slots.items()
    )


def _quoted(filler: str) -> str:
    csv.writer(text := io.StringIO(), lineterminator="").writerow([filler])
    return text.getvalue()


def _fillers(text: str) -> dict[str, list[str]]:
    fillers: dict[str, list[str]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        slots, colon, words = line.partition(":")
        if line.strip() and not colon:
            raise InputError(f"line {number} of the fillers needs a slot, as in “agent: dog, cat”")
        for slot in filter(None, (it.strip(" {}") for it in slots.split(","))):
            fillers.setdefault(slot, []).extend(
                next(csv.reader([words], skipinitialspace=True), [])
            )
    return fillers
