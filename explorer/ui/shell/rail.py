"""The strip of buttons that switches between the start page and the workspaces."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from explorer.ui.widgets.controls import action_button, column, empty, resized


class Rail(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QToolButton] = {}
        self._tools: list[QToolButton] = []
        self._column = column(spacing=2, margin=5)
        self.setLayout(self._column)
        # On a low screen the buttons shrink, and the window need not grow.
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def set_actions(self, pages: Sequence[QAction], tools: Sequence[QAction]) -> None:
        empty(self._column)
        self.buttons = {}
        for action in (*pages, None, *tools):
            if action is None:
                self._column.addStretch(1)
            else:
                self.buttons[action.iconText()] = added = self._button(action)
                self._column.addWidget(added)
        self._tools = [self.buttons[action.iconText()] for action in tools]
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Where plugins crowd the rail, the tools give up their names before any is cut off."""
        if self.buttons:
            least = next(iter(self.buttons.values())).sizeHint().height() - 2
            styles = Qt.ToolButtonStyle
            crowded = least * len(self.buttons) > self.height()
            for tool in self._tools:
                tool.setToolButtonStyle(
                    styles.ToolButtonIconOnly if crowded else styles.ToolButtonTextUnderIcon
                )

    def _button(self, action: QAction) -> QToolButton:
        button = action_button(action)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setIconSize(QSize(22, 22))
        button.setFont(resized(self.font(), 0.88))
        button.setMinimumWidth(56)
        button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        return button
