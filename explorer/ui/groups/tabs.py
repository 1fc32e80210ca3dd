"""The choice of view: a row of tabs, or a list where the window is too narrow for them."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame

from explorer.ui.widgets.controls import Segmented, row

_MARGIN = 6


class Tabs(QFrame):
    chosen = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.setProperty("look", "bar")
        self._row, self.list = Segmented(titles), QComboBox()
        self.buttons = self._row.buttons
        self.list.setAccessibleName("View")
        for name, title in titles.items():
            self.list.addItem(title, name)
        self._row.chosen.connect(self.chosen)
        self.list.activated.connect(lambda: self.chosen.emit(self.list.currentData()))
        self.setLayout(row(self._row, self.list, None, margin=_MARGIN))
        self.setMinimumWidth(1)  # or the tabs would squeeze the columns beside them
        self.list.hide()

    def value(self) -> str:
        return self._row.value()

    def set_value(self, name: str) -> None:
        self._row.set_value(name)
        self.list.setCurrentIndex(self.list.findData(name))

    def resizeEvent(self, event: QResizeEvent) -> None:
        fits = self._row.sizeHint().width() + 2 * _MARGIN <= self.width()
        self._row.setVisible(fits)
        self.list.setVisible(not fits)
