"""The project file: a zip of `project.json` and safetensors files.

A project is one section per workspace. This module does not look inside sections, so one whose
workspace is absent is written back as it was read.
"""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from explorer import __version__
from explorer.core import limits
from explorer.core.atomic import replacing
from explorer.core.errors import InputError, about
from explorer.core.text import decode, parse_json

SUFFIX = ".cexp"
FORMAT_VERSION = 1
_INDEX = "project.json"
_TENSORS = ".safetensors"

Tensors = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Section:
    """What one workspace saves: JSON data, and named sets of arrays such as a model's weights."""

    data: Mapping[str, Any]
    tensors: Mapping[str, Tensors] = field(default_factory=dict)


def write_project(path: Path, sections: Mapping[str, Section]) -> None:
    index = {
        "format_version": FORMAT_VERSION,
        "written_by": __version__,
        "sections": {name: section.data for name, section in sections.items()},
    }
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal projects are equal files.
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index), zipfile.ZIP_DEFLATED)
        for name, section in sections.items():
            for key, tensors in section.tensors.items():
                # safetensors writes an array's buffer as it lies, whatever its strides.
                packed = {label: array.copy(order="C") for label, array in tensors.items()}
                member = zipfile.ZipInfo(f"{name}/{key}{_TENSORS}")
                archive.writestr(member, safetensors.numpy.save(packed))


def read_project(path: Path) -> dict[str, Section]:
    with about(path):
        try:
            with zipfile.ZipFile(path) as archive:
                limits.ARRAY_BYTES.check(sum(member.file_size for member in archive.infolist()))
                _check_directory(archive)
                return {
                    name: Section(data, _read_tensors(archive, name))
                    for name, data in _read_index(archive).items()
                }
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(f"not a project file, or a damaged one ({error})") from error


def _check_directory(archive: zipfile.ZipFile) -> None:
    """Members have checksums, but a damaged directory could hide one without a word."""
    for member in archive.infolist():
        archive.open(member).close()  # compares its name with the one in front of its data
        if b"PK\x01\x02" in member.comment + member.extra:  # a wrong length swallowed the next
            raise zipfile.BadZipFile("its directory is broken")


def _read_index(archive: zipfile.ZipFile) -> dict[str, dict[str, Any]]:
    if _INDEX not in archive.namelist():
        raise InputError(f"not a project file: it holds no {_INDEX}")
    limits.TEXT_BYTES.check(archive.getinfo(_INDEX).file_size)
    match parse_json(decode(archive.read(_INDEX))):
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise InputError(
                f"saved in format {version} by a newer release; "
                f"this one reads format {FORMAT_VERSION}"
            )
        case {"format_version": int(), "sections": dict(sections)} if all(
            isinstance(data, dict) for data in sections.values()
        ):
            return sections
    raise InputError(f"{_INDEX} lacks its format_version or its sections")


def _read_tensors(archive: zipfile.ZipFile, section: str) -> dict[str, Tensors]:
    found: dict[str, Tensors] = {}
    for member in archive.namelist():
        if member.startswith(f"{section}/") and member.endswith(_TENSORS):
            key = member.removeprefix(f"{section}/").removesuffix(_TENSORS)
            try:
                found[key] = safetensors.numpy.load(archive.read(member))
            except (safetensors.SafetensorError, KeyError) as error:
                raise InputError(f"{member} is damaged ({error})") from error
    return found
