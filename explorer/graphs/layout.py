"""A layered layout with the sources on top, for any DAG. Lengths are pixels at 100% zoom."""

import math
import re
from collections.abc import Sequence
from unicodedata import east_asian_width

from explorer.core.dag import Dag, Point

NODE_HEIGHT = 34.0
LAYER_GAP = 76.0
_NODE_GAP = 22.0
_WIDEST, _LONGEST = 170.0, 21  # a node's width, and the characters that fit in it

# fast-sugiyama recurses on the graph's depth, and makes a vertex wherever an edge crosses a layer.
_LIBRARY_NODES, _QUICK_NODES = 3_000, 60
_LIBRARY_CROSSINGS = 20_000
_THOROUGH_NODES = 600

_TOKEN = re.compile(r"e\d{1,9}")

Layers = list[list[str]]


def node_width(text: str) -> float:
    """Estimate a node's width from its text alone, so that layouts do not depend on fonts."""
    length = len(text)
    if not text.isascii():  # Chinese characters, emoji and the like are twice as wide
        length += sum(east_asian_width(each) in "WF" for each in text[:_LONGEST])
    return NODE_HEIGHT if length <= 3 else _WIDEST if length > _LONGEST else 7.2 * length + 18


def layout(
    dag: Dag, widths: dict[str, float] | None = None, *, quick: bool = False
) -> dict[str, Point]:
    """Place every node. With `quick`, only small components get the fewest crossings."""
    widths = widths or {name: node_width(node.label or name) for name, node in dag.nodes.items()}
    most = _QUICK_NODES if quick else _LIBRARY_NODES
    return _pack([_place(dag, part, widths, most) for part in _components(dag)], widths)


def _components(dag: Dag) -> list[list[str]]:
    """Return the connected components, each in topological order."""
    label: dict[str, int] = {}
    parts: list[list[str]] = []
    for start in dag.order:
        if start not in label:
            label[start] = len(parts)
            parts.append([])
            queue = [start]
            for name in queue:
                for other in (*dag.nodes[name].arguments, *dag.users[name]):
                    if other not in label:
                        label[other] = label[start]
                        queue.append(other)
        parts[label[start]].append(start)
    return parts


def _place(dag: Dag, part: Sequence[str], widths: dict[str, float], most: int) -> dict[str, Point]:
    depth = depths(dag, part)
    crossings = sum(depth[v] - depth[u] - 1 for v in part for u in dag.nodes[v].arguments)
    is_tree = all(len(dag.users[name]) <= 1 for name in part)
    if all(_TOKEN.fullmatch(name) for name in part if not dag.nodes[name].arguments):
        x, depth = _below_tokens(dag, part, widths)
    elif is_tree or len(part) > most or crossings > _LIBRARY_CROSSINGS:
        x = _by_neighbours(dag, part, depth, widths)
    else:
        x, depth = _by_library(dag, part, widths)
        for layer in _layers(depth):
            _spread(layer, x, widths)
    return {name: (x[name], depth[name] * LAYER_GAP) for name in part}


def _longest_paths(dag: Dag, part: Sequence[str]) -> dict[str, int]:
    depth: dict[str, int] = {}
    for name in part:
        depth[name] = max([depth[each] + 1 for each in dag.nodes[name].arguments], default=0)
    return depth


def depths(dag: Dag, part: Sequence[str]) -> dict[str, int]:
    """Assign layers by longest path, and then lower each node to just above its users."""
    depth = _longest_paths(dag, part)
    for name in reversed(part):
        if users := dag.users[name]:
            depth[name] = min([depth[user] for user in users]) - 1
    return depth


def _layers(depth: dict[str, int]) -> Layers:
    layers: Layers = [[] for _ in range(max(depth.values()) + 1)]
    for name, level in depth.items():
        layers[level].append(name)
    return layers


def _by_library(
    dag: Dag, part: Sequence[str], widths: dict[str, float]
) -> tuple[dict[str, float], dict[str, int]]:
    from fast_sugiyama import from_edges

    number = {name: index for index, name in enumerate(part)}
    edges = list(
        dict.fromkeys((number[u], number[v]) for v in part for u in dag.nodes[v].arguments)
    )
    thorough = len(part) <= _THOROUGH_NODES
    unit = 100
    ((placed, *_),) = from_edges(
        edges,
        vertex_spacing=unit,
        dummy_vertices=False,
        ranking_type="minimize" if thorough else "up",
        transpose=thorough,
    )
    pitch = sorted(widths[name] for name in part)[len(part) // 3] + _NODE_GAP
    top = max(y for _, (_, y) in placed)
    return (
        {part[node]: x * pitch / unit for node, (x, _) in placed},
        {part[node]: round((top - y) / unit) for node, (_, y) in placed},
    )


def _below_tokens(
    dag: Dag, part: Sequence[str], widths: dict[str, float]
) -> tuple[dict[str, float], dict[str, int]]:
    """Sources named e1, e2, … are a sequence, and stay in one row and in their order."""
    depth = _longest_paths(dag, part)
    tokens, *layers = _layers(depth)
    x = {name: int(name[1:]) * (NODE_HEIGHT + 2 * _NODE_GAP) for name in tokens}
    for layer in (tokens, *layers):
        _centre_on_arguments(dag, layer, x)
        _spread(layer, x, widths)
    return x, depth


def _centre_on_arguments(dag: Dag, layer: list[str], x: dict[str, float]) -> None:
    for name in layer:
        if arguments := dag.nodes[name].arguments:
            x[name] = sum([x[each] for each in arguments]) / len(arguments)


def _by_neighbours(
    dag: Dag, part: Sequence[str], depth: dict[str, int], widths: dict[str, float]
) -> dict[str, float]:
    """Place each node at the mean of its users, then of its arguments.

    This takes linear time, and is exact for trees.
    """
    layers = _layers(depth)
    x: dict[str, float] = {}
    for layer in reversed(layers):
        for name in layer:
            x.setdefault(name, 0.0)
        _spread(layer, x, widths)
        for name in layer:
            for position, source in enumerate(dag.nodes[name].arguments):
                share = (x[name] + position * 1e-6) / len(dag.users[source])
                x[source] = x.get(source, 0.0) + share
    for layer in layers[1:]:
        left_to_right = sorted(layer, key=x.__getitem__)
        _centre_on_arguments(dag, layer, x)
        _spread(left_to_right, x, widths, keep_order=True)
    return x


def _spread(
    layer: list[str], x: dict[str, float], widths: dict[str, float], *, keep_order: bool = False
) -> None:
    """Move a layer's nodes as little as possible so that none overlap (isotonic regression)."""
    if len(layer) < 2:
        return
    ranked = layer if keep_order else sorted(layer, key=x.__getitem__)
    offsets, edge = [], 0.0
    blocks: list[tuple[float, int]] = []  # runs of touching nodes: total wanted shift, and count
    for name in ranked:
        offsets.append(edge + widths[name] / 2)
        edge += widths[name] + _NODE_GAP
        total, count = x[name] - offsets[-1], 1
        while blocks and blocks[-1][0] / blocks[-1][1] > total / count:
            more, joined = blocks.pop()
            total, count = total + more, count + joined
        blocks.append((total, count))
    shifts = [total / count for total, count in blocks for _ in range(count)]
    for name, offset, shift in zip(ranked, offsets, shifts, strict=True):
        x[name] = offset + shift


def _pack(parts: list[dict[str, Point]], widths: dict[str, float]) -> dict[str, Point]:
    """Set components in rows, tallest first, aiming for a landscape shape."""
    boxes = []
    for part in parts:
        left = min([x - widths[name] / 2 for name, (x, _) in part.items()])
        right = max([x + widths[name] / 2 for name, (x, _) in part.items()])
        height = max([y for _, y in part.values()]) + LAYER_GAP
        boxes.append((height, right - left + 2 * _NODE_GAP, left, part))
    row_width = 1.5 * math.sqrt(sum(height * width for height, width, *_ in boxes))
    positions = {}
    across = top = bottom = 0.0
    for height, width, left, part in sorted(boxes, key=lambda box: -box[0]):
        if across >= row_width:
            across, top = 0.0, bottom
        for name, (x, y) in part.items():
            positions[name] = round(x - left + across, 1), y + top
        across, bottom = across + width, max(bottom, top + height)
    return positions
