"""Elements and objects as things to draw: transformed letters, or small permutations."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from explorer.groups.notation import cycles
from explorer.groups.permutations import Permutation, Permutations
from explorer.groups.scene import Pose, Scene, Stage
from explorer.groups.statements import Naming

MOST_WIRES = 16


class Tile(NamedTuple):
    """Its face is a letter in a pose, or else a permutation's wires, or else `text`."""

    name: str
    point: int
    """The object whose orbits a click shows. For an element, its image of the base object."""
    twin: Hashable
    """Equal for tiles that show the same thing, which light up together."""
    element: bytes | None = None
    text: str = ""
    pose: Pose | None = None
    wires: tuple[int, ...] = ()


class PermutationTiles:
    """Elements in cycle notation, and numbered points."""

    naming = Naming()

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}

    def element(self, p: Permutation) -> Tile:
        key = p.tobytes()
        wires = tuple(p.tolist()) if len(p) <= MOST_WIRES else ()
        name = cycles(p, 200)
        text = "e" if name == "()" else f"g{self._numbers.setdefault(key, len(self._numbers) + 1)}"
        return Tile(name, int(p[0]), key, key, text, wires=wires)

    def point(self, point: int) -> Tile:
        return Tile("", point, point, text=str(point + 1))

    def ordered(self, elements: Permutations) -> Permutations:
        return elements[np.lexsort(elements.T[::-1])]


class LetterTiles:
    """An element is drawn as what it does to the upright letter, and named by a word."""

    def __init__(self, scene: Scene, stage: Stage, elements: Permutations) -> None:
        self._stage = stage
        self._rank = {key: rank for rank, key in enumerate(stage.names)}
        # A pose is named after the simplest element of G that gives it.
        self._poses = {int(p[0]): self._name(p) for p in self.ordered(elements)[::-1]}
        self._letter = scene.letter

    @property
    def naming(self) -> Naming:
        def point(point: int) -> str:
            return f"{self.point(point).name}·{self._letter}".removeprefix("e·")

        return Naming(self._name, point, "letter")

    def _name(self, p: Permutation) -> str:
        return self._stage.names[p.tobytes()]

    def element(self, p: Permutation) -> Tile:
        point = int(np.searchsorted(self._stage.objects, p[0]))
        return self.point(point)._replace(name=self._name(p), element=p.tobytes())

    def point(self, point: int) -> Tile:
        pose, twin = int(self._stage.objects[point]), int(self._stage.action.seen[point])
        return Tile(self._poses[pose], point, twin, pose=self._stage.poses[pose])

    def ordered(self, elements: Permutations) -> Permutations:
        poses = self._stage.poses
        ranks = [(poses[p[0]], self._rank[p.tobytes()]) for p in elements]
        return elements[sorted(range(len(elements)), key=ranks.__getitem__)]


Tiles = PermutationTiles | LetterTiles
