"""What is painted on a composition's nodes: values, figures, and the candidates that remain."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from explorer.core.dag import Drawing
from explorer.core.text import clipped
from explorer.graphs.layout import node_width
from explorer.learning.figures import SIDE, grid_of
from explorer.learning.values import Domain
from explorer.ui.widgets.colours import faded
from explorer.ui.widgets.scene import Box, Indices, Scene
from explorer.ui.widgets.scene_painting import ScenePainter, draw_rects

_FIGURE = 30.0  # half a picture's side
_LEGIBLE_FROM = 0.35  # zoom
_MOST_LISTED, _LIST_WIDTH, _LINE = 16, 62, 15
_GAP, _LETTER = 7, 8  # from a node to its marks; a generous width for one letter
_MOST_STRETCH, _LONGEST_VALUE = 3.0, 12


class _SceneWithMarks(Scene):
    """Its bounds take in the marks beside its outermost nodes."""

    def bounds(self) -> Box:
        left, top, right, bottom = super().bounds()
        return left - _LIST_WIDTH / 2, top, right + _LIST_WIDTH / 2, bottom


def scene_of(drawing: Drawing, texts: Mapping[str, str], marks: "Marks") -> Scene:
    """Make a scene with room for the marks. `texts` replaces the names of some nodes."""
    scene = _SceneWithMarks.of(drawing)
    shown = [texts.get(name, text) for name, text in zip(scene.ids, scene.texts, strict=True)]
    half = scene.half.copy()
    half[:, 0] = [node_width(text) / 2 for text in shown]
    if marks.figures:
        half[:], square = _FIGURE, np.ones(len(shown), bool)
        scene = replace(scene, square=square, ringed=~square)
    scene = replace(scene, texts=shown, half=half)
    across, down = (1.9, 1.4) if marks.figures else (1.3, 1.05)
    return scene.at((scene.xy * (max(across, _stretch_for(scene, marks)), down)).tolist())


def _stretch_for(scene: Scene, marks: "Marks") -> float:
    """How much wider the rows must be for no mark to cover the next node."""
    x, row = scene.xy[:, 0], np.round(scene.xy[:, 1] / (2 * _LINE))
    order = np.lexsort((x, row))
    left, right = order[:-1], order[1:]
    room = np.array([marks.room(name) for name in scene.ids]).reshape(-1, 2)
    between, apart = room[left, 1] + room[right, 0], x[right] - x[left]
    needed = scene.half[left, 0] + between + scene.half[right, 0] + _GAP
    crowded = (row[left] == row[right]) & (between > 0) & (apart > 0)
    return min(float((needed[crowded] / apart[crowded]).max(initial=0)), _MOST_STRETCH)


def paint_figure(painter: QPainter, area: QRectF, figure: int, ink: QColor) -> None:
    rows, columns = np.nonzero(grid_of(figure))
    # Whole pixels, so that neighbouring cells leave no seam.
    to_screen = painter.transform()
    on_screen = to_screen.mapRect(area)
    cell = max(1, int(min(on_screen.width(), on_screen.height()) / SIDE))
    corner = (on_screen.center() - QPointF(cell, cell) * SIDE / 2).toPoint()
    painter.save()
    painter.resetTransform()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    sides = np.full(len(rows), cell)
    corners = corner.x() + columns * cell, corner.y() + rows * cell
    draw_rects(painter, np.column_stack([*corners, sides, sides]))
    painter.restore()


@dataclass(frozen=True)
class Marks:
    values: Mapping[str, Any] = field(default_factory=dict)
    figures: bool = False
    ahead: Collection[str] = ()
    """Nodes whose value the machine has yet to compute."""
    captions: Mapping[str, str] = field(default_factory=dict)
    """To the left of a node whose name has made way for a function or a figure."""
    candidates: Mapping[str, Sequence[tuple[str, bool]]] = field(default_factory=dict)
    """Each function that a node might have had, and whether it remains."""
    domain: Domain = field(default_factory=Domain)

    def text(self, value: Any) -> str:
        return clipped(self.domain.text(value), _LONGEST_VALUE)

    def room(self, name: str) -> tuple[float, float]:
        """The widths that its marks take to the left and to the right of a node."""
        letters = len(self.captions.get(name, ""))
        left = _GAP + min(_LETTER * letters, _LIST_WIDTH) if letters else 0
        if self._listed(name):
            return left, _GAP + _LIST_WIDTH
        badge = 0 if self.figures else len(self.text(self.values.get(name, 0)))
        return left, _LETTER * (badge - 1) if badge > 3 else 0

    def _listed(self, name: str) -> bool:
        return 1 < len(self.candidates.get(name, ())) <= _MOST_LISTED

    def paint(self, paint: ScenePainter, nodes: Indices) -> None:
        if not paint.shaped(len(nodes)):
            return
        font = QFont(paint.painter.font())
        font.setPixelSize(12)
        paint.painter.setFont(font)
        paint.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        legible = paint.in_full or paint.view.zoom >= _LEGIBLE_FROM
        for node in nodes.tolist():
            name, rect = paint.scene.ids[node], paint.rect(node)
            if self.figures:
                self._figure(paint, name, rect)
            elif legible and name in self.values and name not in self.ahead:
                self._value(paint, self.text(self.values[name]), rect)
            if legible and name in self.captions:
                self._caption(paint, self.captions[name], rect)
            if legible and self._listed(name):
                self._candidates(paint, self.candidates[name], rect)

    def _figure(self, paint: ScenePainter, name: str, rect: QRectF) -> None:
        painter, theme = paint.painter, paint.theme
        if name in self.values:
            ink = faded(theme.text, 0.18) if name in self.ahead else theme.text
            paint_figure(painter, rect.adjusted(4, 4, -4, -4), self.values[name], ink)

    def _caption(self, paint: ScenePainter, text: str, rect: QRectF) -> None:
        metrics = QFontMetricsF(paint.painter.font())
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _LIST_WIDTH)
        paint.painter.setPen(paint.theme.muted)
        at = QPointF(rect.left() - _GAP - metrics.horizontalAdvance(text), rect.center().y() + 5)
        paint.painter.drawText(at, text)

    def _value(self, paint: ScenePainter, text: str, rect: QRectF) -> None:
        painter = paint.painter
        badge = QRectF(rect.right() - 5, rect.bottom() - 12, 11 + 8 * len(text), 19)
        painter.setPen(QPen(paint.theme.canvas, 1.5))
        painter.setBrush(paint.theme.accent)
        painter.drawRoundedRect(badge, 6, 6)
        painter.setPen(paint.theme.on_accent)
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)

    def _candidates(
        self, paint: ScenePainter, candidates: Sequence[tuple[str, bool]], rect: QRectF
    ) -> None:
        painter, theme = paint.painter, paint.theme
        metrics = QFontMetricsF(painter.font())
        longest = max(metrics.horizontalAdvance(name) for name, _ in candidates)
        width = min(longest + 5, _LIST_WIDTH)
        across = int(_LIST_WIDTH // width)
        top = rect.center().y() - _LINE * -(-len(candidates) // across) / 2
        for index, (name, remains) in enumerate(candidates):
            line, place = divmod(index, across)
            cell = QRectF(
                rect.right() + _GAP + place * width, top + line * _LINE, width - 1, _LINE - 1
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.accent if remains else theme.canvas)
            painter.drawRoundedRect(cell, 3, 3)
            painter.setPen(theme.on_accent if remains else faded(theme.line, 0.6))
            text = metrics.elidedText(name, Qt.TextElideMode.ElideRight, cell.width())
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, text)
