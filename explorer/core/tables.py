"""Tables as spreadsheets and people save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from explorer.core.atomic import write_text
from explorer.core.errors import InputError

_GLANCE = 200  # lines that decide the delimiter
# A spreadsheet's error, such as #DIV/0!, is a cell and no comment.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|```)")
# What a spreadsheet would run as a formula, or a reader would skip as a comment.
_ACTIVE = r"'*(?![-+]?[\d.]+(?:e[-+]?\d+)?\Z)[-=+@#]"
_NEEDS_GUARD = re.compile(_ACTIVE)
_GUARDED = re.compile("'" + _ACTIVE)


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_rows(text: str) -> list[Row]:
    """The rows that hold anything, without stray spaces. Lines that start with # are comments."""
    lines = io.StringIO(unicodedata.normalize("NFC", text)).readlines()
    delimiter = delimiter_of(lines)
    quoted = False
    for number, line in enumerate(lines):
        if not quoted and _COMMENT.match(line):
            lines[number] = "\n"
            continue
        if delimiter == " " and not quoted:
            lines[number] = line.replace("\t", " ").replace("\xa0", " ").lstrip(" ")
        quoted ^= line.count('"') % 2 == 1
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = []
    start = 1
    try:
        for raw in reader:
            cells = [_unguard(cell.strip()) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(start, cells))
            start = reader.line_num + 1
        if quoted and rows and raw and raw[-1].count("\n") > 1:
            raise InputError(f"line {rows[-1].line}: a quotation mark is never closed")
    except csv.Error as error:
        raise InputError(f"line {start}: {error}; is a quotation mark left open?") from error
    return rows


def delimiter_of(lines: Sequence[str]) -> str:
    """The one that splits the most lines, or spaces if none splits half of them."""
    meant = (line for line in lines if line.strip() and not _COMMENT.match(line))
    sample = "".join(line for line, _ in zip(meant, range(_GLANCE), strict=False))
    bare = re.sub(r'"[^"]*"|\{.*\}', "x", sample).splitlines()
    count, _, best = max(
        (sum(mark in line.strip(" ") for line in bare), -rank, mark)
        for rank, mark in enumerate("\t;,")
    )
    return best if count and 2 * count >= sum(len(line.split()) > 1 for line in bare) else " "


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell


def write_rows(path: Path, rows: Iterable[Sequence[object]], delimiter: str = ",") -> None:
    write_text(path, rows_as_text(rows, delimiter))


def rows_as_text(rows: Iterable[Sequence[object]], delimiter: str) -> str:
    """Text that a spreadsheet would run gets an apostrophe, which `read_rows` takes off again."""
    out = io.StringIO()
    for row in rows:
        cells = [f"'{cell}" if _NEEDS_GUARD.match(cell) else cell for cell in map(str, row)]
        out.write(delimiter.join(map(_quote, cells)).rstrip(" ") + "\n")
    return out.getvalue()


def _quote(cell: str) -> str:
    """Around any delimiter and not only the one in use, so that the file reads back the same."""
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[\s,;"{]', cell) else cell
