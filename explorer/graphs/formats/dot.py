"""Graphviz's DOT. pygraphviz only parses here: its layout crashes on some labels."""

import html
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from explorer.core import limits
from explorer.core.atomic import write_text
from explorer.core.dag import Drawing, Group
from explorer.core.errors import InputError, refusing
from explorer.core.text import read_text
from explorer.graphs.folding import fresh_name
from explorer.graphs.formats.attributes import UNDIRECTED, assemble, is_true, node_attributes

# Graphviz would take a name such as "%1" for its own, and would decode the text again wherever it
# finds the word "charset". This character goes into both, and comes out of what is read.
_SHIELD = "\ue000"
_STYLES = {"width", "height", "fontsize", "penwidth", "margin", "peripheries", "sides", "group"}


def read(path: Path) -> Drawing:
    text = read_text(path).replace('"%', f'"{_SHIELD}%').replace("charset", f"char{_SHIELD}set")
    with refusing("Graphviz cannot read it"):
        return _drawing(text, path)


def _drawing(text: str, path: Path) -> Drawing:
    graph = _parse(text)
    if not graph.is_directed():
        raise InputError(f"{UNDIRECTED}: write digraph and ->")
    limits.NODES.check(graph.number_of_nodes())
    limits.EDGES.check(graph.number_of_edges())
    known = [key for key in graph.node_attr if key not in _STYLES]
    nodes, clusters = [], _Clusters(text)
    clusters.read(graph, ())
    for node in graph.nodes_iter():
        name = _unescape(node)
        given = {key: value for key in known if (value := node.attr[key])}
        for key in {"function", "module"} & given.keys():
            given[key] = _unescape(given[key])
        given["groups"] = clusters.homes.get(str(node), ())
        if "label" in given:
            given["label"] = _label(given["label"], name, text)
        nodes.append((name, given))
    ordered = "argument" in graph.edge_attr.keys()  # noqa: SIM118  `in` alone is always true here
    edges = [
        (
            _unescape(edge[0]),
            _unescape(edge[1]),
            {"argument": edge.attr["argument"]} if ordered and edge.attr["argument"] else {},
        )
        for edge in graph.edges_iter()
    ]
    named = graph.name and graph.name != "G" and not graph.name.startswith("%")
    return assemble(nodes, edges, _unescape(graph.name) if named else path.stem, clusters.folded)


class _Clusters:
    """A cluster is a group, named by its label. Other subgraphs only lend attributes."""

    def __init__(self, source: str) -> None:
        self._source, self._taken = source, set[Group]()
        self.homes: dict[str, Group] = {}
        self.folded: list[Group] = []

    def read(self, graph: Any, group: Group, inherited: str = "") -> None:
        inherited = graph.graph_attr.get("label") or inherited
        for inner in sorted(graph.subgraphs(), key=lambda it: it.name or ""):
            path, name, about = group, _unescape(inner.name or ""), inner.graph_attr
            if name.lower().startswith("cluster") or is_true(about.get("cluster")):
                own = about.get("label") or ""
                ours = bool(about.get("folded"))  # its label is its own, even if it is its parent's
                title = _label(own, name, self._source) if ours or own != inherited else ""
                path = fresh_name(self._taken, group, title or name or "cluster")
                limits.GROUP_DEPTH.check(len(path))
                self._taken.add(path)
                self.folded += [path] * is_true(about.get("folded"))
            self.read(inner, path, inherited)
            for node in inner.nodes_iter() if path != group else ():
                self.homes.setdefault(str(node), path)


def _parse(text: str) -> Any:
    import pygraphviz

    with _captured_errors() as complaints:
        try:
            return pygraphviz.AGraph(string=text)
        except pygraphviz.DotError as error:
            complaints.seek(0)
            found = re.search(
                r"Error: (?:<[^>]*>: )?(.*)", complaints.read().decode(errors="replace")
            )
            raise InputError(
                f"not valid DOT: {found[1] if found else 'it holds no graph'}"
            ) from error


@contextmanager
def _captured_errors() -> Iterator[IO[bytes]]:
    """Graphviz says where the syntax is wrong only on the C library's standard error."""
    with tempfile.TemporaryFile() as capture:
        original = os.dup(2)
        os.dup2(capture.fileno(), 2)
        try:
            yield capture
        finally:
            os.dup2(original, 2)
            os.close(original)


def _unescape(text: str) -> str:
    return str(text).replace(_SHIELD, "").replace("\\\\", "\\")


def _label(raw: str, name: str, source: str) -> str:
    # The parser hands over <…> and "…" alike, so the source has to tell them apart.
    is_html, raw = "<" in raw and f"<{raw}>" in source, raw.replace(_SHIELD, "")
    if is_html:
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", raw)).split())
    escapes = {"N": name, "n": "\n", "l": "\n", "r": "\n"}
    return html.unescape(
        re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[1]), raw)
    ).strip()


def _quote(value: object) -> str:
    return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _cluster_lines(drawing: Drawing) -> Iterator[str]:
    """Write the groups as clusters. The nodes are declared before them, to keep their order."""
    dag, depth = drawing.dag, 0
    for number, group in enumerate([*sorted(dag.groups), ()]):
        while depth >= max(len(group), 1):
            yield "  " * depth + "}"
            depth -= 1
        if depth := len(group):
            label, folded = _quote(group[-1].replace("&", "&amp;")), str(group in drawing.folded)
            yield (
                "  " * depth
                + f"subgraph cluster_{number} {{ label={label}; folded={folded.lower()};"
            )
            own = (name for name in dag.groups[group] if dag.nodes[name].groups == group)
            yield from ("  " * depth + f"  {_quote(name)};" for name in own)


def write(drawing: Drawing, path: Path) -> None:
    lines = [f"digraph {_quote(drawing.name)} {{"]
    for name, values in node_attributes(drawing):
        values.pop("groups", None)
        if "label" in values:
            values["label"] = values["label"].replace("&", "&amp;")
        listed = ", ".join(f"{key}={_quote(value)}" for key, value in values.items())
        lines.append(f"  {_quote(name)}{f' [{listed}]' if listed else ''};")
    lines += _cluster_lines(drawing)
    for source, target, argument in drawing.dag.edges():
        lines.append(f"  {_quote(source)} -> {_quote(target)} [argument={argument}];")
    write_text(path, "\n".join([*lines, "}\n"]))
