"""The open project at one moment. Any thread may write it, while the user goes on editing."""

import itertools
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from explorer.core.atomic import replacing, stamp_of
from explorer.core.errors import explain
from explorer.core.project import Packed, Section, pack, write_packed

Faults = dict[str, str]
"""By workspace, why its changes cannot be saved."""


def listed(faults: Faults) -> str:
    return ", ".join(f"{name} ({fault})" for name, fault in faults.items())


@dataclass(frozen=True)
class Origin:
    """The file that a project belongs in."""

    path: Path | None = None
    stamp: str = ""
    """Its `stamp_of` when it was last read or written here."""
    lossy: bool = False
    """Whether it holds something that saving would not write back."""

    def is_at(self, path: Path) -> bool:
        return self.path is not None and path.resolve() == self.path.resolve()


class Written(NamedTuple):
    origin: Origin
    sections: dict[str, Section]
    faults: Faults
    copy: Path | None
    """Of the old file, if the new one lacks some of it."""


@dataclass(frozen=True)
class Snapshot:
    origin: Origin
    earlier: Mapping[str, Section]
    """As last read or written. These stand in for the workspaces that give nothing."""
    parts: Mapping[str, Callable[[], Packed | None]]
    modified: set[str]
    shown: str | None

    def packed(self) -> tuple[dict[str, Packed], Faults]:
        packed, faults = {}, {}
        names = dict.fromkeys([*self.earlier, *self.parts])
        for name in sorted(names, key=lambda it: it != self.shown):  # it opens on the first
            try:
                if name in self.parts and (part := self.parts[name]()):
                    packed[name] = part
            except Exception as error:  # one plugin's fault must not cost the others their work
                if name in self.modified:
                    faults[name] = explain(error)
            if name not in packed and name in self.earlier:
                packed[name] = pack(name, self.earlier[name])
        return packed, faults

    def write(self, path: Path, stamp: str) -> Written:
        """Over the file of that stamp, and no other."""
        packed, faults = self.packed()
        endangered = self.origin.lossy and self.origin.is_at(path) and path.exists()
        copy = _set_aside(path) if endangered else None
        write_packed(path, packed, stamp)
        sections = {name: part.section for name, part in packed.items()}
        return Written(Origin(path, stamp_of(path)), sections, faults, copy)


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem} (original {number})") for number in itertools.count(1))
    copy = next(name for name in names if not name.exists())
    with replacing(copy) as stream, path.open("rb") as original:
        shutil.copyfileobj(original, stream)
    return copy
