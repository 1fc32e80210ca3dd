"""networkx's node-link JSON, which is also how projects and the clipboard hold a graph."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from explorer.core import limits
from explorer.core.atomic import write_text
from explorer.core.dag import Drawing
from explorer.core.errors import InputError
from explorer.core.text import read_json
from explorer.graphs.formats.attributes import (
    UNDIRECTED,
    Attributes,
    assemble,
    group_of,
    node_attributes,
)


def read(path: Path) -> Drawing:
    return from_data(read_json(path), path.stem)


def from_data(data: Any, name: str = "Untitled") -> Drawing:
    if not isinstance(data, dict) or not isinstance(data.get("nodes"), list):
        raise InputError('not a node-link graph: it needs a list "nodes" and a list "edges"')
    if data.get("directed") is False:
        raise InputError(f'{UNDIRECTED}: set "directed" to true')
    edges = data.get("edges", data.get("links"))
    if not isinstance(edges, list):
        raise InputError('not a node-link graph: it has no list "edges" or "links"')
    limits.NODES.check(len(data["nodes"]))
    limits.EDGES.check(len(edges))
    match data:
        case {"graph": {"name": str(given)}} if given:
            name = given
    nodes = [
        (_id(node.get("id", index)), node) if isinstance(node, dict) else (_id(node), {})
        for index, node in enumerate(data["nodes"])
    ]
    match data:
        case {"graph": {"folded": list(folded)} as about}:
            drawing = assemble(nodes, _edges(edges), name, map(group_of, folded))
            return replace(drawing, arranged=about.get("arranged") is True)
    return assemble(nodes, _edges(edges), name)


def _id(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _edges(edges: list[Any]) -> Iterator[tuple[str, str, Attributes]]:
    for number, edge in enumerate(edges, 1):
        match edge:
            case {"source": source, "target": target}:
                yield _id(source), _id(target), edge
            case [source, target]:
                yield _id(source), _id(target), {}
            case _:
                raise InputError(f'edge {number} needs a "source" and a "target"')


def to_data(drawing: Drawing) -> dict[str, Any]:
    folds = {"folded": sorted(drawing.folded), "arranged": drawing.arranged}
    return {
        "directed": True,
        "multigraph": drawing.dag.repeats_arguments,
        "graph": {"name": drawing.name, **(folds if drawing.dag.groups else {})},
        "nodes": [
            {"id": name, **values} for name, values in node_attributes(drawing, with_folds=True)
        ],
        "edges": [
            {"source": source, "target": target, "argument": argument}
            for target, node in drawing.dag.nodes.items()
            for argument, source in enumerate(node.arguments)
        ],
    }


def write(drawing: Drawing, path: Path) -> None:
    """Write one node or edge a line, so that versions of the file are easy to compare."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(text, value)) + "\n ]"
        return json.dumps(value, ensure_ascii=False)

    fields = [f' "{key}": {text(value)}' for key, value in to_data(drawing).items()]
    write_text(path, "{\n" + ",\n".join(fields) + "\n}\n")
