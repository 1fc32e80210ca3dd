"""The survey's mathematics, which runs in a worker process."""

import random

from explorer.api import Dag, Job, Progress, pebble

Found = list[int | None]
"""For each seed, its graph's fewest pebbles, or None where that was not proven in time."""


def random_dag(nodes: int, seed: int) -> Dag:
    """After two inputs, each node takes two earlier ones."""
    draw = random.Random(seed)
    edges = ((u, v) for v in range(2, nodes) for u in draw.sample(range(v), 2))
    return Dag.from_edges((f"v{u}", f"v{v}") for u, v in edges)


def survey(nodes: int, graphs: int) -> Job[Found]:
    found: Found = []
    for seed in range(graphs):
        yield Progress(f"Graph {seed + 1} of {graphs}", seed / graphs)
        best = pebble(random_dag(nodes, seed), goal="each", timeout=0.2)
        found.append(best["pebbles"] if best["optimal"] else None)
    return found
