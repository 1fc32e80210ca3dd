"""A library of known functions, each a table over the values 0 … k−1."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, TypeVar

import numpy as np

from explorer.core.errors import InputError
from explorer.core.jobs import Job
from explorer.core.limits import Limit
from explorer.core.text import counted
from explorer.graphs.edits import fresh_id
from explorer.learning.terms import Term
from explorer.learning.values import Values, WholeNumbers, whole

T = TypeVar("T")

VALUES = Limit(1_000, "values")
ARITY = Limit(20, "arguments")
CELLS = Limit(5_000_000, "cells in one table")


@dataclass(frozen=True, eq=False)
class Library:
    """The known functions. Each is a table with one axis of length k for each argument."""

    name: str
    tables: Mapping[str, Values]
    constants: Mapping[str, int] = field(default_factory=dict)
    """By name, the values that may stand as leaves."""

    is_safe: ClassVar[bool] = True

    @classmethod
    def of(cls, name: str, tables: object) -> "Library":
        """Build and check a library, from a nested list or an array for each function's name."""
        if not isinstance(tables, Mapping) or not tables:
            raise InputError("the library must give at least one function's name and table")
        checked: dict[str, Values] = {}
        size = 0
        for function, nested in tables.items():
            if not isinstance(function, str) or function.strip() in ("", "?"):
                raise InputError(f"a function cannot be named {function!r}")
            cells = nested.tolist() if isinstance(nested, np.ndarray) else nested
            if not isinstance(cells, list | tuple) or len(cells) < 2:
                raise InputError(f"{function} must be a list with an entry for each of 2+ values")
            size = size or len(cells)
            VALUES.check(size)
            checked[function] = _table(function, cells, size)
        return cls(name, checked)

    @cached_property
    def size(self) -> int:
        """The number of values, k."""
        return len(next(iter(self.tables.values())))

    @property
    def domain(self) -> WholeNumbers:
        return WholeNumbers(self.size)

    @cached_property
    def arities(self) -> Mapping[str, int]:
        return {name: table.ndim for name, table in self.tables.items()}

    def apply(self, function: str, arguments: Sequence[Any]) -> Any:
        """Apply a function to numbers, or to arrays of them."""
        return self.tables[function][tuple(arguments)]

    apply_to_columns = apply

    def guarded(self, function: Callable[..., Job[T]], *arguments: object) -> Job[T]:
        """Run a job as it is, since looking up a table can do no harm."""
        return function(*arguments)

    def stack(self, functions: Sequence[str]) -> Values:
        return np.stack([self.tables[name] for name in functions])

    def data(self) -> dict[str, Any]:
        return {name: table.tolist() for name, table in self.tables.items()}

    def with_table(self, function: str, table: Values) -> "Library":
        compact = table.astype(np.min_scalar_type(self.size))
        return replace(self, tables={**self.tables, function: compact})

    def with_cell(self, function: str, cell: tuple[int, ...], value: object) -> "Library":
        table = self.tables[function].copy()
        table[cell] = whole(value, self.size, call_text(function, cell))
        return self.with_table(function, table)

    def with_blank(self, arity: int) -> "Library":
        """Append a new function, which returns its first argument."""
        CELLS.check(self.size**arity)
        return self.with_table(fresh_id(self.tables, "t"), np.indices((self.size,) * arity)[0])

    def without(self, function: str) -> "Library":
        if len(self.tables) == 1:
            raise InputError("A library needs at least one function.")
        return replace(self, tables={k: v for k, v in self.tables.items() if k != function})

    def with_definition(self, parameters: Sequence[str], body: Term) -> "Library":
        """Append the table of a composition of these functions."""
        ARITY.check(len(parameters))
        CELLS.check(self.size ** len(parameters))
        shape = (self.size,) * len(parameters)
        leaves = dict(zip(parameters, np.indices(shape, np.uint16, sparse=True), strict=True))
        table = np.broadcast_to(body.value(self.apply, {**self.constants, **leaves}), shape)
        return self.with_table(fresh_id(self.tables, "p"), table)


def call_text(function: str, arguments: Sequence[object]) -> str:
    return f"{function}({', '.join(map(str, arguments))})"


def _table(function: str, nested: Sequence[Any], size: int) -> Values:
    cells: list[Any] = [nested]
    arity = 0

    def place(index: int) -> str:
        steps = np.unravel_index(index, (size,) * arity) if arity else ()
        return function + "".join(f"[{step}]" for step in steps)

    while isinstance(cells[0], list | tuple):
        for index, cell in enumerate(cells):
            if not isinstance(cell, list | tuple) or len(cell) != size:
                found = len(cell) if isinstance(cell, list | tuple) else 0
                raise InputError(
                    f"{place(index)} has {counted(found, 'entry', 'entries')}, "
                    f"but the library has {size} values"
                )
        arity += 1
        ARITY.check(arity)
        CELLS.check(size**arity)
        cells = list(chain.from_iterable(cells))
    try:
        numbers = np.array(array("H", cells))  # quick, and it takes nothing but whole numbers
    except (TypeError, OverflowError):
        numbers = np.array([size])
    if numbers.max() >= size:
        numbers = np.array([whole(cell, size, place(index)) for index, cell in enumerate(cells)])
    return numbers.astype(np.min_scalar_type(size)).reshape((size,) * arity)
