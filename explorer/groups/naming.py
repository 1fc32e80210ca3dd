"""Naming a group that is cyclic, dihedral, symmetric, alternating, quaternion or a product of them.

A name is never guessed from an order. An abelian group's follows from the orders of its subgroups
of powers. Any other is proven by an isomorphism, and a group for which none is found has no name.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, count, islice, product
from typing import NamedTuple

import numpy as np

from explorer.core import limits
from explorer.core.errors import InputError
from explorer.core.jobs import Job
from explorer.groups import families
from explorer.groups.budget import TICK, TimeBudget
from explorer.groups.chain import Group
from explorer.groups.conditions import Conditions
from explorer.groups.lattice import splittings
from explorer.groups.notation import component
from explorer.groups.permutations import Permutations, identity, order_of, power, stack
from explorer.groups.schreier_sims import generate
from explorer.groups.table import ENTRIES, ORDER

SECONDS = 2
_SAMPLE, _MOST_TRIED, _MOST_STATED = 160, 40, 6


class _Factors(NamedTuple):
    named: tuple[str, ...] = ()
    """Those that are not abelian."""
    cycles: tuple[tuple[int, int], ...] = ()
    """The prime and the exponent of each cyclic factor of prime-power order."""

    def __str__(self) -> str:
        left, orders = sorted(self.cycles), []
        while left:  # joined into as few cyclic groups as there can be
            largest = dict(left).items()
            orders.append(math.prod(prime**exponent for prime, exponent in largest))
            left = sorted((Counter(left) - Counter(largest)).elements())
        return " x ".join([*self.named, *(f"C{it}" for it in orders)]) or "1"


class Names(NamedTuple):
    """As they can be typed, such as "D4 x C3". None is no name of those families, or none found."""

    group: str | None
    subgroups: list[str | None]

    def stated(self) -> str:
        shown = enumerate(self.subgroups[:_MOST_STATED])
        named = {"G": self.group} | {component(index): name for index, name in shown}
        parts = (f"{it} ≅ {families.pretty(name)}" for it, name in named.items() if name)
        return ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)


def names(conditions: Conditions, budget: TimeBudget) -> Job[Names]:
    parts: list[_Factors | None] = []
    for subgroup in conditions.subgroups:
        found = (yield from budget.attempt(_factors(subgroup), "Naming")) if subgroup else None
        parts.append(found)
    known, group = _joined(parts) if conditions.compositional else None, conditions.group
    whole = known or (group and (yield from budget.attempt(_factors(group), "Naming")))
    return Names(str(whole) if whole else None, [str(it) if it else None for it in parts])


def _joined(parts: Sequence[_Factors | None]) -> _Factors | None:
    known = [part for part in parts if part]
    named = tuple(it for part in known for it in part.named)
    cycles = tuple(it for part in known for it in part.cycles)
    return _Factors(named, cycles) if len(known) == len(parts) else None


def _factors(group: Group) -> Job[_Factors | None]:
    for one, other in combinations(group.generators, 2):
        yield TICK
        if (one[other] != other[one]).any():
            break
    else:
        return _Factors(cycles=(yield from _cycles(group)))
    if name := (yield from _family(group)):
        return _Factors((name,))
    if group.order > ORDER.most or group.order * group.degree > ENTRIES.most:
        return None
    try:
        split = yield from splittings(group)
    except InputError:  # it has too many normal subgroups to list
        return None
    parts = []
    for factor in reversed(split.ways[0]) if split.ways else ():
        inside = yield from generate(split.table.elements[list(factor.generators)])
        parts.append((yield from _factors(inside)))
    return _joined(parts) if parts else None


def _cycles(group: Group) -> Job[tuple[tuple[int, int], ...]]:
    """Split an abelian group. Taking pth powers shrinks it by p for each factor that p divides."""
    cycles, rest = [], group.order
    for prime in count(2):
        if rest == 1:
            break
        ranks, powers = [], group
        while not powers.order % prime and not rest % prime:
            rows = stack((power(it, prime) for it in powers.generators), group.degree)
            smaller = yield from generate(rows)
            ranks.append(round(math.log(powers.order // smaller.order, prime)))
            powers, rest = smaller, rest // prime ** ranks[-1]
        cycles += [(prime, sum(it > at for it in ranks)) for at in range(max(ranks, default=0))]
    return tuple(cycles)


def _candidates(order: int) -> Iterator[tuple[str, int]]:
    n, factorial = 3, 6
    while factorial <= 2 * order:
        if factorial == order:
            yield "S", n
        if factorial == 2 * order:
            yield "A", n
        n, factorial = n + 1, factorial * (n + 1)
    if order <= limits.DEGREE.most:
        if order % 2 == 0:
            yield "D", order // 2
        if order.bit_count() == 1:
            yield "Q", order


def _family(group: Group) -> Job[str | None]:
    moved = int((group.generators != identity(group.degree)).any(axis=0).sum())
    orders: list[int] = []
    for family, n in _candidates(group.order):
        if family in "SA" and n == moved:  # no other group of that order moves so few points
            return f"{family}{n}"
        if not orders:
            small = group.order <= _SAMPLE
            some = group.elements() if small else group.sample(_SAMPLE, np.random.default_rng(0))
            for element in some:
                yield TICK
                orders.append(order_of(element))
        if (yield from _is_isomorphic(group, some, orders, families.generators(family, n))):
            return f"{family}{n}"
    return None


def _is_isomorphic(
    group: Group, some: Permutations, orders: list[int], model: Permutations
) -> Job[bool]:
    """Look among some elements for the images of the two generators of a group of equal order.

    a ↦ x, b ↦ y is a homomorphism exactly if ⟨(a, x), (b, y)⟩ is no larger than ⟨a, b⟩.
    """
    a, b = model
    # An element of the order of b may be rare, and is then found as a power of another.
    wanted, together = order_of(b), order_of(a[b])
    firsts = some[np.equal(orders, order_of(a))]
    pairs = zip(some, orders, strict=True)
    seconds = (power(p, order // wanted) for p, order in pairs if not order % wanted)
    fitting = (
        (x, y) for y, x in product(seconds, firsts[:_MOST_TRIED]) if order_of(x[y]) == together
    )
    for x, y in islice(fitting, _MOST_TRIED * _MOST_TRIED):
        images = stack([x, y], group.degree)
        if (yield from generate(images)).order == group.order:
            both = yield from generate(np.hstack([images, model + group.degree]))
            if both.order == group.order:
                return True
    return False
