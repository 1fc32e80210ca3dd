"""The project that is open: its workspaces, built on first use, and whether it is saved."""

import itertools
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from explorer.core.atomic import replacing
from explorer.core.errors import explain
from explorer.core.project import Section, check_section, write_project
from explorer.core.registry import Registry
from explorer.ui.widgets.controls import literal
from explorer.ui.widgets.workspace import Host, Workspace


def stamp_of(path: Path) -> str:
    """What differs once a file has been written again. Empty if it is not there."""
    try:
        found = path.stat()
    except OSError:
        return ""
    return f"{found.st_size} {found.st_mtime_ns} {found.st_ino}"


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


Faults = dict[str, str]
"""By workspace, why its changes cannot be saved."""


def listed(faults: Faults) -> str:
    return ", ".join(f"{name} ({fault})" for name, fault in faults.items())


class Snapshot(NamedTuple):
    origin: Origin
    sections: dict[str, Section]
    faults: Faults


class OpenProject(QObject):
    changed = Signal()
    built = Signal(str, Workspace)

    def __init__(
        self,
        registry: Registry,
        host: Host,
        origin: Origin,
        sections: Mapping[str, Section],
        *,
        saved: bool = True,
    ) -> None:
        super().__init__()
        self.origin = origin
        self.workspaces: dict[str, Workspace] = {}
        self._registry = registry
        self._host = host
        self._sections = dict(sections)
        self._saved = saved
        self._unreadable: set[str] = set()
        self._edited: set[str] = set()
        self._fresh: dict[str, Section | None] = {}
        """What each workspace last gave, until it is edited."""

    @property
    def path(self) -> Path | None:
        return self.origin.path

    @property
    def name(self) -> str:
        return self.path.stem if self.path else "Untitled"

    @property
    def modified(self) -> bool:
        return not self._saved or any(map(self._is_modified, self.workspaces))

    @property
    def absent(self) -> list[str]:
        """The sections whose workspace is not installed."""
        return [name for name in self._sections if name not in self._registry.workspaces]

    @property
    def first_page(self) -> str | None:
        return next((name for name in self._sections if name not in self.absent), None)

    def _is_modified(self, name: str) -> bool:
        return name in self._edited or not self.workspaces[name].undo_stack.isClean()

    def is_untouched(self, name: str) -> bool:
        """Whether a workspace holds nothing that the user made or saved."""
        return name not in self._sections and not self._is_modified(name)

    def start_afresh(self, name: str) -> None:
        """What the workspace holds now is nothing to undo, and nothing to ask about."""
        self.workspaces[name].undo_stack.clear()
        self._edited.discard(name)
        self.changed.emit()

    def workspace(self, name: str, *, fill: bool = True) -> Workspace:
        """With `fill` off, a new workspace is left for the caller to open something in."""
        if name not in self.workspaces:
            workspace = self._build(name)
            if name in self._sections:
                try:
                    workspace.restore(self._sections[name])
                except Exception as error:
                    self._unreadable.add(name)
                    workspace.open_default()
                    advice = (
                        "Saving keeps it. If you change anything here, a copy of the file does."
                        if self._saved
                        else "Save before you change anything here, or it is lost."
                    )
                    workspace.notice.refuse(
                        f"This part of the project could not be opened ({explain(error)}). {advice}"
                    )
            elif fill:
                workspace.open_default()
            self.start_afresh(name)
        return self.workspaces[name]

    def _build(self, name: str) -> Workspace:
        entry = self._registry.workspaces[name]
        workspace: Workspace = entry.build(self._host)
        workspace.menu.setTitle(f"&{literal(entry.title)}")
        for signal in (workspace.edited, workspace.undo_stack.indexChanged):
            signal.connect(lambda *_: self._fresh.pop(name, None))
        workspace.edited.connect(lambda: self._edited.add(name))
        workspace.edited.connect(self.changed)
        workspace.undo_stack.indexChanged.connect(self.changed)
        workspace.undo_stack.cleanChanged.connect(self.changed)
        self.workspaces[name] = workspace
        self.built.emit(name, workspace)
        return workspace

    def snapshot(self, shown: str | None, *, hasty: bool = False) -> Snapshot:
        """The project as it is now.

        A hasty one asks only the workspaces that were edited, and so may miss a change of view.
        It also leaves it to the writing to find a section that cannot be written.
        """
        origin, sections, faults = self.origin, dict(self._sections), {}
        for name, workspace in self.workspaces.items():
            if name in self._unreadable:
                if not self._is_modified(name):
                    continue
                origin = replace(origin, lossy=True)
            try:
                if not (hasty and name in self._fresh):
                    self._fresh[name] = workspace.save()
                if (section := self._fresh[name]) is not None:
                    if not hasty:
                        check_section(name, section)
                    sections[name] = section
            except Exception as error:  # one plugin's fault must not cost the others their work
                if self._is_modified(name):
                    faults[name] = explain(error)
        if shown in sections:  # a project opens on its first section
            sections = {shown: sections[shown], **sections}
        return Snapshot(origin, sections, faults)

    def is_overtaken(self, path: Path) -> bool:
        """Whether `path` is this project's file, and someone else has written it since."""
        return self.origin.is_at(path) and stamp_of(path) not in ("", self.origin.stamp)

    def save(self, path: Path, shown: str | None) -> tuple[Path | None, Faults]:
        """Returns a copy of the old file if the new one lacks some of it, and the faults."""
        origin, sections, faults = self.snapshot(shown)
        copy = _set_aside(path) if origin.lossy and origin.is_at(path) and path.exists() else None
        write_project(path, sections)
        self.origin, self._sections = Origin(path, stamp_of(path)), sections
        self._saved = True
        for name in self.workspaces.keys() - faults.keys():
            if self._is_modified(name):
                self._unreadable.discard(name)
            self._edited.discard(name)
            self.workspaces[name].undo_stack.setClean()
        self.changed.emit()
        return copy, faults

    def close(self) -> None:
        self.blockSignals(True)
        while self.workspaces:
            _, workspace = self.workspaces.popitem()
            workspace.hide()
            workspace.deleteLater()


def _set_aside(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem} (original {number})") for number in itertools.count(1))
    copy = next(name for name in names if not name.exists())
    with replacing(copy) as stream, path.open("rb") as original:
        shutil.copyfileobj(original, stream)
    return copy
