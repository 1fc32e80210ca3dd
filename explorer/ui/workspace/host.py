"""What the shell lends a workspace."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.jobs import Jobs
from explorer.ui.workspace.models import ProjectModels


@dataclass(frozen=True)
class Host:
    """The window's jobs and dialogs, and the way to the other workspaces."""

    parent: QWidget
    jobs: Jobs
    choose_file: Callable[[str], None]
    """Ask for a file in one of the named workspace's formats, and open it."""
    choose_source: Callable[[Mapping[str, Sequence[str]]], Path | None]
    """Ask for a file to read, given the suffixes of each kind of file."""
    choose_destination: Callable[[str, Mapping[str, Sequence[str]]], Path | None]
    """Ask where to write, given a name to suggest and the suffixes of each kind of file."""
    open_in: Callable[[str, Any], None]
    """Hand plain data to the named workspace's `open_content`, and show that workspace.

    A finding of Examine goes to the `open_finding` of the page that it names instead.
    """
    contents_of: Callable[[str], Sequence[Any]]
    """The named workspace's `contents`."""
    choose_folder: Callable[[], Path | None]
    models: ProjectModels
    """The open models, and the model and layer that are selected."""
