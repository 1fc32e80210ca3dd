"""Labels, buttons and boxes in the application's style. Labels never interpret markup."""

import html
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, cast

from PySide6.QtCore import QEvent, QMimeData, QObject, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QFont,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QStyle,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from explorer.ui.widgets.icons import set_icon

Look = Literal["body", "muted", "fault", "strong", "heading", "title", "figure"]
Item = QWidget | QLayout | None
"""What a row or column holds. `None` is a gap that takes up the spare room."""

CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

_FONT_SCALES = {"heading": 0.92, "title": 1.3, "figure": 1.9}


def resized(font: QFont, scale: float, *, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * scale)
    result.setBold(bold)
    return result


def _dress(widget: QLabel, text: str, look: Look) -> None:
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("look", look)
    if look not in ("body", "muted", "fault"):
        widget.setFont(resized(widget.font(), _FONT_SCALES.get(look, 1), bold=True))


def label(text: str = "", look: Look = "body", *, wrap: bool = True) -> QLabel:
    widget = QLabel()
    _dress(widget, text, look)
    widget.setWordWrap(wrap)
    if wrap:
        widget.setMinimumWidth(1)  # one long word must not widen its panel
    return widget


def tip(text: str) -> str:
    """Text as a tooltip that wraps, and in which markup stays text."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def literal(text: str) -> str:
    """Text for a button, tab or menu, where & and a tab would otherwise mark keys."""
    return " ".join(text.replace("&", "&&").replace("\t", " ").splitlines())


def button(
    text: str, clicked: Callable[[], object], *, icon: str = "", primary: bool = False
) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.clicked.connect(lambda: clicked())
    if icon:
        set_icon(widget, icon, "on_accent" if primary else "text")
    return widget


def icon_button(icon: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    set_icon(widget, icon, "muted")
    widget.setToolTip(name)
    widget.setAccessibleName(name)
    widget.clicked.connect(lambda: clicked())
    return widget


def narrow_choice(name: str) -> QComboBox:
    """A list whose longest entry does not widen its panel."""
    choice = QComboBox()
    choice.setAccessibleName(name)
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    leave_wheel_to_panel(choice)
    return choice


def set_items(choice: QComboBox, items: Sequence[str], usual: int = 0) -> None:
    """Fill a list and choose its `usual` item, unless it holds these very items already."""
    if list(items) != [choice.itemText(at) for at in range(choice.count())]:
        with QSignalBlocker(choice):
            choice.clear()
            choice.addItems(items)
            choice.setCurrentIndex(usual)


def action_button(action: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setIconSize(QSize(18, 18))
    return widget


def row(*items: Item, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _spaced(QHBoxLayout(), items, spacing, margin)


def column(*items: Item, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _spaced(QVBoxLayout(), items, spacing, margin)


def _spaced(layout: QBoxLayout, items: tuple[Item, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    return fill(layout, *items)


def fill(layout: QBoxLayout, *items: Item) -> QBoxLayout:
    """Add items to the end of a row or a column."""
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def box(layout: QLayout, look: Literal["", "card", "canvas", "bar"] = "") -> QFrame:
    """A layout as a widget: bare, a bordered card, a picture's ground, or a tool bar."""
    frame = QFrame()
    frame.setProperty("look", look)
    frame.setLayout(layout)
    return frame


def empty(layout: QLayout) -> None:
    """Delete the widgets of a layout."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def scroll_to(widget: QWidget) -> None:
    """Bring a widget into view in the scroll area that holds it, if there is one."""
    area = widget.parentWidget()
    while area is not None and not isinstance(area, QScrollArea):
        area = area.parentWidget()
    if area is not None:
        area.ensureWidgetVisible(widget, 0, 8)


def local_files(data: QMimeData) -> list[Path]:
    """The files that a drag carries."""
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet selects on."""
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)
    widget.update()


class Slider(QSlider):
    """A horizontal slider that goes to where it is clicked."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMinimumHeight(22)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            at, span = round(event.position().x()) - 7, self.width() - 14  # less half a handle
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), at, span))


class OneLine(QLabel):
    """A label that takes the width it is given, and shortens its text to fit."""

    def __init__(self, text: str = "", look: Look = "body") -> None:
        super().__init__()
        _dress(self, text, look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown)


class _UndoFilter(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        keys = QKeySequence.StandardKey
        return (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and (event.matches(keys.Undo) or event.matches(keys.Redo))
        )


def leave_undo_to_window(field: QWidget) -> None:
    """For a field that edits the document: it would keep Undo and Redo for itself."""
    field.installEventFilter(_UndoFilter(field))


class _WheelFilter(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and not cast(QWidget, watched).hasFocus():
            event.ignore()
            return True
        return False


def leave_wheel_to_panel(field: QWidget) -> None:
    """Scrolling a panel would change each list and number that passes under the pointer."""
    if field.focusPolicy() == Qt.FocusPolicy.WheelFocus:
        field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    field.installEventFilter(_WheelFilter(field))


class Segmented(QFrame):
    """One choice among a few, all in view. `chosen` fires for the user's choices only."""

    chosen = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._group, self._row = QButtonGroup(self), row(spacing=2, margin=2)
        self._group.buttonClicked.connect(lambda: self.chosen.emit(self.value()))
        self.setLayout(self._row)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.set_titles(titles)

    def set_titles(self, titles: Mapping[str, str], usual: str = "") -> None:
        """The choice stays if it is still there. Otherwise it is `usual`, or the first."""
        if list(titles) == list(self.buttons):
            return
        kept = self.value() if self.buttons else usual
        empty(self._row)
        self.buttons = {value: QPushButton(literal(title)) for value, title in titles.items()}
        for segment in self.buttons.values():
            segment.setCheckable(True)
            self._group.addButton(segment)
            self._row.addWidget(segment)
        self.set_value(next(value for value in (kept, usual, *titles) if value in titles))

    def value(self) -> str:
        return next(value for value, segment in self.buttons.items() if segment.isChecked())

    def set_value(self, value: str) -> None:
        self.buttons[value].setChecked(True)
