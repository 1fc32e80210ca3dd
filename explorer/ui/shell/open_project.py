"""The project that is open: its workspaces, built on first use, and whether it is saved."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from explorer.core.errors import explain
from explorer.core.project import Section, write_project
from explorer.core.registry import Registry
from explorer.ui.widgets.workspace import Host, Workspace


class OpenProject(QObject):
    changed = Signal()
    built = Signal(Workspace)

    def __init__(
        self, registry: Registry, host: Host, path: Path | None, sections: Mapping[str, Section]
    ) -> None:
        super().__init__()
        self.path = path
        self.workspaces: dict[str, Workspace] = {}
        self._registry = registry
        self._host = host
        self._sections = dict(sections)
        self._unreadable: set[str] = set()
        self._edited: set[str] = set()

    @property
    def modified(self) -> bool:
        return any(map(self._is_modified, self.workspaces))

    def _is_modified(self, name: str) -> bool:
        return name in self._edited or not self.workspaces[name].undo_stack.isClean()

    def is_untouched(self, name: str) -> bool:
        """Whether a workspace holds nothing that the user made or saved."""
        return name not in self._sections and not self._is_modified(name)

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
                    workspace.undo_stack.clear()
                    workspace.notice.refuse(
                        f"This part of the project could not be opened ({explain(error)}). "
                        "It stays in the file unless you change something here and save."
                    )
            elif fill:
                workspace.open_default()
                workspace.undo_stack.clear()
            self._edited.discard(name)
            self.changed.emit()
        return self.workspaces[name]

    def _build(self, name: str) -> Workspace:
        entry = self._registry.workspaces[name]
        workspace: Workspace = entry.build(self._host)
        workspace.menu.setTitle(f"&{entry.title}")
        workspace.edited.connect(lambda: self._edited.add(name))
        workspace.edited.connect(self.changed)
        workspace.undo_stack.cleanChanged.connect(self.changed)
        self.workspaces[name] = workspace
        self.built.emit(workspace)
        return workspace

    def save(self, path: Path, shown: str | None) -> None:
        sections = dict(self._sections)
        for name, workspace in self.workspaces.items():
            keep_original = name in self._unreadable and not self._is_modified(name)
            if not keep_original and (section := workspace.save()):
                sections[name] = section
        if shown in sections:  # a project opens on its first section
            sections = {shown: sections[shown], **sections}
        write_project(path, sections)
        self.path, self._sections = path, sections
        self._unreadable = {name for name in self._unreadable if not self._is_modified(name)}
        self._edited.clear()
        for workspace in self.workspaces.values():
            workspace.undo_stack.setClean()
        self.changed.emit()

    def close(self) -> None:
        self.blockSignals(True)
        while self.workspaces:
            _, workspace = self.workspaces.popitem()
            workspace.hide()
            workspace.deleteLater()
