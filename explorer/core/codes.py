"""The codes file: an .npz of generating factors, and what an encoder made of each sample."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import read_arrays
from explorer.core.errors import InputError, about
from explorer.core.text import counted

KINDS = ("categorical", "ordered", "cyclic")
KEYWORDS = ("factors.npy", "codes.npy", "messages.npy", "factor_names.npy")
"""For every workspace that opens the file, so that none fits it better than another."""
_NAMES = (
    "factors", "codes", "messages", "factors_test", "codes_test", "factor_names", "factor_kinds"
)  # fmt: skip

Matrix = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Codes:
    """Every matrix has one row for each sample, and holds finite numbers."""

    factors: Matrix
    codes: Matrix | None
    messages: Matrix | None
    """Whole numbers, where 0 ends a message. There are `codes`, `messages` or both."""
    factors_test: Matrix | None
    codes_test: Matrix | None
    factor_names: tuple[str, ...]
    factor_kinds: tuple[str, ...] | None
    """Each one of `KINDS`, or None if the file does not say."""


def read_codes(path: Path) -> Codes:
    arrays = read_arrays(path, _NAMES)
    with about(path):
        return codes_of(arrays)


def codes_of(arrays: dict[str, Matrix]) -> Codes:
    if "factors" not in arrays or not arrays.keys() & {"codes", "messages"}:
        absent = "factors" if "factors" not in arrays else "codes"
        raise InputError(
            f"`{absent}` is missing; a codes file is an .npz with `factors` (N × K), "
            "and `codes` (N × d) or `messages`"
        )
    found = {name: _matrix(name, arrays[name]) for name in _NAMES[:5] if name in arrays}
    if ("factors_test" in found) != ("codes_test" in found):
        raise InputError("`factors_test` and `codes_test` must both be there, or neither")
    for first, second, axis in (
        ("factors", "codes", 0),
        ("factors", "messages", 0),
        ("factors_test", "codes_test", 0),
        ("factors", "factors_test", 1),
        ("codes", "codes_test", 1),
    ):
        if first in found and second in found:
            ours, theirs = found[first].shape[axis], found[second].shape[axis]
            if ours != theirs:
                size = counted(ours, ("row", "column")[axis])
                raise InputError(f"`{first}` has {size}, and `{second}` has {theirs:,}")
    if (messages := found.get("messages")) is not None:
        _refuse_any("messages", (messages < 0) | (messages % 1 != 0), "a symbol from 0 up")
        messages = messages.astype(np.int64)
    count = found["factors"].shape[1]
    names = _texts(arrays, "factor_names", count) or ("",) * count
    return Codes(
        found["factors"],
        found.get("codes"),
        messages,
        found.get("factors_test"),
        found.get("codes_test"),
        tuple(name or f"factor {number}" for number, name in enumerate(names, 1)),
        _kinds(_texts(arrays, "factor_kinds", count)),
    )


def _matrix(name: str, array: Matrix) -> Matrix:
    if array.dtype.kind not in "biuf":
        raise InputError(f"`{name}` must hold real numbers, not {array.dtype}")
    if array.ndim not in (1, 2) or not array.size:
        raise InputError(f"`{name}` must have one row for each sample; its shape is {array.shape}")
    array = array.reshape(len(array), -1)
    _refuse_any(name, ~np.isfinite(array), "a finite number")
    return array.astype(np.uint8) if array.dtype.kind == "b" else array


def _refuse_any(name: str, wrong: NDArray[np.bool_], wanted: str) -> None:
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(f"`{name}[{row}, {column}]` is not {wanted}")


def _texts(arrays: dict[str, Matrix], name: str, count: int) -> tuple[str, ...] | None:
    if name not in arrays:
        return None
    array = arrays[name]
    if array.dtype.kind not in "SU" or array.size != count:
        raise InputError(f"`{name}` must hold {counted(count, 'string')}, one for each factor")
    return tuple(
        (text.decode(errors="replace") if isinstance(text, bytes) else text).strip()
        for text in array.ravel().tolist()
    )


def _kinds(kinds: tuple[str, ...] | None) -> tuple[str, ...] | None:
    for index, kind in enumerate(kinds or ()):
        if kind.lower() not in KINDS:
            raise InputError(f"`factor_kinds[{index}]` is {kind!r}; choose from {', '.join(KINDS)}")
    return kinds and tuple(kind.lower() for kind in kinds)
