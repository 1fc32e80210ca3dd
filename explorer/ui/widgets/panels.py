"""The parts a workspace's side panels are made of."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from explorer.core.statement import Statement
from explorer.ui.widgets.controls import (
    Item,
    box,
    column,
    fill,
    icon_button,
    label,
    restyle,
    row,
    tip,
)
from explorer.ui.widgets.icons import icon, set_icon

MARKS = {True: ("holds", "good"), False: ("fails", "bad"), None: ("info", "muted")}
"""The icon of a verdict, and its colour."""


class Panel(QWidget):
    """A titled group of controls, with a help text behind its question mark."""

    def __init__(self, title: str, help_text: str, *items: Item) -> None:
        super().__init__()
        self.title = label(title, "heading", wrap=False)
        self.help = label(look="muted")
        self.help_button = icon_button("help", f"About {title}", self._toggle_help)
        self.set_help(help_text)
        self._heading = row(self.title, None, self.help_button)
        self.body = column(self._heading, self.help, *items)
        self.setLayout(self.body)
        self.help.hide()

    def set_help(self, text: str) -> None:
        self.help.setText(text)
        self.help_button.setToolTip(tip(text))

    def _toggle_help(self) -> None:
        self.help.setVisible(self.help.isHidden())


class FoldingPanel(Panel):
    """A panel that a click on its title folds to one line. Fill it with `add`."""

    def __init__(self, title: str, help_text: str, *items: Item) -> None:
        self._items = column(*items)
        self.content = box(self._items)
        super().__init__(title, help_text, self.content)
        self.fold_button = icon_button("down", f"Fold or unfold {title}", self._toggle)
        self._heading.insertWidget(0, self.fold_button)
        self._heading.setSpacing(2)
        self.title.setCursor(Qt.CursorShape.PointingHandCursor)

    def add(self, *items: Item) -> None:
        fill(self._items, *items)

    @property
    def folded(self) -> bool:
        return self.content.isHidden()

    def set_folded(self, folded: bool) -> None:
        self.content.setHidden(folded)
        set_icon(self.fold_button, "right" if folded else "down", "muted")

    def _toggle(self) -> None:
        self.set_folded(not self.folded)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._heading.geometry().contains(event.position().toPoint()):
            self._toggle()


class Symbol(QWidget):
    """An icon beside a text. `colour` names a field of `Colours`."""

    def __init__(self, size: int = 18) -> None:
        super().__init__()
        self._icon = ("info", "muted")
        self.setFixedSize(QSize(size, size))

    def set_icon(self, name: str, colour: str) -> None:
        self._icon = (name, colour)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            icon(*self._icon).paint(painter, self.rect())


class Card(QFrame):
    """A bordered box that answers to a click, Space or Enter."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_selected(self, selected: bool) -> None:
        restyle(self, "selected", selected)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        inside = self.rect().contains(event.position().toPoint())
        if inside and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)


class Verdict(Card):
    """A finding as a headline and a plain sentence. Add its witness to `body`."""

    def __init__(self) -> None:
        super().__init__()
        self.holds: bool | None = None
        self.headline = label(look="strong")
        self.sentence = label()
        self._symbol = Symbol()
        self.basis = label(look="muted")
        """The control and the sample size."""
        top = row(self._symbol, self.headline)
        self.body = column(top, self.sentence, self.basis, spacing=4, margin=9)
        self.setLayout(self.body)
        self.basis.hide()

    def state(self, statement: Statement) -> None:
        """Show a statement, with its control and its sample size."""
        self.set_verdict(*statement[:3])
        self.basis.setText(statement.basis)
        self.basis.setVisible(bool(statement.basis))

    def set_verdict(self, holds: bool | None, headline: str, sentence: str) -> None:
        """`holds` is None for what is undecided, or neither good nor bad."""
        self.holds = holds
        self.basis.hide()
        self.basis.clear()
        self._symbol.set_icon(*MARKS[holds])
        self.headline.setText(headline)
        self.sentence.setText(sentence)
        self.sentence.setVisible(bool(sentence))
        self.setAccessibleName(f"{headline}. {sentence}")


class Verdicts(QWidget):
    """A card for each of several statements."""

    chosen = Signal(str)
    """The witness of the verdict that was clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[Verdict] = []
        self._statements: Sequence[Statement] = ()
        self._column = column(spacing=8)
        self.setLayout(self._column)

    def state(self, statements: Sequence[Statement]) -> None:
        self._statements = statements
        for number in range(len(self.cards), len(statements)):
            self.cards.append(card := Verdict())
            card.clicked.connect(lambda n=number: self.chosen.emit(self._statements[n].witness))
            self._column.addWidget(card)
        for number, card in enumerate(self.cards):
            card.setHidden(number >= len(statements))
        for card, statement in zip(self.cards, statements, strict=False):
            card.state(statement)


def scrolling(content: QWidget | QLayout) -> QScrollArea:
    """Let something scroll when there is too little room. The parent's background shows."""
    area = QScrollArea()
    area.setWidget(widget := content if isinstance(content, QWidget) else box(content))
    for ground in (widget, area.viewport()):
        ground.setAutoFillBackground(False)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area
