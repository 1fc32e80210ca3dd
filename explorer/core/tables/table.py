"""A table: its header, its body, and the role of each column."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core import limits
from explorer.core.errors import InputError
from explorer.core.tables import cells
from explorer.core.tables.cells import NUMERIC, Content
from explorer.core.tables.rows import Delimited, Row
from explorer.core.text import clipped, counted, listed

Usual = Callable[[list[str]], Sequence[int]]
"""Says which cells of a row make it a header of some kind of table. None do in other rows."""

NAMED = 3.6
"""The fit of a table whose header says source and target, or the like."""

_PREAMBLE = 20  # rows in which a header may stand, below a title
_SAMPLED_CELLS = 20_000
_UNIT = re.compile(r"[-–]?|[(\[].*[)\]]")
_SUMMARY = re.compile(r"(grand )?totals?|sum", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class DataTable:
    rows: list[Row]
    """The body. A row may be shorter than the table is wide."""
    header: Row | None = None
    usual: bool = False
    """Whether the header was known by its names, or was pointed out by the user."""
    shifted: bool = False
    """Whether the header got an empty first cell, because R gives row names no heading."""
    notes: tuple[str, ...] = ()
    kind: str = ""
    roles: tuple[str, ...] = ()
    """One for each column, which is empty if the column is not used."""
    fit: float = 0
    """How likely the kind is: 0 if not at all, 1 if possible, 2 if likely, and up to 4 if sure."""
    doubt: str = ""
    """Why the roles cannot be used without asking."""

    @cached_property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)

    @cached_property
    def headings(self) -> list[str]:
        given = self.header.cells if self.header else []
        return [*given, *[""] * (self.width - len(given))]

    @cached_property
    def contents(self) -> list[Content]:
        """What each column mostly holds, judged from rows all over the table."""
        wanted = max(_SAMPLED_CELLS // max(self.width, 1), 5)
        sample = self.rows[:: 1 + len(self.rows) // min(wanted, 300)]
        return [_mostly(_cell(row, at) for row in sample) for at in range(len(self.headings))]

    def column(self, at: int, most: int | None = None) -> list[str]:
        return [its[at] if at < len(its) else "" for _, its in self.rows[:most]]

    def holding(self, *contents: Content) -> list[int]:
        return [at for at, content in enumerate(self.contents) if content in contents]

    def headed(self, pattern: str) -> list[int]:
        """Find the columns whose whole heading matches, in any case."""
        return matching(pattern, self.headings)

    def counts_rows(self, at: int) -> bool:
        """Say whether a column runs 0, 1, 2, … or 1, 2, 3, …"""
        first = self.column(at, 1)
        return first in (["0"], ["1"]) and all(
            _cell(row, at) == str(n) for n, row in enumerate(self.rows, int(first[0]))
        )

    def rises(self, at: int) -> bool:
        """Say whether a column could be the row numbers of a table that was filtered."""
        column = self.column(at, 1000)
        return all(it.isdecimal() and len(it) < 19 for it in column) and all(
            int(a) < int(b) for a, b in pairwise(column)
        )

    def title(self, at: int) -> str:
        return self.headings[at][:40] or f"column {at + 1}"

    def having(self, role: str) -> list[int]:
        return [at for at, its in enumerate(self.roles) if its == role]

    def with_roles(self, fit: float, doubt: str = "", **columns: Iterable[int]) -> "DataTable":
        given = {at: role for role, its in columns.items() for at in its}
        roles = tuple(given.get(at, "") for at in range(len(self.headings)))
        return self.but(roles=roles, fit=fit, doubt=doubt)

    def noting(self, *sentences: str) -> "DataTable":
        return self.but(notes=(*self.notes, *sentences))

    def but(self, **changes: Any) -> "DataTable":
        """Copy the table with some fields changed, and keep what is known of an unchanged body."""
        new = replace(self, **changes)
        if not changes.keys() & {"rows", "header"}:
            vars(new).update(vars(self) | vars(new))
        return new

    def unshifted(self) -> "DataTable":
        """Take the short header as one that lacks its last heading, and not its first."""
        assert self.header
        return self.but(header=Row(self.header.line, self.header.cells[1:]), shifted=False)

    def numbers(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """Read these columns as a matrix of finite numbers. A vector takes several columns."""
        vectors = [at for at in columns if self._holds_vectors(at)]
        singles = [at for at in columns if at not in vectors]
        return np.hstack([self._singles(singles), *map(self._vectors, vectors)])

    def decimal_mark(self, columns: Iterable[int]) -> str:
        """Find the decimal mark of these columns, with the help of the table's other numbers."""
        return cells.decimal_mark(self.rows, columns, self.holding(*NUMERIC))

    def _holds_vectors(self, at: int) -> bool:
        spaced = self.contents[at] == "text" and len(cells.items(self.column(at, 1)[0])) > 1
        return spaced or self.contents[at] == "vector"

    def _singles(self, columns: Sequence[int]) -> NDArray[np.float64]:
        values, mark = np.empty((len(self.rows), len(columns))), self.decimal_mark(columns)
        for into, row in zip(values, self.rows, strict=True):
            into[:] = _numbers_in(row, columns, mark)
        if len(faults := np.argwhere(~np.isfinite(values))):
            row, at = self.rows[faults[0, 0]], columns[faults[0, 1]]
            place, cell = f"line {row.line}, {self.title(at)}", _cell(row, at)[:30]
            raise InputError(
                f"{place}: {f'“{cell}” is not a finite number' if cell else 'no value'}"
            )
        return values

    def _vectors(self, at: int) -> NDArray[np.float64]:
        width = len(cells.items(_cell(self.rows[0], at)))
        limits.ARRAY_BYTES.check(8 * width * len(self.rows))
        values = np.empty((len(self.rows), width))
        for into, row in zip(values, self.rows, strict=True):
            place, items = f"line {row.line}, {self.title(at)}", cells.items(_cell(row, at))
            if "..." in items:
                raise InputError(f"{place}: the vector was cut short with “...” when it was saved")
            if len(items) != width:
                found = counted(len(items), "number")
                raise InputError(f"{place}: {found}, where the first row has {width:,}")
            try:
                into[:] = list(map(float, items))
            except ValueError:
                into[:] = list(map(cells.number, items))
            if not (finite := np.isfinite(into)).all():
                raise InputError(f"{place}: “{items[finite.argmin()][:30]}” is not a finite number")
        return values

    def check_width(self) -> None:
        """Refuse a row with more cells than the others, since its values may have slipped."""
        most = max(len(self.header.cells) if self.header else 0, _usual_width(self.rows))
        if row := next((row for row in self.rows if len(row.cells) > most), None):
            raise InputError(f"line {row.line}: {len(row.cells)} cells, where the rest have {most}")

    def without_total(self) -> "DataTable":
        """Drop a last row in which a spreadsheet has summed the others up."""
        line, last = self.rows[-1]
        if len(self.rows) < 2 or not any(map(_SUMMARY.fullmatch, last)):
            return self
        *values, total = (cells.number(it.replace(",", ".")) for it in self.column(len(last) - 1))
        if not math.isclose(sum(values), total, rel_tol=1e-2, abs_tol=1e-2):
            return self
        return self.but(rows=self.rows[:-1]).noting(f"Line {line} was skipped as a row of totals.")


def matching(pattern: str, names: Sequence[str]) -> list[int]:
    fits = re.compile(pattern, re.IGNORECASE).fullmatch
    return [at for at, name in enumerate(names) if fits(name)]


def _cell(row: Row, at: int) -> str:
    return row.cells[at] if at < len(row.cells) else ""


def _numbers_in(row: Row, columns: Sequence[int], mark: str) -> list[float]:
    if mark == ".":
        with suppress(ValueError, IndexError):  # most rows can be read by float, which is quick
            return [float(row.cells[at]) for at in columns]
    return [cells.number(_cell(row, at), mark) for at in columns]


def _mostly(column: Iterable[str]) -> Content:
    counts = Counter(map(cells.content_of, column))
    del counts["empty"]
    if counts["fraction"]:
        counts["fraction"] += counts.pop("integer", 0)
    return counts.most_common(1)[0][0] if counts else "empty"


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows[:1000] if len(row.cells) > 1)
    return widths.most_common(1)[0][0] if widths else 1


# Finding the header


def shaped(text: Delimited, usual: Usual, header_line: int | None = None) -> DataTable:
    """Tell the titles, the header and the body apart. `header_line` is as in `Answers`."""
    rows, comments = text.rows, dict(text.comments)
    if not rows:
        raise InputError("the file holds nothing but comments")
    named = None if header_line is not None else _named_header(rows, usual)
    if header_line in comments:
        start, header = 0, _uncommented(header_line, comments.pop(header_line), text.delimiter)
    elif header_line:
        start = 1 + next((n for n, row in enumerate(rows) if row.line == header_line), -1)
        if not start:
            raise InputError(f"line {header_line} holds no header")
        header = rows[start - 1]
    elif header_line == 0:
        start, header = 0, None
    elif named is not None:
        start, header = named + 1, rows[named]
    else:
        start, header = _preamble(text)
        if header is None and (header := _commented_header(text)):
            del comments[header.line]
    while header and start < len(rows) and all(map(_UNIT.fullmatch, rows[start].cells)):
        start += 1
    skipped, body = [row for row in rows[:start] if row is not header], rows[start:]
    known = bool(header_line or (header and usual(header.cells)))
    notes = []
    if comments:
        notes.append(f"{_lines(list(comments))} skipped as a comment.")
    if skipped:
        words = f" ({' '.join(skipped[0].cells).strip()[:40]})" * (len(skipped) == 1)
        notes.append(f"{_lines([row.line for row in skipped], words)} skipped as a title.")
    if header is None:
        return DataTable(body, notes=tuple(notes))
    if not known and not DataTable(body[:5]).holding("image"):  # a list of images always has one
        shown = clipped(", ".join(filter(None, header.cells[:20])), 40)
        notes.append(f"Line {header.line} ({shown}) was taken as the header.")
    repeats = [row.line for row in body if row.cells == header.cells]
    if 0 < len(repeats) < len(body) and not _recurs(header.cells, header, body):
        body = [row for row in body if row.cells != header.cells]
        notes.append(f"{_lines(repeats)} skipped as a repeat of the header.")
    first = [row.cells[0] for row in body]
    short = all(len(row.cells) == len(header.cells) + 1 for row in body[:1000])
    if shifted := bool(body and short and len(set(first)) == len(first)):
        header = Row(header.line, ["", *header.cells])
    return DataTable(body, header, known, shifted, tuple(notes))


def _named_header(rows: Sequence[Row], usual: Usual) -> int | None:
    for index, row in enumerate(rows[:_PREAMBLE]):
        names = [row.cells[at] for at in usual(row.cells)]
        if not names or {"fraction", "vector"} & set(map(cells.content_of, row.cells[:50])):
            continue
        if index == 0 or not _recurs(names, row, rows[index + 1 :]):
            return index
    return None


def _recurs(names: Iterable[str], row: Row, below: Sequence[Row]) -> bool:
    """Say whether one of these names is a value further down, which a heading seldom is."""
    wanted = set(filter(None, names))
    return any(not wanted.isdisjoint(its) and its != row.cells for _, its in below)


def _preamble(text: Delimited) -> tuple[int, Row | None]:
    """Count the first rows that are unlike the body, and pick the header among them."""
    rows = text.rows
    width, start = _usual_width(rows[1:] or rows), 0
    while start < min(len(rows) - 1, _PREAMBLE) and _is_unlike(
        rows[start], rows[start + 1 :], text
    ):
        start += 1
    wide = (row for row in rows[:start] if len(row.cells) >= max(width - 1, min(width, 2)))
    headers = [row for row in wide if not all(map(_UNIT.fullmatch, row.cells))]
    if headers and text.delimiter == " " and len(headers[-1].cells) > width:
        return start, None  # a title, which the spaces have split
    return start, headers[-1] if headers else None


def _is_unlike(row: Row, below: list[Row], text: Delimited) -> bool:
    body = DataTable(below[:200])
    own = [cells.content_of(_cell(row, at)) for at in range(body.width)]
    first = body.column(0)
    if not row.cells[0] and all(first) and len(set(first)) == len(first):
        return True  # pandas and R leave the heading of the row names empty
    counting = [at for at, content in enumerate(own) if content in NUMERIC]
    if len(counting) > 1 and [row.cells[at] for at in counting] == [
        *map(str, range(len(counting)))
    ]:
        return any(body.contents[at] != "integer" for at in counting)  # as pandas heads columns
    typed = body.holding("integer", "fraction", "vector", "image")
    alike = [at for at in typed if own[at] not in ("text", "empty")]
    worded = [at for at in typed if own[at] == "text"]
    if len(alike) >= max(len(worded), 1) or (not typed and counting):
        return False
    width = _usual_width(body.rows)
    even = len(below) > 1 and all(len(cells) in (1, width) for _, cells in body.rows)
    listing = row.cells[0].endswith(":") and first[0].endswith(":")
    # Lines of prose and lists of neighbours differ in length too, but all the way down.
    other_width = len(row.cells) != width and (len(row.cells) == 1 or even or bool(typed))
    other_width = other_width and not listing
    if not worded and not other_width and not all(map(_UNIT.fullmatch, row.cells)):
        return False
    names = [
        cell for cell in row.cells[:2] if cells.content_of(cell) == "text" or len(row.cells) < 3
    ]
    return not _recurs(names, row, below)


def _commented_header(text: Delimited) -> Row | None:
    """NumPy and SNAP write the header as the last comment above the rows."""
    line = text.rows[0].line - 1
    if not text.comments.get(line, "").startswith("#"):
        return None
    header = _uncommented(line, text.comments[line], text.delimiter)
    worded = all(re.fullmatch(r"[^\W\d][\w.-]*", cell) for cell in header.cells)
    return header if worded and 1 < len(header.cells) == _usual_width(text.rows) else None


def _uncommented(line: int, comment: str, delimiter: str) -> Row:
    names = comment.lstrip("#% ").split(
        delimiter if delimiter in comment[2:].strip() and delimiter != " " else None
    )
    return Row(line, [name.strip() for name in names])


def _lines(numbers: Sequence[int], words: str = "") -> str:
    if len(numbers) == 1:
        return f"Line {numbers[0]}{words} was"
    return f"Lines {listed(list(map(str, numbers)), 4)} were each"
