"""Applying the light or the dark theme to the whole application."""

from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from explorer.ui.widgets import icons
from explorer.ui.widgets.colours import DARK, LIGHT, Colours

THEMES = {"system": "Follow the &System", "light": "&Light", "dark": "&Dark"}


def apply_theme(name: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if name in ("light", "dark"):
        theme = DARK if name == "dark" else LIGHT
    else:
        theme = DARK if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    sheet = _style_sheet(theme)
    if sheet != application.styleSheet():
        application.setPalette(_palette(theme))
        application.setStyleSheet(sheet)
        for window in application.topLevelWidgets():
            icons.recolour_icons(window)


def _palette(theme: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(theme.surface, theme.window)
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (theme.text, texts),
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.line, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.line)
    return palette


def _style_sheet(theme: Colours) -> str:
    named = {
        **vars(theme),
        "hover": theme.tint(theme.line, 0.24 if theme is LIGHT else 0.12),
        "raised": theme.surface if theme is LIGHT else theme.tint(theme.line, 0.4),
        "accent_wash": theme.tint(theme.accent, 0.06),
        "accent_tint": theme.tint(theme.accent, 0.17),
        "bad_tint": theme.tint(theme.bad, 0.12),
    }
    template = (files("explorer.resources") / "style.qss").read_text(encoding="utf-8")
    return Template(template).substitute(
        {name: colour.name() for name, colour in named.items() if isinstance(colour, QColor)},
        icons=Path(str(icons.FOLDER)).as_posix(),
        tick="tick-light" if theme is LIGHT else "tick-dark",
    )
