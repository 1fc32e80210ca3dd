"""All expressions over any values, by their number of calls.

Expressions that agree on every example are merged into one row, as in bottom-up program synthesis.
A row remembers each way in which it was made, so that its rivals can be found again.
"""

import itertools
import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.learning.evaluators import Evaluator, Words, hashed
from explorer.learning.terms import Term, ways_to_share

Indices = NDArray[Any]
MOST_TERMS_PER_ROW = 16


class Call(NamedTuple):
    """A function, applied to a row of each of these levels."""

    function: str
    levels: tuple[int, ...]


class _Ways(NamedTuple):
    """For each expression of one call's kind: its arguments' rows, and the row that it became."""

    call: Call
    arguments: Indices
    rows: Indices


class Expressions:
    def __init__(self, evaluator: Evaluator, leaves: Sequence[str], words: Words) -> None:
        """`words` holds the leaves' values: leaves × examples × words."""
        self.evaluator, self.leaves = evaluator, leaves
        self.levels = [words]
        """By number of calls: rows × examples × words."""
        self._known = np.unique(hashed(words))
        self._ways: list[list[_Ways]] = [[]]
        self._terms: dict[tuple[int, int], list[Term]] = {}

    def _calls(self, calls: int) -> Iterator[Call]:
        for function, arity in self.evaluator.library.arities.items():
            for levels in ways_to_share(calls - 1, arity):
                if max(levels) < len(self.levels):
                    yield Call(function, levels)

    def _blocks(self, call: Call, most: int) -> Iterator[list[range]]:
        """Cut the product of the arguments' rows into blocks of at most so many expressions."""
        sizes = [len(self.levels[level]) for level in call.levels]
        if not all(sizes):
            return
        steps, most = {}, max(most, 1)
        for axis in sorted(range(len(sizes)), key=sizes.__getitem__):
            steps[axis] = max(1, min(sizes[axis], most))
            most //= steps[axis]
        cuts = (
            [range(start, min(start + steps[axis], size)) for start in range(0, size, steps[axis])]
            for axis, size in enumerate(sizes)
        )
        yield from map(list, itertools.product(*cuts))

    def _spread(self, call: Call, block: Sequence[range], examples: Any) -> list[Words]:
        """Return each argument's rows along an axis of its own."""
        others = [[k for k in range(len(block)) if k != axis] for axis in range(len(block))]
        return [
            np.expand_dims(self.levels[level][rows.start : rows.stop, examples], axes)
            for level, rows, axes in zip(call.levels, block, others, strict=True)
        ]

    def count(self, calls: int) -> int:
        """Count the expressions with this many calls, before they are merged."""
        sizes = [len(level) for level in self.levels]
        return sum(math.prod(sizes[level] for level in it.levels) for it in self._calls(calls))

    def grow(self) -> Generator[None, None, bool]:
        """Work out the next level, and tell whether there was room for it."""
        evaluator, calls, shape = self.evaluator, len(self.levels), self.levels[0].shape[1:]
        if (count := self.count(calls)) * shape[0] > evaluator.room:
            return False
        words, hashes = np.empty((count, *shape), np.uint64), np.empty(count, np.uint64)
        made, filled = [], 0
        for call in self._calls(calls):
            for block in self._blocks(call, evaluator.batch // shape[0]):
                found = evaluator.apply(call.function, self._spread(call, block, slice(None)))
                part = slice(filled, filled := filled + math.prod(map(len, block)))
                words[part] = found.reshape(-1, *shape)
                hashes[part] = hashed(words[part])
                made.append((call, block, part))
                yield None
                if evaluator.is_full:
                    return False
        hashes, first, rows = np.unique(hashes, return_index=True, return_inverse=True)
        new = ~np.isin(hashes, self._known, assume_unique=True)
        new &= evaluator.is_defined(words[first]).any(axis=1)
        home = np.where(new, np.cumsum(new) - 1, -1).astype(np.int32)[rows]
        self.levels.append(words[first[new]])
        self._known = np.concatenate([self._known, hashes[new]])
        self._ways.append([_Ways(call, _all_of(block), home[part]) for call, block, part in made])
        return True

    def fitting(
        self, calls: int, outputs: Sequence[Any], errors: int
    ) -> Iterator[tuple[Call, Indices, Indices]]:
        """Find the expressions of this many calls with at most so many errors, storing none.

        It yields, block by block, their arguments' rows and their errors. Most expressions fail on
        the first examples, and are not worked out on the others.
        """
        gives = self.evaluator.gives
        for call in self._calls(calls):
            for block in self._blocks(call, self.evaluator.batch // (errors + 1)):
                wrong = np.zeros([len(rows) for rows in block], np.int32)
                for example, wanted in enumerate(outputs[: errors + 1]):
                    wrong += ~gives(call.function, self._spread(call, block, example), wanted)
                rows = np.argwhere(wrong <= errors) + [each.start for each in block]
                wrong = wrong[wrong <= errors]
                for example in range(errors + 1, len(outputs)):
                    if len(rows):
                        given = [
                            self.levels[k][at, example]
                            for k, at in zip(call.levels, rows.T, strict=True)
                        ]
                        wrong += ~gives(call.function, given, outputs[example])
                        rows, wrong = rows[wrong <= errors], wrong[wrong <= errors]
                yield call, rows, wrong

    def misses(self, calls: int, example: int, wanted: Any) -> Any:
        """Tell for each row of a level whether it gets an example wrong."""
        return ~self.evaluator.equals(self.levels[calls][:, example], wanted)

    def terms(self, calls: int, row: int) -> list[Term]:
        """Return some of the expressions that were merged into a row."""
        if not calls:
            return [Term(self.leaves[row])]
        if (calls, row) not in self._terms:
            ways = (
                self.terms_of(way.call, way.arguments[place])
                for way in self._ways[calls]
                for place in np.flatnonzero(way.rows == row)[:MOST_TERMS_PER_ROW]
            )
            chosen = itertools.islice(ways, MOST_TERMS_PER_ROW)
            self._terms[calls, row] = list(itertools.islice(in_turn(chosen), MOST_TERMS_PER_ROW))
        return self._terms[calls, row]

    def terms_of(self, call: Call, rows: Indices) -> Iterator[Term]:
        parts = map(self.terms, call.levels, rows.tolist())
        return (Term("", call.function, arguments) for arguments in itertools.product(*parts))


def in_turn(lists: Iterable[Iterable[Term]]) -> Iterator[Term]:
    """Yield the first of each, then the second of each, and so on."""
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*lists)))


def _all_of(block: Sequence[range]) -> Indices:
    grid = np.indices([len(rows) for rows in block], np.int32).reshape(len(block), -1).T
    return grid + np.array([rows.start for rows in block], np.int32)
