"""One operation in full: its verdict, and which words, vectors and actions belong together."""

from dataclasses import dataclass
from typing import NamedTuple

from explorer.core.text import counted
from explorer.roles.models import Pair
from explorer.roles.surgery import Surgery
from explorer.roles.task import Pose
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
    def of(cls, pair: Pair, surgery: Surgery) -> "Findings":
        task, bindings = pair.network.task, surgery.old + surgery.new
        meant = surgery.expected is not None
        return cls(
            surgery,
            dict(zip(bindings, pair.learned().model.vectors(bindings), strict=True)),
            task.sources(surgery.edit.edited) if task.sources and meant else [],
            task.trace(surgery.output or ()) if task.trace else [],
            task.trace(surgery.expected or ()) if task.trace else [],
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
        edited = bool(it.removed or it.added)
        if not edited and (it.first_error is None or it.edit.original != it.edit.edited):
            if it.edit.original != it.edit.edited:
                cause = "The two sequences have the same bindings, so the encoding stays as it is."
                return it.works, "No binding changes", cause
            advice = "Click a chip or drag it, or type an edited sequence."
            return None, "Nothing is edited yet", advice
        if it.pinned:
            cause = "No output is right or wrong for a role that you chose."
            if it.output is not None and it.expected is not None:
                cause += " The output is " + ("still" if it.first_error is None else "no longer")
                cause += " what the words call for."
            return None, "A word is in another role", cause
        if it.works is None:
            cause = (
                "The model's encodings do not include the edited sequence, so it has no rank."
                if it.output is None
                else "The edited words are not a sequence of the task, so no output is right."
            )
            return None, "There is nothing to compare with", cause
        if it.share < 1 and edited:
            return None, f"{it.share:.0%} of the edit is applied", self._evidence()
        if it.works:
            return True, "The edit works", self._evidence()
        return False, "The edit fails" if edited else "The network errs unedited", self._evidence()

    def _evidence(self) -> str:
        it = self.surgery
        if found := it.retrieval:
            return (
                f"The edited sequence's true encoding ranks {found.rank:,} of {found.candidates:,} "
                f"by nearness to the result. Without the edit it ranks {found.unedited_rank:,}."
            )
        if (wrong := it.first_error) is not None:
            given, wanted = (
                tokens[wrong] if tokens and wrong < len(tokens) else "the end"
                for tokens in (it.output, it.expected)
            )
            return f"At step {wrong + 1} it gives {given} where {wanted} is due."
        seen = "was held out of training" if it.held_out else "was in the training data"
        return (
            f"With {counted(len(it.removed), 'binding')} taken out and {len(it.added)} put in, "
            f"the network answers the edited sequence without reading it. That sequence {seen}."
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
