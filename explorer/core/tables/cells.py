"""What a cell holds: a number as people write it, a whole vector, the name of an image, or text."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Literal

from explorer.core.errors import InputError
from explorer.core.notes import note
from explorer.core.tables.rows import Row

Content = Literal["empty", "integer", "fraction", "vector", "image", "text"]
NUMERIC: tuple[Content, ...] = ("integer", "fraction")

IMAGE = re.compile(r"\.(png|jpe?g|bmp|gif|tiff?|webp|p[bgp]m)\Z", re.IGNORECASE)
MISSING = re.compile(r"|-|–|\?|n/?a|nan|null|[-+]?inf|#.*[!?a]", re.IGNORECASE)
KIND_IN_HEADING = re.compile(
    r"(.+?)\s*[:(\[]\s*(categorical|ordered|cyclic|content)\s*[)\]]?", re.IGNORECASE
)
"""A heading such as "turn: cyclic", which gives a factor's name and kind."""

_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d?\d?([{mark}]\d\d\d)+([{other}]\d+)?")
    for mark, other in ((",", "."), (".", ","))
}
_MARKED = re.compile(r"[-+]?[\d.,]*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d?\d?[.,]\d\d\d")
# What Python, NumPy, torch, R and PostgreSQL print around the numbers of a vector.
_WRAPPING = re.compile(r"\b(dtype|device|grad_fn)=[^,)]*|\b[a-z][\w.]*\(|[][(){}]")
_ITEM = re.compile(r"[^\s,;|]+")


def plain(cell: str) -> str:
    """Spell digits, signs and spaces in one way."""
    return " ".join(unicodedata.normalize("NFKC", cell).replace("−", "-").split())


def category(cell: str) -> str:
    """Spell a factor's word so that its case, its letters' width and a last period do not count."""
    return plain(cell).casefold().rstrip(".")


def decimal_mark(rows: Sequence[Row], columns: Iterable[int], others: Iterable[int]) -> str:
    """Find the one decimal mark of these columns, since 1,500 or 1.500 could be either number.

    Where they hold only such numbers, the table's `others` decide. If those do not either, a comma
    is refused, and a point is taken to mark decimals, with a note.
    """
    first_ambiguous: dict[str, tuple[str, int]] = {}
    for cell, line in _marked_numbers(rows, columns):
        if not _AMBIGUOUS.fullmatch(cell):
            return _decimal_mark_of(cell)
        first_ambiguous.setdefault(cell[-4], (cell, line))
    if not first_ambiguous:
        return "."
    for cell, _ in _marked_numbers(rows, others):
        if not _AMBIGUOUS.fullmatch(cell):
            return _decimal_mark_of(cell)
    if "," in first_ambiguous:
        cell, line = first_ambiguous[","]
        raise InputError(
            f"line {line}: the comma of {cell} may mark thousands or decimals; "
            "write the numbers without it, or with a point"
        )
    cell, line = first_ambiguous["."]
    note(
        f"The point of {cell} in line {line} was read as a decimal point. "
        "If it marks thousands, write the numbers without it."
    )
    return "."


def _marked_numbers(rows: Sequence[Row], columns: Iterable[int]) -> Iterator[tuple[str, int]]:
    """Yield each number that has a point or a comma in it, with its line."""
    for at in columns:
        for line, cells in rows:
            if at < len(cells) and ("," in cells[at] or "." in cells[at]):
                bare = plain(cells[at]).replace(" ", "")
                if _MARKED.fullmatch(bare):
                    yield bare, line


def _decimal_mark_of(cell: str) -> str:
    """A number's last mark is its decimal mark, unless it is repeated, as in 1.200.000."""
    last, other = (",", ".") if cell.rfind(",") > cell.rfind(".") else (".", ",")
    return other if cell.count(last) > 1 else last


def number(cell: str, mark: str = ".") -> float:
    """Read a number, with or without its thousands grouped. It is NaN if the cell holds none."""
    text = re.sub(r"(?<=\d) (?=\d{3})", "", plain(cell))
    if "," in text and "." in text:  # as in 1.234,5, which needs no help from its table
        mark = _decimal_mark_of(text)
    other = "." if mark == "," else ","
    if _GROUPED[other].fullmatch(text):
        text = text.replace(other, "")
    try:
        return float(text.replace(",", ".").replace("_", "?"))
    except ValueError:
        return {"true": 1.0, "false": 0.0}.get(text.lower(), math.nan)


def items(cell: str) -> list[str]:
    """Split a vector such as "[0.1, 0.2]", "0.1 0.2" or "tensor([0.1, 0.2])" into its numbers."""
    return _ITEM.findall(_WRAPPING.sub(" ", cell.replace("−", "-")))


def content_of(cell: str) -> Content:
    return _content_of(cell if len(cell) < 300 else f"{cell[:200]} {cell[-20:]}")


@lru_cache(1 << 15)  # each kind of table asks about the same cells
def _content_of(cell: str) -> Content:
    if MISSING.fullmatch(cell):
        return "empty"
    # Digits with spaces between them are a sequence of tokens, and no number.
    if not re.fullmatch(r"[\d ]+ \d+", cell) and math.isfinite(value := number(cell)):
        return "fraction" if value % 1 else "integer"
    if IMAGE.search(cell):
        return "image"
    first = [it for it in items(cell)[:6] if it != "..."]
    bracketed = re.match(r"(\w+\()?[\[{]", cell)
    if len(first) > 1 and all(math.isfinite(number(it)) for it in first):
        fractional = any(re.search(r"\d\.|\.\d|\de", it) for it in first)
        return "vector" if bracketed or fractional else "text"
    return "text"
