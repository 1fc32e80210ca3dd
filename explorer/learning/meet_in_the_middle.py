"""Finding the best of very many expressions by meeting in the middle.

Going down from the root, each choice of a function and of its lighter arguments says which values
the heaviest argument may take on each example. That leaves two sets of about the square root of
the size: rows that are wanted, and rows that are offered. Where a wanted row allows one value per
example, as with Latin squares, equal rows are found by hashing. Otherwise, and where labels may be
wrong, one matrix product counts the agreements of every pair.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from explorer.learning.rows import Combinations, ExpressionRows, Given, Hashes, Indices, hashed
from explorer.learning.values import Values

T = TypeVar("T")
Work = Generator[None, None, T]
"""A computation that yields often, so that it can be stopped."""

_MOST_ROWS = 40_000_000
_MOST_TABLE_CELLS = 30_000_000
_BLOCK = 4_000_000  # cells of any array made for one piece of work
_MOST_KEPT, _MOST_PARTNERS = 48, 8
_MOST_SAMPLED = 400_000
_FEW = 100  # one row in so many is cheaper to look up than all are to list
_FILTERS = (0x9E3779B1, 0x85EBCA6B, 0xC2B2AE35)


@dataclass
class BestExpressions:
    """The expressions that make the fewest errors so far."""

    errors: int
    count: float = 0
    rows: list[int] = field(default_factory=list)
    """A few of them, as rows of the root."""
    wanted: list[Indices] = field(default_factory=list)
    offered: list[Indices] = field(default_factory=list)


class MeetInTheMiddle:
    def __init__(self, root: ExpressionRows, y: Values, size: int) -> None:
        self.root, self.y, self.size = root, y, size
        self._singles = np.eye(size + 1, size, dtype=bool)  # each value alone, then none
        self._sets = self._singles
        """The values allowed by each number in a wanted row."""
        self.wanted: ExpressionRows = Given([""], y[:, None].astype(np.min_scalar_type(size)))
        self.offered = root
        self._path: list[tuple[Combinations, Combinations, int]] = []
        while isinstance(self.offered, Combinations) and self._descend(self.offered):
            pass

    def _descend(self, node: Combinations) -> bool:
        hole = node.shape[1:].index(max(node.shape[1:]))
        heaviest, others = node.parts[hole], [*node.parts[:hole], *node.parts[hole + 1 :]]
        if (
            self.wanted.size >= heaviest.size
            or len(self._sets) * node.tables.size > _MOST_TABLE_CELLS
        ):
            return False
        # function × wanted set × the other arguments × the heaviest
        allowed = np.moveaxis(self._sets[:, node.tables].swapaxes(0, 1), 2 + hole, -1)
        if allowed.sum(-1).max() <= 1:
            self._sets = self._singles
            codes = np.where(allowed.any(-1), allowed.argmax(-1), self.size)
        else:
            packed = np.ascontiguousarray(np.packbits(allowed, -1))
            sets, codes = np.unique(packed.view(f"V{packed.shape[-1]}"), return_inverse=True)
            bits = sets.view(np.uint8).reshape(len(sets), -1)
            self._sets = np.unpackbits(bits, -1, self.size).astype(bool)
        tables = codes.reshape(allowed.shape[:-1]).astype(np.min_scalar_type(len(self._sets)))
        self.wanted = Combinations(node.node, node.functions, tables, [self.wanted, *others])
        self.offered = heaviest
        self._path.append((node, self.wanted, hole))
        return True

    @property
    def feasible(self) -> bool:
        return max(self.wanted.size, self.offered.size) <= _MOST_ROWS

    @property
    def invertible(self) -> bool:
        return self._sets is self._singles

    def _root_rows(self, wanted: Indices, offered: Indices) -> Indices:
        for node, context, hole in reversed(self._path):
            function, wanted, *parts = np.unravel_index(wanted, context.shape)
            parts.insert(hole, offered)
            offered = np.asarray(np.ravel_multi_index((function, *parts), node.shape))
        return offered

    def within(self, errors: int) -> Iterator[BestExpressions | None]:
        """Yield ever better fits with at most so many errors.

        The last also gathers all its ties.
        """
        if errors == 0 and self.invertible:
            yield (yield from self._equal_rows())
        else:
            yield from self._compare_all(errors)

    def sampled(self, random: np.random.Generator) -> Work[BestExpressions | None]:
        """Fit a few random examples, hoping that their labels are right, and keep the best."""
        few = math.ceil(math.log(1 + self.root.size / _MOST_SAMPLED, self.size))
        sides = yield from self._likely(random.permutation(len(self.y))[:few])
        (wanted, keys), (offered, its) = sides
        _, left, right = np.intersect1d(keys, its, return_indices=True)
        best = None
        for rows in self._pieces(self._root_rows(wanted[left], offered[right])[:_MOST_SAMPLED]):
            errors = (self.root.at(rows) != self.y[:, None]).sum(0)
            if best is None or errors.min() < best.errors:
                best = BestExpressions(int(errors.min()), rows=[int(rows[errors.argmin()])])
            yield
        return best

    def _pieces(self, rows: Indices, most: int = 0) -> Iterator[Indices]:
        most = most or max(1, _BLOCK // len(self.y))
        return (rows[start : start + most] for start in range(0, len(rows), most))

    def _likely(self, examples: Indices) -> Work[list[tuple[Indices, NDArray[np.uint32]]]]:
        """Keep the wanted and offered rows that may match on these examples, with their keys."""
        keys = [np.zeros(side.size, np.uint32) for side in (self.wanted, self.offered)]
        for example in examples.tolist():
            for side, its in zip((self.wanted, self.offered), keys, strict=True):
                its *= np.uint32(self.size + 1 | 1)
                its += side.column(example)
            yield
        kept = [np.arange(len(its), dtype=np.int32) for its in keys]
        for factor in _FILTERS:
            for large in sorted((0, 1), key=lambda side: -len(keys[side])):
                bits = min(26, len(keys[1 - large]).bit_length() + 5)
                mix, shift = np.uint32(factor), np.uint32(32 - bits)
                present = np.zeros(1 << bits, bool)
                present[keys[1 - large] * mix >> shift] = True
                passed = present[keys[large] * mix >> shift]
                kept[large], keys[large] = kept[large][passed], keys[large][passed]
                yield
        return [(rows.astype(np.intp), its) for rows, its in zip(kept, keys, strict=True)]

    def _hashes(self, side: ExpressionRows, rows: Indices) -> Work[Hashes]:
        parts = [np.zeros(0, np.uint64)]
        for piece in self._pieces(rows):
            parts.append(hashed(side.at(piece)))
            yield
        return np.concatenate(parts)

    def _equal_rows(self) -> Work[BestExpressions | None]:
        telling = math.ceil(math.log(64 * max(self.wanted.size, self.offered.size), self.size))
        spread = np.random.default_rng(0).permutation(len(self.y))  # files are often sorted
        (wanted, _), (offered, _) = yield from self._likely(spread[:telling])
        if not len(wanted) or not len(offered):
            return None
        needs = yield from self._hashes(self.wanted, wanted)
        has = yield from self._hashes(self.offered, offered)
        kinds, kind = np.unique(has, return_inverse=True)
        match = np.searchsorted(kinds, needs).clip(max=len(kinds) - 1)
        found = kinds[match] == needs
        if not found.any():
            return None
        wanted, match = wanted[found], match[found]
        partners = np.bincount(kind, self.offered.counts(offered))[match]
        equals = [offered[kind == each][:_MOST_PARTNERS] for each in match[:_MOST_KEPT]]
        ours = wanted[:_MOST_KEPT].repeat([len(each) for each in equals])
        rows = self._root_rows(ours, np.concatenate(equals))
        count = float(self.wanted.counts(wanted) @ partners)
        return BestExpressions(0, count, rows.tolist(), [wanted], [offered[np.isin(kind, match)]])

    def _hopeful(self, errors: int) -> Work[tuple[Indices, Values]]:
        """Group the wanted rows by their unavoidable errors: examples where no value fits."""
        least = np.zeros(self.wanted.size, np.min_scalar_type(len(self.y)))
        empty = self._sets.sum(1) == 0
        for example in range(len(self.y)):
            least += empty[self.wanted.column(example)]
            yield
            if np.count_nonzero(least <= errors) * _FEW < len(least):
                for rows in self._pieces(np.flatnonzero(least <= errors)):
                    least[rows] = empty[self.wanted.at(rows)].sum(0)
                    yield
                break
        rows = np.flatnonzero(least <= errors)
        return rows[np.argsort(least[rows], kind="stable")], least

    def _compare_all(self, errors: int) -> Iterator[BestExpressions | None]:
        hopeful, least = yield from self._hopeful(errors)
        roomy = max(1, _BLOCK // (len(self.y) * self.size))
        height = max(1, min(roomy, len(hopeful), 2048))
        width = min(roomy, _BLOCK // height)
        sets, singles = self._sets.astype(np.float32), self._singles.astype(np.float32)
        fit = BestExpressions(errors)
        for wanted in self._pieces(hopeful, height):
            if least[wanted[0]] > fit.errors:
                return
            allowed = sets.take(self.wanted.at(wanted).T, axis=0).reshape(len(wanted), -1)
            for start in range(0, self.offered.size, width):
                offered = np.arange(start, min(start + width, self.offered.size))
                taken = singles.take(self.offered.at(offered).T, axis=0).reshape(len(offered), -1)
                agreed = allowed @ taken.T
                fewest = len(self.y) - int(agreed.max())
                if fewest > fit.errors:
                    yield None
                    continue
                news = fewest < fit.errors or not fit.rows
                fit = BestExpressions(fewest) if news else fit
                left, right = np.divmod(
                    np.flatnonzero(agreed == len(self.y) - fewest), len(offered)
                )
                self._gather(fit, wanted[left], offered[right])
                yield fit if news else None

    def _gather(self, fit: BestExpressions, wanted: Indices, offered: Indices) -> None:
        room = max(0, _MOST_KEPT - len(fit.rows))
        fit.rows += self._root_rows(wanted[:room], offered[:room]).tolist()
        fit.count += float(self.wanted.counts(wanted) @ self.offered.counts(offered))
        fit.wanted.append(np.unique(wanted))
        fit.offered.append(np.unique(offered))
