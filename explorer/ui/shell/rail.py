"""The strip of buttons that switches between the start page and the workspaces."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from explorer.ui.widgets.controls import action_button, column, resized


class Rail(QFrame):
    def __init__(self, pages: Sequence[QAction], tools: Sequence[QAction]) -> None:
        super().__init__()
        self.buttons = {action.iconText(): self._button(action) for action in (*pages, *tools)}
        buttons = list(self.buttons.values())
        self.setLayout(
            column(*buttons[: len(pages)], None, *buttons[len(pages) :], spacing=4, margin=5)
        )

    def _button(self, action: QAction) -> QToolButton:
        button = action_button(action)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setIconSize(QSize(22, 22))
        button.setFont(resized(self.font(), 0.88))
        button.setMinimumWidth(56)
        button.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Fixed)
        return button
