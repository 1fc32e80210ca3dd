"""Splitting text into rows of cells, as spreadsheets and people save it, and writing it again."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from explorer.core import limits
from explorer.core.atomic import write_text
from explorer.core.errors import InputError

SUFFIXES = (".csv", ".tsv", ".txt")
_GLANCE = 200  # lines that decide the delimiter
_LONGEST_CELL = 2_000_000  # characters, which is room for a whole vector
# A spreadsheet's error, such as #DIV/0!, is a cell and no comment.
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|```)")
# KONECT and Matrix Market begin with comments too, but "%1" is a name.
_OPENING_COMMENT = re.compile(r"%(%|\s|$|[a-z]+ (un)?weighted)")
# The rule below the header of a Markdown table, as pandas' `to_markdown` writes it.
_RULE = re.compile(r"(?=.*\|)(?=.*---)[-|:+\s]+\Z")
# What a spreadsheet would run as a formula, or a reader would skip as a comment.
_ACTIVE = r"'*(?![-+]?[\d.]+(?:e[-+]?\d+)?\Z)(?:[-=+@#]|%(?:%|\s|\Z))"
_NEEDS_GUARD = re.compile(_ACTIVE)
_GUARDED = re.compile("'" + _ACTIVE)


class Row(NamedTuple):
    line: int
    cells: list[str]


class Delimited(NamedTuple):
    """A text split into cells, before anything is known of what they mean."""

    rows: list[Row]
    """Those that hold anything, without stray spaces or empty cells at their end."""
    comments: dict[int, str]
    """By line."""
    delimiter: str
    quoted: bool
    """Whether the first row starts with a quotation mark, as those that R writes do."""


def read_rows(text: str) -> list[Row]:
    return split(text).rows


def split(text: str) -> Delimited:
    """Split text at the delimiter that its first lines use. Lines starting with # are comments."""
    limits.ROWS.check(text.count("\n"))
    lines = io.StringIO(unicodedata.normalize("NFC", text)).readlines()
    comments = {}
    for number, line in enumerate(lines):
        if _OPENING_COMMENT.match(line):
            comments[number + 1], lines[number] = line.strip(), "\n"
        elif line.strip() and not _COMMENT.match(line):
            break
    if any(map(_RULE.match, lines[:_GLANCE])):
        lines = ["\n" if _RULE.match(it) else it.lstrip().removeprefix("|") or "\n" for it in lines]
        delimiter = "|"
    else:
        delimiter = _delimiter_of(lines)
    if delimiter != " ":
        limits.CELLS.check(text.count(delimiter))
    quoted = False
    for number, line in enumerate(lines):
        if not quoted and (_COMMENT.match(line) or (delimiter == " " and line[:2] == "% ")):
            comments[number + 1], lines[number] = line.strip(), "\n"
            continue
        if delimiter == " " and not quoted:
            lines[number] = line.replace("\t", " ").replace("\xa0", " ").lstrip(" ")
        quoted ^= line.count('"') % 2 == 1
    if delimiter == " ":
        limits.CELLS.check(sum(line.count(" ") for line in lines) - text.count("  "))
    rows = _cells(lines, delimiter, quoted)
    opens_quoted = bool(rows) and lines[rows[0].line - 1].startswith('"')
    return Delimited(rows, dict(sorted(comments.items())), delimiter, opens_quoted)


def has_columns(text: str, path: Path) -> bool:
    """Say whether a text is a table. In a .txt file of sentences, only tabs separate columns."""
    lines = [cells[0] for _, cells in as_lines(text[:200_000]).rows[:-1] or as_lines(text).rows]

    def share(pattern: str) -> float:
        return sum(bool(re.search(pattern, line)) for line in lines) / max(len(lines), 1)

    plain = ".txt" in path.name.lower()
    prose = plain and share(r"""[.!?…]["'”’)\]]*$""") > 0.5
    return share('\t|^"[^"]*" "' if prose else '[\t;,]|^"[^"]*" ["\\d-]') > (0.9 if plain else 0.5)


def as_lines(text: str) -> Delimited:
    """Take each line as one cell. Here a comment starts with # and a space."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    comments = {number: line for number, line in lines if line.startswith("# ")}
    rows = [Row(number, [line]) for number, line in lines if line and number not in comments]
    return Delimited(rows, comments, "\n", False)


def _cells(lines: list[str], delimiter: str, left_open: bool) -> list[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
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
        if left_open and rows and raw and raw[-1].count("\n") > 1:
            raise InputError(f"line {rows[-1].line}: a quotation mark is never closed")
    except csv.Error as error:
        raise InputError(f"line {start}: {error}; is a quotation mark left open?") from error
    return rows


def _delimiter_of(lines: Sequence[str]) -> str:
    """Choose the mark that splits the most lines, or spaces if none splits half of them."""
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
    """Quote a cell that holds any of the delimiters, so that the file reads back the same."""
    return '"' + cell.replace('"', '""') + '"' if re.search(r'[\s,;"{]', cell) else cell
