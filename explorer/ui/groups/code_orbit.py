"""One image's orbit in a layer's code, with what each generator's map predicts, and its misses."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QSpinBox, QWidget

from explorer.groups.vision.measures import Planes
from explorer.groups.vision.study import Study
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import (
    CENTRED,
    LEFT,
    column,
    label,
    narrow_choice,
    resized,
    row,
    set_items,
)
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.painted import Painted
from explorer.ui.widgets.tables import Listing

_MOST_LISTED, _NUDGES = 30, 60
_DASHES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine


class Step(NamedTuple):
    image: int
    generator: int = 0
    source: int | None = None


class OrbitPlane(Painted):
    """Pointing at a thumbnail brings out the steps from it."""

    def __init__(self) -> None:
        super().__init__("An image's orbit in the code", 200)
        self.study: Study | None = None
        self.planes: Planes | None = None
        self.step = Step(0)
        self._pointed: int | None = None
        self._places = np.zeros((0, 2))
        self.setMouseTracking(True)
        as_picture(self, self.accessibleName, self._rows)

    def show_step(self, study: Study, planes: Planes | None, step: Step) -> None:
        self.study, self.planes, self.step, self._pointed = study, planes, step, None
        self.update()

    def _rows(self) -> Rows:
        yield "element", "first component", "second component"
        if self.study and self.planes:
            points = self.planes.true[self.step.image].tolist()
            yield from (
                (it, *at) for it, at in zip(self.study.findings.members, points, strict=True)
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        away = np.abs(self._places - (event.position().x(), event.position().y())).max(axis=1)
        pointed = int(away.argmin()) if len(away) and away.min() < self._side() / 2 else None
        if pointed != self._pointed:
            self._pointed = pointed
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self.update()

    def _side(self) -> float:
        count = len(self.study.findings.members) if self.study else 1
        return min(48, max(12, 0.4 * math.sqrt(self.width() * self.height() / count)))

    def draw(self, painter: QPainter) -> None:
        if not (self.study and self.planes):
            return
        theme, found, side, image = colours(), self.study.findings, self._side(), self.step.image
        true, line = self.planes.true[image], self.fontMetrics().height()
        low = np.array([side, side / 2 + line + 8])
        high = np.array([self.width() - side, self.height() - side / 2 - line])
        scale = (high - low) / np.ptp(true, axis=0).clip(np.ptp(true) / 3 + 1e-9)
        middle = (true.min(axis=0) + true.max(axis=0)) / 2
        room = np.array([1.3 * side, 1.1 * side + line])  # for a thumbnail and its name
        places = (true - middle) * scale + (low + high) / 2
        self._places = room * _apart(places / room, low / room, high / room)
        points = [QPointF(*it) for it in self._places.tolist()]
        source = self.step.source if self._pointed is None else self._pointed
        only = self.step.generator if self._pointed is None else None
        steps = [
            (number, start, end, source in (None, start) and only in (None, number))
            for number, generator in enumerate(found.generators)
            for start, end in enumerate(generator.targets)
        ]
        self._draw_key(painter)
        for number, start, end, lit in steps:
            strength = 0.9 if lit else 0.3 if source is None else 0.12
            painter.setPen(self._pen(number, strength, 2 if lit and source is not None else 1))
            _arrow(painter, points[start], points[end], side * 0.62)
        painter.setFont(resized(self.font(), 0.85))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        widest = max(map(painter.fontMetrics().horizontalAdvance, found.members))
        for member, at in enumerate(points):
            box = QRectF(at.x() - side / 2, at.y() - side / 2, side, side)
            painter.drawImage(box, _image(self.study.thumbnails[image, member]))
            painter.setPen(QPen(theme.accent, 3) if member == source else QPen(theme.border))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box)
            painter.setPen(theme.text)
            if (side > 24 and widest < 1.3 * side) or member == source:
                below = QRectF(at.x() - 60, box.bottom(), 120, line - 2)
                painter.drawText(below, CENTRED, found.members[member])
        for number, start, end, lit in steps:
            if lit:  # beside the true one's thumbnail, by as much as the prediction is off
                off = (self.planes.predicted[image, number, start] - true[end]) * scale
                at = (self._places[end] + off).clip(5, (self.width() - 5, self.height() - 5))
                painter.setPen(QPen(faded(theme.text, 0.3 if source is None else 0.9), 1))
                painter.drawLine(points[end], QPointF(*at.tolist()))
                right = self.planes.nearest[image, number, start] == end
                self._mark(painter, QPointF(*at.tolist()), number, bool(right))

    def _pen(self, generator: int, strength: float, width: float) -> QPen:
        """A generator has its subgroup's colour, and a dash of its own within that."""
        assert self.study
        owners = [each.subgroup for each in self.study.findings.generators]
        dash = _DASHES[owners[:generator].count(owners[generator]) % len(_DASHES)]
        return QPen(faded(colours().nth(owners[generator]), strength), width, dash)

    def _mark(self, painter: QPainter, at: QPointF, generator: int | None, right: bool) -> None:
        theme = colours()
        painter.setPen(QPen(theme.surface, 1))
        painter.setBrush(theme.muted if generator is None else self._pen(generator, 1, 1).color())
        painter.drawEllipse(at, 3.5 if right else 5, 3.5 if right else 5)
        painter.setPen(QPen(theme.surface, 1.4))
        for slant in () if right else (QPointF(2.3, 2.3), QPointF(2.3, -2.3)):
            painter.drawLine(at - slant, at + slant)

    def _draw_key(self, painter: QPainter) -> None:
        assert self.study
        metrics, x = self.fontMetrics(), 4.0
        y = metrics.height() / 2
        names = [f"{it.symbol} {it.name}" for it in self.study.findings.generators]
        for number, name in enumerate([*names, "predicted", "nearer to another"]):
            if number < len(names):
                painter.setPen(self._pen(number, 1, 1.6))
                painter.drawLine(QLineF(x, y, x + 16, y))
            else:
                self._mark(painter, QPointF(x + 11, y), None, number == len(names))
            painter.setPen(colours().text)
            painter.drawText(QRectF(x + 20, 0, self.width(), 2 * y), LEFT, name)
            x += metrics.horizontalAdvance(name) + 30


def _image(pixels: NDArray[np.uint8]) -> QImage:
    rgb = np.ascontiguousarray(np.broadcast_to(pixels[..., :3], (*pixels.shape[:2], 3)))
    height, width, _ = rgb.shape
    return QImage(rgb.data, width, height, 3 * width, QImage.Format.Format_RGB888).copy()


def _apart(points: NDArray[Any], low: NDArray[Any], high: NDArray[Any]) -> NDArray[Any]:
    """Nudge points until they are 1 apart on an axis, as different codes may share a place here."""
    points = points + np.random.default_rng(0).normal(scale=0.02, size=points.shape)
    for _ in range(_NUDGES if len(points) <= 128 else 0):
        ways = points[:, None] - points
        lengths = np.abs(ways).max(axis=2, keepdims=True) + 1e-9
        points = (points + 0.4 * (ways / lengths * (1 - lengths).clip(0)).sum(1)).clip(low, high)
    return np.asarray(points)


def _arrow(painter: QPainter, start: QPointF, end: QPointF, margin: float) -> None:
    if (length := QLineF(start, end).length()) <= 2 * margin:
        return
    way, pen = (end - start) / length, painter.pen()
    tip, aside = end - way * margin, QPointF(way.y(), -way.x()) * 3
    painter.drawLine(start + way * margin, tip)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(pen.color())
    painter.drawPolygon(QPolygonF([tip, tip - way * 8 + aside, tip - way * 8 - aside]))


class CodeOrbit(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plane, self.worst = OrbitPlane(), Listing("The worst predictions")
        self.image, self.about = QSpinBox(prefix="Image ", minimum=1), label(look="muted")
        self.moves = narrow_choice("Move whose predictions are shown")
        self._worst: list[Step] = []
        self.image.setAccessibleName("Held-out image")
        self.worst.setFixedHeight(5 * self.fontMetrics().lineSpacing())
        self.moves.setMinimumWidth(130)
        choices = row(
            label("Worst predictions", "strong", wrap=False), None, self.image, self.moves
        )
        self.setLayout(column(self.about, self.plane, choices, self.worst))
        self.image.valueChanged.connect(self._choose)
        self.moves.activated.connect(self._choose)
        self.worst.currentRowChanged.connect(self._pick)

    def show_layer(self, study: Study, layer: str) -> None:
        planes, found = study.planes.get(layer), study.findings
        if planes is not None and planes is self.plane.planes:
            return
        self.plane.show_step(study, planes, Step(0))
        self._worst, lines = [], []
        for at in np.argsort(-planes.misses, axis=None)[:_MOST_LISTED] if planes else ():
            assert planes
            image, number, source = map(int, np.unravel_index(at, planes.misses.shape))
            generator, nearest = found.generators[number], planes.nearest[image, number, source]
            right, taken = found.members[generator.targets[source]], found.members[nearest]
            line = (
                f"Image {image + 1}: {generator.symbol} from {found.members[source]} misses "
                f"{right} by {planes.misses[image, number, source]:.0%} of a typical step"
            )
            lines.append(line if taken == right else f"{line}, and is nearest to {taken}")
            self._worst.append(Step(image, number, source))
        self.worst.show_lines(lines)
        chosen = self.moves.currentText()
        set_items(self.moves, [f"{each.symbol} {each.name}" for each in found.generators])
        self.moves.setCurrentText(chosen)
        self.image.setMaximum(len(planes.true) if planes else 1)
        self._choose()

    def _choose(self) -> None:
        self._show(Step(self.image.value() - 1, self.moves.currentIndex()))

    def _pick(self, place: int) -> None:
        if 0 <= place < len(self._worst):
            self.image.setValue(self._worst[place].image + 1)
            self.moves.setCurrentIndex(self._worst[place].generator)
            self._show(self._worst[place])

    def _show(self, step: Step) -> None:
        study, planes = self.plane.study, self.plane.planes
        if study and planes:
            self.plane.show_step(study, planes, step)
        self.about.setText(
            f"A held-out image in its own two principal components, which hold "
            f"{planes.shown[step.image]:.0%} of its orbit's variance. Thumbnails are nudged apart."
            if planes
            else "A map takes an exact move, five images and a code that varies."
        )
