"""Seeded random use of the real window: gestures, undo, saving, reopening, and jobs.

Events go in at the window, as the platform's do. The seed fixes what is tried, but jobs finish when
they finish, so two runs can part ways.
"""

import difflib
import json
import random
import sys
import time
import traceback
from collections import Counter, deque
from contextlib import contextmanager
from unittest import mock
from weakref import WeakKeyDictionary

from PySide6.QtCore import QEvent, QMetaObject, QMimeData, QPoint, QPointF, Qt, QThread, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from explorer.core.errors import ExplorerError
from explorer.core.plugins import registry
from explorer.core.project import read_project
from explorer.core.runner import Lane
from explorer.models.source import source_of
from explorer.ui.shell.open_project import OpenProject
from explorer.ui.shell.palette import in_menus
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.result_area import ResultArea
from explorer.ui.workspace.paged import PagedWorkspace

Key, Mouse, Held = Qt.Key, Qt.MouseButton, Qt.KeyboardModifier
KEYS = [
    *(Key.Key_Up, Key.Key_Down, Key.Key_Left, Key.Key_Right, Key.Key_Home, Key.Key_End),
    *(Key.Key_Tab, Key.Key_Space, Key.Key_Return, Key.Key_Escape, Key.Key_Delete, Key.Key_F2),
    *(Key.Key_Backspace, Key.Key_Period, Key.Key_Comma, Key.Key_A, Key.Key_P, Key.Key_1),
]
TEXTS = [
    *(
        "",
        "0",
        "1",
        "2",
        "3",
        "-1",
        "0.5",
        "1e9",
        "50%",
        "x",
        "<b>x</b>",
        "=1+1",
        "a & b",
        '"',
        "\\",
    ),
    *("jump twice", "walk left and run", "f(x,g(y))", "?(x0,x1)", "f(", "(1,2)(3,4)", "0 1 1 0"),
    *("shape=heart", "a, b | c, d"),
]
# A project also saves what is shown, such as a search that reruns by itself, and lasting results.
VIEWS = {"view", "influence", "current", "part", "experiment", "shown", "search"}
RESULTS = {"reports", "runs", "rows", "sources", "results", "growth", "probes", "model_test"}
RESULTS |= {"models", "selected", "outputs", "states", "examinations"}
MODEL_PAGES = {
    "text": {
        "Model": ("states", "findings"),
        "graphs": ("tokens",),
        "roles": ("template", "prompt", "scores", "where", "layers"),
    },
    "vision": {"Model": ("states", "findings"), "groups": ("model",), "generalization": ("probe",)},
}
_PATIENCE = 45  # seconds


def _visible(widget):
    for child in widget.children():
        if child.isWidgetType() and child.isVisible():
            yield child
            yield from _visible(child)


class Monkey:
    def __init__(self, window, folder, seed, models=()):
        """`models` pairs a key of `MODEL_PAGES` with a folder. It waits for the jobs of those."""
        self.models, self.shown = models, Counter()
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        self.faults, self.trail, self.count = {}, deque(maxlen=8), 0
        self.tally = dict.fromkeys(("undone", "reopened", "cancelled", "edits"), 0)
        self.busy = Counter()
        """The longest that each kind of action kept the window's thread busy, in seconds."""
        self._starts = WeakKeyDictionary()
        self._answering = QTimer(interval=5)
        self._answering.timeout.connect(self._answer)
        self._weights = {
            self.click: 300,
            self.press_button: 150,
            self.drag: 100,
            self.hover: 300,
            self.wheel: 30,
            self.key: 300,
            self.type: 60,
            self.drop: 15,
            self.command: 40,
            self.undo: 50,
            self.redo: 30,
            self.cancel: 15,
            self.switch: 8,
            self.turn: 20,
            self.open_model: 3 * bool(models),
            self.study_model: 12 * bool(models),
            self.ask_and_wait: 12 * bool(models),
            self.example: 4,
            self.undo_everything: 15,
            self.save: 2,
            self.save_and_reopen: 2,
            self.resize: 1,
            self.start_anew: 1,
        }

    def run(self, actions, then=()):
        hook, sys.excepthook = sys.excepthook, lambda kind, error, trace: self._caught(error)
        self._answering.start()
        try:
            chosen = self.random.choices([*self._weights], [*self._weights.values()], k=actions)
            with self._noting_starts():
                for action in (*chosen, *then):
                    self.do(action)
        finally:
            self._answering.stop()
            sys.excepthook = hook
            QApplication.clipboard().clear()  # or the offscreen platform crashes at exit

    def do(self, action):
        self.count += 1
        self.trail.append(f"{self.window.page}: {action.__name__}")
        started = time.thread_time()
        try:
            action()
        except Exception as error:
            self._caught(error)
        self._breathe()
        self.busy[self.trail[-1]] = max(self.busy[self.trail[-1]], time.thread_time() - started)
        self._tidy()
        if isinstance(page := self.page, PagedWorkspace):
            name = page.context.page
            self.shown[f"{self.window.page} {name}"] += page.page(name).is_current

    def _caught(self, error):
        if not isinstance(error, ExplorerError):
            self._fault(repr(error)[:200], "".join(traceback.format_exception(error)))

    def _fault(self, what, details=""):
        self.faults.setdefault(what, f"action {self.count}, after {[*self.trail]}\n{details}")

    def _breathe(self):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _tidy(self):
        """Choose from any menu that opened, close other windows, and read the notices."""
        for _ in range(3):
            if popup := QApplication.activePopupWidget():
                handle = popup.windowHandle()
                QTest.mouseMove(handle, at := self._point_in(popup.rect()))
                QTest.mouseClick(handle, Mouse.LeftButton, pos=at)
                self._breathe()
        while popup := QApplication.activePopupWidget():
            popup.close()
        for each in QApplication.topLevelWidgets():
            if isinstance(each, QDialog) and each.isVisible():
                each.reject()
        if QApplication.activeWindow() is not self.window:
            self.window.activateWindow()
        for notice in filter(None, (self.window.notice, self.page and self.page.notice)):
            if isinstance(notice, Notice) and "Unexpected" in notice.text():
                if copy := notice.offers.get("Copy details"):
                    copy.click()
                self._fault(
                    notice.text() or QApplication.clipboard().text().splitlines()[-1],
                    QApplication.clipboard().text(),
                )
                notice.hide()
        for ticket in self.window.jobs.active:
            if time.monotonic() - ticket.started > 2:  # or a few long ones would take all the time
                self.window.jobs.cancel(ticket)
                self.tally["cancelled"] += 1

    def _answer(self):
        dialog = QApplication.activeModalWidget()
        fresh = dialog is not None and not dialog.property("answered")
        if isinstance(dialog, QMessageBox):
            (dialog.button(dialog.StandardButton.Discard) or dialog.buttons()[-1]).click()
        elif isinstance(dialog, QFileDialog) and fresh:
            dialog.setProperty("answered", True)
            files = [self.folder / f"saved {self.count}"]
            if dialog.acceptMode() == dialog.AcceptMode.AcceptSave:
                dialog.filterSelected.emit(self.random.choice(dialog.nameFilters()))
            else:  # anything that was exported, whether it suits or not
                files = sorted(self.folder.glob("saved*")) or files
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.random.choice(files)))
            # Later, so that this timer is free to answer the dialog's own questions.
            QMetaObject.invokeMethod(dialog, "accept", Qt.ConnectionType.QueuedConnection)
        elif dialog:
            dialog.reject()
        elif QThread.currentThread().loopLevel() and (popup := QApplication.activePopupWidget()):
            popup.close()  # one of Qt's own menus, which wait for a choice

    # Where to act

    @property
    def page(self):
        return self.window.project.workspaces.get(self.window.page)

    def _widgets(self, kind=QWidget):
        page = self.page or self.window.start_page
        found = [it for it in _visible(page) if isinstance(it, kind)]
        return [it for it in found if it.isEnabled() and not it.visibleRegion().isEmpty()]

    def _point_in(self, rect):
        draw = self.random.randint
        return QPoint(draw(rect.left(), rect.right()), draw(rect.top(), rect.bottom()))

    def _somewhere(self, kind=QWidget):
        """Large pictures get more of the gestures, and labels few."""
        widgets = [it for it in self._widgets(kind) if not isinstance(it, QLabel)] or [self.window]
        sizes = [(it.width() * it.height()) ** 0.5 for it in widgets]
        (widget,) = self.random.choices(widgets, sizes)
        self.trail[-1] += f" {type(widget).__name__} {widget.accessibleName()}"
        return widget.mapTo(self.window, self._point_in(widget.visibleRegion().boundingRect()))

    def _held(self):
        return self.random.choice(
            [Held.NoModifier] * 6 + [Held.ShiftModifier, Held.ControlModifier]
        )

    def _keys(self, sequence):
        QTest.keySequence(self.window.windowHandle(), sequence)

    # Gestures

    def click(self):
        how = self.random.choice([QTest.mouseClick] * 5 + [QTest.mouseDClick])
        how(self.window.windowHandle(), Mouse.LeftButton, self._held(), self._somewhere())

    def press_button(self):
        at = self._somewhere(QAbstractButton)
        QTest.mouseClick(self.window.windowHandle(), Mouse.LeftButton, pos=at)

    def hover(self):
        if self.random.random() < 0.97:
            QTest.mouseMove(self.window.windowHandle(), self._somewhere())
        else:
            QTest.mouseClick(self.window.windowHandle(), Mouse.RightButton, pos=self._somewhere())

    def drag(self):
        handle, held, start = self.window.windowHandle(), self._held(), self._somewhere()
        way = QPoint(self.random.randint(-150, 150), self.random.randint(-150, 150))
        button = self.random.choice([Mouse.LeftButton] * 8 + [Mouse.MiddleButton])
        QTest.mousePress(handle, button, held, start)
        QTest.mouseMove(handle, start + way / 2)
        if self.random.random() < 0.05:  # in mid-gesture
            self.undo()
        QTest.mouseMove(handle, start + way)
        QTest.mouseRelease(handle, button, held, start + way)

    def wheel(self):
        turn = QPoint(0, self.random.choice([-240, -120, 120, 240]))
        QTest.wheelEvent(self.window.windowHandle(), QPointF(self._somewhere()), turn)

    def key(self):
        if not self._is_address(QApplication.focusWidget()):
            QTest.keyClick(self.window.windowHandle(), self.random.choice(KEYS), self._held())

    def type(self):
        fields = self._widgets((QLineEdit, QPlainTextEdit, QAbstractSpinBox))
        if fields := [each for each in fields if not self._is_address(each)]:
            field, text = self.random.choice(fields), self.random.choice(TEXTS)
            self.trail[-1] += f" {text!r} in {field.accessibleName() or type(field).__name__}"
            field.setFocus()
            field.selectAll()
            QTest.keyClicks(field, text)
            leave = [self.undo, self.redo, self.undo_everything, self.switch, self.save]
            self.random.choice([lambda: self._keys("Return")] * 10 + leave)()  # or half typed

    def _is_address(self, field):
        """Random text must not become a host to connect to, or a model to download."""
        name = field.accessibleName().lower() if field else ""
        return isinstance(field, QLineEdit) and ("scheduler" in name or "model" in name)

    def drop(self):
        widgets = self._widgets()
        chips = [
            each for each in widgets if hasattr(type(each).__dict__.get("dragged"), "__code__")
        ]
        targets = [each for each in widgets if each.acceptDrops()]
        if chips and targets and isinstance(data := self.random.choice(chips).dragged(), QMimeData):
            target = self.random.choice(targets)
            at = QPointF(self._point_in(target.rect()))
            how = at, Qt.DropAction.CopyAction, data, Mouse.LeftButton, Held.NoModifier
            QApplication.sendEvent(target, QDragEnterEvent(*how))
            QApplication.sendEvent(target, QDropEvent(*how))

    def command(self):
        if page := self.page:
            menus = (page.menu, page.edit_menu, page.export_menu)
            found = in_menus(QMenu.menuAction(each) for each in menus)
            if commands := [each for each in found if each.enabled]:
                command = self.random.choice(commands)
                self.trail[-1] += f" {command.title}"
                command.run()

    def undo(self):
        self._keys("Ctrl+Z")

    def redo(self):
        self._keys("Ctrl+Shift+Z")

    def cancel(self):
        self.window.jobs_dock.show()
        if rows := [each for each in self.window.jobs_dock.rows if each.ticket.active]:
            row = self.random.choice(rows)
            self.random.choice([row.cancel_button] * 3 + [row.pause_button]).click()
            self.tally["cancelled"] += not row.ticket.active
        self.window.jobs_dock.setVisible(self.random.random() < 0.2)

    def switch(self):
        self._keys(f"Ctrl+{self.random.randrange(len(self.window.menus.pages))}")

    def turn(self):
        if isinstance(page := self.page, PagedWorkspace):
            page.show_page(self.random.choice([*page.pages]))

    def open_model(self):
        kind, folder = self.random.choice(self.models)
        self.window.models.open(source_of(str(folder)))
        self._wait()
        return kind

    def study_model(self):
        """Go to a page that suits a model, which chance alone would seldom reach."""
        pages = MODEL_PAGES[self.open_model()]
        name, page = self.random.choice([(name, it) for name, its in pages.items() for it in its])
        self.window.show_page(name).show_page(page)
        self._wait()
        self.ask_and_wait()

    def ask_and_wait(self):
        """Press a button that stands in for a result, unless it would download a model."""
        offers = [it.button for it in self._widgets(ResultArea) if it.button.isVisible()]
        if offers := [it for it in offers if not it.text().startswith("Try ")]:
            self.random.choice(offers).click()
        self._wait()

    def _wait(self):
        end, window = time.monotonic() + _PATIENCE, self.window
        while time.monotonic() < end and (
            any(it.state == "busy" for it in window.models.all)
            or any(it.lane is Lane.MODEL for it in window.jobs.active)
        ):
            QTest.qWait(50)
            time.sleep(0.02)  # qWait keeps the interpreter from the jobs' threads

    def example(self):
        self.window.start_page.cards[self.random.choice([*registry().examples]).name].clicked.emit()

    def resize(self):
        self.window.resize(*self.random.choice([(1280, 720), (1024, 600), (1500, 900)]))
        self.window.arrangement.reset() if self.random.random() < 0.3 else None

    def save(self):
        self._keys("Ctrl+S")

    def start_anew(self):
        self._keys("Ctrl+N")

    # What must hold

    def _document(self, workspace, without=VIEWS | RESULTS):
        data = json.loads(json.dumps(workspace.save().data))
        return {key: value for key, value in data.items() if key not in without}

    @contextmanager
    def _noting_starts(self):
        """A workspace starts when it is built, and again if something opens there untouched.

        Either can happen in mid-gesture, so each project is made to tell.
        """
        start_afresh = OpenProject.start_afresh

        def noting(project, name):
            start_afresh(project, name)
            self._starts[project.workspaces[name]] = self._document(project.workspaces[name])

        for each in self.window.project.workspaces.values():
            self._starts.setdefault(each, self._document(each))
        with mock.patch.object(OpenProject, "start_afresh", noting):
            yield

    def undo_everything(self):
        if not (page := self.page):
            return
        stack, before = page.undo_stack, self._document(page)
        index = stack.index()
        self.tally["edits"] += index
        for doing, target, wanted in ("undoing", 0, self._starts[page]), ("redoing", index, before):
            stack.setIndex(target)
            self._same(f"{doing} in {self.window.page}", wanted, self._document(page))
            if self.random.random() < 0.5:
                break
        self.tally["undone"] += 1

    def save_and_reopen(self):
        self.save()
        self.window.saving.finish()
        project = self.window.project
        if project.modified or not project.path:
            return
        saved = {name: self._document(each, VIEWS) for name, each in project.workspaces.items()}
        assert saved.keys() <= read_project(project.path).keys()
        self.window.open(project.path)
        for name, document in saved.items():
            reopened = self.window.project.workspace(name)
            self._same(f"reopening {name}", document, self._document(reopened, VIEWS))
        self.tally["reopened"] += 1

    def _same(self, doing, wanted, found):
        graphs = (it["graphs"] if doing.endswith(" graphs") else () for it in (wanted, found))
        for old, new in zip(*graphs, strict=False):
            waiting = any("x" not in node for node in old["graph"]["nodes"])
            if waiting and old["graph"]["edges"] == new["graph"]["edges"]:
                new["graph"] = old["graph"]  # its layout came later, and is no edit
        if keys := [key for key in wanted | found if wanted.get(key) != found.get(key)]:
            texts = [json.dumps(it.get(keys[0]), indent=0).splitlines() for it in (wanted, found)]
            details = " ".join(difflib.unified_diff(*texts))[:3000]
            self._fault(f"{doing} changed {keys}", details)
