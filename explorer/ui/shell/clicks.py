"""A double click on a card or a link, whose second half would land on the page that it opened."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QStackedWidget, QWidget


class StrayClicks(QObject):
    """Filters the events of the platform's window, which gets a press before each double click."""

    def __init__(self, pages: QStackedWidget) -> None:
        super().__init__(pages)
        self._pages = pages
        self._pressed: QWidget | None = None
        self._stray = False

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            page = self._pages.currentWidget()
            self._pressed, self._stray = page, page is not self._pressed
        return self._stray and event.type() == QEvent.Type.MouseButtonDblClick
