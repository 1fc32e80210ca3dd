"""A scene: an object, the transformations on offer, and which of them generate each component.

Transformations act on exact poses. G is held as its permutations of all the poses that they reach,
which is faithful. The objects are the poses that G reaches from the upright one, and a symmetric
letter is a renderer under which several poses look the same.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from explorer.core.limits import Limit
from explorer.core.settings import Record
from explorer.groups.actions import Action
from explorer.groups.conditions import Decomposition
from explorer.groups.letters import LETTERS, is_symmetric
from explorer.groups.notation import SUPERSCRIPTS
from explorer.groups.permutations import (
    Permutation,
    Permutations,
    Points,
    identity,
    orbit_labels,
    power,
    stack,
)

_POWERS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_SYLLABLE = re.compile(f"([a-z])([{_POWERS}]{{0,3}})")
_DIGITS = str.maketrans(_POWERS, "0123456789")
_POSES = Limit(1000, "poses")


class Pose(NamedTuple):
    """The object is first mirrored, then turned anticlockwise. Fractions are of a full cycle."""

    hue: Fraction = Fraction(0)
    mirrored: bool = False
    turn: Fraction = Fraction(0)


_KINDS: dict[str, Callable[[Pose, Fraction], Pose]] = {
    "rotate": lambda pose, step: pose._replace(turn=(pose.turn + step) % 1),
    "mirror": lambda pose, _: pose._replace(turn=-pose.turn % 1, mirrored=not pose.mirrored),
    "flip": lambda pose, _: pose._replace(mirrored=not pose.mirrored),
    "recolour": lambda pose, step: pose._replace(hue=(pose.hue + step) % 1),
}


class Transformation(Record):
    """`mirror` is about the page's vertical axis, and `flip` about the object's own."""

    symbol: str = Field(pattern="^[a-df-z]$")  # e is the identity
    kind: Literal["rotate", "mirror", "flip", "recolour"]
    order: int = Field(default=2, ge=2, le=360)

    def __call__(self, pose: Pose) -> Pose:
        return _KINDS[self.kind](pose, Fraction(1, self.order))


class Scene(Record):
    """Generators are words in the transformations' symbols, such as r²h: h first, then r twice."""

    letter: str = Field(default="P", pattern=f"^[{LETTERS}]$")
    transformations: tuple[Transformation, ...] = (
        Transformation(symbol="c", kind="recolour", order=3),
        Transformation(symbol="r", kind="rotate", order=4),
        Transformation(symbol="h", kind="mirror"),
        Transformation(symbol="f", kind="flip"),
    )
    components: tuple[tuple[str, ...], ...] = Field(min_length=2)
    others: tuple[str, ...] = ()
    """Generators of G besides those of the components."""

    @model_validator(mode="after")
    def _words_are_known(self) -> Self:
        symbols = {each.symbol for each in self.transformations}
        if len(symbols) < len(self.transformations):
            raise ValueError("two transformations have the same symbol")
        for word in (word for words in (*self.components, self.others) for word in words):
            syllables = _SYLLABLE.findall(word)
            spelt = "".join(symbol + exponent for symbol, exponent in syllables)
            if not word or spelt != word or not {symbol for symbol, _ in syllables} <= symbols:
                raise ValueError(f"{word!r} is not a word in {', '.join(sorted(symbols))}")
        return self

    def words(self, component: int | None) -> tuple[str, ...]:
        """A component's generators, or for None the other generators of G."""
        if component is None:
            return self.others
        return self.components[component] if component < len(self.components) else ()

    def toggled(self, word: str, component: int | None) -> "Scene":
        """With a generator put in or taken out. Empty components after the second are dropped."""
        before = self.words(component)
        after = tuple(w for w in before if w != word) if word in before else (*before, word)
        if component is None:
            return self.checked({**dict(self), "others": after})
        count = max(len(self.components), component + 1)
        components = [after if index == component else self.words(index) for index in range(count)]
        while len(components) > 2 and not components[-1]:
            components.pop()
        return self.checked({**dict(self), "components": components})

    def with_letter(self, letter: str) -> "Scene":
        return self.checked({**dict(self), "letter": letter.upper()})

    def pose_of(self, word: str) -> Pose:
        """Where a word takes the upright object."""
        by_symbol = {each.symbol: each for each in self.transformations}
        pose = Pose()
        for symbol, exponent in reversed(_syllables(word)):
            for _ in range(exponent):
                pose = by_symbol[symbol](pose)
        return pose


@dataclass(frozen=True, eq=False)
class Stage:
    """A scene as permutations."""

    poses: list[Pose]
    """What the group permutes. Pose 0 is upright."""
    decomposition: Decomposition
    objects: Points
    """The poses that G reaches, which are the points of `action`."""
    action: Action
    names: dict[bytes, str]
    """A shortest word for each element, in that order."""


def stage(scene: Scene) -> Stage:
    poses = _reachable(scene.transformations)
    number = {pose: index for index, pose in enumerate(poses)}
    moves = {
        each.symbol: np.array([number[each(pose)] for pose in poses], dtype=np.int32)
        for each in scene.transformations
    }

    def evaluate(words: Iterable[str]) -> Permutations:
        rows = []
        for word in words:
            rows.append(identity(len(poses)))
            for symbol, exponent in _syllables(word):
                rows[-1] = rows[-1][power(moves[symbol], exponent)]
        return stack(rows, len(poses))

    subgroups = tuple(map(evaluate, scene.components))
    generators = np.concatenate([*subgroups, evaluate(scene.others)])
    objects = np.flatnonzero(orbit_labels(generators) == 0)
    first: dict[Pose, int] = {}
    looks = [
        first.setdefault(_appearance(scene.letter, poses[pose]), index)
        for index, pose in enumerate(objects)
    ]
    action = Action(
        tuple(np.searchsorted(objects, rows[:, objects]).astype(np.int32) for rows in subgroups),
        np.array(looks) if len(first) < len(objects) else None,
    )
    decomposition = Decomposition(subgroups, generators if scene.others else None)
    return Stage(poses, decomposition, objects, action, _names(moves, len(poses)))


def _syllables(word: str) -> list[tuple[str, int]]:
    return [(symbol, int(up.translate(_DIGITS) or 1)) for symbol, up in _SYLLABLE.findall(word)]


def _reachable(transformations: Iterable[Transformation]) -> list[Pose]:
    poses, seen = [Pose()], {Pose()}
    for pose in poses:
        new = {each(pose) for each in transformations} - seen
        seen |= new
        poses += new
        _POSES.check(len(poses))
    return sorted(poses)


def _appearance(letter: str, pose: Pose) -> Pose:
    """The least pose that looks the same. A letter is taller than wide, so it has four at most."""
    half = (pose.turn + Fraction(1, 2)) % 1
    alike = {
        (1, 1): pose,
        (-1, -1): pose._replace(turn=half),
        (-1, 1): pose._replace(mirrored=not pose.mirrored),
        (1, -1): pose._replace(mirrored=not pose.mirrored, turn=half),
    }
    return min(other for signs, other in alike.items() if is_symmetric(letter, *signs))


def _names(moves: dict[str, Permutation], degree: int) -> dict[bytes, str]:
    """Breadth first over words of powers, so that r²h comes before hr² and before rrh."""
    e = identity(degree)
    syllables = []
    for symbol, move in moves.items():
        p, exponent = move, 1
        while (p != e).any():
            syllables.append((symbol + str(exponent).translate(SUPERSCRIPTS) * (exponent > 1), p))
            p, exponent = move[p], exponent + 1
    names, queue = {e.tobytes(): "e"}, [("", e)]
    for word, element in queue:
        for syllable, p in syllables:
            if (key := element[p].tobytes()) not in names:
                names[key] = word + syllable
                queue.append((word + syllable, element[p]))
    return names
