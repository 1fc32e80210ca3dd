"""Codes: the generating factors of samples, and what an encoder made of each sample."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import InputError
from explorer.core.notes import note
from explorer.core.text import counted

KINDS = ("categorical", "ordered", "cyclic")
CONTENT = "content"
"""A further kind, for a column that says which source a sample shows, such as a photograph."""
LAYER = "layer "
"""For `codes_of`, what comes before the name of each of several layers."""
_MATRICES = ("factors", "codes", "messages", "factors_test", "codes_test")
NAMES = (*_MATRICES, "factor_names", "factor_kinds")
"""The arrays that `codes_of` takes."""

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
    content: tuple[int, ...] = ()
    """The columns that the file calls content. Their kind is categorical."""
    layers: Mapping[str, Matrix] = field(default_factory=dict)
    """By name, the codes of several layers, of which `codes` is the last."""

    @property
    def kinds(self) -> tuple[str, ...]:
        """Each factor's kind, which may be `CONTENT`."""
        known = self.factor_kinds or ("ordered",) * len(self.factor_names)
        return tuple(CONTENT if at in self.content else it for at, it in enumerate(known))

    def with_kinds(self, kinds: Sequence[str]) -> "Codes":
        plain = tuple("categorical" if it == CONTENT else it for it in kinds)
        content = tuple(at for at, it in enumerate(kinds) if it == CONTENT)
        return replace(self, factor_kinds=plain, content=content)

    def without_content(self) -> "Codes":
        """Drop the columns that only say which rows share a source, since they are no factors."""
        if not (kept := [at for at in range(len(self.factor_names)) if at not in self.content]):
            raise InputError("every column is content, so there is no factor")
        return replace(
            self,
            factors=self.factors[:, kept],
            factors_test=None if self.factors_test is None else self.factors_test[:, kept],
            factor_names=tuple(self.factor_names[at] for at in kept),
            factor_kinds=self.factor_kinds and tuple(self.factor_kinds[at] for at in kept),
            content=(),
        )

    def sources(self) -> Matrix | None:
        """Number each row by its content, if any column gives that."""
        columns = self.factors[:, list(self.content)]
        return np.unique(columns, axis=0, return_inverse=True)[1].ravel() if self.content else None

    def about_zeros(self) -> str:
        """Say how many symbols are dropped because a 0 stands before them, if any are."""
        if self.messages is None:
            return ""
        symbols = self.messages != 0
        dropped = int(symbols.sum() - np.logical_and.accumulate(symbols, axis=1).sum())
        if not dropped:
            return ""
        return f"A 0 ends a message, which drops {counted(dropped, 'symbol')} after one."

    def keeping_zeros(self) -> "Codes":
        """Count the symbols from 1, so that none ends a message."""
        return self if self.messages is None else replace(self, messages=self.messages + 1)

    def with_zeros(self, kept: bool) -> "Codes":
        """Keep the zeros as symbols, or else note what they drop and how to keep that."""
        if not kept and (dropped := self.about_zeros()):
            note(f"{dropped} If 0 is a symbol, give --keep-zeros (in a script, keep_zeros=True).")
        return self.keeping_zeros() if kept else self


def codes_of(arrays: Mapping[str, Matrix]) -> Codes:
    if "factors" not in arrays or not arrays.keys() & {"codes", "messages"}:
        absent = "factors" if "factors" not in arrays else "codes"
        raise InputError(
            f"`{absent}` is missing; codes need `factors` (N × K), "
            "and `codes` (N × d) or `messages`"
        )
    arrays, worded = _numbered(_flattened_grid(arrays))
    found = {name: _matrix(name, arrays[name]) for name in _MATRICES if name in arrays}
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
    kinds = _kinds(_texts(arrays, "factor_kinds", count))
    if kinds is None and any(worded):
        kinds = tuple("categorical" if it else "ordered" for it in worded)
        note(
            "Factors of words were taken as categorical"
            + (", the others as ordered." if not all(worded) else ".")
        )
    layers = {
        k.removeprefix(LAYER): _matrix(k, it) for k, it in arrays.items() if k.startswith(LAYER)
    }
    for name, layer in layers.items():
        if len(layer) != len(found["factors"]):
            raise InputError(
                f"the layer {name} has {counted(len(layer), 'row')}, unlike the factors"
            )
    codes = Codes(
        found["factors"],
        found.get("codes"),
        messages,
        found.get("factors_test"),
        found.get("codes_test"),
        tuple(name or f"factor {number}" for number, name in enumerate(names, 1)),
        None,
        layers=layers,
    )
    return codes.with_kinds(kinds) if kinds else codes


def _flattened_grid(arrays: Mapping[str, Matrix]) -> Mapping[str, Matrix]:
    """Make rows of factors and codes that both have an axis for each factor, or for batches."""
    samples = arrays["factors"].shape[:-1]
    others = {name: arrays[name] for name in ("codes", "messages") if name in arrays}
    if len(samples) < 2 or any(it.shape[: len(samples)] != samples for it in others.values()):
        return arrays
    if not (count := math.prod(samples)):
        return arrays
    note(f"The first axes, {' × '.join(map(str, samples))}, were taken as {count:,} samples.")
    gridded = {"factors": arrays["factors"], **others}
    return {
        **arrays,
        **{k: it.reshape(count, *it.shape[len(samples) :]) for k, it in gridded.items()},
    }


def _numbered(arrays: Mapping[str, Matrix]) -> tuple[Mapping[str, Matrix], list[bool]]:
    """Number the words of factors that are strings, and say which factors have words."""
    parts = {name: arrays[name] for name in ("factors", "factors_test") if name in arrays}
    if any(it.dtype.kind not in "SU" or not it.size or not it.ndim for it in parts.values()):
        return arrays, []
    parts = {name: it.reshape(len(it), -1) for name, it in parts.items()}
    if len({it.shape[1] for it in parts.values()}) > 1:
        raise InputError("`factors` and `factors_test` differ in their number of columns")
    columns, worded = [], []
    for column in np.vstack(list(parts.values())).T:
        try:
            columns.append(column.astype(float))
            worded.append(False)
        except ValueError:
            columns.append(np.unique(column, return_inverse=True)[1])
            worded.append(True)
    numbers = np.split(np.column_stack(columns), [len(parts["factors"])])
    return {**arrays, **dict(zip(parts, numbers, strict=False))}, worded


def _matrix(name: str, array: Matrix) -> Matrix:
    if array.dtype.kind not in "biuf":
        raise InputError(f"`{name}` must hold real numbers, not {array.dtype}")
    if not array.ndim or not array.size:
        raise InputError(f"`{name}` must have one row for each sample; its shape is {array.shape}")
    if sum(size > 1 for size in array.shape[1:]) > 1:
        each = " × ".join(map(str, array.shape[1:]))
        if name == "messages":
            raise InputError(f"each message is {each}; give its symbols, as argmax(-1) does")
        note(f"Each sample's {each} numbers in `{name}` were flattened into one row.")
    array = array.reshape(len(array), -1)
    _refuse_any(name, ~np.isfinite(array), "a finite number")
    return array.astype(np.uint8) if array.dtype.kind == "b" else array


def _refuse_any(name: str, wrong: NDArray[np.bool_], wanted: str) -> None:
    if wrong.any():
        row, column = np.unravel_index(wrong.argmax(), wrong.shape)
        raise InputError(f"`{name}[{row}, {column}]` is not {wanted}")


def _texts(arrays: Mapping[str, Matrix], name: str, count: int) -> tuple[str, ...] | None:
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
        if kind.lower() not in (*KINDS, CONTENT):
            choices = ", ".join((*KINDS, CONTENT))
            raise InputError(f"`factor_kinds[{index}]` is {kind!r}; choose from {choices}")
    return kinds and tuple(kind.lower() for kind in kinds)
