"""An ONNX model: a node per operator, with the bytes of its results and a count of operations.

Weights, and operators that depend on nothing else, are no nodes: their bytes go to `parameters`.
"""

import ast
import importlib.util
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from explorer.core import limits
from explorer.core.dag import Dag, Drawing, Group, Node
from explorer.core.errors import ExplorerError, InputError, about, refusing
from explorer.core.text import counted, listed
from explorer.models.grouping import nested
from explorer.models.model import Model
from explorer.models.source import ONNX, Source


class OnnxModel(Model):
    """An ONNX file is drawn and planned, and never run."""

    def __init__(self, source: Source) -> None:
        self._path = Path(source.location)
        with about(self._path):
            self.parameters = _read(self._path, {})[1]
        self.name, self.kind, self.can, self.layers = source.name, "graph", ("graph",), []

    def graph(self, inputs: Any = None, backward: bool = False) -> Drawing:
        """`inputs` gives the sizes of open dimensions, by name or as "batch" and "length"."""
        if backward:
            raise self._cannot("show a backward pass")
        with about(self._path):
            return _read(self._path, inputs or {})[0]


def read(path: Path) -> Drawing:
    return _read(path, {})[0]


def _read(path: Path, sizes: Mapping[str, int]) -> tuple[Drawing, int]:
    """Return the file's graph, and its number of weights."""
    limits.ARRAY_BYTES.check(path.stat().st_size)
    if importlib.util.find_spec("onnx") is None:
        raise ExplorerError(f"{path}: reading ONNX needs its package: pip install onnx")
    with refusing("not an ONNX model, or a damaged one"):
        import onnx.inliner

        model = onnx.load_model_from_string(path.read_bytes())
        if not model.graph.node:
            raise InputError("not an ONNX model: it has no operators")
        model = onnx.inliner.inline_local_functions(model) if model.functions else model
        limits.NODES.check(len(model.graph.node))
        assumed = _close_dimensions(model.graph, sizes)
        dag = _dag(model)
        for node, its in dag.nodes.items():
            # protobuf gives bytes for a name that is not UTF-8.
            if {type(node), type(its.function)} != {str} or not all(
                0 <= it < 1e100 for it in (its.size, its.cost, its.parameters)
            ):
                raise ValueError(f"the name or the shape of {node!r} is broken")
    notes = []
    if len(assumed) == 1:
        notes.append(f"The open dimension {assumed[0]} was taken as 1.")
    elif assumed:
        notes.append(f"The open dimensions {listed(assumed)} were taken as 1.")
    for what in ("size", "cost"):
        if kinds := [it.function or name for name, it in dag.nodes.items() if it.unknown == what]:
            which = listed(list(dict.fromkeys(kinds)))
            notes.append(f"The {what} of {counted(len(kinds), 'operator')} is unknown ({which}).")
    origin = {"source": Source(kind=ONNX, location=str(path.absolute())).model_dump()}
    weights = sum(math.prod(weight.dims) for weight in model.graph.initializer)
    return Drawing(dag, name=path.stem, assumption=" ".join(notes), origin=origin), weights


def _close_dimensions(graph: Any, sizes: Mapping[str, int]) -> list[str]:
    """Give each open dimension its size, and return the names of those that had to be assumed."""
    weights = {weight.name for weight in graph.initializer}
    opened = [
        (dimension.dim_param or f"{value.name}[{axis}]", axis, dimension)
        for value in graph.input
        for axis, dimension in enumerate(value.type.tensor_type.shape.dim)
        if dimension.dim_value <= 0 and value.name not in weights
    ]
    usual = {0: "batch", 1: "length"}
    known = {name for name, _, _ in opened} | {usual.get(axis) for _, axis, _ in opened}
    if strange := [name for name in sizes if name not in known]:
        names = listed(list(dict.fromkeys(name for name, _, _ in opened))) or "none"
        raise InputError(f"it has no open dimension for {strange[0]}; it has {names}")
    chosen = {name: sizes[usual[axis]] for name, axis, _ in opened if usual.get(axis) in sizes}
    chosen |= sizes
    for name, _, dimension in opened:
        dimension.dim_value = chosen.get(name, 1)
    return list(dict.fromkeys(name for name, _, _ in opened if name not in chosen))


def _dag(model: Any) -> Dag:
    from explorer.models.onnx_shapes import Shapes

    graph, shapes = model.graph, Shapes(model)

    def described(values: list[str], **fields: Any) -> Node:
        sizes, first = [*map(shapes.size, values)], shapes.dimensions(values[0]) if values else ()
        shape = "?" if first is None else "×".join(map(str, first)) or "scalar"
        node = Node(size=sum(filter(None, sizes)), shape=shape, **fields)
        return node._replace(unknown="size") if None in sizes else node

    uncounted = {weight.name: shapes.size(weight.name) or 0 for weight in graph.initializer}
    maker = {value.name: value.name for value in graph.input if value.name not in uncounted}
    nodes = {name: described([name], cost=0) for name in maker}
    for index, operator in enumerate(graph.node):
        cost = shapes.follow(operator)
        reads = list(_reads(operator))
        results = [value for value in operator.output if value]
        weights = sum(uncounted.pop(value, 0) for value in reads)
        if not any(value in maker for value in reads):
            for value in results[:1]:
                uncounted[value] = weights or shapes.size(value) or 0
            continue
        name = operator.name or f"{operator.op_type}_{index}"
        while name in nodes:
            name += "'"
        groups = _scopes(operator)
        nodes[name] = described(
            results,
            arguments=tuple(maker[value] for value in reads if value in maker),
            function=operator.op_type,
            cost=cost or 0,
            parameters=weights,
            groups=groups,
            layer=".".join(groups),
            unknown="cost" if cost is None else "",
        )
        maker.update(dict.fromkeys(results, name))
    for value in graph.output:
        if value.name in maker:
            nodes[maker[value.name]] = nodes[maker[value.name]]._replace(output=True)
    return Dag(nested(nodes, {}))


def _scopes(operator: Any) -> Group:
    """Find the modules that an operator was exported from: in torch's note, or in its name."""
    for note in operator.metadata_props:
        if note.key == "pkg.torch.onnx.name_scopes":
            paths = [str(it) for it in ast.literal_eval(note.value)[:-1] if it]
            pairs = zip(["", *paths], paths, strict=False)
            scopes = tuple(path.removeprefix(f"{outer}.") for outer, path in pairs)
            break
    else:
        scopes = tuple(filter(None, operator.name.split("/")[:-1]))
    limits.GROUP_DEPTH.check(len(scopes))
    return scopes


def _reads(operator: Any) -> Iterator[str]:
    """Yield its inputs, and whatever the bodies of its branches and loops take from outside."""
    pending = [operator]
    while pending:
        each = pending.pop()
        yield from each.input
        for attribute in each.attribute:
            for body in (attribute.g, *attribute.graphs):
                pending += body.node
                yield from (value.name for value in body.output)
