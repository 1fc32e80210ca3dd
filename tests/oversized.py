"""Files with a given number of nodes, edges or bytes, to try the limits on."""

import io
import json
import struct
import zipfile

from numpy.lib import format as npy

_SPELLINGS = {
    ".json": (
        '{"directed": true, "nodes": [\n',
        '{{"id": {}}},\n',
        '], "edges": [\n',
        '{{"source": {}, "target": {}}},\n',
        "]}\n",
    ),
    ".gv": ("digraph {\n", '  "{}";\n', "", '  "{}" -> {} [label="a -> b"];\n', "}\n"),
    ".graphml": (
        '<graphml><graph edgedefault="directed">\n<!-- <node id="x"/> <edge /> -->\n',
        '<node id="{}"/>\n',
        "",
        '<edge source="{}" target="{}"/>\n',
        "</graph></graphml>\n",
    ),
    ".gml": (
        "graph [\n directed 1\n",
        " node [\n  id {}\n ]\n",
        "",
        " edge [\n  source {}\n  target {}\n ]\n",
        "]\n",
    ),
    ".csv": ("My graph, as edges\nsource,target\n", "", "", "node {},node {}\n", ""),
    ".edges": ("# no header\n", "", "", "{} {}\n", ""),
}
GRAPH_SUFFIXES = (*_SPELLINGS, ".kthlist", ".dimacs", ".onnx")


def write_graph(path, nodes, edges):
    """A path through all the nodes, and then edges that skip one, two, and so on."""
    pairs = [(a, a + step) for step in range(1, 40) for a in range(1, nodes - step + 1)][:edges]
    assert len(pairs) == edges
    arguments = {node: [] for node in range(1, nodes + 1)}
    for source, target in pairs:
        arguments[target].append(str(source))
    if path.suffix == ".onnx":
        return _write_onnx(path, arguments)
    if path.suffix == ".kthlist":
        lines = [f"{nodes}\n", *(f"{node} : {' '.join(its)}\n" for node, its in arguments.items())]
    elif path.suffix == ".dimacs":
        lines = [f"p edge {nodes} {edges}\n", *(f"e {a} {b}\n" for a, b in pairs)]
    else:
        start, node, middle, edge, end = _SPELLINGS[path.suffix]
        lines = [
            start,
            *map(node.format, arguments),
            middle,
            *(edge.format(*it) for it in pairs),
            end,
        ]
    path.write_text("".join(lines).replace(",\n]", "\n]"))
    return path


def _write_onnx(path, arguments):
    from onnx import TensorProto, helper

    first = helper.make_tensor_value_info("1", TensorProto.FLOAT, [1])
    operators = [
        helper.make_node("Sum", its, [str(node)]) for node, its in arguments.items() if its
    ]
    path.write_bytes(
        helper.make_model(helper.make_graph(operators, "g", [first], [])).SerializeToString()
    )
    return path


def write_nested_task(path, depth):
    structure = "not(" * depth + "x0" + ")" * depth
    examples = [{"x": [0], "y": depth % 2}]
    task = {"library": {"not": [1, 0]}, "examples": examples, "queries": [[1]]}
    path.write_text(json.dumps(task | {"structure": structure}))
    return path


def write_group(path, degree):
    path.write_text(json.dumps({"degree": degree, "subgroups": [[[1, 0, *range(2, degree)]]]}))
    return path


def write_blank(path, size):
    """It takes no room on most file systems."""
    with path.open("wb") as stream:
        stream.truncate(size)
    return path


def _header(shape, kind):
    described = {"descr": kind, "fortran_order": False, "shape": shape}
    npy.write_array_header_1_0(stream := io.BytesIO(), described)
    return stream.getvalue()


def _write_npz(path, **headers):
    with zipfile.ZipFile(path, "w") as archive:
        for name, header in headers.items():
            archive.writestr(f"{name}.npy", header)
    return path


def promising_too_much(folder):
    """Commands, each with a small file whose header promises over 4 GB."""
    import h5py

    vast, words = _header((10**6, 501), "<f8"), _header((10**6,), "<U9")
    (folder / "e.npy").write_bytes(vast)
    (folder / "e.txt").write_text("a b\n")
    with h5py.File(folder / "shapes.h5", "w") as file:
        file.create_dataset("images", (10, 64, 64, 3), "u1")
        file.create_dataset("labels", (10**8, 6), "f8")
    with zipfile.ZipFile(project := folder / "run.cexp", "w") as archive:
        archive.writestr("project.json", '{"format_version": 1, "sections": {}}')
    raw = bytearray(project.read_bytes())
    struct.pack_into("<I", raw, raw.index(b"PK\x01\x02") + 24, 4_000_000_001)
    project.write_bytes(raw)
    codes = _write_npz(folder / "codes.npz", factors=vast, codes=vast)
    images = _header((648 * 1000**2, 64, 64, 3), "|u1")
    fit, run = ["roles", "fit", "--scheme", "ltr"], ["generalize", "run"]
    return [
        [*fit, _write_npz(folder / "encodings.npz", sequences=words, encodings=vast)],
        [*fit, folder / "e.npy"],
        [*fit, project],
        ["group", "encoder", codes],
        ["generalize", "metrics", codes],
        [*run, _write_npz(folder / "mpi3d.npz", images=images)],
        [*run, folder / "shapes.h5"],
        ["influence", write_blank(folder / "model.onnx", 4_000_000_001)],
    ]
