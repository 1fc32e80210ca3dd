"""A message shown where something happened, in place of a dialog."""

import traceback
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from explorer.core.errors import ExplorerError, explain
from explorer.ui.widgets.controls import (
    button,
    column,
    empty,
    icon_button,
    label,
    restyle,
    row,
    scroll_to,
)
from explorer.ui.widgets.panels import Symbol

_WIDEST = 620
_LONGEST = 600  # characters


class Notice(QFrame):
    """Hidden until it has something to say. Put it in a layout, or let it `float_over`."""

    def __init__(self) -> None:
        super().__init__()
        self._symbol = Symbol()
        self._message = label()
        self._message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.offers: dict[str, QPushButton] = {}
        self._offers = column(spacing=3)
        self._ground: QWidget | None = None
        self._top: int | None = None
        self._is_refusal = False
        self._brief = QTimer(self, singleShot=True, interval=4000)
        self._brief.timeout.connect(self.hide)
        dismiss = icon_button("close", "Dismiss", self.hide)
        layout = row(self._symbol, self._message, self._offers, dismiss, spacing=8, margin=7)
        layout.setStretchFactor(self._message, 1)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        """What it says now, which is nothing when it is hidden."""
        return "" if self.isHidden() else self._message.text()

    def inform(
        self, message: str, offers: Mapping[str, Callable[[], object]] | None = None
    ) -> None:
        """`offers` become buttons, which also dismiss it."""
        self._say(message, "info", "accent", offers or {})

    def confirm(self, message: str) -> None:
        """Say that something went well, for a few seconds."""
        self._say(message, "holds", "accent", {})
        self._brief.start()

    def refuse(self, message: str) -> None:
        self._say(message, "warning", "bad", {})

    def warn(self, message: str) -> None:
        """Say that work is at risk. Unlike a refusal, this outlasts the next success."""
        self.refuse(message)
        self._is_refusal = False

    def report(self, error: BaseException) -> None:
        """Explain an error. One that was not expected comes with its traceback to copy."""
        copy = partial(
            QGuiApplication.clipboard().setText, "".join(traceback.format_exception(error))
        )
        offers = {} if isinstance(error, ExplorerError) else {"Copy details": copy}
        self._say(explain(error), "warning", "bad", offers)

    def withdraw_refusal(self) -> None:
        """Hide a refusal, because a later attempt has succeeded. Other messages stay."""
        if self._is_refusal:
            self.hide()

    def attempt(self, act: Callable[[], object]) -> None:
        """Do something that may be refused. An earlier refusal goes, and a new one is shown."""
        self.withdraw_refusal()
        try:
            act()
        except (ExplorerError, OSError) as error:
            self.report(error)

    def float_over(self, ground: QWidget, top: int | None = None) -> None:
        """Appear over `ground`, so that nothing moves under the pointer; at its foot by default."""
        self.setParent(ground)
        self._ground, self._top = ground, top
        ground.installEventFilter(self)

    def scroll_into_view(self) -> None:
        if self.isVisible():
            scroll_to(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _say(
        self, message: str, symbol: str, tone: str, offers: Mapping[str, Callable[[], object]]
    ) -> None:
        self._message.setText(message if len(message) <= _LONGEST else message[:_LONGEST] + "…")
        self._brief.stop()
        self._is_refusal = tone == "bad"
        self._symbol.set_icon(symbol, tone)
        empty(self._offers)
        self.offers = {text: button(text, self.hide) for text in offers}
        for text, offer in self.offers.items():
            # After hiding, since the slot may have something of its own to say.
            offer.clicked.connect(lambda _=False, slot=offers[text]: slot())
            self._offers.addWidget(offer)
            offer.show()
        restyle(self, "tone", tone)
        self.show()
        self._place()

    def _place(self) -> None:
        if self._ground is not None and not self.isHidden():
            text = self._message.fontMetrics().horizontalAdvance(self._message.text())
            needed = text + self.minimumSizeHint().width() + 8
            width = min(needed, _WIDEST, self._ground.width() - 20)
            left = (self._ground.width() - width) // 2
            height = self.heightForWidth(width)
            top = self._ground.height() - height - 10 if self._top is None else self._top
            self.setGeometry(left, top, width, height)
            self.raise_()
