"""The plugins that were found: what each adds or why it failed, and switching them on and off."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from explorer.core import plugins
from explorer.core.errors import about
from explorer.core.plugins import Plugin
from explorer.ui.widgets.controls import (
    OneLine,
    box,
    button,
    column,
    empty,
    label,
    literal,
    resized,
    row,
)
from explorer.ui.widgets.panels import scrolling


class PluginsDialog(QDialog):
    def __init__(self, window: QWidget, reload: Callable[[], object]) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Plugins")
        self._reload = reload
        self.switches: dict[str, QCheckBox] = {}
        self._list = column(spacing=8)
        self.folder_button = button("Open Your Folder", self._open_folder, icon="open")
        self.apply_button = button("Apply and Reload", self._apply, primary=True)
        advice = label(
            "To add a plugin, put its file in your folder and reload; the command “plugins new "
            "NAME” writes one to start from. Reloading keeps your work, but stops its jobs and "
            "clears its undo history.",
            "muted",
        )
        buttons = row(self.folder_button, None, button("Close", self.close), self.apply_button)
        listing = scrolling(column(self._list, None))
        self.setLayout(column(listing, advice, buttons, spacing=12, margin=14))
        self.resize(680, min(600, window.height() - 60))
        self._fill()
        self.show()

    def _fill(self) -> None:
        empty(self._list)
        self.switches = {}
        for plugin in sorted(plugins.plugins(), key=lambda each: each.error is None):
            self._list.addWidget(self._card(plugin))
        if not self.switches:
            self._list.addWidget(label("This window was started without plugins."))

    def _card(self, plugin: Plugin) -> QWidget:
        switch = QCheckBox(literal(plugin.name))
        switch.setChecked(plugin.enabled)
        switch.setFont(resized(switch.font(), 1, bold=True))
        switch.setEnabled(self.switches.setdefault(plugin.name, switch) is switch)
        source = OneLine(plugin.source, "muted")
        source.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        heading = row(switch, source, spacing=16)
        heading.setStretchFactor(source, 1)
        if plugin.error:
            lines = [label(f"It did not load: {plugin.error}", "fault")]
            lines[0].setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        elif plugin.enabled:
            lines = [label(plugin.summary)] if plugin.summary else []
            lines.append(label(f"Adds: {plugin.contributions or 'nothing'}", "muted"))
        else:
            lines = [label("Disabled", "muted")]
        return box(column(heading, *lines, spacing=4, margin=10), "card")

    def _apply(self) -> None:
        off = {name for name, switch in self.switches.items() if not switch.isChecked()}
        plugins.set_disabled(plugins.disabled() - self.switches.keys() | off)
        self._reload()
        self._fill()

    def _open_folder(self) -> None:
        with about(folder := plugins.user_folder()):
            folder.mkdir(parents=True, exist_ok=True)
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
            self._list.insertWidget(0, label(f"No file manager answered. The folder is {folder}"))
