"""The task file, and examples and libraries in files of their own."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from explorer.core.atomic import write_text
from explorer.core.dag import Dag
from explorer.core.errors import InputError, about
from explorer.core.jobs import Job, Progress
from explorer.core.notes import note
from explorer.core.tables import SUFFIXES, Answers
from explorer.core.text import read_json, read_text, refuse_near_misses
from explorer.learning import builtin, composition, examples_file, tables_file
from explorer.learning.function_library import AnyLibrary, with_constants
from explorer.learning.library import Library
from explorer.learning.task import CompositionTask, checked_example, checked_row
from explorer.learning.values import Domain, Values

_KEYS = ("library", "constants", "examples", "queries", "structure")
_SYNONYMS = {"query": "queries", "lib": "library", "struct": "structure"}
_TYPED_VALUE = re.compile(
    r"""'[^']*'|"[^"]*"|[(\[](?:[^()\[\]]|[(\[][^()\[\]]*[)\]])*[)\]]|[^\s,;]+"""
)


def read(path: Path) -> CompositionTask:
    with about(path):
        return parse(read_json(path), path.stem)


def read_any(
    path: Path, library: AnyLibrary | None, constants: object = None, answers: Answers = Answers()
) -> CompositionTask:
    """Read a task or a table of examples. A library or constants that are given replace its own."""
    with about(path):
        if path.suffix.lower() not in SUFFIXES or read_text(path).lstrip()[:1] == "{":
            return parse(read_json(path), path.stem, library, constants)
        examples = examples_file.read(path, answers)
        if library is None:
            library = examples.library_like()
            note(f"{path}: no library was given, so the functions are those of {library.name}.")
        return examples.task(library if constants is None else with_constants(library, constants))


def parse(
    data: object, name: str = "Task", library: AnyLibrary | None = None, constants: object = None
) -> CompositionTask:
    fields = _fields(data)
    refuse_near_misses(fields, _KEYS, _SYNONYMS)
    if library is None and "library" not in fields:
        raise InputError('a task is a JSON object with "library" and "examples"')
    library = library or library_of(fields["library"], name)
    if (constants := fields.get("constants") if constants is None else constants) is not None:
        library = with_constants(library, constants)
    examples, queries = _examples(fields), _list(fields, "queries")
    for number, query in enumerate(queries, 1):
        if not _is_sequence(query):
            raise InputError(f"query {number} must be a list of input values")
    text = fields.get("structure") or ""
    if not isinstance(text, str):
        raise InputError('the structure must be text, such as "?(?(x0,x1),x2)"')
    widths = [len(row) - 1 for row in examples] or [len(row) for row in queries]
    named = [int(digits) + 1 for digits in re.findall(r"\bx(\d{1,4})\b", text)]
    width = int(np.bincount(widths).argmax()) if widths else max(named, default=0)
    if not width:
        raise InputError("the task has no examples with inputs")
    inputs, domain = [f"x{number}" for number in range(width)], library.domain
    asked = [checked_row(row, inputs, domain, f"query {n}") for n, row in enumerate(queries, 1)]
    rows = _checked(examples, inputs, domain)
    structure = _structure(text, inputs, library) if text.strip() else None
    return CompositionTask(library, inputs, rows, domain.as_rows(asked, width), structure, name)


def library_of(given: object, name: str) -> AnyLibrary:
    """Take a registered library's name, or a table or a Python function for each name."""
    return builtin.named(given) if isinstance(given, str) else builtin.from_entries(name, given)


def _fields(data: object) -> dict[str, Any]:
    pairs = data.items() if isinstance(data, Mapping) else ()
    return {str(key).strip().lower(): its for key, its in pairs}


def _is_sequence(thing: object) -> bool:
    return isinstance(thing, list | tuple | range) or getattr(thing, "ndim", 0) > 0


def _list(fields: dict[str, Any], key: str) -> list[Any]:
    if _is_sequence(found := fields.get(key)):
        return list(fields[key])
    if found:
        raise InputError(f'"{key}" must be a list')
    return []


def _examples(fields: dict[str, Any]) -> list[list[object]]:
    rows = []
    for number, example in enumerate(_list(fields, "examples"), 1):
        match _fields(example):
            case {"x": x, "y": y} if _is_sequence(x):
                rows.append([*x, y])
            case _:
                raise InputError(f'example {number} must have the form {{"x": [0, 1], "y": 1}}')
    return rows


def _checked(examples: list[list[object]], inputs: Sequence[str], domain: Domain) -> Values:
    rows = [checked_example(it, inputs, domain, f"example {n}") for n, it in enumerate(examples, 1)]
    return domain.as_rows(rows, len(inputs) + 1)


def _structure(text: str, inputs: Sequence[str], library: AnyLibrary) -> Dag:
    try:
        structure = composition.parse(text, inputs, library.constants)
        composition.options(structure, library)
    except InputError as error:
        raise InputError(f"structure: {error}") from error
    return structure


def write(task: CompositionTask, path: Path) -> None:
    library, plain = task.library, task.library.domain.plain
    if not isinstance(library, Library) and builtin.is_own(library):
        raise InputError("A task file cannot hold Python functions. Save the examples as CSV.")
    data: dict[str, Any] = {
        "library": library.data() if isinstance(library, Library) else library.name,
        "examples": [{"x": [*map(plain, x)], "y": plain(y)} for *x, y in task.examples.tolist()],
        "queries": [[*map(plain, row)] for row in task.queries.tolist()],
    }
    if library.constants or not library.is_safe:
        data["constants"] = [*map(plain, library.constants.values())]
    if task.structure is not None:
        ids = {name: f"n{number}" for number, name in enumerate(task.structure.nodes)}
        ids |= {name: name for name in library.constants}
        ids |= {name: f"x{number}" for number, name in enumerate(task.inputs)}
        nodes = {
            ids[name]: node._replace(arguments=tuple(ids[each] for each in node.arguments))
            for name, node in task.structure.nodes.items()
        }
        data["structure"] = composition.text_of(Dag(nodes))
    write_text(path, json.dumps(data) + "\n")


def typed_values(text: str, domain: Domain) -> list[Any]:
    """Read a line such as `0 3 1 → 2`, or `'a b', (1, 2) -> 2.5`, for `domain` to check."""
    if type(domain) is not Domain:
        return [cell for cell in re.split(r"->|=>|[\s,;:=→()\[\]]", text) if cell]
    cells = (it for it in _TYPED_VALUE.findall(text) if it not in ("->", "=>", "→", "="))
    return [domain.from_cells([cell], [""])[0] for cell in cells]


def typed_example(text: str, inputs: Sequence[str], domain: Domain) -> Values:
    if not (cells := typed_values(text, domain)):
        raise InputError("Type a value for each input, and then y.")
    return domain.as_rows([checked_example(cells, inputs, domain, "This example")], len(inputs) + 1)


def read_examples(path: Path, inputs: Sequence[str], domain: Domain) -> Values:
    """Read a task file's examples, or a table with a column for each input and then one for y."""
    with about(path):
        if path.suffix.lower() != ".json":
            return examples_file.read(path, inputs=inputs).values(domain)
        data = read_json(path)
        found = _examples(_fields({"examples": data} if isinstance(data, list) else data))
        if not found:
            raise InputError("the file holds no examples")
        return _checked(found, inputs, domain)


def read_library(path: Path) -> Job[AnyLibrary]:
    """Read tables from JSON or from a table, or run a Python file for its functions."""
    yield Progress()
    with about(path):
        if path.suffix.lower() == ".py":
            return (yield from builtin.from_python_file(path))
        if path.suffix.lower() != ".json":
            return tables_file.read(path)
        fields = _fields(data := read_json(path))
        if not isinstance(fields.get("library"), dict | str):
            return Library.of(path.stem, data)
        library = library_of(fields["library"], path.stem)
        return with_constants(library, fields["constants"]) if "constants" in fields else library


def find_library(given: str | Path) -> Job[AnyLibrary]:
    """Read a library's file, or else take the registered library of this name."""
    path = Path(given)
    if path.suffix or path.exists():
        return (yield from read_library(path))
    return builtin.named(str(given))
