"""Shortening a schedule: where there is room to keep a value, do not compute it again."""

from collections.abc import Generator, Sequence

import numpy as np

from explorer.graphs.pebbling.numbered import Numbered
from explorer.graphs.pebbling.schedule import NONE, Schedule


def shorten(
    graph: Numbered,
    schedule: Schedule,
    budget: float,
    sizes: Sequence[float] | None = None,
    costs: Sequence[float] | None = None,
) -> Generator[None, None, Schedule]:
    """Drop recomputations while the budget allows, yielding now and then."""
    size = np.ones(len(graph)) if sizes is None else np.asarray(sizes, float)
    cost = np.ones(len(graph)) if costs is None else np.asarray(costs, float)
    while True:
        load = schedule.in_use(sizes)
        nodes, starts, ends = schedule.stays
        again = np.flatnonzero(nodes[1:] == nodes[:-1]) + 1
        # The gap is the steps at which the node is not held, between two of its stays.
        nodes, gaps_from, gaps_to = nodes[again], ends[again - 1], starts[again]
        price = size[nodes] * (gaps_to - gaps_from) / (cost[nodes] + 1e-12)
        placed = schedule.placed.copy()
        for count, gap in enumerate(np.argsort(price, kind="stable").tolist()):
            during = load[gaps_from[gap] : gaps_to[gap]]
            if during.max() + size[nodes[gap]] <= budget:
                during += size[nodes[gap]]
                placed[gaps_to[gap] - 1] = NONE
            if count % 64 == 0:
                yield
        if np.array_equal(placed, schedule.placed):
            return schedule
        schedule = Schedule.of_placements(graph, placed[placed != NONE].tolist(), sizes)
