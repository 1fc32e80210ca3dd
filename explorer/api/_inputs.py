"""Turning what a script passes into what the subjects take."""

import sys
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from explorer.core import codes
from explorer.core.arrays import as_array
from explorer.core.codes_file import read_codes
from explorer.core.dag import Dag, Drawing
from explorer.core.errors import InputError
from explorer.core.formats import read_file
from explorer.core.notes import note
from explorer.core.progress import with_progress
from explorer.core.tables import Answers

if TYPE_CHECKING:
    import networkx as nx

    from explorer.groups.group_file import GroupFile
    from explorer.learning.function_library import AnyLibrary
    from explorer.learning.task import CompositionTask

File: TypeAlias = str | PathLike[str]
Data: TypeAlias = File | Mapping[str, Any]
Graph: TypeAlias = "Dag | Drawing | nx.DiGraph | File"


def is_a(thing: object, module: str, name: str) -> bool:
    """Tell whether a thing is of a module's class, without importing that module."""
    return module in sys.modules and isinstance(thing, getattr(sys.modules[module], name))


def plain(thing: Any) -> Any:
    """Turn arrays, tuples and mappings into the lists and dicts that JSON would give."""
    if isinstance(thing, Mapping):
        return {str(key): plain(value) for key, value in thing.items()}
    if isinstance(thing, list | tuple | range):
        return [plain(each) for each in thing]
    return thing.tolist() if hasattr(thing, "tolist") else thing


def drawing_of(graph: Graph, answers: Answers = Answers()) -> Drawing:
    from explorer.graphs.formats.attributes import UNDIRECTED, assemble

    if isinstance(graph, Dag | Drawing):
        return Drawing(graph) if isinstance(graph, Dag) else graph
    if isinstance(graph, str | PathLike):
        read: Drawing = with_progress(read_file(Path(graph), "graphs", answers))
        if read.assumption:
            note(f"{graph}: {read.assumption}")
        return read
    if not is_a(graph, "networkx", "Graph"):
        raise InputError(
            f"a graph is a Dag, a networkx graph or a file, not {type(graph).__name__}"
        )
    if not graph.is_directed():
        raise InputError(UNDIRECTED)
    nodes = [(str(node), given) for node, given in graph.nodes.items()]
    edges = [(str(u), str(v), given) for u, v, given in graph.in_edges(data=True)]
    return assemble(nodes, edges, str(graph.name or "Your graph"))


def group_of(group: Any) -> "GroupFile":
    from explorer.groups import group_file

    if isinstance(group, str | PathLike):
        return group_file.read_or_named(group)
    degrees: list[int] = []

    def in_cycles(given: Any) -> Any:
        """SymPy counts from 0, and its permutations need not be of one size."""
        if is_a(given, "sympy.combinatorics", "Permutation"):
            degrees.append(given.size)
            return "".join(str(tuple(at + 1 for at in it)) for it in given.cyclic_form) or "()"
        if is_a(given, "sympy.combinatorics", "PermutationGroup"):
            return in_cycles(list(given.generators))
        if is_a(given, "sympy", "MatrixBase"):
            return [[int(it) if it.is_Integer else None for it in row] for row in given.tolist()]
        if isinstance(given, Mapping):
            return {key: in_cycles(it) for key, it in given.items()}
        nested = isinstance(given, list | tuple) and given and not isinstance(given[0], int)
        return list(map(in_cycles, given)) if nested else given

    if is_a(group, "sympy.combinatorics", "PermutationGroup"):
        group = [group]
    data = plain(in_cycles({"subgroups": group} if isinstance(group, list | tuple) else group))
    return group_file.parse({"degree": max(degrees), **data} if degrees else data, "Your group")


def task_of(
    task: Data, library: "AnyLibrary | None" = None, answers: Answers = Answers()
) -> "CompositionTask":
    from explorer.learning import task_file

    if isinstance(task, str | PathLike):
        return task_file.read_any(Path(task), library, answers=answers)
    if isinstance(task, Mapping) and isinstance(task.get("library"), Mapping):
        task = {**task, "library": plain(task["library"])}
    return task_file.parse(task, "Your task", library)


def library_of(library: Data | None) -> "AnyLibrary | None":
    from explorer.learning import task_file

    if isinstance(library, str | PathLike):
        return with_progress(task_file.find_library(Path(library)))
    return None if library is None else task_file.library_of(plain(library), "Your library")


def codes_of(given: Data, answers: Answers = Answers()) -> codes.Codes:
    if isinstance(given, str | PathLike):
        return read_codes(Path(given), answers)
    if not isinstance(given, Mapping):
        raise InputError(
            f'expected a file or {{"factors": …, "codes": …}}, not {type(given).__name__}'
        )
    if isinstance(layers := given.get("codes"), Mapping) and layers:
        named = {f"{codes.LAYER}{name}": it for name, it in layers.items()}
        given = {**given, **named, "codes": list(layers.values())[-1]}
    try:
        arrays = {key: np.asarray(as_array(it)) for key, it in given.items() if it is not None}
    except ValueError as error:
        raise InputError(f"the rows of an array differ in length ({error})") from error
    return codes.codes_of(arrays)
