"""Elements and objects as things to draw: figures in a pose, or small permutations."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from explorer.groups.notation import cycles
from explorer.groups.permutations import Permutation, Permutations
from explorer.groups.scenes.stage import Pose, Stage
from explorer.groups.statements import Naming

MOST_WIRES = 16


class Tile(NamedTuple):
    """Its face is a figure in a pose, or else a permutation's wires, or else `text`."""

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

    def image(self, p: Permutation, point: int) -> int:
        return int(p[point])

    def ordered(self, elements: Permutations) -> Permutations:
        return elements[np.lexsort(elements.T[::-1])]


class SceneTiles:
    """An element is drawn as what it makes of the untouched object, and named by a word."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._seen = stage.action.seen
        self._points: dict[int, Tile] = {}

    @property
    def naming(self) -> Naming:
        figure = self.stage.scene.figure

        def point(point: int) -> str:
            if figure.kind == "sentence":
                return "".join(f"[{phrase}]" for phrase in self.stage.pose(point).phrases)
            return f"{self.point(point).name}·{figure.name}".removeprefix("e·")

        return Naming(self.stage.element_name, point, figure.noun)

    def element(self, p: Permutation) -> Tile:
        tile = self.point(self.image(p, 0))
        return tile._replace(name=self.stage.element_name(p), element=p.tobytes())

    def point(self, point: int) -> Tile:
        if point not in self._points:
            name, twin = self.stage.object_name(point), int(self._seen[point])
            self._points[point] = Tile(name, point, twin, pose=self.stage.pose(point))
        return self._points[point]

    def image(self, p: Permutation, point: int) -> int:
        return int(self.stage.images(p, point))

    def ordered(self, elements: Permutations) -> Permutations:
        return elements[np.lexsort([*elements.T[::-1], self.stage.images(elements)])]


Tiles = PermutationTiles | SceneTiles
