"""The first page: examples that each open on a live result, and recent files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLineEdit, QPushButton, QSizePolicy, QWidget

from explorer.core.registry import ExampleEntry, Registry
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import box, button, column, empty, label, literal, row, tip
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.panels import Card, Symbol, scrolling
from explorer.ui.workspace.models import WORKSPACE

_COLUMNS = 3
_SIDE_WIDTH = 250
_CARD_LINES = 13  # the least width of a card, in lines of text


class _Thumbnail(QWidget):
    def __init__(self, example: ExampleEntry) -> None:
        super().__init__()
        self._example = example
        self.setMinimumHeight(88)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colours().window)
            painter.drawRoundedRect(self.rect(), 5, 5)
            inside = QRectF(self.rect()).adjusted(8, 6, -8, -6)
            self._example.thumbnail(self._example.name, painter, inside)


class _Shelf(QGridLayout):
    def __init__(self, cards: Sequence[Card]) -> None:
        super().__init__()
        self._cards, self._across = cards, 0
        self.setSpacing(12)
        self.arrange(_COLUMNS)

    def arrange(self, most: int) -> None:
        """Four cards stand in one row or in two, so that none is left alone."""
        four = len(self._cards) == 4
        across = min(most, 4 if most >= 4 else 2) if four else min(most, _COLUMNS)
        if across != self._across:
            self._across = across
            for index in range(4):
                self.setColumnStretch(index, index < across)
            for index, card in enumerate(self._cards):
                self.removeWidget(card)
                self.addWidget(card, *divmod(index, across))


class StartPage(QWidget):
    example_chosen = Signal(str)
    file_chosen = Signal(Path)
    model_chosen = Signal(str)

    def __init__(
        self, choose_file: Callable[[], object], choose_folder: Callable[[], Path | None]
    ) -> None:
        super().__init__()
        self._choose_folder = choose_folder
        self.cards: dict[str, Card] = {}
        self.recent_buttons: list[QPushButton] = []
        self._recent = column(spacing=0)
        emblem = Symbol(52)
        emblem.set_icon("application", "accent")
        self._shelves: list[_Shelf] = []
        self._name = label("Compositionality Explorer", "figure")
        self._side = side = scrolling(
            column(
                emblem,
                self._name,
                label(
                    "Open your model and look inside it. Or learn an idea on an example, "
                    "and then put your own graph, group or network in its place.",
                    "muted",
                ),
                button("Open a File…", choose_file, icon="open"),
                label("Or drop one anywhere on this window.", "muted"),
                column(label("Recent", "heading"), self._recent),
                None,
                spacing=14,
                margin=22,
            )
        )
        self.notice = Notice()
        self._gallery = column(spacing=10)
        self.model_name = QLineEdit(
            placeholderText="A Hugging Face name, a folder, or file.py:function"
        )
        self.model_name.setAccessibleName("A model's name, folder or file.py:function")
        self.model_name.returnPressed.connect(self._open_model)
        self.open_button = button("Open", self._open_model, primary=True)
        field = row(self.model_name, self.open_button, button("Folder…", self._open_folder))
        self._opener = opener = row(
            label("Open your model", "title", wrap=False), field, spacing=10
        )
        shelves = scrolling(column(self.notice, opener, self._gallery, spacing=10, margin=16))
        self.setLayout(row(side, shelves, spacing=0))

    def _open_model(self) -> None:
        typed = self.model_name.text()
        self.model_name.clear()  # a name that is refused stays in the Model workspace's field
        self.model_chosen.emit(typed)

    def _open_folder(self) -> None:
        if folder := self._choose_folder():
            self.model_chosen.emit(str(folder))

    def set_examples(self, registry: Registry) -> None:
        empty(self._gallery)
        self.cards, self._shelves = {}, []
        for workspace in registry.workspaces:
            if examples := [each for each in registry.examples if each.workspace == workspace.name]:
                self._shelves.append(shelf := _Shelf(list(map(self._card, examples))))
                titled = column(shelf, spacing=7)
                if workspace.name != WORKSPACE:  # whose cards stand under "Open your model"
                    titled.insertWidget(0, label(workspace.title, "title", wrap=False))
                self._gallery.addWidget(box(titled), 1)
        self._fit()

    def _card(self, example: ExampleEntry) -> Card:
        card = self.cards[example.name] = Card()
        summary = label(example.summary, "muted")
        summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        summary.setMinimumHeight(2 * summary.fontMetrics().lineSpacing())
        title = label(example.title, "strong")
        card.setLayout(column(_Thumbnail(example), title, summary, spacing=4, margin=8))
        card.setAccessibleName(example.title)
        card.clicked.connect(partial(self.example_chosen.emit, example.name))
        return card

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Give the cards as many columns as stay readable. The side column narrows first."""
        card = _CARD_LINES * self.fontMetrics().height()
        narrow = self.width() < _SIDE_WIDTH + 3 * card
        self._side.setFixedWidth(min(_SIDE_WIDTH + 44, round(0.36 * self.width())))
        self._name.setVisible(not narrow)
        directions = QBoxLayout.Direction
        self._opener.setDirection(directions.TopToBottom if narrow else directions.LeftToRight)
        for shelf in self._shelves:
            shelf.arrange(max(1, (self.width() - self._side.width() - 32) // card))

    def set_recent(self, paths: Sequence[Path]) -> None:
        empty(self._recent)
        self.recent_buttons = []
        for path in paths:
            name = self.fontMetrics().elidedText(
                path.name, Qt.TextElideMode.ElideMiddle, _SIDE_WIDTH - 16
            )
            link = button(literal(name), partial(self.file_chosen.emit, path))
            link.setFlat(True)
            link.setToolTip(tip(str(path)))
            self.recent_buttons.append(link)
            self._recent.addWidget(link)
        if not paths:
            self._recent.addWidget(label("Files that you open or save appear here.", "muted"))
