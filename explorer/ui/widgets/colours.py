"""The two themes' colours. Ask `colours()` when painting, and a theme change takes care of itself.

The series are Okabe and Ito's colour-blind safe set, darkened or lightened for contrast.
"""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPen


@dataclass(frozen=True)
class Colours:
    window: QColor
    surface: QColor
    canvas: QColor
    border: QColor
    line: QColor
    muted: QColor
    text: QColor
    accent: QColor
    on_accent: QColor
    good: QColor
    bad: QColor
    warning: QColor
    series: tuple[QColor, ...]

    def nth(self, index: int) -> QColor:
        return self.series[index % len(self.series)]

    def tint(self, colour: QColor, share: float = 0.14) -> QColor:
        """An opaque wash of `colour` on the surface, to stand behind text."""
        pairs = zip(colour.getRgbF()[:3], self.surface.getRgbF()[:3], strict=True)  # type: ignore[index]
        return QColor.fromRgbF(*(share * top + (1 - share) * under for top, under in pairs))


def _theme(series: str, **named: str) -> Colours:
    return Colours(
        series=tuple(map(QColor, series.split())),
        **{name: QColor(code) for name, code in named.items()},
    )


LIGHT = _theme(
    window="#f3f4f7",
    surface="#ffffff",
    canvas="#fcfcfd",
    border="#d8dce4",
    line="#8a93a3",
    muted="#5b6475",
    text="#1b2029",
    accent="#2563c9",
    on_accent="#ffffff",
    good="#087a58",
    bad="#c2410c",
    warning="#8f6100",
    series="#0072b2 #c98500 #00875f #b8578c #d55e00 #3d9bd1 #8a7d00",
)
DARK = _theme(
    window="#1c1f26",
    surface="#262a33",
    canvas="#15171c",
    border="#383e4b",
    line="#6f7a8d",
    muted="#9ea7b6",
    text="#e7eaf0",
    accent="#6ea8ff",
    on_accent="#0e1420",
    good="#43c99b",
    bad="#ff8f5e",
    warning="#ecc05c",
    series="#56b4e9 #f0ad2e #35c79c #e092bf #ff8547 #9bd3f5 #e5dc5a",
)


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def faded(colour: QColor, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def round_pen(colour: QColor, width: float) -> QPen:
    style = Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(colour, width, *style)
