"""Reading codes as people save them: in a table, in a file of arrays, or in two .npy files."""

import re
from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path

import numpy as np

from explorer.core import arrays, tables
from explorer.core.arrays import Shape, read_arrays, shapes_of
from explorer.core.codes import CONTENT, LAYER, NAMES, Codes, Matrix, codes_of
from explorer.core.errors import InputError
from explorer.core.notes import note, reading
from explorer.core.tables import Answers, DataTable, UnclearError, read_table, split
from explorer.core.tables.cells import KIND_IN_HEADING, MISSING, NUMERIC, category
from explorer.core.tables.reader import positions
from explorer.core.text import listed, read_text

SUFFIXES = (*arrays.SUFFIXES, *tables.SUFFIXES)

_ARRAYS = {"factor": "factors", "code": "codes", "message": "messages"}
# For each role, the names that people give its array. An earlier one wins over a later one.
_USUAL = {
    "factor": (
        "factors?",
        "latents_classes",
        "latents_values",
        "labels?|ys?|targets?|attributes?|meanings?|ground_truth|gt",
    ),
    "code": (
        "codes?",
        "mus?|z_?means?|z_?mu|means?",
        "zs?|latents?|embeddings?|representations?|reps?|features?|encodings?",
    ),
    "message": ("messages?|msgs?",),
}
_LAYER = re.compile(r"codes[_/.-].+|(.*[_/.-])?(layer|block|stage)s?[_/.-]?\d.*", re.IGNORECASE)
_PART = re.compile(r"(?:^|[_/.-])(train|test)(?:$|[_/.-])")


def holds_codes(location: object) -> bool:
    """Tell whether what was given as a model is a file of codes instead."""
    return isinstance(location, str | PathLike) and str(location).lower().endswith(SUFFIXES)


def read_codes(path: Path, answers: Answers = Answers()) -> Codes:
    with reading(path):
        if path.suffix.lower() in tables.SUFFIXES:
            return _from_table(read_table(split(read_text(path)), ["codes"], answers))
        shapes = shapes_in(path)
        roles = _answered(path, shapes, answers)
        sources = _sources(roles, shapes)
        names = {name for its in sources.values() for name in its}
        if path.suffix.lower() == ".npy":
            files = {name: path.parent / f"{name}.npy" for name in names} | {path.stem: path}
            found = {name: read_arrays(files[name]).popitem()[1] for name in names}
            note(f"Read together: {listed([files[name].name for name in sorted(names)])}.")
        else:
            found = read_arrays(path, names)
            if unused := [name for name in shapes if name not in names]:
                note(f"Not used: {listed(unused)}.")
        return _from_arrays(sources, found)


# Files of arrays


def shapes_in(path: Path) -> dict[str, Shape]:
    """List a file's arrays. An .npy comes with those beside it that have as many rows."""
    shapes = shapes_of(path)
    if path.suffix.lower() != ".npy":
        return shapes
    rest = _without_role(path.stem)
    for other in sorted(path.parent.glob("*.npy"))[:200]:
        try:
            (shape,) = shapes_of(other).values()
        except (InputError, ValueError):
            continue
        belongs = other.stem in NAMES or _without_role(other.stem) == rest
        if belongs or shape[:1] == next(iter(shapes.values()))[:1]:
            shapes[other.stem] = shape
    return shapes


def is_one_of_a_pair(path: Path) -> bool:
    """Say whether an .npy holds codes or factors, with the other half beside it."""
    roles = _paired(path, shapes_in(path))
    return not path.with_suffix(".txt").is_file() and len(set(roles.values())) > 1


def _without_role(name: str) -> str:
    """Take the role out of a name, so that "run3_codes" and "run3_factors" both give "run3"."""
    usual = "|".join(pattern for patterns in _USUAL.values() for pattern in patterns)
    bare = _PART.sub("_", name.lower())
    return re.sub(rf"(?<![a-z])({usual})(?![a-z])|[_.-]", "", bare)


def roles_by_name(names: Collection[str]) -> dict[str, str]:
    """Give each role to the array with the most usual name for it, unless two are as usual."""
    layers = [it for it in names if _LAYER.fullmatch(it) and not _PART.search(it.lower())]
    roles = dict.fromkeys(layers, "code") if len(layers) > 1 and "codes" not in names else {}
    for role, patterns in _USUAL.items():
        if role in roles.values():
            continue
        for pattern in patterns:
            fits = re.compile(rf"(.*[_/.-])?({pattern})([_.-]?\d+)?", re.IGNORECASE).fullmatch
            seen = [
                it for it in names if it not in roles and "test" not in _PART.findall(it.lower())
            ]
            found = [it for it in seen if fits(_PART.sub("_", it).strip("_"))]
            exact = [it for it in found if re.fullmatch(pattern, it, re.IGNORECASE)]
            if len(exact or found) == 1:
                roles[(exact or found)[0]] = role
            if found:
                break
    return roles


def _paired(path: Path, shapes: Mapping[str, Shape]) -> dict[str, str]:
    """Find the roles among the arrays that are named like this .npy, or have a role's bare name."""
    rest = _without_role(path.stem)
    roles = roles_by_name([name for name in shapes if _without_role(name) == rest])
    if path.stem not in roles:
        return {}
    if "factor" in roles.values():
        return roles
    shared = roles_by_name([name for name in shapes if not _without_role(name)])
    return {name: role for name, role in shared.items() if role == "factor"} | roles


def best_guess(shapes: Mapping[str, Shape]) -> dict[str, str]:
    """Where names do not tell, take the narrowest array as the factors and the widest as codes."""
    roles = roles_by_name(shapes)
    rest = sorted(
        (it for it in shapes if shapes[it] and it not in {*roles, *NAMES}),
        key=lambda it: np.prod(shapes[it]),
    )
    if rest and not {"code", "message"} & set(roles.values()):
        roles[rest.pop()] = "code"
    if rest and "factor" not in roles.values():
        roles[rest[0]] = "factor"
    return roles


def _answered(path: Path, shapes: dict[str, Shape], answers: Answers) -> dict[str, str]:
    given = {}
    for role, column in answers.columns:
        if role not in _ARRAYS:
            raise InputError(f"an array cannot be {role}; the roles are {listed(list(_ARRAYS))}")
        name = str(column).removesuffix(".npy") if isinstance(column, str) else column
        if path.suffix.lower() == ".npy" and (path.parent / f"{name}.npy").is_file():
            given[str(name)] = role
        else:
            given |= {list(shapes)[at]: role for at in positions(name, list(shapes))}
    guessed = _paired(path, shapes) if path.suffix.lower() == ".npy" else roles_by_name(shapes)
    if path.suffix.lower() == ".npy" and given and path.stem not in {*given, *guessed}:
        guessed[path.stem] = "code" if "factor" in given.values() else "factor"
    kept = {} if answers.kind and given else guessed
    roles = {name: role for name, role in kept.items() if role not in given.values()} | given
    if "factor" in roles.values() and len(set(roles.values())) > 1:
        renamed = [
            f"`{name}` as {_ARRAYS[role]}"
            for name, role in roles.items()
            if name not in given and name != _ARRAYS[role]
        ]
        if renamed:
            note(f"Read {listed(renamed)}.")
        return roles
    absent = "codes" if "factor" in roles.values() else "factors"
    there = listed([f"`{name}`" for name in shapes], 10) or "none"
    doubt = f"`{absent}` is missing, and the arrays are {there}"
    if path.suffix.lower() == ".npy":
        doubt = "an .npy holds one array, and codes need a second file with their factors"
    best = {role: name for name, role in best_guess(shapes).items()}
    raise UnclearError.because(doubt, {it: best.get(it, "NAME") for it in ("factor", "code")})


def _sources(roles: Mapping[str, str], shapes: Collection[str]) -> dict[str, list[str]]:
    """Say which of the file's arrays make up each array of `Codes`, the test items' too."""
    sources = {name: [name] for name in NAMES if name in shapes and name not in _ARRAYS.values()}
    for role, target in _ARRAYS.items():
        if names := [name for name, its in roles.items() if its == role]:
            sources[target] = names
    twins = {}
    for target in ("factors", "codes"):
        for name in sources.get(target, [])[:1]:
            spelt = (name.replace("train", "test"), f"{name}_test", f"test_{name}")
            twins[f"{target}_test"] = [it for it in spelt if it != name and it in shapes][:1]
    if len(twins) == 2 and all(twins.values()):
        sources |= twins
    return sources


def _from_arrays(sources: Mapping[str, list[str]], found: Mapping[str, Matrix]) -> Codes:
    made = {target: found[names[0]] for target, names in sources.items()}
    for target, names in sources.items():
        if target == "codes" and len(names) > 1 and all(found[it].ndim > 1 for it in names):
            ordered = sorted(names, key=lambda it: re.sub(r"\d+", lambda n: n[0].zfill(9), it))
            made |= {LAYER + re.sub(r"^codes[_/.-]", "", it): found[it] for it in ordered}
            made[target] = found[ordered[-1]]
            note(f"The codes are {len(names)} layers. The metrics use the last, `{ordered[-1]}`.")
        elif len(names) > 1:  # such as an array for each factor
            if len({found[name].shape[:1] for name in names}) > 1 or not found[names[0]].size:
                raise InputError(f"{listed(names)} differ in their number of rows")
            parts = [found[name].reshape(len(found[name]), -1) for name in names]
            made[target] = np.hstack(parts)
            if target == "factors" and made[target].shape[1] == len(names):
                made["factor_names"] = np.array(names)
    return codes_of(made)


# Tables


def _from_table(table: DataTable) -> Codes:
    table.check_width()
    factors, groups = table.having("factor"), table.having("group")
    factors += groups
    said = [KIND_IN_HEADING.fullmatch(table.headings[at]) for at in factors]
    names = [it[1] if it else table.headings[at] for it, at in zip(said, factors, strict=True)]
    columns = [_factor(table, at) for at in factors]
    made = {"factors": np.hstack([values for values, _ in columns])}
    if made["factors"].shape[1] == len(factors):
        made["factor_names"] = np.array(names)
        if groups or any(said) or any(worded for _, worded in columns):
            usual = ["categorical" if worded else "ordered" for _, worded in columns]
            kinds = [it[2] if it else kind for it, kind in zip(said, usual, strict=True)]
            made["factor_kinds"] = np.array(
                kinds[: len(kinds) - len(groups)] + [CONTENT] * len(groups)
            )
    elif groups:
        raise InputError("with a group, each factor needs a column of its own")
    for role in ("code", "message"):
        if table.having(role):
            made[_ARRAYS[role]] = table.numbers(table.having(role))
    return codes_of(made)


def _factor(table: DataTable, at: int) -> tuple[Matrix, bool]:
    """Return a column's values, and whether they number its words."""
    if table.contents[at] in (*NUMERIC, "vector"):
        return table.numbers([at]), False
    words = table.column(at)
    for row, word in zip(table.rows, words, strict=True):
        if MISSING.fullmatch(word):
            raise InputError(f"line {row.line}: {table.title(at)} has no value")
    return np.unique(list(map(category, words)), return_inverse=True)[1][:, None], True
