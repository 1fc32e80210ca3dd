"""Topographic similarity (Brighton and Kirby, 2006): whether like things get like messages."""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from explorer.core.jobs import Job, Progress
from explorer.generalization.evaluation.results import MetricMatrix, Metrics, MetricSettings
from explorer.generalization.evaluation.samples import (
    Integers,
    Matrix,
    correlation,
    ended,
    unit_ranks,
)

_PAIRS_A_STEP = 100_000
_MOST_CELLS = 20_000_000_000  # of all the edit-distance tables


def as_texts(messages: Matrix) -> NDArray[np.object_]:
    """Write each message as a string with a character for each token. Only 0s follow its end."""
    symbols = np.unique(np.append(0, messages), return_inverse=True)[1][1:].reshape(messages.shape)
    return np.array(["".join(map(chr, row[row > 0])) for row in symbols], np.object_)


def edit_distances(first: NDArray[np.object_], second: NDArray[np.object_]) -> Integers:
    """Return the Levenshtein distance of each pair of texts."""
    return np.asarray(cpdist(first.tolist(), second.tolist(), scorer=Levenshtein.distance), int)


def cosine_distances(first: Matrix, second: Matrix) -> Matrix:
    """Return the cosine distance of each pair.

    A row of zeros has no direction, so it is at 0 from another such row and at 1 from the rest.
    """
    pairs = (first, first), (second, second), (first, second)
    left, right, products = (np.einsum("ij,ij->i", *pair) for pair in pairs)
    sizes, both_zero = np.sqrt(left * right), (left + right == 0).astype(float)
    return np.asarray(1 - np.divide(products, sizes, both_zero, where=sizes > 0))


def topographic(
    factors: Matrix, messages: Matrix, shuffle: Integers, settings: MetricSettings
) -> Job[Metrics]:
    """Measure the similarity, and its control with the factors' rows in the order `shuffle`.

    The two share the messages' distances and their ranks.
    """
    messages, factors = ended(messages), factors.astype(float)
    lengths = np.count_nonzero(messages, axis=1)
    messages = messages[:, : max(lengths.max(), 1)]
    count, cells = len(messages), messages.shape[1] ** 2
    most, every = min(settings.pairs, max(_MOST_CELLS // cells, 100)), count * (count - 1) // 2
    notes = []
    if every <= most:
        left, right = np.triu_indices(count, 1)
    else:
        random = np.random.default_rng(settings.seed)
        left = random.integers(count, size=most)
        right = (left + random.integers(1, count, size=most)) % count
        notes.append(f"Topographic similarity uses a sample of {most:,} of the {every:,} pairs.")

    step, texts, parts = max(_PAIRS_A_STEP // (1 + cells // 4096), 1), as_texts(messages), []
    for a, b in _in_steps(left, right, step):
        yield Progress("Topographic similarity")
        parts.append(edit_distances(texts[a], texts[b]))
    edits = np.concatenate(parts)
    by_edits = unit_ranks(edits)
    yield Progress()
    by_relative = unit_ranks(edits / np.maximum(np.maximum(lengths[left], lengths[right]), 1))

    def scored(meanings: Matrix) -> Job[tuple[dict[str, float | None], Integers]]:
        distances = []
        for a, b in _in_steps(left, right, _PAIRS_A_STEP):
            yield Progress()
            first, second = meanings.take(a, axis=0), meanings.take(b, axis=0)
            distances.append(((first != second).sum(axis=1), cosine_distances(first, second)))
        hamming, cosine = map(np.concatenate, zip(*distances, strict=True))
        by_hamming = unit_ranks(hamming)
        yield Progress()
        return {
            "hamming_edit": correlation(by_hamming, by_edits),
            "hamming_normedit": correlation(by_hamming, by_relative),
            "cosine_normedit": correlation(unit_ranks(cosine), by_relative),
        }, hamming

    scores, hamming = yield from scored(factors)
    control, _ = yield from scored(factors[shuffle])
    if None in scores.values():
        side = "messages" if by_edits is None or by_relative is None else "factors"
        notes.append(f"All pairs of {side} are equally far apart, so no correlation is defined.")
    tables = {"pairs": _pairs(hamming, edits)}
    return Metrics(scores=scores, shuffled=control, tables=tables, notes=tuple(notes))


def _in_steps(left: Integers, right: Integers, step: int) -> list[tuple[Integers, Integers]]:
    return [(left[at : at + step], right[at : at + step]) for at in range(0, len(left), step)]


def _pairs(hamming: Integers, edits: Integers) -> MetricMatrix:
    rows, row = np.unique(edits, return_inverse=True)
    columns, column = np.unique(hamming, return_inverse=True)
    counts = np.bincount(row * len(columns) + column, minlength=len(rows) * len(columns))
    table = counts.reshape(len(rows), -1)
    return MetricMatrix(
        title="Pairs",
        meaning="Of the pairs that differ in so many factors, the share so many edits apart.",
        rows=tuple(f"{n} edit{'s' * (n != 1)}" for n in rows.tolist()),
        columns=tuple(f"{n} factor{'s' * (n != 1)}" for n in columns.tolist()),
        values=(table / table.sum(axis=0)).tolist(),
    )
