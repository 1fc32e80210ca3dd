"""One operation in full: its verdict, and which words, vectors and actions belong together."""

from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.text import counted
from explorer.roles.models import Pair
from explorer.roles.surgery import Surgery, operate
from explorer.roles.task import Edit, Pose
from explorer.roles.tpr import Binding
from explorer.roles.vocabulary import Vectors


class Link(NamedTuple):
    """What lights up together: positions in the two sequences and in the output."""

    old: frozenset[int] = frozenset()
    new: frozenset[int] = frozenset()
    actions: frozenset[int] = frozenset()
    binding: Binding | None = None


@dataclass(frozen=True, eq=False)
class Findings:
    surgery: Surgery
    vectors: dict[Binding, Vectors]
    """What each old or new binding adds to an encoding."""
    sources: list[frozenset[int]]
    """For each expected action, the edited words that call for it."""
    decoded_path: list[Pose]
    expected_path: list[Pose]

    @classmethod
    def of(cls, pair: Pair, edit: Edit) -> "Findings":
        (surgery,) = operate(pair, [edit])
        assert pair.roles is not None
        task, bindings = pair.network.task, surgery.old + surgery.new
        return cls(
            surgery,
            dict(zip(bindings, pair.roles.model.vectors(bindings), strict=True)),
            task.sources(edit.edited) if task.sources else [],
            task.trace(surgery.output) if task.trace else [],
            task.trace(surgery.expected) if task.trace else [],
        )

    def link_old(self, position: int) -> Link:
        """With the same binding in the edited sequence, or else with what took its place."""
        it = self.surgery
        if position in it.removed:
            new = [position] if len(it.old) == len(it.new) else []
        else:
            new = [self._kept()[position]]
        return self._link([position], new, it.old[position])

    def link_new(self, position: int) -> Link:
        it = self.surgery
        if position in it.added:
            old = [position] if len(it.old) == len(it.new) else []
        else:
            old = [before for before, after in self._kept().items() if after == position]
        return self._link(old, [position], it.new[position])

    def link_action(self, position: int) -> Link:
        words = self.sources[position] if position < len(self.sources) else frozenset()
        return Link(new=words, actions=frozenset([position]))

    def link_witness(self) -> Link:
        """The first wrong action, or else all that the operation touched."""
        it = self.surgery
        if it.first_error is not None:
            return self.link_action(it.first_error)
        return self._link(list(it.removed), list(it.added), None)

    def verdict(self) -> tuple[bool | None, str, str]:
        """Whether the operation worked, as a headline and a sentence."""
        it = self.surgery
        seen = "was held out of training" if it.held_out else "was in the training data"
        if (wrong := it.first_error) is not None:
            given, wanted = (
                tokens[wrong] if wrong < len(tokens) else "the end"
                for tokens in (it.output, it.expected)
            )
            headline = "The edit fails" if it.removed or it.added else "The network errs unedited"
            return False, headline, f"At step {wrong + 1} it gives {given} where {wanted} is due."
        if not it.removed and not it.added:
            advice = "Click a chip to swap its filler, or type an edited command."
            return None, "Nothing is edited yet", advice
        return (
            True,
            "The edit works",
            f"With {counted(len(it.removed), 'binding')} taken out and {len(it.added)} put in, "
            f"the network carries out the edited command without reading it. That command {seen}.",
        )

    def _kept(self) -> dict[int, int]:
        """From old positions to new, for the bindings that stay."""
        it = self.surgery
        free = [i for i in range(len(it.new)) if i not in it.added]
        kept = {}
        for position in (i for i in range(len(it.old)) if i not in it.removed):
            kept[position] = next(i for i in free if it.new[i] == it.old[position])
            free.remove(kept[position])
        return kept

    def _link(self, old: list[int], new: list[int], binding: Binding | None) -> Link:
        actions = (step for step, words in enumerate(self.sources) if not words.isdisjoint(new))
        return Link(frozenset(old), frozenset(new), frozenset(actions), binding)
