"""The libraries that ship, and building one that is registered, given or in a Python file."""

import inspect
from collections.abc import Mapping
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import numpy as np

from explorer.core.errors import InputError
from explorer.core.jobs import Job
from explorer.core.plugins import registry
from explorer.core.text import listed, read_text
from explorer.learning import library_file, watchdog
from explorer.learning.figures import Figures
from explorer.learning.function_library import (
    AnyLibrary,
    FunctionLibrary,
    Origin,
    as_functions,
    with_constants,
)
from explorer.learning.library import Library
from explorer.learning.values import Values

SHIPPED_FILES = ("Figures", "Arithmetic", "Strings")


def latin_squares(values: int = 5, count: int = 8, seed: int = 0) -> dict[str, Values]:
    """Binary functions that permute the values in each argument: shuffled addition tables."""
    random = np.random.default_rng(seed)

    def square() -> Values:
        rows, columns, symbols = (random.permutation(values) for _ in range(3))
        return symbols[(rows[:, None] + columns) % values]

    return {name: square() for name in ascii_uppercase[:count]}


def boolean_gates() -> dict[str, Any]:
    return {"AND": [[0, 0], [0, 1]], "OR": [[0, 1], [1, 1]], "NOT": [1, 0]}


def lookup_tables(values: int = 8, count: int = 8, seed: int = 0) -> dict[str, Values]:
    """Unary permutations."""
    random = np.random.default_rng(seed)
    return {f"t{number + 1}": random.permutation(values) for number in range(count)}


@cache
def shipped_file(name: str) -> FunctionLibrary:
    source = (files("explorer.learning.libraries") / f"{name.lower()}.py").read_text("utf-8")
    functions, constants = library_file.run(source, "")
    kind = Figures if name == "Figures" else FunctionLibrary
    library = kind(name, library_file.arities_of(functions), "built-in", source)
    return with_constants(library, constants)


figures, arithmetic, strings = (partial(shipped_file, name) for name in SHIPPED_FILES)


def from_python_file(path: Path) -> Job[FunctionLibrary]:
    """Run a Python file in a worker process, to learn which functions it has."""
    source, place = read_text(path), str(path.resolve())
    arities, constants = yield from watchdog.watched_apart(
        [], library_file.inspect_file, source, place
    )
    return with_constants(FunctionLibrary(path.name, arities, "file", source, place), constants)


def from_entries(name: str, entries: object, origin: Origin = "script") -> AnyLibrary:
    """Build a library from a table or a Python function for each name."""
    if not (isinstance(entries, Mapping) and any(map(callable, entries.values()))):
        return Library.of(name, entries)
    functions = as_functions(name, entries)
    given = functions if origin == "script" else {}
    return FunctionLibrary(name, library_file.arities_of(functions), origin, given=given)


def takes_values(name: str) -> bool:
    """Whether the registered library can be built over any number of values."""
    known = registry().function_libraries
    return name in known and "values" in inspect.signature(known[name].load()).parameters


def is_own(library: AnyLibrary) -> bool:
    """Tell whether a library has the user's own functions, which choosing another would lose."""
    if isinstance(library, FunctionLibrary):
        return library.origin in ("file", "script") or bool(library.definitions)
    if library.name not in registry().function_libraries:
        return True
    fresh = registered(library.name, library.size)
    tables = fresh.tables if isinstance(fresh, Library) else {}
    return any(not np.array_equal(its, tables.get(k, ())) for k, its in library.tables.items())


def registered(name: str, values: int | None = None) -> AnyLibrary:
    build = registry().function_libraries[name]
    built = build(values=values) if values and takes_values(name) else build()
    return built if isinstance(built, FunctionLibrary) else from_entries(name, built, "plugin")


def named(name: str) -> AnyLibrary:
    """Find a registered library by its name, in capitals or not."""
    known = list(registry().function_libraries.entries)
    alike = [each for each in known if each.lower() == name.strip().lower()]
    if not alike:
        raise InputError(f"there is no library named {name[:40]!r}; there are {listed(known, 12)}")
    return registered(name if name in alike else alike[0])
