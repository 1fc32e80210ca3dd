"""A sequence of moves, in a form that is cheap to send, plot and scrub through."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from explorer.core.dag import Dag
from explorer.graphs.pebbling.game import Game, PebbleMove, PebbleSettings
from explorer.graphs.pebbling.numbered import Numbered, Placements

Integers = NDArray[np.int64]
NONE = -1


@dataclass(frozen=True, eq=False)
class Schedule:
    """Move i lifts a pebble from `lifted[i]` or puts one on `placed[i]`. A slide does both.

    "Step s" is the position after s moves.
    """

    ids: Sequence[str]
    lifted: Integers
    placed: Integers

    @classmethod
    def of_moves(cls, moves: Sequence[PebbleMove]) -> "Schedule":
        ids = list(dict.fromkeys(move[-1] for move in moves))
        number = {name: index for index, name in enumerate(ids)}
        lifted = [NONE if move[0] == "place" else number[move[1]] for move in moves]
        placed = [NONE if move[0] == "remove" else number[move[-1]] for move in moves]
        return cls(ids, np.array(lifted, np.int64), np.array(placed, np.int64))

    @classmethod
    def of_placements(
        cls, graph: Numbered, placements: Placements, sizes: Sequence[float] | None = None
    ) -> "Schedule":
        """Lift each pebble after its last use, and leave out placements that nothing uses.

        Where several pebbles could slide, the one of the largest size does.
        """
        needed, unreached = set(graph.kept), set(graph.sinks)
        backwards: list[tuple[int, int]] = []
        for node in reversed(placements):
            if node in needed:
                needed.remove(node)
            elif node in unreached:
                if backwards:
                    backwards.append((node, NONE))
            else:
                continue
            unreached.discard(node)
            spent = [pred for pred in graph.preds[node] if pred not in needed]
            needed.update(spent)
            if sizes:
                spent.sort(key=sizes.__getitem__)
            slid = spent.pop() if spent and graph.sliding else NONE
            if slid == NONE and graph.overwritten.get(node) in spent:
                spent.remove(slid := graph.overwritten[node])
            if backwards:  # the game ends with its last placement
                backwards += [(pred, NONE) for pred in spent]
            backwards.append((slid, node))
        lifted, placed = np.array(backwards[::-1], np.int64).T
        return cls(graph.ids, lifted, placed)

    def checked(self, dag: Dag, rules: PebbleSettings, *, in_place: bool = False) -> "Schedule":
        if not Game(dag, rules, self, in_place=in_place).won:
            raise AssertionError("a solver's schedule does not reach the goal")
        return self

    def __len__(self) -> int:
        return len(self.placed)

    def __iter__(self) -> Iterator[PebbleMove]:
        return map(self._move, self.lifted.tolist(), self.placed.tolist())

    def __getitem__(self, index: int) -> PebbleMove:
        return self._move(self.lifted[index], self.placed[index])

    def _move(self, lifted: int, placed: int) -> PebbleMove:
        if lifted == NONE:
            return "place", self.ids[placed]
        if placed == NONE:
            return "remove", self.ids[lifted]
        return "slide", self.ids[lifted], self.ids[placed]

    @property
    def order(self) -> Placements:
        placements: Placements = self.placed[self.placed != NONE].tolist()
        return placements

    @cached_property
    def placements(self) -> int:
        return int((self.placed != NONE).sum())

    @cached_property
    def pebbles(self) -> int:
        return int(self.in_use().max())

    def in_use(self, sizes: Sequence[float] | None = None) -> NDArray[np.float64]:
        """At each step, the number of pebbles, or the total size of the nodes that hold one."""
        weights = np.append(np.ones(len(self.ids)) if sizes is None else sizes, 0.0)  # NONE: 0
        return np.append(0, np.cumsum(weights[self.placed] - weights[self.lifted]))

    def memory_in_use(self, dag: Dag) -> NDArray[np.float64]:
        """At each step, the total size of the graph's nodes that hold a pebble."""
        return self.in_use([dag.nodes[name].size for name in self.ids])

    @cached_property
    def stays(self) -> tuple[Integers, Integers, Integers]:
        """For each placement: its node, and the steps at which the pebble comes and goes."""
        moves = np.arange(len(self))
        nodes = np.concatenate([self.placed, self.lifted])
        steps = np.concatenate([moves, moves]) + 1
        order = np.lexsort((steps, nodes))[(nodes == NONE).sum() :]
        nodes, steps = nodes[order], steps[order]
        # A node's events alternate between placing and lifting.
        ends = np.append(np.where(nodes[1:] == nodes[:-1], steps[1:], len(self) + 1), len(self) + 1)
        placing = np.flatnonzero(order < len(self))
        return nodes[placing], steps[placing], ends[placing]

    def held_at(self, step: int) -> list[str]:
        nodes, starts, ends = self.stays
        return [self.ids[node] for node in nodes[(starts <= step) & (step < ends)].tolist()]


def peaks_of(load: NDArray[np.float64], most: int) -> tuple[Integers, NDArray[np.float64]]:
    """Cut a load into at most so many stretches, and return where each starts and its peak."""
    starts = np.unique(np.linspace(0, len(load) - 1, most).astype(int))
    return starts, np.maximum.reduceat(load, starts)
