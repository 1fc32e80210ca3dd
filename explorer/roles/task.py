"""A task: sequences, the outputs that they call for, and a split into three parts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.core.errors import InputError

Tokens = tuple[str, ...]


class WordError(InputError):
    """A refused sequence. `position` is the word at fault, or the length if a word is missing."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


class Pose(NamedTuple):
    """A cell, with y upwards, and the unit step ahead."""

    x: int = 0
    y: int = 0
    dx: int = 0
    dy: int = 1


class Edit(NamedTuple):
    original: Tokens
    edited: Tokens


class Split(NamedTuple):
    train: list[Tokens]
    validation: list[Tokens]
    """For curves and for choosing settings."""
    test: list[Tokens]
    """For the final figures alone."""


@dataclass(frozen=True)
class Task:
    outputs: Mapping[Tokens, Tokens]
    """Every sequence of the task, with its right output."""
    parse: Callable[[str], Tokens]
    """Typed text as one of the sequences, or a `WordError`."""
    sources: Callable[[Tokens], list[frozenset[int]]] | None = None
    """For each token of a sequence's output, the positions of the words that call for it."""
    trace: Callable[[Tokens], list[Pose]] | None = None
    """An output as a path on a grid."""
    repeats: Callable[[Tokens], int] = lambda sequence: 1
    """How often an epoch shows a training sequence, for kinds too rare to be learned otherwise."""

    @cached_property
    def words(self) -> Tokens:
        return vocabulary(self.outputs)

    def split(self, seed: int) -> Split:
        """A random fifth for the test, and a sixteenth of the rest for validation."""
        sequences = sorted(self.outputs)
        # Only the legacy generator promises the same order in every release of numpy, and a saved
        # model's test part must never change.
        order = [sequences[i] for i in np.random.RandomState(seed).permutation(len(sequences))]
        test, rest = order[: len(order) // 5], order[len(order) // 5 :]
        return Split(rest[len(rest) // 16 :], rest[: len(rest) // 16], test)

    def epoch(self, sequences: Sequence[Tokens]) -> list[Tokens]:
        return [sequence for sequence in sequences for _ in range(self.repeats(sequence))]

    def swaps(self, sequence: Tokens, position: int) -> Tokens:
        """The other words that may stand at `position`."""
        return tuple(
            word
            for word in self.words
            if word != sequence[position] and swapped(sequence, position, word) in self.outputs
        )


def swapped(sequence: Tokens, position: int, word: str) -> Tokens:
    return (*sequence[:position], word, *sequence[position + 1 :])


def vocabulary(sequences: Iterable[Tokens]) -> Tokens:
    return tuple(sorted({token for sequence in sequences for token in sequence}))


def check_words(sequence: Tokens, known: Sequence[str]) -> None:
    for position, word in enumerate(sequence):
        if word not in known:
            near = get_close_matches(word, known, 1)
            advice = f"Did you mean “{near[0]}”?" if near else f"Use {either(known)}."
            shown = word if len(word) <= 30 else f"{word[:30]}…"
            raise WordError(f"Word {position + 1}, “{shown}”, is unknown. {advice}", position)


def either(words: Sequence[str]) -> str:
    """Words as "a, b or c"."""
    return " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))
