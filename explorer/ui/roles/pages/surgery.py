"""Surgery: a chain of edits, the step of it that is in view, and the gestures that extend it."""

from collections import Counter
from dataclasses import replace
from itertools import count

from explorer.roles import jobs
from explorer.roles.chain import Chain, ChainStep
from explorer.roles.document import RolesDocument
from explorer.roles.schemes.choice import LEARNED
from explorer.roles.schemes.trees import has_parse, parse_of
from explorer.roles.surgery import Surgery, changed
from explorer.roles.task import Edit, Tokens
from explorer.ui.roles.chains import ChainPage
from explorer.ui.roles.drawing import short
from explorer.ui.roles.operation import Operation
from explorer.ui.roles.training import Training
from explorer.ui.widgets.controls import button, tip
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context


class SurgeryPage(ChainPage):
    reads = ("pair", "chain", "scheme", "schemes")
    needs = ("model", "scheme")

    def __init__(self, context: Context[RolesDocument], training: Training) -> None:
        super().__init__(context)
        self.training = training
        self.operation = operation = Operation(self, self.area, self.share_control)
        self.to_graphs = button("Open the parse in Graphs", self.open_parse, icon="graphs")
        self.to_graphs.setToolTip(
            tip("The edited sequence's tree, to pebble it and see its influence.")
        )
        findings = [operation.verdict, operation.bindings, self.to_graphs]
        self.arrange(operation.picture, inputs=[self.history], findings=findings)

        operation.original.typed.connect(self.start_from)
        operation.original.stepped.connect(self.start_over)
        operation.edited.typed.connect(lambda words: self.extend("Edit Sequence", ChainStep(words)))
        operation.edited.stepped.connect(self.extend)
        operation.mode.chosen.connect(self._set_mode)

    @property
    def chains(self) -> list[Chain]:
        return [self.document.chain, *self.document.earlier]

    def take_up(self, text: str, chain: Chain, keep: bool = True) -> None:
        document = self.document
        self.context.commit(
            text, document.with_chain(chain) if keep else replace(document, chain=chain)
        )

    def start_from(self, words: Tokens) -> None:
        self.take_up("Type Sequence", Chain(words, (), self.chain.hold))

    def adopt_edit(self) -> None:
        if self.document.pair.network.knows(words := self.chain.sequences[self.step]):
            self.start_from(words)
        else:
            self.context.notice.refuse("The model's encodings do not include the edited sequence.")

    def open_parse(self) -> None:
        words = self.operation.edited.words or self.chain.original
        self.context.notice.attempt(lambda: self.context.host.open_in("graphs", parse_of(words)))

    def focus_sequence(self) -> None:
        self.operation.original.line.setFocus()
        self.operation.original.line.selectAll()

    def extend(self, text: str, step: ChainStep) -> None:
        releases = self.chain.is_pinned(self.step) and not (self.chain.hold or step.pin)
        if releases and step.words != self.chain.sequences[self.step]:
            self.context.notice.inform(
                "This edit releases the role that you chose. “Hold them fixed” keeps it."
            )
        super().extend(text, step)

    def _set_mode(self, mode: str) -> None:
        self.context.change(
            "Change how roles are assigned", chain=self.chain._replace(hold=mode == "hold")
        )

    def draw(self) -> None:
        self.follow_chain()
        document, operation, chain = self.document, self.operation, self.chain
        operation.show_edit(
            document.pair, Edit(chain.original, chain.sequences[self.step]), chain.hold
        )
        self.to_graphs.setVisible(has_parse(chain.original))
        for view in (operation.original, operation.edited):
            view.offers_roles = document.scheme_in_use == LEARNED
        arguments = chain, self.step, self.share.value() / 100, *self.training.require_scheme()
        history, findings = self.context.ask(
            "surgery", jobs.follow_chain, document.pair, *arguments
        )
        operation.show_findings(findings)
        self.show_history(
            list(map(_entry, [None, *history], history)), [it.works for it in history]
        )

    def clear(self) -> None:
        self.operation.clear()
        self.steps.show_lines([])

    def parts(self) -> list[Part]:
        return [self.operation.verdict, self.operation.sheet, self.steps]


def _entry(before: Surgery | None, surgery: Surgery) -> str:
    change = "Unedited"
    if before is not None:
        taken = [before.new[i] for i in changed(before.new, surgery.new)]
        put = [surgery.new[i] for i in changed(surgery.new, before.new)]
        # A filler on both sides only took another role. Where words changed, those are counted.
        moved = Counter(it.filler for it in taken) & Counter(it.filler for it in put)
        if moved.total() == len(taken) == len(put) or moved.total() < 2:
            moved.clear()
        parts = [f"−\xa0{it}" for it in taken if it.filler not in moved]
        parts += [f"+\xa0{it}" for it in put if it.filler not in moved]
        parts += [f"({moved.total()}\xa0moved)"] * bool(moved)
        change = "  ".join(parts) or "No binding changes"
    if surgery.output is not None:
        return f"{change}\n{_folded([short(it).lower() for it in surgery.output]) or 'no output'}"
    return f"{change}\n{f'rank {surgery.retrieval.rank:,}' if surgery.retrieval else 'no rank'}"


def _folded(tokens: list[str]) -> str:
    """A run that repeats is written once: "(right jump)×3"."""
    parts = []
    while tokens:
        runs = [(_times(tokens, size), size) for size in range(1, 5)]
        times, size = max(runs, key=lambda run: (run[0] - 1) * run[1])
        times, size = (times, size) if times * size > 3 and times > 1 else (1, 1)
        text = " ".join(tokens[:size])
        parts.append(f"({text})×{times}" if times > 1 else text)
        tokens = tokens[times * size :]
    return " ".join(parts)


def _times(tokens: list[str], size: int) -> int:
    return next(n for n in count(1) if tokens[n * size : (n + 1) * size] != tokens[:size])
