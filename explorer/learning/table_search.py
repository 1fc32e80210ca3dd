"""The search for a structure where the functions are tables, which can be run backwards."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from explorer.learning.composition import fitting
from explorer.learning.library import Library
from explorer.learning.meet_in_the_middle import BestExpressions, MeetInTheMiddle
from explorer.learning.rows import (
    Combinations,
    Distinct,
    ExpressionRows,
    Given,
    hashed,
    worth_storing,
)
from explorer.learning.search import Searcher, SearchResult, SearchSettings
from explorer.learning.task import CompositionTask
from explorer.learning.terms import Term, ways_to_share
from explorer.learning.values import Values

_CHEAP = 30_000_000  # expressions that are compared even where they cannot win, for the front
_TERMS_PER_ROW = 16


class TableSearcher(Searcher):
    def __init__(self, task: CompositionTask, library: Library, settings: SearchSettings) -> None:
        super().__init__(task, settings)
        self.library = library
        leaves = Given(task.leaves, task.at_leaves(task.x).astype(np.min_scalar_type(library.size)))
        self.pools: list[Sequence[ExpressionRows]] = [[leaves]]
        """By number of calls."""
        self.known = hashed(leaves.values)
        self.found: dict[int, list[tuple[ExpressionRows, BestExpressions]]] = {}
        """By number of calls, the fits that tie for the fewest errors."""
        self.complete = True

    def answers(self) -> Iterator[SearchResult | None]:
        before = self.pools[0]
        *_, first = filter(None, self._scan(0, before, len(self.task.y)))
        yield first
        for calls in range(1, self.settings.most_calls + 2):
            now: Sequence[ExpressionRows] = []
            if self.complete and calls <= self.settings.most_calls and self.could_win(calls, 0):
                now = self._expressions(calls)
                yield from self._scan(calls, now, 0)
            perfect = self.errors.get(calls - 1) == 0
            cheap = sum(rows.size for rows in before) <= _CHEAP
            if calls > 1 and not perfect and (cheap or self.could_win(calls - 1, 1)):
                shorter = [its for each, its in self.errors.items() if each < calls - 1]
                yield from self._scan(calls - 1, before, min(shorter) - 1)
            before = now
        yield self.summary(complete=self.complete)

    def _expressions(self, calls: int) -> list[Combinations]:
        """List all expressions with this many calls. Equal rows are merged where memory allows."""
        while len(self.pools) < calls:
            every = self._expressions(len(self.pools))
            if worth_storing(sum(rows.size for rows in every), len(self.task.y)):
                merged = Distinct(every, len(self.task.y), self.known)
                self.known = np.concatenate([self.known, merged.hashes])
                self.pools.append([merged] if merged.size else [])
            else:
                self.pools.append(every)
        library, found = self.library, []
        for arity in sorted(set(library.arities.values())):
            functions = fitting(library, arity)
            tables = library.stack(functions)
            for shares in ways_to_share(calls - 1, arity):
                pools = (self.pools[each] for each in shares)
                found += [Combinations("", functions, tables, p) for p in itertools.product(*pools)]
        return found

    def _scan(
        self, calls: int, pool: Sequence[ExpressionRows], errors: int
    ) -> Iterator[SearchResult | None]:
        for rows in pool if errors >= 0 else ():
            middle = MeetInTheMiddle(rows, self.task.y, self.library.size)
            if not middle.feasible:
                self.complete = False
                continue
            for fit in middle.within(errors):
                if fit is None:
                    yield None
                    continue
                errors = self.errors[calls] = fit.errors
                ties = [each for each in self.found.get(calls, ()) if each[1].errors == errors]
                self.found[calls] = [*ties, (rows, fit)]
                yield None if ties else self.summary()

    def terms(self, calls: int) -> Iterator[Term]:
        for rows, fit in self.found[calls]:
            for row in fit.rows:
                yield from rows.terms(row, _TERMS_PER_ROW)

    def probe(self, term: Term) -> Values:
        leaves = dict(zip(self.task.leaves, self.probes.T, strict=True))
        return np.asarray(term.value(self.library.apply, leaves))

    def difference(self, theirs: Values, ours: Values) -> tuple[int, Any, Any]:
        at = int((theirs != ours).argmax())
        return at, theirs[at], ours[at]
