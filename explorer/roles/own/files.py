"""The files that the workspace opens: encodings, pairs to train on, or sentences to encode."""

import gzip
import math
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core import limits
from explorer.core.arrays import read_arrays
from explorer.core.errors import InputError, about, refusing
from explorer.core.tables import Row, read_rows
from explorer.core.text import decode, read_text
from explorer.roles.own.model import OwnModel, own_model
from explorer.roles.own.sentences import Sentences, numbered_lines, parse_sentences
from explorer.roles.schemes.choice import GIVEN
from explorer.roles.task import Tokens, check_enough
from explorer.roles.tasks.pairs import TaskChoice

Content = OwnModel | TaskChoice | Sentences

_PAIR = re.compile(r"IN:(.*?)OUT:(.*)", re.IGNORECASE)
_HEADINGS = {
    "sequence": r"sequence|sentence|text|input|in|source|src|command|token|word",
    "output": r"output|out|target|tgt|action",
    "roles": r"role",
    "index": r"|#|unnamed: 0|(.*[_ .-])?(id|idx|index|row|label|class|split|fold|len|length)",
}


def read(path: Path) -> Content:
    with about(path):
        if path.suffix.lower() == ".npz":
            return _from_archive(path)
        if path.suffix.lower() == ".npy":
            return _from_array(path, _text_beside(path))
        text = _text(path)
        lines = numbered_lines(text)
        if 2 * sum(bool(_PAIR.search(line)) for _, line in lines) > len(lines):
            return _pairs(path, _marked_pairs(lines))
        if path.with_suffix(".npy").is_file():
            return _from_array(path.with_suffix(".npy"), path)
        if _is_table([line for _, line in lines], plain=path.suffix.lower() == ".txt"):
            return _from_table(path, read_rows(text))
        return parse_sentences(path.name, lines)


def _is_table(lines: list[str], plain: bool) -> bool:
    """In a plain text file of sentences, only tabs separate columns."""

    def share(pattern: str) -> float:
        return sum(bool(re.search(pattern, line)) for line in lines) / max(len(lines), 1)

    prose = plain and share(r"""[.!?…]["'”’)\]]*$""") > 0.5
    return share("\t" if prose else "[\t;,]") > (0.9 if plain else 0.5)


def _text(path: Path) -> str:
    if path.suffix.lower() != ".gz":
        return read_text(path)
    with refusing("a damaged gzip file"), path.open("rb") as packed:
        packed.seek(max(path.stat().st_size - 4, 0))
        promised = int.from_bytes(packed.read(), "little")  # by its last part, unless it is cut off
        if limits.TEXT_BYTES.most < promised < 1032 * packed.tell():  # the most that deflate saves
            most = limits.TEXT_BYTES.most
            raise InputError(f"it is cut short, or over the limit of {most:,} bytes of text")
        packed.seek(0)
        raw = gzip.GzipFile(fileobj=packed).read(limits.TEXT_BYTES.most + 1)
    limits.TEXT_BYTES.check_so_far(len(raw))
    return decode(raw)


# Arrays


def _from_archive(path: Path) -> OwnModel:
    arrays = read_arrays(path, ("sequences", "encodings", "roles"))
    if missing := [name for name in ("sequences", "encodings") if name not in arrays]:
        raise InputError(f"it has no array named {' and none named '.join(missing)}")
    given = {GIVEN: _split(arrays["roles"], "roles")} if "roles" in arrays else {}
    return own_model(
        path.name, _split(arrays["sequences"], "sequences"), arrays["encodings"], given
    )


def _split(array: NDArray[Any], name: str) -> list[Tokens]:
    if array.dtype.kind not in "USiu" or array.ndim not in (1, 2):
        raise InputError(f"{name} must be a list of strings, each with spaces between its tokens")
    rows = array.reshape(len(array), -1).tolist() if array.size else []
    return tokenised(
        [" ".join(decode(it) if isinstance(it, bytes) else str(it) for it in row) for row in rows]
    )


def tokenised(texts: Sequence[str | Sequence[object]]) -> list[Tokens]:
    """Equal tokens are one object, which saves most of the memory."""
    lines = (text if isinstance(text, str) else " ".join(map(str, text)) for text in texts)
    return [tuple(map(sys.intern, line.split())) for line in lines]


def _text_beside(path: Path) -> Path:
    path.stat()
    for name in (f"{path.stem}.txt", f"{path.stem}.TXT", "sequences.txt", "sentences.txt"):
        if path.with_name(name).is_file():
            return path.with_name(name)
    raise InputError(f"its sequences are missing. Put them in {path.stem}.txt, one a line")


def _from_array(array: Path, text: Path) -> OwnModel:
    sequences = tokenised([line for _, line in numbered_lines(read_text(text))])
    (encodings,) = read_arrays(array).values()
    return own_model(array.name, sequences, encodings)


# Tables


def _from_table(path: Path, rows: list[Row]) -> OwnModel | TaskChoice:
    ((width, _),) = Counter(len(row.cells) for row in rows).most_common(1)
    while len(rows[0].cells) == 1 < width and len(rows[1].cells) <= width:
        rows = rows[1:]  # a title
    kinds = [_heading(cell) for cell in rows[0].cells]
    if "sequence" in kinds and "output" in kinds and kinds.count("") < 2:
        return _pairs(path, _columns(rows[1:], kinds.index("sequence"), kinds.index("output")))
    if width == 2:
        for row in rows:
            if len(row.cells) > 2:
                raise InputError(f"line {row.line}: {len(row.cells)} columns, where a pair has 2")
        return _pairs(path, _columns(rows, 0, 1))
    if "sequence" in kinds:
        rows = rows[1:]
    else:
        rows, kinds = _guess_kinds(rows, width)
    return _encodings(path, rows, kinds)


def _heading(cell: str) -> str:
    named = (kind for kind, names in _HEADINGS.items() if re.fullmatch(f"(?i:{names})[sS]?", cell))
    return next(named, "")


def _guess_kinds(rows: list[Row], width: int) -> tuple[list[Row], list[str]]:
    """With no usual header, the first column of text has the sequences and a second the roles."""
    sample = [row.cells for row in rows[1:200] if len(row.cells) == width]
    text = [2 * sum(_number(c[i]) is None for c in sample) > len(sample) for i in range(width)]
    if sum(text) not in (1, 2) or sum(text) == width:
        raise InputError(
            "cannot tell the columns apart. Head them “sequence” and then one for each dimension, "
            "or “input” and “output”"
        )
    names = iter(("sequence", "roles"))
    kinds = [next(names) if is_text else "" for is_text in text]
    top = [*rows[0].cells, *[""] * width][:width]
    headed = [
        kind or "index" * (_heading(cell) == "index") for cell, kind in zip(top, kinds, strict=True)
    ]
    first = [cell for cell, kind in zip(top, headed, strict=True) if not kind]
    if first == list(map(str, range(len(first)))) or all(_number(cell) is None for cell in first):
        return rows[1:], headed
    return rows, kinds


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace("−", "-").replace(",", "."))
    except ValueError:
        return None


def _encodings(path: Path, rows: list[Row], kinds: list[str]) -> OwnModel:
    def is_numeric(column: int) -> bool:  # and not a column of notes or labels
        cells = (row.cells[column] for row in rows if column < len(row.cells))
        return any(_number(cell) is not None for cell in cells)

    if rows and "total" in (cell.lower() for cell in rows[-1].cells[:1]) and _sums_up(rows):
        rows = rows[:-1]
    numeric = [column for column, kind in enumerate(kinds) if not kind and is_numeric(column)]
    needed = 1 + max([*numeric, *(i for i, kind in enumerate(kinds) if kind)])
    vectors = np.empty((len(rows), len(numeric)))
    for vector, (line, cells) in zip(vectors, rows, strict=True):
        if not needed <= len(cells) <= len(kinds):
            raise InputError(f"line {line}: {len(cells)} columns, where the rest have {len(kinds)}")
        vector[:] = [_number(cells[column]) for column in numeric]  # None becomes NaN
        if len(faulty := np.flatnonzero(~np.isfinite(vector))):
            column = numeric[faulty[0]]
            raise InputError(
                f"line {line}, column {column + 1}: “{cells[column][:30]}” is not a finite number"
            )

    steps = vectors - np.arange(len(rows))[:, None]
    if (counts := (steps == 0).all(0) | (steps == 1).all(0)).any():  # row numbers
        vectors = vectors[:, ~counts]

    def column_of(kind: str) -> list[Tokens]:
        return tokenised([row.cells[kinds.index(kind)] for row in rows])

    given = {GIVEN: column_of("roles")} if "roles" in kinds else {}
    return own_model(path.name, column_of("sequence"), vectors, given)


def _sums_up(rows: list[Row]) -> bool:
    """Whether the last row is a spreadsheet's total, judged by its last cell."""
    last = len(rows[-1].cells) - 1
    *values, total = (_number("".join(row.cells[last : last + 1])) or 0 for row in rows)
    return math.isclose(sum(values), total, rel_tol=1e-2, abs_tol=1e-2)


# Pairs


def _columns(rows: list[Row], first: int, second: int) -> list[tuple[int, str, str]]:
    padded = ((line, [*cells, *[""] * (first + second)]) for line, cells in rows)
    return [(line, cells[first], cells[second]) for line, cells in padded]


def _marked_pairs(lines: list[tuple[int, str]]) -> list[tuple[int, str, str]]:
    found: list[tuple[int, str, str]] = []
    for number, line in lines:
        if match := _PAIR.search(line):
            found.append((number, match[1].strip(' \t"'), match[2].strip(' \t"')))
        elif found or re.search(r"\b(IN|OUT):", line):  # anything else above them is a title
            raise InputError(f"line {number}: expected “IN: … OUT: …”")
    return found


def _pairs(path: Path, rows: list[tuple[int, str, str]]) -> TaskChoice:
    first: dict[str, tuple[int, str]] = {}
    pairs = []
    for line, *both in rows:
        given, wanted = (" ".join(str(text).split()) for text in both)
        if not given or not wanted:
            raise InputError(f"line {line}: the {'output' if given else 'input'} is missing")
        if first.setdefault(given, (line, wanted))[1] != wanted:
            raise InputError(f"line {line}: “{given}” has another output on line {first[given][0]}")
        pairs.append((given, wanted))
    check_enough(len(first))
    return TaskChoice(name=path.name, pairs=tuple(pairs))
