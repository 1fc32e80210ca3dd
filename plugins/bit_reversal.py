"""A graph family: two chains joined by the bit-reversal permutation.

It is the classic example of a sharp trade-off between pebbles and placements.
"""

from itertools import pairwise

from explorer.api import Dag, InputError, Registry

MOST_BITS = 12


def bit_reversal(bits: int = 2) -> Dag:
    """Two sliding pebbles are enough, but only at the price of much recomputation."""
    if not 1 <= bits <= MOST_BITS:
        raise InputError(f"bits must be from 1 to {MOST_BITS}")
    first, second = ([f"{chain}{i}" for i in range(2**bits)] for chain in "ab")
    across = [(first[int(f"{i:0{bits}b}"[::-1], 2)], name) for i, name in enumerate(second)]
    return Dag.from_edges([*pairwise(first), *pairwise(second), *across])


def register(registry: Registry) -> None:
    registry.add_graph_family("Bit reversal", bit_reversal)
