"""The project file: a zip of `project.json` and safetensors files.

A project is one section per workspace. This module does not look inside sections, so one whose
workspace is absent is written back as it was read. Each section has a spare copy of its part of
`project.json`, so that damage in one place does not take all of them.
"""

import hashlib
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import safetensors
import safetensors.numpy

from explorer import __version__
from explorer.core import limits
from explorer.core.archive import Members, members_of
from explorer.core.atomic import replacing, stamp_of
from explorer.core.errors import InputError, about
from explorer.core.tensors import Tensors, safetensors_of
from explorer.core.text import decode, parse_json

T = TypeVar("T")

SUFFIX = ".cexp"
FORMAT_VERSION = 1
_INDEX, _SPARE, _TENSORS = "project.json", "spare.json", ".safetensors"


@dataclass(frozen=True)
class Section:
    """What one workspace saves: JSON data, and named sets of arrays such as a model's weights."""

    data: Mapping[str, Any]
    tensors: Mapping[str, Tensors] = field(default_factory=dict)
    folder: Path | None = field(default=None, init=False, compare=False)
    """The folder of the project file that it was read from."""
    _parsed: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def read_in(self, folder: Path | None) -> "Section":
        """Note where the project file lies, so that files which moved with it can be found."""
        object.__setattr__(self, "folder", folder)
        return self

    def parsed(self, parse: Callable[["Section"], T]) -> T:
        """Return `parse(self)`. It is worked out once, so another thread can do so beforehand."""
        if parse not in self._parsed:
            self._parsed[parse] = parse(self)
        return cast(T, self._parsed[parse])


class Salvage(NamedTuple):
    sections: dict[str, Section]
    """Those that are sound."""
    lost: dict[str, str]
    """The others, each with what is wrong."""
    damage: str
    """What is wrong with the file as a whole, if anything."""


class _Index(NamedTuple):
    sections: dict[str, Any]
    tensors: dict[str, list[str]]
    """Which sets of arrays each section has, so that a missing one is noticed."""


class Packed(NamedTuple):
    """A section that is ready to be written, and is known to be readable again."""

    section: Section
    entry: str
    files: dict[str, list[memoryview]]


def pack(name: str, section: Section) -> Packed:
    if not (isinstance(section, Section) and isinstance(section.data, dict)):
        raise InputError(f"the part of {name} is not a Section that holds a dict")
    try:
        # In pieces, since `dumps` would keep the GIL from the window's thread until it is done.
        text = "".join(json.JSONEncoder().iterencode(section.data))
    except (TypeError, ValueError) as error:
        raise InputError(f"the part of {name} is not JSON ({error})") from error
    files = {key: safetensors_of(tensors) for key, tensors in section.tensors.items()}
    return Packed(section, f"{json.dumps(name)}: {text}", files)


def write_project(path: Path, sections: Mapping[str, Section], stamp: str | None = None) -> None:
    write_packed(path, {name: pack(name, section) for name, section in sections.items()}, stamp)


@contextmanager
def updating(path: Path) -> Iterator[dict[str, Section]]:
    """Give a project's sections to be changed, and write them back. A new project has none.

    Commands on one machine take turns. If another program writes meanwhile, this is refused.
    """
    from filelock import FileLock  # slow to import

    name = hashlib.sha256(f"{Path.home()} {path.resolve()}".encode(errors="replace")).hexdigest()
    with FileLock(Path(tempfile.gettempdir(), f"compositionality-explorer-{name[:24]}.lock")):
        stamp = stamp_of(path)
        sections = read_project(path) if stamp and path.stat().st_size else {}
        yield sections
        write_project(path, sections, stamp)


def write_packed(path: Path, parts: Mapping[str, Packed], stamp: str | None = None) -> None:
    head = {
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "tensors": {name: list(part.files) for name, part in parts.items()},
    }
    with replacing(path, stamp) as stream, zipfile.ZipFile(stream, "w") as archive:

        def write_index(member: str, entries: Iterable[str]) -> None:
            text = json.dumps(head)[:-1] + ', "sections": {' + ", ".join(entries) + "}}"
            limits.TEXT_BYTES.check(len(text))  # or the file would not open again
            # A bare ZipInfo has a fixed date, so equal projects are equal files.
            archive.writestr(zipfile.ZipInfo(member), text, zipfile.ZIP_DEFLATED)

        write_index(_INDEX, (part.entry for part in parts.values()))
        for name, part in parts.items():
            write_index(f"{name}/{_SPARE}", [part.entry])
            for key, pieces in part.files.items():
                member = zipfile.ZipInfo(f"{name}/{key}{_TENSORS}")
                member.file_size = sum(map(len, pieces))  # which decides the width of its header
                with archive.open(member, "w") as file:
                    file.writelines(pieces)
        limits.ARRAY_BYTES.check(sum(member.file_size for member in archive.infolist()))


def read_project(path: Path) -> dict[str, Section]:
    """Read every section, and refuse a project that has lost one."""
    sections, lost, _ = salvage_project(path)
    with about(path):
        if lost:
            raise InputError(f"the project is damaged: {'; '.join(lost.values())}")
    return sections


def salvage_project(path: Path) -> Salvage:
    with about(path), members_of(path) as (members, damage):
        indexes, faults = _indexes(members, [_INDEX])
        if faults:
            damage = damage or faults[0]
            indexes, _ = _indexes(members, [it for it in members if it.endswith(f"/{_SPARE}")])
            if not indexes:
                raise InputError(f"not a project file, or a damaged one: {damage}")
        listed = {name: data for index in indexes for name, data in index.sections.items()}
        found = Salvage({}, {}, damage)
        for name in listed | indexes[0].tensors:
            try:
                if not isinstance(listed.get(name), dict):
                    raise InputError(f"the data of {name} cannot be read")
                keys = indexes[0].tensors.get(name, ())
                section = Section(listed[name], _tensors(members, name, keys))
                found.sections[name] = section.read_in(path.resolve().parent)
            except InputError as error:
                if name in listed or faults:  # else someone took the section out by hand
                    found.lost[name] = str(error)
        return found


def _indexes(members: Members, names: Iterable[str]) -> tuple[list[_Index], list[str]]:
    """Return the copies of the index that can be read, and what is wrong with the others."""
    indexes, faults = [], []
    for name in names:
        if name not in members:
            faults.append(f"it holds no {name}")
            continue
        try:
            limits.TEXT_BYTES.check(members[name].size)
            data = parse_json(decode(members[name].read()))
        except InputError as error:
            faults.append(str(error))
            continue
        match data:
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                raise InputError(
                    f"saved in format {version} by a newer release; "
                    f"this one reads format {FORMAT_VERSION}"
                )
            case {"format_version": int(), "sections": dict(sections)}:
                given = data["tensors"].items() if isinstance(data.get("tensors"), dict) else ()
                keys = {key: list(map(str, its)) for key, its in given if isinstance(its, list)}
                indexes.append(_Index(sections, keys))
            case _:
                faults.append(f"{name} lacks its format_version or its sections")
    return indexes, faults


def _tensors(members: Members, section: str, expected: Iterable[str]) -> dict[str, Tensors]:
    found: dict[str, Tensors] = {}
    for name, member in members.items():
        if name.startswith(f"{section}/") and name.endswith(_TENSORS):
            key = name.removeprefix(f"{section}/").removesuffix(_TENSORS)
            try:
                found[key] = safetensors.numpy.load(member.read())
            except (safetensors.SafetensorError, KeyError) as error:
                raise InputError(f"{name} is damaged ({error})") from error
    if absent := next((key for key in expected if key not in found), None):
        raise InputError(f"{section}/{absent}{_TENSORS} is missing")
    return found
