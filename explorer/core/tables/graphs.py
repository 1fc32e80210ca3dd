"""Guessing how a table holds a graph: as edges, as lists of neighbours, or as a matrix."""

import re
from collections.abc import Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter

from explorer.core.tables.cells import NUMERIC, content_of, number
from explorer.core.tables.rows import Delimited, Row
from explorer.core.tables.table import NAMED, DataTable, shaped

_HEADERS = (
    ("source", "target"),
    ("from", "to"),
    ("cause", "effect"),
    ("parent", "child"),
    ("node1", "node2"),
    ("src", "dst"),
    ("source", "destination"),
    ("src", "tgt"),
    ("src", "dest"),
    ("predecessor", "successor"),
)
MERMAID = re.compile(
    r"(?m)^[ \t]*(flowchart(-elk)?|graph)([ \t]+(T[BD]|BT|LR|RL))?[ \t]*(;|$)(?=(?s:.*?)[-=.][-=]>)"
)
"""The line that opens a flowchart."""

_SAMPLE = 5000  # rows
_ARROW = re.compile(r"[-=]+>|→")
_UNDIRECTED = re.compile(
    r"[#%]\s*(undirected|sym\b|bip\b)|%%MatrixMarket.*symmetric", re.IGNORECASE
)


def notation_of(text: str) -> str:
    """Say whether a text is no table but "dot", or has "arrows" between its names."""
    head = text[:20_000]
    if re.match(
        r"(?s)(\s*((#|//)[^\n]*\n|/\*.*?\*/))*+\s*(strict\s+)?(di)?graph\b[^{\n,;]*\s*\{", head
    ):
        return "dot"
    lines = [it for it in re.sub(r'"[^"]*"', "x", head).split("\n") if re.match(r"\s*[^#%\s]", it)]
    if MERMAID.search(head) or re.search(r"(?m)^\s*dag\s*\{", head):
        return "arrows"
    pointing = sum(
        bool(re.match(r"[^\t,]*([-=]>|<[-=]|[→←↔])[^\t]*\Z", it.strip())) for it in lines
    )
    others = sum(bool(re.search(r"\S[\s,;]+\S", line)) for line in lines) - pointing
    return "arrows" if pointing > 0 and pointing >= others else ""


def ends_named(headings: Sequence[str]) -> list[int]:
    """Find the columns of the sources and of the targets, if the headings are a usual pair."""
    names = [re.sub(r"[\s_.-]", "", cell.lower()) for cell in headings]
    names = [re.sub(r"(?<=.)(node|id|name)+$", "", name) for name in names]
    pair = next((pair for pair in _HEADERS if set(pair) <= set(names)), ())
    return [names.index(name) for name in pair]


def guess_edges(text: Delimited, table: DataTable) -> DataTable:
    doubt = _undirected(text, table) or _lists_nodes_first(text)
    if table.shifted:
        named = _has_row_names(table, text.quoted)
        if named is None:
            doubt = "the header is one name short, so the first column may be row names or sources"
        elif not named:
            table = table.unshifted()
    if ends := ends_named(table.headings):
        fit = NAMED + 0.1 * (_linked(table, *ends) and _acyclic(table, *ends))
        return table.with_roles(fit, doubt, source=ends[:1], target=ends[1:])
    if text.comments.get(1, "").startswith("%%MatrixMarket") and len(table.rows) > 1:
        size = f"Line {table.rows[0].line} was skipped as the size of the matrix."
        table = table.but(rows=table.rows[1:]).noting(size)
    filled = [at for at in range(table.width) if not _is_arrows(table.column(at, _SAMPLE))]
    if len(filled) > 2 and _is_index(table, *filled[:3]):
        del filled[0]
    if len(filled) < 2:
        return table.with_roles(0, "no row has two names in it, so this is not an edge list")
    source, target, *rest = filled
    read_as = partial(table.with_roles, source=[source], target=[target])
    linked, spaced = _linked(table, source, target), text.delimiter == " "
    if fault := _not_names(table, target, spaced, linked) or _not_ends(table, source, target):
        return read_as(0.1, fault)
    if rest and _is_relation(table, source, target, rest[0]):
        doubt = f"column {target + 1} may hold relations, and column {rest[0] + 1} their targets"
        return read_as(1.5, doubt, target=rest[:1])
    extras = [_extras(row, target) for row in table.rows[:_SAMPLE]]
    if line := _lists_neighbours(table, source, target, extras):
        doubt = f"line {line} names more than two nodes, so this may be an adjacency list"
        return read_as(0.9, doubt, target=[target, *rest])
    words = [sum(content_of(cell) == "text" for cell in its) for its in extras]
    if spaced and not linked and (max(words) > 1 or len(set(words)) > 1):
        line = table.rows[words.index(max(words))].line
        return read_as(0.1, f"line {line} has more than two words, so this may be no edge list")
    return read_as(2.3 if linked and _acyclic(table, source, target) else 1, doubt)


def _ends(table: DataTable, source: int, target: int) -> list[tuple[str, str]]:
    both = zip(table.column(source, _SAMPLE), table.column(target, _SAMPLE), strict=True)
    return [ends for ends in both if all(ends)]


def _linked(table: DataTable, source: int, target: int) -> bool:
    """Say whether edges continue one another, as those of most graphs do."""
    sources, targets = (set(table.column(at, _SAMPLE)) - {""} for at in (source, target))
    return 10 * len(sources & targets) > min(len(sources), len(targets))


def _acyclic(table: DataTable, source: int, target: int) -> bool:
    sorter = TopologicalSorter[str]()
    for before, after in _ends(table, source, target):
        sorter.add(after, before)
    try:
        sorter.prepare()
    except CycleError:
        return False
    return True


def _has_row_names(table: DataTable, quoted: bool) -> bool | None:
    """Tell R's row names from a header that lacks the name of the weights. None if in doubt."""
    source, target = ends_named(table.headings) or (1, 2)
    if table.width < 3 or table.contents[source] != table.contents[target]:
        return False
    if quoted or table.contents[0] != table.contents[source]:
        return True
    if table.contents[0] == "text":
        return _linked(table, source, target) and not _linked(table, 0, source)
    if not table.rises(0) or not _acyclic(table, source, target):
        return False
    if not _acyclic(table, source - 1, target - 1):
        return True
    return None if table.counts_rows(0) and table.column(0, 1) == ["1"] and table.usual else False


def _is_index(table: DataTable, first: int, second: int, third: int) -> bool:
    """Say whether the first of three columns numbers the edges, and is not their source."""
    if table.header and not table.headings[first] and table.headings[second]:
        return True
    if table.contents[second] != table.contents[third] or second in table.headed(".*parent.*"):
        return False
    if first in table.headed(r"#|unnamed: 0|(edge[ _]?)?(id|idx|index)|row"):
        return not table.headed("weight|label|type") or not _linked(table, first, second)
    worded = table.contents[second] == "text"
    return worded and table.counts_rows(first) and _linked(table, second, third)


def _is_arrows(column: Sequence[str]) -> bool:
    """Say whether a column holds nothing, or nothing but arrows."""
    return all(_ARROW.fullmatch(cell) for cell in column if cell)


def _extras(row: Row, target: int) -> list[str]:
    """Return what follows an edge, up to a comment or networkx's dictionary of attributes."""
    rest = row.cells[target + 1 :]
    end = next((n for n, cell in enumerate(rest) if cell.startswith(("#", "{", "["))), len(rest))
    return list(filter(None, rest[:end]))


def _lists_nodes_first(text: Delimited) -> str:
    """Recognise Pajek's files and TGF, whose rows of a node and its label look like edges."""
    line, cells = text.rows[0]
    if cells[0].lower().startswith(("*vertices", "*network")):
        return f"line {line} begins a Pajek file, which is no edge list"
    for line in [n for n, comment in text.comments.items() if comment == "#"][-1:]:
        nodes = [row.cells[0] for row in text.rows if row.line < line]
        ends = {cell for row in text.rows if row.line > line for cell in row.cells[:2]}
        if ends and len(nodes) == len(set(nodes)) and ends <= set(nodes):
            return f"the rows above line {line} may be nodes, as in TGF, and not edges"
    return ""


def _undirected(text: Delimited, table: DataTable) -> str:
    """Find a comment, or a cell in the column that Gephi heads Type, that says "undirected"."""
    lines = [n for n, comment in text.comments.items() if _UNDIRECTED.match(comment)]
    for at in table.headed("type"):
        types = zip(table.rows, table.column(at), strict=True)
        lines += [row.line for row, its in types if its.lower() == "undirected"]
    if not lines:
        return ""
    return f"line {min(lines)} says that the graph is undirected, and a DAG needs directions"


def _not_names(table: DataTable, target: int, spaced: bool, linked: bool) -> str:
    """Find the line that shows the text to be code or prose."""
    sample = table.rows[:_SAMPLE]
    for line, cells in sample if spaced else ():
        if len(cells) > target + 1 and re.fullmatch(r"[-=<>:|~]+|[{}]", cells[target]):
            return f"line {line} has “{cells[target]}” where a target should be"
        if cells[-1] in ("{", "}") and len(cells) <= target + 2:
            return f"line {line} has a brace, so this may be no edge list"
    prose = [line for line, cells in sample if re.search(r"\w[.!?]['\"”]?\Z", cells[-1])]
    wordy = sum(len(" ".join(cells).split()) > 2 for _, cells in sample)
    if not linked and 2 * min(len(prose), wordy) > len(sample):
        return f"line {prose[0]} reads like a sentence, so this may be no edge list"
    return ""


def _not_ends(table: DataTable, source: int, target: int) -> str:
    """Say why two columns hold values rather than nodes, if they do."""
    ends, contents = _ends(table, source, target), {table.contents[at] for at in (source, target)}
    if _linked(table, source, target):
        loops = sum(first == second for first, second in ends)
        looping = loops > 0 and (table.header is not None or 20 * loops > len(ends))
        valued = looping and table.width > 2
    else:
        repeating = all(4 * len(set(column)) <= len(ends) for column in zip(*ends, strict=True))
        measured = repeating and len(table.holding("fraction")) > 1
        valued = measured or bool(contents & {"fraction", "vector"})
    ends_in_output = table.width > 2 and table.headed("y|output") == [table.width - 1]
    if valued or (contents <= set(NUMERIC) and ends_in_output):
        return (
            f"{table.title(source)} and {table.title(target)} seem to hold values, as in a table "
            "of examples or codes, and not the ends of edges"
        )
    return ""


def _is_relation(table: DataTable, first: int, second: int, third: int) -> bool:
    """Say whether rows read "rain causes wet", as in Cytoscape's SIF and in knowledge graphs."""
    worded = table.contents[second] == "text" and table.contents[first] == table.contents[third]
    return worded and not _linked(table, first, second) and _linked(table, first, third)


def _lists_neighbours(table: DataTable, source: int, target: int, extras: list[list[str]]) -> int:
    """Find a line whose further cells are nodes, and not weights or labels."""
    sources, targets = (table.column(at, _SAMPLE) for at in (source, target))
    if all(name.endswith(":") for name in sources):
        return table.rows[0].line
    longer = [(row.line, its) for row, its in zip(table.rows, extras, strict=False) if its]
    if table.header or not longer:
        return 0
    nodes, further = {*sources, *targets}, {cell for _, its in longer for cell in its}
    if not all(map(str.isdecimal, further)):
        named = [line for line, its in longer if any(_is_node(cell, nodes) for cell in its)]
        return named[0] if 4 * len(named) >= len(longer) else 0
    # Nodes are numbers as weights are, but weights come one to a row, and no row is a lone node.
    lengths = {len(row.cells) for row in table.rows[:_SAMPLE]}
    once = len(set(sources)) == len(sources) and table.contents[source] == "integer"
    unreached = len(extras) > 2 and further <= set(sources[1:]) - set(targets)
    lone = source + 1 in lengths and further <= nodes
    ragged = len(lengths) > 2 or (len(lengths) > 1 and (lone or unreached))
    return longer[0][0] if once and ragged else 0


def _is_node(cell: str, nodes: set[str]) -> bool:
    return cell in nodes and not cell.isdecimal()


def guess_matrix(text: Delimited, table: DataTable) -> DataTable:
    """A matrix is square, and may have its nodes' names along the top, the left, or both."""
    if not table.usual:
        table = _with_names_on_top(text) or table
    count, headings = len(table.rows), table.headings
    labelled = len(headings) == count + 1 or table.holding("text")[:1] == [0]
    nodes = range(labelled, len(headings))
    read_as = partial(table.with_roles, name=[0] * labelled, node=nodes)
    contents = set(table.contents[labelled:]) - {"empty"}
    numeric = bool(contents) and contents <= set(NUMERIC)
    if len(nodes) != count or count < 2 or not numeric:
        return read_as(0, "the table is no square of numbers")
    matched = labelled and sorted(table.column(0)) == sorted(headings[1:])
    if matched and (table.contents[0] == "text" or count > 2):
        return read_as(4)
    if ends_named(headings) or any(len(row.cells) < len(headings) for row in table.rows):
        return read_as(0, "the rows differ in length")
    # The row of a sink is all zeros, which as an edge would be a loop from 0 to 0.
    rows = [{number(cell or "0") for cell in set(cells[labelled:])} for _, cells in table.rows]
    hollow = not any(
        number(row.cells[at] or "0") for at, row in zip(nodes, table.rows, strict=True)
    )
    binary = count > 2 and set().union(*rows) <= {0, 1}
    if (hollow and (binary or {0} in rows)) or (binary and not table.header):
        return read_as(4)
    return read_as(0.05, "the table is square, but its diagonal is not zero")


def _with_names_on_top(text: Delimited) -> DataTable | None:
    """The names may be numbers, and the rows repeat them, so a matrix's shape finds its header."""
    index = next((n for n, row in enumerate(text.rows[:20]) if len(row.cells) > 1), 0)
    top, count = text.rows[index], len(text.rows) - index - 1
    if count < 2 or len(top.cells) - count not in (0, 1):
        return None
    left = sorted(row.cells[0] for row in text.rows[index + 1 :])
    counting = top.cells in ([*map(str, range(first, first + count))] for first in (0, 1))
    if counting or left == sorted(top.cells[-count:]):
        return shaped(text, lambda cells: (), top.line)
    return None
