"""A file of edits: one a line, the original and the edited sequence in two columns."""

import csv
import re
from pathlib import Path

from explorer.core.errors import InputError, about
from explorer.core.text import read_text
from explorer.roles.task import Edit, Task, WordError

_HEADINGS = (
    re.compile(r"(original|before|source|from|old|input)(\W|_|$)", re.IGNORECASE),
    re.compile(r"(edited|edit|after|target|to|new)(\W|_|$)", re.IGNORECASE),
)


def parse_edit(task: Task, original: str, edited: str) -> Edit:
    sequences = []
    for name, text in (("original", original), ("edited", edited)):
        try:
            sequences.append(task.parse(text))
        except WordError as error:
            raise InputError(f"{name} command: {error}") from error
    return Edit(*sequences)


def read_edits(path: Path, task: Task) -> list[Edit | InputError]:
    """Each line's edit, or why it is none, so that one bad line does not stop the others."""
    found: list[Edit | InputError] = []
    columns: list[int] = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            cells = _cells(line)
            if not any(cells):
                continue
            if not found and not columns:
                columns = _named_columns(cells)
                if columns or _is_title(cells, task):
                    continue
            found.append(parse_edit(task, *_commands(cells, columns)))
        except (InputError, csv.Error) as error:
            found.append(InputError(f"{path}: line {number}: {error}"))
    if not found:
        with about(path):
            raise InputError("no line holds an edit: two commands with a tab between them")
    return found


def _cells(line: str) -> list[str]:
    if line.lstrip().startswith("#"):
        return []
    separator = next((mark for mark in "\t;," if mark in line.strip()), "\t")
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _named_columns(cells: list[str]) -> list[int]:
    """Where the original and the edited sequence stand, if this line is a header."""
    columns = [[i for i, cell in enumerate(cells) if names.match(cell)] for names in _HEADINGS]
    return [each[0] for each in columns] if all(columns) else []


def _is_title(cells: list[str], task: Task) -> bool:
    """Strictly, since a mistyped first edit must be reported and not passed over."""
    text, *others = filter(None, cells)
    words = text.lower().split()
    return not others and 2 * sum(word in task.words for word in words) < len(words)


def _commands(cells: list[str], columns: list[int]) -> list[str]:
    if columns:
        return [cells[column] if column < len(cells) else "" for column in columns]
    filled = list(filter(None, cells))
    if len(filled) != 2:
        advice = ". To have more columns, head these “original” and “edited”" * (len(filled) > 2)
        raise InputError(
            f"expected two commands with a tab between them, found {len(filled)}{advice}"
        )
    return filled
