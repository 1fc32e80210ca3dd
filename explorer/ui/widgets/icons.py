"""The line icons of `resources/icons`, in the theme's colours."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton

from explorer.ui.widgets.colours import colours

FOLDER = files("explorer.resources") / "icons"
_STAND_IN = FOLDER / "plugins.svg"
_INK = "#808896"  # the colour in the files, which reads on both themes where it is not replaced
_PIXELS = 64


def icon(name: str, colour: str = "text") -> QIcon:
    """`colour` names a field of `Colours`."""
    theme = colours()
    result = QIcon(_pixmap(name, getattr(theme, colour).name()))
    result.addPixmap(_pixmap(name, theme.tint(theme.muted, 0.45).name()), QIcon.Mode.Disabled)
    return result


def set_icon(target: QAction | QAbstractButton, name: str, colour: str = "text") -> None:
    """Give an action or a button an icon that follows the theme."""
    target.setProperty("themed_icon", [name, colour])
    target.setIcon(icon(name, colour))


def recolour_icons(root: QObject) -> None:
    for child in root.findChildren(QObject):
        if isinstance(child, QAction | QAbstractButton) and (kept := child.property("themed_icon")):
            child.setIcon(icon(*kept))


@cache
def _pixmap(name: str, ink: str) -> QPixmap:
    choices = (Path(name) if name.endswith(".svg") else FOLDER / f"{name}.svg", _STAND_IN)
    file = next(each for each in choices if each.is_file())  # a plugin's may be missing
    drawing = file.read_text(encoding="utf-8").replace(_INK, ink)
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return pixmap
