"""A graph in a table or in plain text: one edge a row, lists of neighbours, or a matrix."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from explorer.core.dag import Dag, Drawing, Node
from explorer.core.errors import InputError
from explorer.core.notes import listening, note
from explorer.core.tables import Answers, DataTable, read_table, split, write_rows
from explorer.core.tables.cells import number
from explorer.core.tables.graphs import ends_named, notation_of
from explorer.core.text import read_text
from explorer.graphs.formats import arrows, dot

Edges = Iterator[tuple[str, str]]
"""A node without edges comes with an empty target."""


def read(path: Path, answers: Answers = Answers()) -> Drawing:
    text = read_text(path)
    notation = "" if answers.columns else notation_of(text)
    if notation == "dot":
        return dot.read(path)
    notes: list[str] = []
    with listening(notes.append):
        if notation:
            drawing = Drawing(arrows.parse(text))
        else:
            drawing = _drawing(read_table(split(text), ("edges", "matrix"), answers), answers)
        _note_lookalikes(drawing.dag.nodes)
    return replace(drawing, name=path.stem, assumption=" ".join(notes))


def _drawing(table: DataTable, answers: Answers) -> Drawing:
    if table.kind == "matrix":
        note("This was read as an adjacency matrix, with edges from rows to columns.")
        return Drawing(_dag(_matrix_edges(table)), reversible=True)
    dag = _dag(_listed_edges(table))
    if answers.columns or ends_named(table.headings):
        return Drawing(dag)
    ends = (table.title(table.having(role)[0]) for role in ("source", "target"))
    note("There is no usual header, so each edge runs from {} to {}.".format(*ends))
    unasked = table.header is None and answers.header_line is None
    return Drawing(dag, reversible=True, doubtful=_doubtful(table, dag) if unasked else ())


def _dag(edges: Edges) -> Dag:
    listed = list(edges)
    names = dict.fromkeys((name for edge in listed for name in edge if name), Node())
    return Dag.from_edges((edge for edge in listed if edge[1]), names)


def _listed_edges(table: DataTable) -> Edges:
    sources, targets = table.having("source"), table.having("target")
    listing = len(sources) + len(targets) > 2
    for line, cells in table.rows:
        if listing:  # as in "a: b c"
            cells = [cell.removesuffix(":") for cell in cells]
        starts = [cells[at] for at in sources if at < len(cells) and cells[at]]
        ends = [cells[at] for at in targets if at < len(cells) and cells[at]]
        if starts and ends:
            yield from ((start, end) for start in starts for end in ends)
        elif len(names := list(filter(None, cells))) == 1 and (
            starts or listing or len(cells) == 1
        ):
            yield names[0], ""
        elif starts:
            raise InputError(f"line {line} has no target; a node without edges stands alone")
        else:
            raise InputError(f"line {line} has no source")


def _matrix_edges(table: DataTable) -> Edges:
    columns, named = table.having("node"), table.having("name")
    if len(columns) != len(table.rows):
        raise InputError(f"a matrix is square, and this one is {len(table.rows)} × {len(columns)}")
    across = [table.headings[at] for at in columns]
    down = table.column(named[0]) if named else across
    if not all(down):
        down = list(map(str, range(len(columns))))
        note("The nodes have no names, and were numbered from 0.")
    if len(set(down)) < len(down):
        raise InputError("two rows of the matrix have the same name")
    if set(across) != set(down):
        if any(across):  # R makes X1 of 1, and wet.grass of wet grass
            note("The headings differ from the rows' names, and were taken to be in their order.")
        across = down
    yield from ((name, "") for name in down)
    weighted = False
    for source, (line, cells) in zip(down, table.rows, strict=True):
        for target, at in zip(across, columns, strict=True):
            if (
                at < len(cells)
                and cells[at] not in ("0", "", "-", ".")
                and (it := number(cells[at]))
            ):
                if not math.isfinite(it):
                    raise InputError(f"line {line}, {target}: “{cells[at][:30]}” is not a number")
                weighted |= it != 1
                yield source, target
    if weighted:
        note("Each number other than 0 is one edge, and its weight is not kept.")


def _doubtful(table: DataTable, dag: Dag) -> tuple[str, ...]:
    """Return the nodes of a first row that may be a header, since nothing else mentions them."""
    line, cells = table.rows[0]
    first = [cells[at] for at, role in enumerate(table.roles[: len(cells)]) if role]
    if len(first) < 2 or len(table.rows) < 2:
        return ()
    if first == [str(len(dag)), str(len(table.rows) - 1)]:
        note(f"Line {line} ({', '.join(first)}) was read as an edge, though it may give the sizes.")
    alone = all(len(dag.nodes[it].arguments) + len(dag.users[it]) == 1 for it in first)
    if not alone or any(map(str.isdigit, first)):
        return ()
    note(f"Line {line} ({', '.join(first)}) was read as an edge.")
    return tuple(first)


def _note_lookalikes(names: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        plain = unicodedata.normalize("NFKC", name).casefold().strip(".")
        if (other := spellings.setdefault(plain, name)) != name and len(name) > 2:
            note(f"{other} and {name} were read as two nodes.")
            return


def write(drawing: Drawing, path: Path) -> None:
    dag = drawing.dag
    alone = [(name, "") for name in dag.sources if not dag.users[name]]
    delimiter = {".csv": ",", ".tsv": "\t"}.get(path.suffix.lower(), " ")
    write_rows(path, [("source", "target"), *(edge[:2] for edge in dag.edges()), *alone], delimiter)
