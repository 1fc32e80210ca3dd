"""Finding one's way: the command palette and the list of shortcuts, both read off the window."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QFrame,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import column, label
from explorer.ui.widgets.icons import icon


class Command(NamedTuple):
    title: str
    place: str
    run: Callable[[], object]
    keys: str = ""
    enabled: bool = True


def _plain(text: str) -> str:
    return re.sub("&(.)", r"\1", text)


def in_menus(actions: Iterable[QAction], place: str = "") -> Iterator[Command]:
    for action in actions:
        title = _plain(action.text())
        if isinstance(menu := QMenu.menuInAction(action), QMenu):
            menu.aboutToShow.emit()  # some menus are filled only then
            yield from in_menus(menu.actions(), f"{place} ▸ {title}" if place else title)
        elif title and action.isVisible():
            shown = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            yield Command(title, place, action.trigger, shown, action.isEnabled())


def on_page(page: QWidget, place: str) -> Iterator[Command]:
    """Its buttons and tabs, and its shortcuts that are in no menu."""
    for widget in (page, *page.findChildren(QWidget)):
        if widget.isVisible():
            yield from in_menus((it for it in widget.actions() if it.shortcuts()), place)
            if isinstance(widget, QPushButton | QCheckBox) and widget.text():
                yield Command(_plain(widget.text()), place, widget.click, "", widget.isEnabled())


def matching(commands: Sequence[Command], query: str) -> list[Command]:
    """Those that have every word, with the best beginnings of titles first."""
    words = query.casefold().split()

    def rank(command: Command) -> tuple[bool, int]:
        title = command.title.casefold()
        starts = sum(bool(re.search(rf"\b{re.escape(word)}", title)) for word in words)
        return not title.startswith(" ".join(words)), -starts

    found = [it for it in commands if all(w in f"{it.title} {it.place}".casefold() for w in words)]
    return sorted(found, key=rank)


class _Finder(QWidget):
    """A search field above the commands that match it."""

    def __init__(self, commands: Iterable[Command], hint: str) -> None:
        super().__init__()
        distinct: dict[tuple[str, str], Command] = {}
        for command in commands:
            distinct.setdefault((command.title.casefold(), command.keys or command.place), command)
        self._commands = list(distinct.values())
        self.shown: list[Command] = []
        self.query = QLineEdit(placeholderText=hint)
        self.query.addAction(icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.query.installEventFilter(self)
        self.query.textChanged.connect(self._filter)
        self.list = QTreeWidget(columnCount=3)
        self.list.setRootIsDecorated(False)
        self.list.setHeaderHidden(True)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._nothing = label("Nothing matches. Each workspace has commands of its own.", "muted")
        self.setLayout(column(self.query, self._nothing, self.list, margin=8))
        self._filter("")

    def _filter(self, query: str) -> None:
        self.shown = matching(self._commands, query)
        self.list.clear()
        for command in self.shown:
            item = QTreeWidgetItem(self.list, [command.title, command.place, command.keys])
            item.setForeground(1, colours().muted)
            item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.list.setCurrentIndex(self.list.model().index(0, 0))
        self._nothing.setVisible(not self.shown)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        moves = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if isinstance(event, QKeyEvent) and event.key() in moves:
            return QApplication.sendEvent(self.list, event)
        return False


class Palette(QFrame):
    def __init__(self, window: QWidget, commands: Iterable[Command]) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.finder = _Finder((each for each in commands if each.enabled), "Type a command")
        self.finder.query.returnPressed.connect(self._run)
        self.finder.list.itemClicked.connect(self._run)
        self.setLayout(column(self.finder))
        self.resize(min(620, window.width() - 40), min(400, window.height() - 80))
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 44)))
        self.show()
        self.finder.query.setFocus()

    def _run(self) -> None:
        if self.finder.shown:
            command = self.finder.shown[self.finder.list.currentIndex().row()]
            self.close()
            command.run()


class Shortcuts(QDialog):
    def __init__(self, window: QWidget, commands: Iterable[Command]) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keyboard Shortcuts")
        self.finder = _Finder((each for each in commands if each.keys), "Search the shortcuts")
        self.setLayout(column(self.finder))
        self.resize(600, min(560, window.height() - 80))
        self.show()
