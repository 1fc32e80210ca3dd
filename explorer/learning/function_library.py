"""A library of Python functions, over any values."""

import ast
import hashlib
import inspect
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar

import numpy as np

from explorer.core.errors import InputError
from explorer.core.jobs import Job
from explorer.core.limits import Limit
from explorer.core.plugins import registry
from explorer.graphs.edits import fresh_id
from explorer.learning import library_file, watchdog
from explorer.learning.library import Library
from explorer.learning.terms import Term
from explorer.learning.values import UNDEFINED, Domain, Values
from explorer.learning.watchdog import CALL, IDLE

T = TypeVar("T")
Functions = Mapping[str, Callable[..., Any]]
Origin = Literal["built-in", "plugin", "file", "script"]

_CONSTANTS = Limit(500, "constants")
_LARGEST_VALUE, _LARGEST_NUMBER = 2**24, 2**4096  # bytes, and a magnitude


class Definition(NamedTuple):
    """A function that is a composition of earlier ones."""

    parameters: tuple[str, ...]
    body: Term


@dataclass(frozen=True, eq=False)
class FunctionLibrary:
    """The functions' names and where they are, so that they can be shown without being run."""

    name: str
    primitives: Mapping[str, int]
    """By name, how many arguments each Python function takes."""
    origin: Origin
    source: str = ""
    path: str = ""
    """The text of a library file, and where the user's was read."""
    given: Functions = field(default_factory=dict)
    """A script's functions."""
    constants: Mapping[str, Any] = field(default_factory=dict)
    """By name, the values that may stand as leaves."""
    definitions: Mapping[str, Definition] = field(default_factory=dict)

    domain: ClassVar[Domain] = Domain()
    is_safe: ClassVar[bool] = False
    """Whether its functions can be called anywhere, and not only within `guarded`."""

    @cached_property
    def arities(self) -> Mapping[str, int]:
        defined = {name: len(it.parameters) for name, it in self.definitions.items()}
        return {**self.primitives, **defined}

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.source.encode(errors="replace")).hexdigest()

    def functions(self) -> Functions:
        """Return the Python functions. For a file this runs it, once in each process."""
        if self.source:
            return library_file.run(self.source, self.path).functions
        if self.origin == "plugin":
            return _of_plugin(self.name)
        if not self.given:
            raise InputError("these functions came from a script, and a project cannot save them")
        return self.given

    def guarded(self, function: Callable[..., Job[T]], *arguments: object) -> Job[T]:
        """Run a job that calls these functions, where one that runs away can be stopped."""
        if self.is_safe:
            return function(*arguments)
        run = watchdog.watched_here if self.origin == "script" else watchdog.watched_apart
        return run(list(self.primitives), function, *arguments)

    def call_each(self, function: str, rows: Iterable[Sequence[Any]]) -> Iterator[Any]:
        """Yield a Python function's value for each row of arguments, or `UNDEFINED`."""
        call, note = self.functions()[function], CALL.note
        number = list(self.primitives).index(function) + 1
        for arguments in rows:
            note[1] += 1
            note[0] = number
            try:
                value = call(*arguments)
            except MemoryError:
                raise watchdog.Stopped(function, watchdog.TOO_LARGE, arguments).error() from None
            except watchdog.Stopped as stopped:
                stopped.arguments = arguments
                raise
            except (Exception, SystemExit):
                value = UNDEFINED
            note[0] = IDLE
            if type(value) is int:
                yield value if -_LARGEST_NUMBER < value < _LARGEST_NUMBER else UNDEFINED
            else:
                yield value if _is_usable(value) else UNDEFINED

    def call(self, function: str, arguments: Sequence[Any]) -> Any:
        with np.errstate(all="ignore"):
            return next(self.call_each(function, [copies(arguments)]))

    def apply(self, function: str, arguments: Sequence[Any]) -> Any:
        """Apply a function to one value for each argument."""
        if any(each is UNDEFINED for each in arguments):
            return UNDEFINED
        if definition := self.definitions.get(function):
            leaves = dict(zip(definition.parameters, arguments, strict=True))
            return definition.body.value(self.apply, {**self.constants, **leaves})
        return self.call(function, arguments)

    def apply_to_columns(self, function: str, columns: Sequence[Values]) -> Values:
        results = [[self.apply(function, row)] for row in zip(*columns, strict=True)]
        return self.domain.as_rows(results, 1)[:, 0]

    def with_definition(self, parameters: Sequence[str], body: Term) -> Self:
        """Return the library with one more function, last."""
        library_file.ARGUMENTS.check(len(parameters))
        added = {fresh_id(self.arities, "p"): Definition(tuple(parameters), body)}
        return replace(self, definitions={**self.definitions, **added})

    def describe(self, function: str) -> str:
        """Give a function's signature, and say what it does as far as its source tells."""
        if definition := self.definitions.get(function):
            return f"{function}({', '.join(definition.parameters)}) = {definition.body.text()}"
        node, arity = self._written.get(function), self.primitives[function]
        names = [it.arg for it in node.args.posonlyargs + node.args.args] if node else []
        names = names if len(names) >= arity else list("abcdefgh")
        text = ((node and ast.get_docstring(node)) or "").partition("\n")[0]
        return f"{function}({', '.join(names[:arity])}){': ' * bool(text)}{text}"

    @cached_property
    def _written(self) -> Mapping[str, ast.FunctionDef]:
        return library_file.definitions_in(self.source)


AnyLibrary = Library | FunctionLibrary
L = TypeVar("L", bound=AnyLibrary)


def copies(arguments: Sequence[Any]) -> list[Any]:
    """Copy what a function could change in place."""
    return [it.copy() if isinstance(it, np.ndarray | list | dict | set) else it for it in arguments]


def _is_usable(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    if value is None or inspect.isgenerator(value):
        return False
    return getattr(value, "nbytes", sys.getsizeof(value)) <= _LARGEST_VALUE


def as_functions(name: str, entries: Mapping[str, Any]) -> Functions:
    """Make a Python function of each entry of the library `name` that is a table."""
    return {
        function: entry if callable(entry) else _looking_up(Library.of(name, {function: entry}))
        for function, entry in entries.items()
    }


def _looking_up(library: Library) -> Any:
    """Turn a library's one table into a function, so that it can stand among others."""
    (table,) = library.tables.values()

    def look_up(*arguments: int) -> int | None:
        return (
            int(table[arguments]) if all(type(it) is int and it >= 0 for it in arguments) else None
        )

    kind = inspect.Parameter.POSITIONAL_ONLY
    parameters = [inspect.Parameter(f"x{axis}", kind) for axis in range(table.ndim)]
    vars(look_up)["__signature__"] = inspect.Signature(parameters)
    return look_up


@cache
def _of_plugin(name: str) -> Functions:
    functions = as_functions(name, registry().function_libraries[name]())
    watchdog.limit_memory()
    return functions


def with_constants(library: L, constants: object) -> L:
    """Return the library with these constants, each named as Python writes it.

    Those that one of its definitions uses are kept.
    """
    if not isinstance(constants, list | tuple | range | np.ndarray):
        raise InputError("the constants must be a list")
    _CONSTANTS.check(len(constants))
    definitions = library.definitions.values() if isinstance(library, FunctionLibrary) else ()
    used = {leaf for each in definitions for leaf in each.body.leaves()}
    named = {name: value for name, value in library.constants.items() if name in used}
    for number, given in enumerate(constants, 1):
        text = library.domain.text(value := library.domain.checked(given, f"constant {number}"))
        short = len(text) <= 16 and not text[0].islower() and "␣" not in text
        text = text.replace(" ", "␣") if isinstance(value, str) else text  # needs no more quotes
        named[text if short else fresh_id(named, "constant")] = value
    return replace(library, constants=named)
