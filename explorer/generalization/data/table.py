"""The user's own images: a table with a column of file names, and a column for each factor."""

import math
import re
import unicodedata
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from explorer.core.errors import InputError, refusing
from explorer.core.jobs import Job, Progress
from explorer.core.notes import listening, note
from explorer.core.tables import Answers, DataTable, cells, read_table, split
from explorer.core.text import listed, read_text
from explorer.generalization.data.cache import cached, stamp
from explorer.generalization.data.dataset import DataSet, Images, tabulate

_SIDE = 64
_CLASS = re.compile(
    r"shape|class|label|category|type|kind|digit|object|colou?r"
    r"|(person|identity|subject|speaker|class|label|category|object)[ _]?(id)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ImageTable:
    lines: list[int]
    files: list[str]
    names: list[str]
    kinds: list[str]
    columns: list[list[float] | list[str]]
    groups: list[str]
    """For each row, the source that it shares with others. Empty if the table does not say."""


def read_image_table(path: Path, answers: Answers = Answers()) -> ImageTable:
    table = read_table(split(read_text(path)), ["images"], answers)
    (files,), factors = table.having("image"), table.having("factor")
    table = _without_footer(table, files)
    table.check_width()
    groups = [cell.casefold() for at in table.having("group") for cell in table.column(at)]
    found = ImageTable([row.line for row in table.rows], table.column(files), [], [], [], groups)
    for line, group in zip(found.lines, groups, strict=False):
        if cells.MISSING.fullmatch(group):
            raise InputError(f"line {line}: its group has no value")
    for line, name in zip(found.lines, found.files, strict=True):
        if not cells.IMAGE.search(name):
            raise InputError(f"line {line}: {name!r} is not an image file")
    mark = table.decimal_mark(factors)
    for at in factors:
        _add_factor(found, table.headings[at] or table.title(at), table.column(at), mark)
    return found


def _without_footer(table: DataTable, files: int) -> DataTable:
    """Drop the rows below the last image, such as a spreadsheet's totals."""
    named = [bool(cells.IMAGE.search(name)) for name in table.column(files)]
    if named[-1] or not any(named):
        return table
    end = len(named) - named[::-1].index(True)
    note(f"From line {table.rows[end].line} on, no image is named, and the rows were skipped.")
    return table.but(rows=table.rows[:end])


def _add_factor(table: ImageTable, heading: str, column: list[str], mark: str) -> None:
    said = cells.KIND_IN_HEADING.fullmatch(heading)
    name = said[1] if said else heading
    if name.lower() in map(str.lower, table.names):
        raise InputError(f"two columns are named {name!r}")
    numbers = [math.nan if cell.isalpha() else cells.number(cell, mark) for cell in column]
    numeric = sum(map(math.isfinite, numbers))
    kind = said[2].lower().replace("content", "categorical") if said else "categorical"
    if not said and 2 * numeric > len(column) and not _CLASS.fullmatch(name):
        kind = "ordered"
    for line, cell, number in zip(table.lines, column, numbers, strict=True):
        if cells.MISSING.fullmatch(cell):
            raise InputError(f"line {line}: {name} has no value")
        if kind != "categorical" and not math.isfinite(number):
            raise InputError(
                f"line {line}: {name} is {cell!r}, which is not a number. "
                f"For words, head the column “{name}: categorical”"
            )
    spelling: dict[str, str] = {}
    words = [spelling.setdefault(cells.category(it), it) for it in column]
    table.names.append(name)
    table.kinds.append(kind)
    table.columns.append(numbers if numeric == len(column) else words)


def open_table(path: Path, answers: Answers = Answers()) -> Job[DataSet]:
    notes: list[str] = []
    with listening(notes.append):
        table = read_image_table(path, answers)
    factors, indices = tabulate(table.names, table.kinds, [np.array(c) for c in table.columns])
    files, stamps = [], []
    for line, name in zip(table.lines, table.files, strict=True):
        files.append(locate(path, line, name))
        # A copy over a file may keep its size and date, but not the time of its last change.
        stamps.append(f"{stamp(files[-1])} {files[-1].stat().st_ctime_ns}")
        if len(files) % 200 == 0:
            yield Progress("Looking for the images", len(files) / len(table.files))

    def pieces() -> Generator[Images, None, None]:
        yield from map(_pixels, table.lines, files)

    fetch = yield from cached("\n".join(stamps), (len(files), _SIDE, _SIDE, 3), pieces())
    grey = True
    for rows in np.split(np.arange(len(files)), range(256, len(files), 256)):
        images = fetch(rows)
        if not (grey := bool((images[..., 1:] == images[..., :1]).all())):
            break
        yield Progress()
    if constant := [name for name in table.names if name not in [it.name for it in factors]]:
        notes.append(f"Left out for having one value: {listed(constant)}.")
    # An image that is listed twice must not be both trained on and tested on.
    units = np.unique(stamps, return_inverse=True)[1] if len(set(stamps)) < len(stamps) else None
    if table.groups:
        first = dict(reversed(list(zip(stamps, table.groups, strict=True))))
        units = np.unique([first[each] for each in stamps], return_inverse=True)[1]
    channels = slice(1 if grey else 3)
    said = " ".join(notes)
    return DataSet(path.stem, factors, indices, lambda at: fetch(at)[..., channels], units, said)


def locate(table: Path, line: int, name: str) -> Path:
    """Beside the table, or in a folder there named `images` or like the table."""
    for folder in ("", "images", table.stem):
        for form in ("NFC", "NFD"):
            path = table.parent / folder / unicodedata.normalize(form, name.replace("\\", "/"))
            if path.is_file():
                return path
    raise InputError(f"line {line}: there is no file {name} in {table.parent}")


def _pixels(line: int, path: Path) -> Images:
    from PIL import Image, ImageOps  # slow to import

    with refusing(f"line {line}: {path.name} cannot be read"), Image.open(path) as opened:
        opened.draft(None, (2 * _SIDE, 2 * _SIDE))
        picture = ImageOps.exif_transpose(opened)
        if picture.mode.startswith("I"):  # 16 bits, which converting would clip
            picture = Image.fromarray((np.array(picture) >> 8).astype(np.uint8))
        picture = picture.convert("RGBA").resize((_SIDE, _SIDE), Image.Resampling.BOX)
    grey = Image.new("RGBA", picture.size, "grey")  # behind which black and white both show
    return np.array(Image.alpha_composite(grey, picture))[None, :, :, :3]
