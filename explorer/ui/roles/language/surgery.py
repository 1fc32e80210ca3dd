"""Surgery on one prompt: replace a filler, swap two, or move their roles alone."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise, repeat

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from explorer.roles.chain import Chain, ChainStep
from explorer.roles.document import RolesDocument
from explorer.roles.language.ability import check_ability
from explorer.roles.language.operation import Outcome, Target, TokenChange, operate, targets
from explorer.roles.language.statements import about_ability, about_prompt_surgery
from explorer.roles.language.template import Sentence, Template
from explorer.roles.task import Tokens, WordError
from explorer.roles.tpr import Binding, bind
from explorer.ui.roles.chains import ChainPage
from explorer.ui.roles.chips import ChipRow, Landing
from explorer.ui.roles.command import SequenceView
from explorer.ui.roles.dragging import Dragging
from explorer.ui.roles.drawing import GUTTER, one_line, paint_tile
from explorer.ui.roles.language.session import Session
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import (
    CENTRED,
    Segmented,
    button,
    column,
    label,
    literal,
    resized,
    row,
    tip,
)
from explorer.ui.widgets.exports import as_picture
from explorer.ui.widgets.flow import FlowLayout
from explorer.ui.widgets.painted import Painted
from explorer.ui.widgets.panels import Verdict, scrolling
from explorer.ui.widgets.pictures import screen_only
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context

_MOST_WORDS = 40  # to drag from; more are reached by typing and by the menus


class TokenChanges(Painted):
    """Each token over a bar for how far its state moves. A long prompt shows its end."""

    def __init__(self) -> None:
        super().__init__("How far each token's state moves", 96)
        self.tokens: Sequence[TokenChange] = ()
        self.setMaximumHeight(150)
        as_picture(self, self.accessibleName, self._rows)

    def _rows(self) -> list[Sequence[object]]:
        return [("token", "moved", "new"), *((it.text, it.moved, it.new) for it in self.tokens)]

    def draw(self, painter: QPainter) -> None:
        theme, texts = colours(), ["+" * it.new + one_line(it.text) for it in self.tokens]
        for scale in (0.95, 0.85, 0.75, 0.65):
            painter.setFont(resized(self.font(), scale))
            metrics = painter.fontMetrics()
            widths = [max(metrics.horizontalAdvance(text), 16) + 9 for text in texts]
            if sum(widths) <= self.width():
                break
        left, line = min(0, self.width() - sum(widths)), metrics.height() + 8
        most = max([1, *(it.moved for it in self.tokens)])
        for token, text, width in zip(self.tokens, texts, widths, strict=True):
            tile = QRectF(left + 1, self.height() - line - 1, width - 2, line)
            tall = (tile.top() - line) * token.moved / most
            colour = theme.warning if token.new else theme.accent
            painter.fillRect(QRectF(left + 4, tile.top() - 2 - tall, width - 8, tall), colour)
            paint_tile(painter, tile, colour if token.moved >= 0.1 or token.new else None)
            painter.drawText(tile, CENTRED, text)
            if token.moved >= 0.1:
                painter.setPen(theme.muted)
                above = QRectF(left - 10, tile.top() - tall - line, width + 20, line)
                painter.drawText(above, CENTRED, f"{token.moved:.0%}")
            left += width


class _OntoChips(Dragging):
    """A chip lands on another, never between two, and cannot be removed."""

    removes = False

    def landing(self, source: ChipRow, at: QPoint) -> Landing | None:
        landing = self.row.landing(at, reach=1)
        return landing if landing and landing.onto else None


class PromptPage(ChainPage):
    reads = ("language", "schemes")

    def __init__(self, context: Context[RolesDocument], session: Session) -> None:
        super().__init__(context)
        self.session = session
        self.original = SequenceView("Original", "The sentence that the model reads.")
        self.edited = SequenceView("Edited", "The sentence that its states are turned into.")
        self.old = ChipRow("removed", tall=True)
        self.new = ChipRow("added", tall=True, hint="Click it to edit it, or drag it onto another.")
        self.words = ChipRow("kept", tall=False, hint="Drag it onto a filler.")
        self.words.setFont(resized(self.words.font(), 0.85))
        self._words_title = label("Drag in", "muted", wrap=False)
        self.original.grid.addWidget(self.old, 2, 1)
        self.edited.grid.addWidget(self.new, 2, 1)
        self.edited.grid.addWidget(self._words_title, 3, 0)
        self.edited.grid.addWidget(self.words, 3, 1)
        self.original.typed.connect(lambda words: self.take_up("Type Sentence", Chain(words)))
        self.edited.typed.connect(lambda words: self.extend("Edit Sentence", ChainStep(words)))
        self.menu = QMenu(self.new)
        self.new.clicked.connect(self._offer_edits)
        self.dragging = _OntoChips(self, self.new, self.old, self.words)
        self.dragging.landed.connect(self._drop)
        for chips in (self.old, self.new):
            chips.pointed.connect(self._light)
            chips.left.connect(self._light)

        self.mode = Segmented({"words": "Swap the words", "roles": "Move the roles alone"})
        self.mode.setToolTip(tip("What dragging one filler onto another does."))
        self.all_tokens = button("Patch all tokens", self._patch_all_tokens)
        self.all_tokens.setFlat(True)
        controls = FlowLayout(10)
        for part in (_heading("Dragging", 10), self.mode, self.share_control):
            part.setMinimumHeight(self.mode.sizeHint().height())
            controls.addWidget(part)
        self.tokens, self.where = TokenChanges(), label(look="muted")
        self.output, self.expected = label(look="title"), label()
        for text in (self.output, self.expected):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._output_title = _heading("Output")
        results = column(
            row(_heading("Change"), self.where, self.all_tokens, spacing=0),
            self.tokens,
            row(self._output_title, self.output, spacing=0),
            row(_heading("Expected"), self.expected, spacing=0),
            None,
            spacing=9,
        )
        results.setStretch(1, 5)
        area = self.area.holding(results)
        whole = column(self.original, self.edited, controls, area, spacing=9, margin=12)
        whole.setStretch(3, 1)
        picture = scrolling(whole)
        self.sheet = as_picture(picture.widget() or picture, "Surgery")
        screen_only(self.words, self._words_title, self.all_tokens)
        self.ability, self.verdict = Verdict(), Verdict()
        self.ability.clicked.connect(lambda: self.context.show_page("template"))
        self.verdict.clicked.connect(lambda: self.context.show_page("where"))
        self.arrange(picture, inputs=[self.history], findings=[self.ability, self.verdict])

    @property
    def chains(self) -> list[Chain]:
        return self.session.chains

    def take_up(self, text: str, chain: Chain, keep: bool = True) -> None:
        self.session.take_up(text, chain, keep)

    @property
    def _sentence(self) -> Sentence:
        return self.session.template.sentence(self.chain.sequences[self.step])

    def draw(self) -> None:
        self.follow_chain()
        template, chain = self.session.template, self.chain
        every = targets(template, chain)
        self._show_sentences(template, every[0].sentence, every[self.step])
        self.ability.setVisible(bool(template.answer))
        if template.answer:
            self.ability.state(about_ability(self.session.ask("ability", check_ability)))
        layer, share = self.session.layer, self.share.value() / 100
        token = self.document.language.token
        found = self.session.ask(
            "prompt surgery", operate, chain, self.step, share, token, layer=layer
        )
        self.verdict.state(about_prompt_surgery(found))
        self.tokens.tokens = found.tokens
        self.tokens.update()
        at = "every layer" if self.document.language.every_layer else layer
        whose = "Each" if token is None else "One"
        self.where.setText(f"{whose} token's state at {at}")
        self.all_tokens.setVisible(token is not None)
        self._output_title.setText("Nearest" if found.candidates else "Output")
        shown = _abridged(template, found.shown)
        self.output.setText(one_line(shown.output) or "(no text)")
        self.expected.setText("…" if shown.expected is None else one_line(shown.expected))
        if found.history:
            history = [_abridged(template, it) for it in found.history]
            lines = map(_entry, [None, *every], every, history)
            self.show_history(list(lines), [it.works for it in found.history])
        elif self.steps.count() != len(every):
            self.clear()

    def clear(self) -> None:
        """The steps stay in view while their outputs are awaited."""
        every = targets(self.session.template, self.chain)
        lines = map(_entry, [None, *every], every, repeat(Outcome(output="…")))
        self.show_history(list(lines), [None] * len(every))

    def parts(self) -> list[Part]:
        return [self.verdict, self.sheet, self.steps]

    def _show_sentences(self, template: Template, original: Sentence, target: Target) -> None:
        def parse(frame: int | None, line: str) -> Tokens:
            sentence = template.parse(line)
            if frame not in (None, sentence.frame):
                raise WordError("An edit keeps the frame. Type this one under Original instead.")
            return template.sequence(sentence)

        old, new = _bindings(template, Target(original)), _bindings(template, target)
        changed = [at for at, binding in enumerate(old) if binding != new[at]]
        for view, chips, sentence, bindings, frame in (
            (self.original, self.old, original, old, None),
            (self.edited, self.new, target.sentence, new, original.frame),
        ):
            text = one_line(template.line(sentence))
            view.show_sequence(template.sequence(sentence), partial(parse, frame), text)
            chips.show_bindings(bindings, changed)
        slots = template.slots(original.frame)
        words = tuple(dict.fromkeys(it for slot in slots for it in template.fillers[slot]))
        words = words[:_MOST_WORDS]
        if list(words) != [chip.word for chip in self.words.chips.values()]:
            self.words.show_bindings(bind(words, [None] * len(words)), range(len(words)))
        stops = [self.original.line, self.edited.line, *self.new.chips.values()]
        for first, second in pairwise(stops):
            QWidget.setTabOrder(first, second)

    def _light(self, *positions: int) -> None:
        for chips in (self.old, self.new):
            chips.light(positions)

    def _patch_all_tokens(self) -> None:
        self.context.change("Patch All Tokens", **{"language.token": None})

    # Gestures

    def _slot(self, position: int) -> str:
        return self.session.template.words(self._sentence)[position].slot

    def _replace(self, position: int, filler: str) -> None:
        self._edit("Replace Filler", self._sentence.with_fillers({self._slot(position): filler}))

    def _swap(self, one: int, other: int, roles_alone: bool) -> None:
        swapped = self._sentence.swapped(self._slot(one), self._slot(other))
        if roles_alone and self.session.template.allows(swapped):
            self.extend("Move Roles", ChainStep(self.chain.sequences[self.step], (one, other)))
        else:
            self._edit("Swap Fillers", swapped)

    def _edit(self, text: str, sentence: Sentence) -> None:
        if (template := self.session.template).allows(sentence):
            self.extend(text, ChainStep(template.sequence(sentence)))
        else:
            self.context.notice.refuse("The template does not have that filler in that slot.")

    def _drop(self, source: ChipRow, position: int, landing: Landing | None) -> None:
        if landing is None:
            return
        word, onto = source.chips[position].word, landing.position
        words = self.session.template.words(self._sentence)
        held = next((at for at, it in enumerate(words) if it.slot and it.text == word), None)
        if not words[onto].slot:
            self.context.notice.refuse("That word is part of the frame. Drop it onto a filler.")
        elif held is None:
            self._replace(onto, word)
        elif words[held].slot != words[onto].slot:
            self._swap(held, onto, self.mode.value() == "roles")

    def _offer_edits(self, position: int) -> None:
        template, sentence, slot = self.session.template, self._sentence, self._slot(position)
        if not slot:
            self.context.notice.inform("That word is part of the frame. Click a filler.")
            return
        self.menu.deleteLater()
        self.menu = menu = QMenu(self.new)
        for at, word in enumerate(template.words(sentence)):
            if any({slot, word.slot} == set(pair) for pair in template.swaps(sentence)):
                for text, alone in (("Swap with", False), ("Swap roles alone with", True)):
                    swap = partial(self._swap, position, at, alone)
                    menu.addAction(literal(f"{text} “{word.text}”"), swap)
        others = menu.addMenu("Replace with") if menu.actions() else menu
        for filler in template.replacements(sentence, slot)[:_MOST_WORDS]:
            others.addAction(literal(filler), partial(self._replace, position, filler))
        chip = self.new.chips[position]
        menu.popup(chip.mapToGlobal(chip.rect().bottomLeft()))


def _heading(text: str, gap: int = 0) -> QLabel:
    heading = label(text, "heading", wrap=False)
    heading.setFixedWidth(GUTTER - gap)
    return heading


def _bindings(template: Template, target: Target) -> list[Binding]:
    moves = dict(target.moves)
    return [Binding(it.text, moves.get(it.slot, it.slot)) for it in template.words(target.sentence)]


def _abridged(template: Template, outcome: Outcome) -> Outcome:
    output, expected = outcome.output, outcome.expected
    return Outcome(
        output=template.abridged(output, expected),
        expected=expected and template.abridged(expected, output),
    )


def _entry(before: Target | None, target: Target, outcome: Outcome) -> str:
    change = "Unedited"
    if before:
        new = [it for it in target.meant.fillers if it not in before.meant.fillers]
        change = "  ".join(f"+\xa0{filler}:{slot}" for slot, filler in new)
        change += " (roles alone)" * (before.sentence == target.sentence)
    return f"{change}\n{one_line(outcome.output)}"
