"""Constituent surgery: e′ = e − (old bindings) + (new bindings), and then the frozen decoder.

e is the network's real encoding of the original. The network never reads the edited sequence;
only ROLE does, to say which roles its words take.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.core.errors import InputError
from explorer.roles.models import Pair
from explorer.roles.task import Edit, Tokens
from explorer.roles.tpr import Bindings
from explorer.roles.vocabulary import Vectors


@dataclass(frozen=True, eq=False)
class Surgery:
    edit: Edit
    old: Bindings
    new: Bindings
    before: Vectors
    after: Vectors
    output: Tokens
    """What the decoder makes of `after`."""
    expected: Tokens
    held_out: bool
    """Whether the edited sequence was kept out of training."""

    @cached_property
    def removed(self) -> tuple[int, ...]:
        """Positions in `old`."""
        return _unmatched(self.old, self.new)

    @cached_property
    def added(self) -> tuple[int, ...]:
        """Positions in `new`."""
        return _unmatched(self.new, self.old)

    @property
    def change(self) -> Vectors:
        return self.after - self.before

    @property
    def relative_change(self) -> float:
        return float(np.linalg.norm(self.change) / np.linalg.norm(self.before))

    @property
    def first_error(self) -> int | None:
        """Where the output leaves the expected actions, if it does."""
        if self.output == self.expected:
            return None
        pairs = enumerate(zip((*self.output, None), (*self.expected, None), strict=False))
        return next(position for position, (given, wanted) in pairs if given != wanted)


def operate(pair: Pair, edits: Sequence[Edit]) -> list[Surgery]:
    """Roles are assigned afresh, so the two sequences of an edit may differ in any way."""
    if pair.roles is None:
        raise InputError("This network has no roles yet. Learn them first.")
    network, role = pair.network, pair.roles.model
    originals, edited = zip(*edits, strict=True)
    old, new = role.assign(originals), role.assign(edited)
    before = network.model.encode(originals)
    after = before + (role.encode(new) - role.encode(old))  # shared bindings and the bias cancel
    outputs = network.model.decode(after)
    return [
        Surgery(
            edit,
            old[row],
            new[row],
            before[row],
            after[row],
            outputs[row],
            expected=network.task.outputs[edit.edited],
            held_out=edit.edited not in network.trained_on,
        )
        for row, edit in enumerate(edits)
    ]


def _unmatched(bindings: Bindings, others: Bindings) -> tuple[int, ...]:
    """A binding may occur twice. Then one that kept its place is the one that is matched."""
    in_place = {i for i, (a, b) in enumerate(zip(bindings, others, strict=False)) if a == b}
    spare = Counter(binding for i, binding in enumerate(others) if i not in in_place)
    positions = []
    for position, binding in enumerate(bindings):
        if position not in in_place:
            spare[binding] -= 1
            if spare[binding] < 0:
                positions.append(position)
    return tuple(positions)
