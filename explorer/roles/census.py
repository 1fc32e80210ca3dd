"""What ROLE does: its attention over one sequence, and what each role holds over many."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from explorer.core.jobs import Job
from explorer.roles.models import Pair
from explorer.roles.task import Tokens
from explorer.roles.vocabulary import Vectors
from explorer.training.device import load_torch

_MOST_READ, _MOST_EXAMPLES = 5_000, 30


class Attention(NamedTuple):
    words: Tokens
    weights: Vectors
    """(words, roles), each row summing to 1."""


@dataclass
class Holding:
    role: int
    fillers: Counter[str] = field(default_factory=Counter)
    positions: Counter[int] = field(default_factory=Counter)
    """Counted from 1."""
    examples: list[tuple[Tokens, int]] = field(default_factory=list)


def attend(pair: Pair, sequence: Tokens) -> Job[Attention]:
    yield from load_torch()
    return Attention(sequence, pair.learned().model.attention([sequence])[0].numpy())


def take_census(pair: Pair) -> Job[list[Holding]]:
    """The roles in use on the test part, the busiest first."""
    yield from load_torch()
    from explorer.roles.role import assign_all

    sequences = pair.network.split.test[:_MOST_READ]
    holdings: dict[int, Holding] = {}
    assigned = yield from assign_all(pair.learned().model, sequences)
    for sequence, bindings in zip(sequences, assigned, strict=True):
        for position, (filler, role) in enumerate(cast(list[tuple[str, int]], bindings)):
            holding = holdings.get(role) or holdings.setdefault(role, Holding(role))
            holding.fillers[filler] += 1
            holding.positions[position + 1] += 1
            if len(holding.examples) < _MOST_EXAMPLES:
                holding.examples.append((sequence, position))
    return sorted(holdings.values(), key=lambda holding: -holding.fillers.total())
