"""A file of edits: one a line, the original and the edited sequence in two columns."""

import csv
import re
from pathlib import Path

from explorer.core.errors import InputError, about
from explorer.core.text import read_text
from explorer.roles.task import Edit, Task, WordError

_SEPARATOR = re.compile(r"[\t;,]")


def parse_edit(task: Task, original: str, edited: str) -> Edit:
    sequences = []
    for name, text in (("original", original), ("edited", edited)):
        try:
            sequences.append(task.parse(text))
        except WordError as error:
            raise InputError(f"{name} command: {error}") from error
    return Edit(*sequences)


def read_edits(path: Path, task: Task) -> list[Edit | InputError]:
    """Each line's edit, or why it is none, so that one bad line does not stop the others.

    A title or header is passed over. It is told from a mistyped first edit by having no cell that
    is mostly the task's words.
    """
    found: list[Edit | InputError] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            with about(path):
                cells = _cells(line, number)
                if cells and (found or any(_is_meant_as_sequence(cell, task) for cell in cells)):
                    found.append(_edit(cells, number, task))
        except InputError as error:
            found.append(error)
    if not found:
        with about(path):
            raise InputError("no line holds an edit: two commands with a tab between them")
    return found


def _cells(line: str, number: int) -> list[str]:
    if line.lstrip().startswith("#"):
        return []
    separator = _SEPARATOR.search(line.strip())
    try:
        row = next(
            csv.reader([line], delimiter=separator[0] if separator else "\t", skipinitialspace=True)
        )
    except csv.Error as error:
        raise InputError(f"line {number}: {error}") from error
    return [cell for cell in row if cell.strip()]


def _is_meant_as_sequence(cell: str, task: Task) -> bool:
    words = cell.lower().split()
    return 2 * sum(word in task.words for word in words) > len(words)


def _edit(cells: list[str], number: int, task: Task) -> Edit:
    if len(cells) != 2:
        raise InputError(
            f"line {number}: expected two commands with a tab between them, found {len(cells)}"
        )
    try:
        return parse_edit(task, *cells)
    except InputError as error:
        raise InputError(f"line {number}, {error}") from error
