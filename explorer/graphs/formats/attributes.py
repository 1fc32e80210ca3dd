"""What all formats have in common: the attributes of nodes and edges."""

import math
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from explorer.core import limits
from explorer.core.dag import Dag, Drawing, Group, Node, Point
from explorer.core.errors import InputError
from explorer.core.tables.cells import number
from explorer.core.text import listed

Attributes = Mapping[str, Any]

KINDS = {
    "label": str,
    "function": str,
    "output": bool,
    "size": float,
    "cost": float,
    "parameters": float,
    "x": float,
    "y": float,
}
OPERATOR_KINDS = {
    "tensor_shape": str,
    "module": str,
    "backward": bool,
    "overwrites": str,
    "by_product": bool,
    "seconds": float,
    "unknown": str,
}
"""The attributes of a model's operator. They are read only from a node with a `tensor_shape`."""
UNDIRECTED = "the graph is undirected, and a DAG's edges need a direction"

_PLAIN = Node()
_KEYS = [{"layer": "module", "shape": "tensor_shape"}.get(it, it) for it in Node._fields]
_DESCRIBING = {*_KEYS[:8], "tensor_shape", "name", "cost_ram", "cost_cpu"}


def assemble(
    nodes: Iterable[tuple[str, Attributes]],
    edges: Iterable[tuple[str, str, Attributes]],
    name: str,
    folded: Iterable[Group] = (),
) -> Drawing:
    made: dict[str, Node] = {}
    positions: dict[str, Point] = {}
    seen: dict[str, Any] = {}
    for node, given in nodes:
        seen.update(given)
        if node in made:
            raise InputError(f"two nodes have the id {node!r}")
        made[node] = _PLAIN if _DESCRIBING.isdisjoint(given) else _node(node, given)
        if "x" in given and "y" in given:
            positions[node] = _number(node, given, "x"), _number(node, given, "y")
    limits.NODES.check(len(made))
    ranked = []
    for source, target, given in edges:
        if source not in made or target not in made:
            stranger = target if source in made else source
            raise InputError(f"edge {source} → {target}: there is no node {stranger!r}")
        rank = _number(target, given, "argument") if "argument" in given else math.inf
        ranked.append((rank, source, target))
    ranked.sort(key=itemgetter(0))
    dag = Dag.from_edges(map(itemgetter(1, 2), ranked), made)
    folded = frozenset(group for group in folded if group in dag.groups)
    return Drawing(dag, positions, name, _about_sizes(seen), folded=folded)


def group_of(written: Any) -> Group:
    """Read the names of nested groups. Anything but a list of texts is another program's."""
    if not isinstance(written, list | tuple) or not all(isinstance(it, str) for it in written):
        return ()
    limits.GROUP_DEPTH.check(len(written))
    return tuple(written)


def _about_sizes(seen: Attributes) -> str:
    """Name the numbers that were passed over, if one of them may have been meant as the size."""
    others = [
        str(key)
        for key, value in seen.items()
        if key not in {*KINDS, *_DESCRIBING, "id"} and math.isfinite(number(str(value)[:40]))
    ]
    if not others or not seen.keys().isdisjoint(("size", "cost_ram")):
        return ""
    return (
        f"No node has a size, so each counts as 1. Not read: {listed(others)}. "
        "A node's memory is named size, and its work cost."
    )


def _node(node: str, given: Attributes) -> Node:
    label = given.get("label")
    label = given.get("name") if label is None else label
    nested = isinstance(given.get("parameters"), list | dict)  # another program's, not bytes
    made = Node(
        label="" if label is None or str(label) == node else str(label),
        function=str(given.get("function") or ""),
        output=is_true(given.get("output")),
        size=_amount(node, given, 1, "size", "cost_ram"),
        cost=_amount(node, given, 1, "cost", "cost_cpu"),
        parameters=0 if nested else _amount(node, given, 0, "parameters"),
        groups=group_of(given.get("groups")),
    )
    if "tensor_shape" not in given:
        return made
    return made._replace(
        layer=str(given.get("module", "")),
        shape=str(given["tensor_shape"]),
        backward=is_true(given.get("backward")),
        overwrites=str(given.get("overwrites", "")),
        by_product=is_true(given.get("by_product")),
        seconds=_amount(node, given, 0, "seconds"),
        unknown=str(given.get("unknown", "")),
    )


def is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1", "yes")


def _amount(node: str, given: Attributes, default: float, *keys: str) -> float:
    """Read a size or a cost from the first of `keys` that is given."""
    for key in keys:
        if given.get(key) is not None:
            if (value := _number(node, given, key)) < 0:
                raise InputError(f"node {node}: {key} is {value}, and cannot be negative")
            return value
    return default


def _number(node: str, given: Attributes, key: str) -> float:
    try:
        value = float(given[key])
    except (TypeError, ValueError, OverflowError):
        value = math.nan
    if not abs(value) < 1e100:
        raise InputError(f"node {node}: {key} is {str(given[key])[:40]!r}, not a usable number")
    return whole(value)


def whole(number: float) -> float:
    """An int where that is the same number, so that 3 is not written as 3.0."""
    return int(number) if abs(number) < 2**53 and number == int(number) else number


def node_attributes(
    drawing: Drawing, *, with_folds: bool = False
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each node's id, and those of its attributes that differ from the default.

    Positions that suit only the present folds are left out, unless the file is `with_folds`.
    """
    positions = drawing.positions if with_folds or not drawing.arranged else {}
    plain = _PLAIN[1:]
    for name, node in drawing.dag.nodes.items():
        values: dict[str, Any] = {}
        if node[1:] != plain:
            for key, value, usual in zip(_KEYS[1:], node[1:], plain, strict=True):
                if value != usual and (key, value) != ("label", name):
                    values[key] = whole(value) if isinstance(value, float) else value
        if at := positions.get(name):
            values["x"], values["y"] = whole(at[0]), whole(at[1])
        yield name, values
