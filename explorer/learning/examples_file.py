"""Examples in a file of their own: a table with a column for each input and one for the output."""

import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from explorer.core.errors import InputError
from explorer.core.notes import note, reading
from explorer.core.tables import Answers, DataTable, Row, split
from explorer.core.tables.cells import NUMERIC, content_of, number
from explorer.core.tables.reader import guess, settled
from explorer.core.tables.samples import output_named
from explorer.core.text import listed, read_text
from explorer.learning.builtin import is_own, registered, shipped_file
from explorer.learning.figures import Figures
from explorer.learning.function_library import AnyLibrary
from explorer.learning.library import Library
from explorer.learning.task import CompositionTask, check_width
from explorer.learning.values import Domain, Values


class Examples(NamedTuple):
    """A table of examples whose cells are still text, since the library decides what they mean."""

    name: str
    inputs: list[str]
    """The headings, or x0, x1, … where there are none."""
    output: str
    rows: list[Row]
    """A cell for each input, and then the output."""

    def values(self, domain: Domain) -> Values:
        for line, cells in self.rows:
            check_width(len(cells) - 1, self.inputs, f"line {line}")
        columns = [
            domain.from_cells(
                [cells[at] for _, cells in self.rows], [f"line {n}: {name}" for n, _ in self.rows]
            )
            for at, name in enumerate([*self.inputs, self.output])
        ]
        return domain.as_rows(list(zip(*columns, strict=True)), len(columns))

    def library_like(self, current: AnyLibrary | None = None) -> AnyLibrary:
        """Keep the library in use if it was chosen for such values, or else take one that suits."""
        with suppress(InputError):
            self.values(Figures.domain)
            return current if isinstance(current, Figures) else shipped_file("Figures")
        values = self.values(Domain()).ravel().tolist()
        numbers = all(isinstance(each, int | float) for each in values)
        counts = numbers and all(it >= 0 and it % 1 == 0 for it in values)
        size = max(*values, 1) + 1 if counts else 0
        if isinstance(current, Library):
            if size == current.size or (0 < size < current.size and is_own(current)):
                return current
        elif current and not current.is_safe and (is_own(current) or current.origin == "plugin"):
            return current
        if size == 2:
            return registered("Boolean gates")
        return shipped_file("Arithmetic" if numbers else "Strings")

    def task(self, library: AnyLibrary) -> CompositionTask:
        """Make the task of finding a structure for these examples."""
        examples = self.values(library.domain)
        return CompositionTask(library, self.inputs, examples, examples[:0, :-1], name=self.name)


def read(path: Path, answers: Answers = Answers(), inputs: Sequence[str] = ()) -> Examples:
    """Read a table of examples. Those of a graph come in the order of its `inputs`."""
    with reading(path):
        text = split(read_text(path))
        if len(text.rows) == 1 and not any(map(str.isdecimal, text.rows[0].cells)):
            raise InputError("the file holds no examples")
        table = guess(text, "examples", answers)
        by_name = [] if answers.columns else _by_name(table, inputs)
        if by_name:
            left = [at for at, role in enumerate(table.roles) if role and at not in by_name]
            output = [at for at in table.having("output") if at in left] or left[-1:]
            table = table.with_roles(table.fit, input=by_name, output=output)
        table = settled(table)
        columns, (last,) = by_name or table.having("input"), table.having("output")
        names = list(inputs) or _names(table, columns)
        order = [*columns, last]
        numeric = set(table.holding(*NUMERIC)) & set(order)
        if table.header:
            _check_body(table, order, numeric)
        mark = table.decimal_mark(sorted(numeric))
        # Without a header, a row of another length stays as it is, for its refusal to count it.
        rows = [
            Row(line, [_plain(its[at], mark) if at in numeric else its[at] for at in order])
            if max(order) < len(its) and (table.header or len(its) <= table.width)
            else Row(line, its)
            for line, its in table.rows
        ]
        if table.header and not (answers.columns or output_named([*table.headings, ""])):
            note(f"The last column, {table.title(last)}, was taken as the output.")
        return Examples(path.stem, names, table.headings[last] or "y", rows)


def _check_body(table: DataTable, used: Sequence[int], numeric: Collection[int]) -> None:
    """Name a column without values, a row that ends too soon, or a row of units."""
    for at, heading in enumerate(table.headings):
        if heading and not any(table.column(at)):
            if at in used:
                raise InputError(f"the column {table.title(at)} is empty")
            note(f"The column {table.title(at)} is empty, and was left out.")
    for line, cells in table.rows:
        if missing := [table.title(at) for at in used if at >= len(cells)]:
            raise InputError(f"line {line} has no value for {listed(missing, 6)}")
    line, cells = table.rows[0]
    if len(numeric) > 1 and all(content_of(cells[at]) not in NUMERIC for at in numeric):
        raise InputError(
            f"line {line} holds no number, unlike the lines below it. If it gives units or goes on "
            "with the header, remove it"
        )


def _plain(cell: str, mark: str) -> str:
    """Write a number such as 1.234,5 as Python does. Leading zeros stay, and make it text."""
    if re.fullmatch(r"-?[0-9]+|true|false", cell, re.IGNORECASE):
        return cell
    if not math.isfinite(value := number(cell, mark)):
        return cell
    return repr(value) if value % 1 or mark in cell or "e" in cell.lower() else str(int(value))


def _by_name(table: DataTable, inputs: Sequence[str]) -> list[int]:
    """Find the column of each input, if the header names them all."""
    headings = [heading.lower() for heading in table.headings]
    found = [headings.index(name.lower()) for name in inputs if name.lower() in headings]
    return found if len(set(found)) == len(inputs) else []


def _names(table: DataTable, columns: Sequence[int]) -> list[str]:
    names = [table.headings[at] for at in columns]
    if all(names) and len(set(names)) == len(names) and not any(map(_reads_as_constant, names)):
        return names
    return [f"x{number}" for number in range(len(columns))]


def _reads_as_constant(name: str) -> bool:
    return not isinstance(Domain().from_cells([name], [""])[0], str)
