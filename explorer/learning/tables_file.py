"""A library of tables in a file of its own."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from explorer.core.errors import InputError, about
from explorer.core.tables import Row, read_rows
from explorer.core.tables.samples import OUTPUT
from explorer.core.tables.table import matching
from explorer.core.text import counted, read_text
from explorer.learning.library import CELLS, VALUES, Library, call_text
from explorer.learning.values import Values, number_in, whole


def _is_value(cell: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d+([.,]\d*)?(e[-+]?\d+)?|true|false", cell, re.IGNORECASE))


def _split(rows: Sequence[Row]) -> tuple[list[str], list[Row]]:
    """Return the last line above the numbers as the header, and the rows of numbers."""
    above = list(itertools.takewhile(lambda row: 2 * _values_in(row) < len(row.cells), rows))
    header = above[-1].cells if above else []
    body = [row for row in rows[len(above) :] if row.cells != header]
    return header, body


def _values_in(row: Row) -> int:
    return sum(map(_is_value, row.cells))


def _picked(row: Row, order: Sequence[int]) -> list[str]:
    """Put a row's cells in this order. A short row stays as it is, to be refused later."""
    return [row.cells[i] for i in order] if max(order) < len(row.cells) else row.cells


def read(path: Path) -> Library:
    """Read a square grid, or rows of a function's name, its arguments and its value."""
    with about(path):
        rows = read_rows(read_text(path))
        if headed := _headed_grid(rows, path.stem):
            return Library.of(path.stem, headed)
        header, rows = _split(rows)
        named, valued = matching("name|function", header), matching(OUTPUT, header)
        if named and valued:
            filled = {i for _, cells in rows for i, cell in enumerate(cells) if _is_value(cell)}
            order = [named[0], *sorted(filled - {named[0], valued[0]}), valued[0]]
            rows = [Row(row.line, _picked(row, order)) for row in rows]
        if not rows:
            raise InputError("the file holds no table of numbers")
        if all(_values_in(row) == len(row.cells) for row in rows):
            grid = [row.cells for row in rows]
            return Library.of(path.stem, {path.stem: grid if len(grid) > 1 else grid[0]})
        return Library.of(path.stem, _listed_tables(rows))


def _headed_grid(rows: Sequence[Row], name: str) -> dict[str, list[list[str]]]:
    """A table as textbooks print it: 0 … k−1 along two sides, and perhaps a name in the corner."""
    values = list(range(len(rows[-1].cells) - 1)) if rows else []
    if not 2 <= len(values) < len(rows):
        return {}
    (corner, *across), *body = (row.cells for row in rows[-len(values) - 1 :])
    sides = [*across, *(cells[0] for cells in body)]
    if _is_value(corner) or list(map(number_in, sides)) != 2 * values:
        return {}
    return {corner or name: [cells[1:] for cells in body]}


def _listed_tables(rows: Sequence[Row]) -> dict[str, Values]:
    listed: dict[str, dict[tuple[int, ...], int]] = {}
    size = 2
    for line, (function, *cells) in rows:
        numbers = [whole(cell, VALUES.most, f"line {line}: a value") for cell in cells if cell]
        if len(numbers) < 2 or not function:
            raise InputError(f"line {line}: expected a name, the arguments and the value")
        *arguments, value = numbers
        table = listed.setdefault(function, {})
        if (arity := len(next(iter(table), arguments))) != len(arguments):
            raise InputError(f"line {line}: {function} had {counted(arity, 'argument')} before")
        if table.setdefault(tuple(arguments), value) != value:
            raise InputError(f"line {line}: {call_text(function, arguments)} has two values")
        size = max(size, max(arguments) + 1)
    tables = {}
    for function, table in listed.items():
        shape = (size,) * len(next(iter(table)))
        CELLS.check(size ** len(shape))
        if missing := next((cell for cell in np.ndindex(shape) if cell not in table), None):
            raise InputError(f"no line gives {call_text(function, missing)}")
        tables[function] = np.array([table[cell] for cell in np.ndindex(shape)]).reshape(shape)
    return tables
