"""Conditions B1 and B2, which are about how the subgroups move objects rather than about G."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.jobs import Job
from explorer.groups.budget import TICK
from explorer.groups.permutations import Permutations, Points, orbit_labels
from explorer.groups.schreier_sims import generate

Coordinates = NDArray[np.int64]  # (points, subgroups)


@dataclass(frozen=True, eq=False)
class Action:
    """How each subgroup's generators move the points. It need not be faithful."""

    subgroups: tuple[Permutations, ...]
    looks: Points | None = None
    """A renderer: for each point, the first point that is observed as the same thing."""

    @property
    def size(self) -> int:
        return int(self.subgroups[0].shape[1])

    @property
    def seen(self) -> Points:
        return np.arange(self.size) if self.looks is None else self.looks


class Meeting(NamedTuple):
    """The orbits of `point` under the first `step` subgroups and under the next share `other`."""

    step: int
    point: int
    other: int


class Fault(NamedTuple):
    """Why B2 fails, at `point` and `other`.

    - leak: a generator takes one to the other, and changes a coordinate that is not its own.
    - uneven: they share a coordinate, and its generator sends it to different values.
    - collapse: they lie in one orbit of the subgroup, and cannot be told apart.
    - clash, unreached: several products, or none, reach `point`, so there is no φ to test.
    """

    kind: Literal["leak", "uneven", "collapse", "clash", "unreached"]
    point: int
    other: int
    subgroup: int = 0
    generator: int = 0
    coordinate: int = 0
    ways: tuple[tuple[int, ...], ...] = ()
    """The coordinates that two clashing products give."""


class Outcome(NamedTuple):
    holds: bool | None
    witness: Meeting | Fault | None = None


def orbits_meet_once(action: Action) -> Job[Outcome]:
    """B1. N₁…Nᵢ is taken as a set, since without A2 its orbits are not those of a group."""
    labels = [orbit_labels(generators) for generators in action.subgroups]
    seen, joined = action.seen, labels[0]
    for step, following in enumerate(labels[1:], 1):
        yield TICK
        suspects: Points = np.arange(action.size)
        if action.looks is None:  # the group's orbits contain the set's
            _, cell, sizes = np.unique(
                _pairs(joined, following), return_inverse=True, return_counts=True
            )
            suspects = np.flatnonzero(sizes[cell] > 1)
        for point in suspects.tolist():
            yield TICK
            reached = np.arange(action.size) == point
            for earlier in reversed(labels[:step]):
                reached = np.isin(earlier, earlier[reached])
            common = (following == following[point]) & np.isin(seen, seen[reached])
            if len(others := np.flatnonzero(common & (seen != seen[point]))):
                return Outcome(False, Meeting(step, point, int(others[0])))
        joined = orbit_labels(action.subgroups[step], joined)
    return Outcome(True)


def equivariant(action: Action, phi: Coordinates) -> Job[Outcome]:
    """B2: whether each Nᵢ can act on coordinate i alone so that φ matches its orbits one to one."""
    for index, generators in enumerate(action.subgroups):
        own = phi[:, index]
        alike = _first_equal(own)
        for number, generator in enumerate(generators):
            yield TICK
            changed = phi[generator] != phi
            changed[:, index] = False
            for point, coordinate in np.argwhere(changed)[:1].tolist():
                image = int(generator[point])
                return Outcome(False, Fault("leak", point, image, index, number, coordinate))
            for point in np.flatnonzero(own[generator] != own[generator[alike]])[:1].tolist():
                return Outcome(False, Fault("uneven", int(alike[point]), point, index, number))
        orbit = orbit_labels(generators)
        for observed in (own, action.seen):
            twins = _first_equal(_pairs(orbit, observed))
            for point in np.flatnonzero(twins != np.arange(action.size))[:1].tolist():
                return Outcome(False, Fault("collapse", int(twins[point]), point, index))
    return Outcome(True)


def equivariant_from(action: Action, base: int) -> Job[Outcome]:
    """B2 for φ(n₁…n_K x₀) = (n₁x₀, …, n_K x₀), where x₀ is `base`."""
    reached = np.array([[base]], dtype=np.int64)  # rows of a point, then its coordinates so far
    for generators in reversed(action.subgroups):
        elements = (yield from generate(generators)).elements()
        points = elements[:, reached[:, 0]].reshape(-1, 1)
        first = np.repeat(elements[:, base], len(reached))[:, None]
        rest = np.tile(reached[:, 1:], (len(elements), 1))
        reached = np.unique(np.hstack([points, first, rest]), axis=0)
        # Further factors carry a clash along, so there is no need to go on.
        for point in np.flatnonzero(np.bincount(reached[:, 0]) > 1)[:1].tolist():
            unmoved = [base] * (1 + len(action.subgroups) - reached.shape[1])
            rows = reached[reached[:, 0] == point][:2, 1:].tolist()
            ways = tuple((*unmoved, *row) for row in rows)
            return Outcome(False, Fault("clash", point, point, ways=ways))
    for point in np.setdiff1d(np.arange(action.size), reached[:, 0])[:1].tolist():
        return Outcome(False, Fault("unreached", point, point))
    return (yield from equivariant(action, reached[:, 1:]))


def _pairs(first: Points, second: Points) -> Points:
    return first.astype(np.int64) * (int(second.max()) + 1) + second


def _first_equal(values: Points) -> Points:
    _, first, kind = np.unique(values, return_index=True, return_inverse=True)
    return first[kind]
