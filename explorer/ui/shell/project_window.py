"""The window's project: it shows one workspace at a time, and sends each file to its own."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMainWindow, QSizePolicy, QStackedWidget

from explorer.core.errors import ExplorerError
from explorer.core.formats import Opened, Question, ask_about, formats, open_file
from explorer.core.plugins import registry
from explorer.core.project import SUFFIX, Section
from explorer.core.runner import Lane
from explorer.core.tables import Answers
from explorer.examine.findings import Finding
from explorer.models.source import FOLDER, Source
from explorer.ui.shell import dialogs
from explorer.ui.shell.import_dialog import ImportDialog
from explorer.ui.shell.jobs_dock import JobsDock
from explorer.ui.shell.layout import Layout
from explorer.ui.shell.open_project import OpenProject
from explorer.ui.shell.preferences import Preferences
from explorer.ui.shell.snapshot import Origin
from explorer.ui.shell.start_page import StartPage
from explorer.ui.shell.theme import apply_theme
from explorer.ui.widgets.colours import DARK, colours
from explorer.ui.widgets.jobs import Jobs
from explorer.ui.widgets.notice import Notice
from explorer.ui.workspace import models
from explorer.ui.workspace.base import Workspace
from explorer.ui.workspace.host import Host
from explorer.ui.workspace.paged import PagedWorkspace

TITLE = "Compositionality Explorer"
PROJECTS = {"Projects": (SUFFIX,)}


class ProjectWindow(QMainWindow):
    """All that the menus and saving work on. `MainWindow` adds those to it."""

    failed = Signal(BaseException)
    page_shown = Signal()
    project_changed = Signal()
    theme_changed = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        apply_theme(preferences.theme)
        self.preferences = preferences
        self.page: str | None = None
        """The name of the workspace in view, or None on the start page."""
        self.jobs = Jobs(self)
        self.jobs_dock = JobsDock(self.jobs)
        self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, self.jobs_dock)
        self.jobs_dock.hide()
        self.start_page = StartPage(self.choose_file, self.choose_folder)
        self.start_page.model_chosen.connect(partial(self.open_content, models.WORKSPACE))
        self.start_page.example_chosen.connect(self.open_example)
        self.start_page.file_chosen.connect(self.open)
        self.start_page.set_recent(preferences.recent)
        self._pages = QStackedWidget()
        self._pages.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._pages.addWidget(self.start_page)
        self.notice = Notice()
        self.notice.float_over(self._pages, top=48)
        self._file_notes = ""
        self.arrangement = Layout(self, preferences)

    def report(self, error: BaseException) -> None:
        self.notice.report(error)
        self.failed.emit(error)

    def furnish(self) -> None:
        """Offer what the registry holds."""
        self.start_page.set_examples(registry())

    # Pages

    def show_page(self, name: str | None) -> Workspace | None:
        try:
            workspace = self.project.workspace(name) if name else None
            if name != self.page:
                self.notice.withdraw_refusal()  # which was about something done elsewhere
                if self.notice.text() == self._file_notes:  # as were these
                    self.notice.hide()
            self.page = name
            page = workspace or self.start_page
            self._pages.setCurrentWidget(page)
            page.setFocus()
        finally:  # so that the rail is right even if the workspace cannot be built
            self.page_shown.emit()
        self.notice.raise_()
        return workspace

    def open_example(self, name: str) -> None:
        self._open_in(registry().examples[name].workspace, lambda it: it.open_example(name))

    def open_content(self, workspace: str, content: object) -> None:
        if isinstance(content, Finding):
            paged = cast(PagedWorkspace[Any], self.show_page(workspace))
            with paged.drawing_once():
                paged.show_page(content.page).open_finding(content)
        else:
            self._open_in(workspace, lambda it: it.open_content(content))

    def _open_in(self, name: str, load: Callable[[Workspace], None]) -> None:
        workspace = self.project.workspace(name, fill=False)
        self.notice.hide()
        self.show_page(name)  # which makes a field hand over half-typed text
        untouched = self.project.is_untouched(name)
        load(workspace)
        if untouched:  # only looking at something is no change to be asked about
            self.project.start_afresh(name)

    def set_theme(self, name: str) -> None:
        self.preferences.theme = name
        apply_theme(name)
        self.theme_changed.emit()

    def switch_theme(self) -> None:
        self.set_theme("light" if colours() is DARK else "dark")

    # Files

    def choose_file(self, workspace: str | None = None) -> None:
        kinds = {entry.name: entry.suffixes for entry in formats(workspace)}
        offered = kinds if workspace else {**PROJECTS, **kinds}
        if path := self.choose_source(offered):
            self.open(path, workspace)

    def choose_source(self, kinds: dialogs.Kinds) -> Path | None:
        return dialogs.file_to_open(self, self.preferences.folder, kinds)

    def choose_folder(self) -> Path | None:
        return dialogs.folder_to_open(self, self.preferences.folder)

    def choose_destination(self, name: str, kinds: dialogs.Kinds) -> Path | None:
        usable = re.sub(r'[\\/:*?"<>|.\s]+', " ", name).strip()
        return dialogs.file_to_save(self, self.preferences.folder / usable, kinds)

    def open(self, path: Path, workspace: str | None = None, *, rather: str | None = None) -> None:
        """Open a project in place of this one, or a file in the given workspace or its own.

        A file that suits several equally goes to `rather`, or else to the one in view.
        """
        try:
            if path.suffix.lower() == SUFFIX:
                self.open_project(path)
            elif not workspace and models.is_for_models(path, self.page == models.WORKSPACE):
                self.open_content(models.WORKSPACE, path)
                self.remember(path)
            else:
                self._read(path, workspace, rather or self.page)
        except ExplorerError as error:
            self.report(error)

    def open_project(self, path: Path) -> None:
        raise NotImplementedError

    def import_table(self) -> None:
        """Ask for a file, and then for what it holds, even if that could be guessed."""
        if path := self.choose_source({it.name: it.suffixes for it in formats() if it.kinds}):
            self._ask_about(path, None)

    def _read(self, path: Path, workspace: str | None, rather: str | None) -> None:
        self.jobs.start(
            Lane.PROCESS,
            open_file,
            *(path, workspace, rather),
            title=f"Opening {path.name}",
            done=partial(self._show, path),
            failed=self.report,
        )

    def _ask_about(self, path: Path, workspace: str | None) -> None:
        self.jobs.start(
            Lane.PROCESS,
            ask_about,
            *(path, workspace, self.page),
            title="",
            done=partial(self._show, path),
            failed=self.report,
        )

    def _show(self, path: Path, found: Opened | Question) -> None:
        if isinstance(found, Question):
            self._ask(path, found)
            return
        self.open_content(found.workspace, found.content)
        self.remember(path)
        if found.notes:
            choose = {"Choose columns…": partial(self._ask_about, path, None)}
            self.notice.inform(f"{path.name}: {found.notes}", choose if found.has_columns else {})
            self._file_notes = self.notice.text()

    def _ask(self, path: Path, question: Question) -> None:
        dialog = ImportDialog(self, path, question)

        def show(found: Opened) -> None:
            dialog.accept()
            self._show(path, found)

        def read(answers: Answers) -> None:
            ticket = self.jobs.start(
                Lane.PROCESS,
                open_file,
                *(path, question.kinds[answers.kind], None, answers),
                title=f"Opening {path.name}",
                done=show,
                failed=dialog.refuse,
            )
            dialog.finished.connect(lambda: self.jobs.cancel(ticket))

        dialog.answered.connect(read)
        dialog.open()

    def remember(self, path: Path) -> None:
        self.preferences.remember(path)
        self.start_page.set_recent(self.preferences.recent)

    # The open project

    def begin(self, origin: Origin, sections: Mapping[str, Section], *, saved: bool = True) -> None:
        """Put another project in place of this one, without asking."""
        self.end()
        self.models.close_all()
        self._open_project(origin, sections, saved=saved)

    def end(self) -> None:
        self.show_page(None)
        while self.jobs.active:  # a job's end may start another
            self.jobs.cancel(self.jobs.active[0])
        self.arrangement.forget_workspaces()
        self.project.close()

    def _open_project(self, origin: Origin, sections: Mapping[str, Section], saved: bool) -> None:
        self.models = models.ProjectModels(self.jobs, self._locate)
        self.models.faulted.connect(self.report)
        host = Host(
            self._pages,
            self.jobs,
            self.choose_file,
            self.choose_source,
            self.choose_destination,
            self.open_content,
            lambda name: self.project.workspace(name).contents(),
            self.choose_folder,
            self.models,
        )
        self.project = OpenProject(registry(), host, origin, sections, saved=saved)
        self.project.built.connect(self._add_page)
        self.project.changed.connect(self._follow_project)
        self.models.changed.connect(self._build_model_workspace)
        if models.WORKSPACE in sections:
            self._build_model_workspace()
        self.notice.hide()
        self.show_page(None)
        self._follow_project()

    def _build_model_workspace(self) -> None:
        """It saves and restores the open models, whichever workspace uses them."""
        self.project.workspace(models.WORKSPACE)

    def _locate(self, source: Source) -> Path | None:
        if source.kind == FOLDER or not (source.path and source.path.suffix):
            return self.choose_folder()
        return self.choose_source({source.kind: (source.path.suffix,)})

    def _add_page(self, name: str, workspace: Workspace) -> None:
        self.arrangement.adopt(name, workspace)
        self._pages.addWidget(workspace)
        workspace.undo_stack.indexChanged.connect(self.notice.withdraw_refusal)

    def _follow_project(self) -> None:
        name = self.project.name.replace("[*]", "[*][*]")  # Qt's place for the mark of changes
        self.setWindowTitle(f"{name}[*] – {TITLE}")
        self.setWindowModified(self.project.modified)
        self.project_changed.emit()
