"""How good a network is, and how well an approximation stands in for its encodings."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from explorer.core.jobs import Job
from explorer.core.settings import Record
from explorer.roles.task import Task, Tokens
from explorer.roles.vocabulary import Vectors, in_chunks

Decode = Callable[[Vectors], list[Tokens]]


class Target(Protocol):
    """The model under study."""

    def encode(self, sequences: Sequence[Tokens]) -> Vectors: ...

    def decode(self, encodings: Vectors) -> list[Tokens]: ...


class Encodings(NamedTuple):
    sequences: Sequence[Tokens]
    vectors: Vectors
    outputs: Sequence[Tokens] = ()
    """What each vector should decode to, where there is a decoder."""


class Score(Record):
    r2: float
    mse: float
    substitution_accuracy: float | None
    """How often the frozen decoder is exactly right when it is given the approximation."""


def encode_all(target: Target, task: Task, sequences: Sequence[Tokens]) -> Job[Encodings]:
    parts = yield from in_chunks(lambda rows: target.encode(sequences[rows]), len(sequences))
    return Encodings(sequences, np.concatenate(parts), [task.outputs[s] for s in sequences])


def exact_match(decode: Decode, vectors: Vectors, outputs: Sequence[Tokens]) -> Job[float]:
    def right(rows: slice) -> int:
        return sum(a == b for a, b in zip(decode(vectors[rows]), outputs[rows], strict=True))

    return sum((yield from in_chunks(right, len(vectors)))) / len(vectors)


def accuracy(target: Target, task: Task, sequences: Sequence[Tokens]) -> Job[float]:
    _, vectors, outputs = yield from encode_all(target, task, sequences)
    return (yield from exact_match(target.decode, vectors, outputs))


def score(approximation: Vectors, truth: Encodings, decode: Decode | None) -> Job[Score]:
    mse = float(np.mean((approximation - truth.vectors) ** 2, dtype=np.float64))
    variance = float(truth.vectors.var(0, dtype=np.float64).mean())
    matched = (yield from exact_match(decode, approximation, truth.outputs)) if decode else None
    return Score(r2=1 - mse / variance if variance else 0, mse=mse, substitution_accuracy=matched)
