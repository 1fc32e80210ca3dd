"""Telling from the start of a file which kind of data it holds."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from explorer.core import arrays, codes_file
from explorer.core.errors import InputError
from explorer.core.tables import Answers, DataTable, Row, UnclearError, split
from explorer.core.tables.graphs import notation_of
from explorer.core.tables.reader import KINDS, guess
from explorer.core.tables.rows import Delimited, as_lines, has_columns
from explorer.core.text import read_text

GAP_GROUP = re.compile(r"\bGroup(WithGenerators)?\s*\(\s*\[?\s*\(")
MARKED_PAIR = re.compile(r"IN:(.*?)OUT:(.*)", re.IGNORECASE)
"""A line of SCAN's files."""

_HEAD = 2_000_000  # characters
_HEAD_LINES = 3000
_IN_VIEW = 1.01  # what it adds to a possible kind's fit that its workspace is in view


class Look(NamedTuple):
    """The start of a file: its rows, or a table with a column for each of its arrays."""

    known: str = ""
    """The kind of data, if the file leaves no doubt of it."""
    text: Delimited | None = None
    lines: Delimited | None = None
    """The same text with a line in each row, if it may be sentences and not columns."""
    arrays: DataTable | None = None

    @property
    def kinds(self) -> list[str]:
        """The kinds of data for which the user could choose the columns."""
        return list(KINDS) if self.text else ["codes"] if self.arrays else []

    def table(self, kind: str, header_line: int | None = None) -> DataTable:
        """Guess the header and the roles of the columns, as a table of this kind has them."""
        if self.arrays:
            return self.arrays
        text = self.lines if kind == "sentences" and self.lines else self.text
        assert text
        return guess(text, kind, Answers(header_line=header_line))

    def ranked(self, kinds: Collection[str], favoured: Collection[str]) -> list[tuple[float, str]]:
        """List how well each of these kinds fits, the best first."""
        fits = []
        for kind in (kind for kind in self.kinds if kind in kinds):
            fit = 0.0
            with suppress(InputError):
                fit = self.table(kind).fit
            fits.append((fit + _IN_VIEW * (kind in favoured and fit > 0.9), kind))
        return sorted(fits, key=lambda it: -it[0])

    def likeliest(self, kinds: Collection[str], favoured: Collection[str]) -> str:
        """Name the kind of data, or refuse if two are likely or none is."""
        if self.known or not (fits := self.ranked(kinds, favoured)):
            return self.known
        best, kind = fits[0]
        tied = [KINDS[it].title.lower() for fit, it in fits if fit == best]
        if best < 0.9 or (best >= 2 and len(tied) > 1):
            either = " or ".join(tied) if best >= 2 else "one of several kinds of data"
            raise UnclearError.plainly(f"the table could hold {either}")
        return kind


def look_at(path: Path) -> Look:
    if path.suffix.lower() in arrays.SUFFIXES:
        return _at_arrays(path)
    text = read_text(path)
    end = text.find("\n", _HEAD)
    lines = text[: end if end > 0 else None].split("\n", _HEAD_LINES)[:_HEAD_LINES]
    head = "\n".join(lines)
    if len(head) < len(text) and head.count('"') % 2:  # the cut fell inside a cell
        head = head[: head.rfind('"')]
    if has_marked_pairs(lines):
        return Look("pairs")
    if GAP_GROUP.search(head):
        return Look("group")
    if notation_of(head):
        return Look("edges")
    plain = None if has_columns(head, path) else as_lines(head)
    try:
        cells = split(head)
    except InputError:  # prose may leave a quotation mark open
        if plain is None:
            raise
        cells = plain
    beside = plain and path.with_suffix(".npy").is_file()
    return Look("encodings" if beside else "", cells, plain)


def has_marked_pairs(lines: Collection[str]) -> bool:
    filled = [line for line in lines if line.strip() and not line.startswith("# ")]
    return 2 * sum(bool(MARKED_PAIR.search(line)) for line in filled) > len(filled)


def _at_arrays(path: Path) -> Look:
    if path.suffix.lower() == ".npy" and not codes_file.is_one_of_a_pair(path):
        return Look("encodings")
    shapes = codes_file.shapes_in(path)
    roles = codes_file.roles_by_name(shapes)
    if {"sequences", "encodings"} & set(shapes) and "factor" not in roles.values():
        return Look("encodings")
    if {"imgs", "images"} & set(shapes) and not {"code", "message"} & set(roles.values()):
        return Look("images")
    described = [
        " × ".join(f"{size:,}" for size in shape) or "one value" for shape in shapes.values()
    ]
    guessed = codes_file.best_guess(shapes)
    table = DataTable([Row(1, described)], Row(0, list(shapes)), kind="codes", fit=1)
    return Look("codes", arrays=table.but(roles=tuple(guessed.get(name, "") for name in shapes)))
