"""Checking and preparing arrays that have a row for each sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.core import limits
from explorer.core.errors import InputError, about
from explorer.core.text import counted

Matrix = NDArray[Any]
Integers = NDArray[np.intp]

BINS = 20
MANY_CLASSES = 256
"""Past so many, whole numbers are classes only if they repeat, and classifiers are spared them."""
_LARGEST = 1e30  # trees compute in single precision


def checked(name: str, array: Matrix, rows: int | None = None) -> Matrix:
    """Return `array` with each sample flattened to a row, or refuse it and name the fault."""
    array = np.asarray(array)
    if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
        raise InputError(f"{name} must hold numbers, with a row for each sample")
    array = array.reshape(len(array), -1)
    if rows not in (None, len(array)):
        raise InputError(f"{name} have {counted(len(array), 'row')}, and the factors {rows:,}")
    if not -_LARGEST < float(array.min()) <= float(array.max()) < _LARGEST:
        row, column = np.argwhere(~(np.abs(array.astype(float)) < _LARGEST))[0]
        raise InputError(f"{name} hold {array[row, column]} in row {row}, column {column}")
    return array


def named(names: Sequence[str], count: int) -> tuple[str, ...]:
    return tuple(names) or tuple(f"factor {number}" for number in range(1, count + 1))


def some(count: int, most: int, seed: int) -> Integers:
    """Sample at most `most` of `count` row numbers, in ascending order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def binned(values: Matrix) -> Integers:
    """The equal-width bin of each value."""
    edges = np.linspace(float(values.min()), float(values.max()), BINS + 1)
    return np.digitize(values, edges[:-1]) - 1


def is_continuous(values: Matrix, kind: str = "") -> bool:
    """Say whether a factor must be cut into bins. Its `kind` is empty if the data do not say."""
    distinct = len(np.unique(values))
    if (values % 1).any():
        return distinct > MANY_CLASSES or distinct > max(BINS, len(values) / 4)
    if kind == "categorical":
        return False
    return distinct > MANY_CLASSES and (bool(kind) or 2 * distinct > len(values))


def is_nominal(values: Matrix, kind: str = "") -> bool:
    """Say whether a factor has so many classes that bins of their numbers would mix them up."""
    fewest = {"categorical": BINS, "": MANY_CLASSES}.get(kind, len(values))
    return len(np.unique(values)) > fewest and not is_continuous(values, kind)


def check_classes(name: str, values: Matrix) -> None:
    """Refuse a categorical factor whose values cannot be classes."""
    distinct = len(np.unique(values))
    if is_continuous(values, "categorical"):
        raise InputError(
            f"{name} has {distinct:,} different fractions, too many for a categorical factor; "
            "call it ordered"
        )
    with about(name):
        limits.CLASSES.check(distinct)


def levels(values: Matrix, kind: str = "") -> Integers:
    """Number a factor's classes from 0. Continuous values are cut into bins first."""
    if is_nominal(values, kind):  # in the order of their first rows, whatever their numbers
        _, first, classes = np.unique(values, return_index=True, return_inverse=True)
        return first.argsort().argsort()[classes]
    cut = is_continuous(values, kind)
    return np.unique(binned(values) if cut else values, return_inverse=True)[1]


def ended(messages: Matrix) -> Matrix:
    """Replace every token after a message's first 0, which ends it, with 0."""
    return np.where(np.logical_and.accumulate(messages != 0, axis=1), messages, 0)


def one_hot(train: Matrix, test: Matrix) -> tuple[Matrix, Matrix]:
    """A column for each token that the training messages have at each position."""
    pairs = [(place, token) for place, column in enumerate(train.T) for token in np.unique(column)]
    places, tokens = map(np.array, zip(*pairs, strict=True))
    return train[:, places] == tokens, test[:, places] == tokens


def unit_ranks(values: ArrayLike) -> Matrix | None:
    """Return the ranks, centred and of length 1, or None for under three values or equal ones."""
    rounded = np.asarray(values, float).round(10)
    _, which, counts = np.unique(rounded, return_inverse=True, return_counts=True)
    if len(rounded) < 3 or len(counts) < 2:
        return None
    centred = counts.cumsum() - (counts + len(rounded)) / 2  # ties share their mean
    return np.asarray(centred / np.sqrt(counts @ centred**2))[which]


def correlation(first: Matrix | None, second: Matrix | None) -> float | None:
    """Return Spearman's ρ from two results of `unit_ranks`."""
    return None if first is None or second is None else float(np.clip(first @ second, -1, 1))


def rank_correlation(first: ArrayLike, second: ArrayLike) -> float | None:
    """Return Spearman's ρ, or None for fewer than three pairs or a constant side."""
    return correlation(unit_ranks(first), unit_ranks(second))
