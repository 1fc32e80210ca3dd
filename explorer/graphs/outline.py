"""What is seen of a graph whose groups may be folded: its boxes, their edges, and the frames.

A folded group is one box, or two if it has a backward pass. Edges between boxes may form cycles.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from explorer.core.dag import Dag, Edge, Group, Node, Point
from explorer.core.text import counted
from explorer.graphs.layout import NODE_HEIGHT, node_width
from explorer.graphs.pebbling.memory import amount
from explorer.graphs.routing import Floats

PADDING, HEADING = 9.0, 19.0  # of a frame: round its contents, and above them
_STACK = re.compile(r" ×\d+$")


class Item(NamedTuple):
    """A node that is in view, or the box of a folded group."""

    members: list[str]
    home: Group
    """The unfolded group in which it lies."""
    group: Group
    """The group that it stands for, or nothing for a node."""
    backward: bool
    text: str = ""
    note: str = ""
    source: bool = False
    output: bool = False

    @property
    def width(self) -> float:
        if not self.group:
            return node_width(self.text)
        return min(200, max(7.2 * len(self.text) + 38, 5.7 * len(self.note) + 18))


class Frame(NamedTuple):
    group: Group
    box: tuple[float, float, float, float]
    """Left, top, right, bottom."""


@dataclass
class Outline:
    items: list[Item] = field(default_factory=list)
    index: dict[str, int] = field(default_factory=dict)
    """For every node of the graph, the number of the item that shows or hides it."""
    ends: list[tuple[int, int]] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    """For each pair of ends, one of the graph's edges that it stands for."""
    shapes: dict[int, str] = field(default_factory=dict)
    """The shape that is written on an edge, by its number."""

    @cached_property
    def half(self) -> Floats:
        return np.array([(it.width / 2, NODE_HEIGHT / 2) for it in self.items]).reshape(-1, 2)

    def centres(self, positions: Mapping[str, Point]) -> Floats:
        """Return each item's centre, which for a box is the mean of its nodes."""
        numbers = np.fromiter(self.index.values(), np.intp)
        spots = np.array([positions[name] for name in self.index], float).reshape(-1, 2)
        sums = np.column_stack([np.bincount(numbers, axis) for axis in spots.T])
        centres: Floats = sums / np.bincount(numbers)[:, None]
        return centres

    def frames(self, xy: Floats) -> list[Frame]:
        """Fit a frame round each unfolded group, given the items' centres. The outer come first."""
        contents: dict[Group, list[Sequence[float]]] = {}
        half = self.half
        for item, box in zip(self.items, np.hstack([xy - half, xy + half]).tolist(), strict=True):
            for depth in range(len(item.home)):
                contents.setdefault(item.home[:depth], [])
            contents.setdefault(item.home, []).append(box)
        frames = []
        for group in sorted(filter(None, contents), key=len, reverse=True):
            lefts, tops, rights, bottoms = zip(*contents[group], strict=True)
            left, right = widened(min(lefts), max(rights), group)
            frames.append(Frame(group, (left, min(tops) - HEADING, right, max(bottoms) + PADDING)))
            contents[group[:-1]].append(frames[-1].box)
        return frames[::-1]


def widened(left: float, right: float, group: Group) -> tuple[float, float]:
    """Return the sides of a frame, which has room for its contents and its title."""
    extra = max(PADDING, (min(200, 6.6 * len(group[-1]) + 30) - (right - left)) / 2)
    return left - extra, right + extra


def is_stack(group: Group) -> bool:
    return bool(group and _STACK.search(group[-1]))


@dataclass(frozen=True, eq=False)
class _ByIdentity:
    """A graph as a key that is compared by identity."""

    dag: Dag

    def __hash__(self) -> int:
        return id(self.dag)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.dag is self.dag


def outline_of(dag: Dag, folded: frozenset[Group]) -> Outline:
    """Work out what is seen. The last two are cached, since a fold is laid out and then drawn."""
    return _outline_of(_ByIdentity(dag), folded)


@lru_cache(maxsize=2)
def _outline_of(graph: _ByIdentity, folded: frozenset[Group]) -> Outline:
    dag, seen = graph.dag, Outline()
    nodes = dag.nodes
    outermost: dict[Group, Group] = {(): ()}
    for path in dag.groups:  # parents come first
        outermost[path] = outermost[path[:-1]] or (path if path in folded else ())
    boxes: dict[tuple[Group, bool], int] = {}
    for name, node in nodes.items():
        group, fresh = outermost[node.groups], len(seen.items)
        number = boxes.setdefault((group, node.backward), fresh) if group else fresh
        if number == fresh:
            text = "∇ " * node.backward + group[-1] if group else _text(name, node)
            home = group[:-1] if group else node.groups
            seen.items.append(Item([], home, group, node.backward, text))
        seen.index[name] = number
        seen.items[number].members.append(name)
    places = {name: place for place, name in enumerate(nodes)}
    outputs = {seen.index[name] for name in dag.outputs}
    if dag.is_training_step:  # nearly every box holds a gradient or a running statistic
        last = [name for name in dag.outputs if not nodes[name].backward][-1:]
        outputs = {it for it in outputs if not seen.items[it].group} | {
            seen.index[it] for it in last
        }
    for number, item in enumerate(seen.items):
        seen.items[number] = item._replace(
            note=_note(dag, item.members) if item.group else "",
            source=not (item.group or nodes[item.members[0]].arguments),
            output=number in outputs,
        )
        _join(seen, dag, number, places)
    _write_shapes(seen, dag)
    return seen


def _text(name: str, node: Node) -> str:
    """Leave out the module's path, which the frames round an operator already give."""
    if not (node.shape and node.function) or node.label not in (
        "",
        f"{node.function} [{node.layer}]",
    ):
        return node.label or name
    if node.function == "gradient":
        return f"∇{name.lstrip('∇').rpartition('.')[2]}"
    return node.function


def _note(dag: Dag, members: Sequence[str]) -> str:
    nodes = [dag.nodes[name] for name in members]
    what = counted(len(nodes), "node")
    if not dag.of_operators:
        sized = any(node.size != 1 for node in nodes)
        return f"{what} · size {amount(sum(node.size for node in nodes))}" if sized else what
    if all(node.by_product for node in nodes[1:]):
        what = nodes[0].function[:14]
    if any(node.unknown == "size" for node in nodes):
        return f"{what} · size unknown"
    return f"{what} · {amount(total_size(dag, members), True)}"


def total_size(dag: Dag, members: Sequence[str]) -> float:
    """Add up the nodes' results. One that is written over its argument takes no more memory."""
    return sum(it.size for it in map(dag.nodes.__getitem__, members) if it.overwrites != "always")


def _join(seen: Outline, dag: Dag, target: int, places: Mapping[str, int]) -> None:
    """Add an item's incoming edges. A box gets one from each item, for its main value."""
    item, nodes = seen.items[target], dag.nodes
    chosen: dict[int, Edge] = {}

    def rank(name: str) -> float:
        """The largest gradient would be that of a weight, and the latest is that of the input."""
        return places[name] if nodes[name].backward else nodes[name].size

    for name in item.members:
        for position, source in enumerate(nodes[name].arguments):
            if (start := seen.index[source]) != target:
                key = start if item.group else position
                if key not in chosen or rank(source) > rank(chosen[key].source):
                    chosen[key] = Edge(source, name, position)
    seen.edges += chosen.values()
    seen.ends += [(seen.index[edge.source], target) for edge in chosen.values()]


def _write_shapes(seen: Outline, dag: Dag) -> None:
    """Write each value's shape once, on its first edge within the same pass."""
    written = set()
    for number, (source, target, _) in enumerate(seen.edges):
        node = dag.nodes[source]
        if node.shape and source not in written and node.backward == dag.nodes[target].backward:
            written.add(source)
            seen.shapes[number] = node.shape
