"""A learned encoder: its settings, each factor's orbits, and the verdicts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QComboBox, QSlider, QWidget

from explorer.core.runner import Lane
from explorer.groups.document import GroupsDocument
from explorer.groups.encoder import Encoder, EncoderSettings, GridFactor
from explorer.groups.encoder_statements import about_encoder
from explorer.groups.equivariance import Equivariance, measure
from explorer.ui.groups.findings import GroupFindings
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import (
    CENTRED,
    OneLine,
    box,
    column,
    empty,
    label,
    narrow_choice,
    resized,
    row,
)
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.panels import Panel, Verdicts, scrolling
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.page import Page

_TOLERANCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_SMALLEST, _TITLES = 190, 44
_MOST_DOTS = 64
_KINDS = "ordered", "cyclic", "categorical", "content"


class EncoderInputs(Panel):
    def __init__(self, context: Context[GroupsDocument]) -> None:
        self._context = context
        self.slider, self.tolerance = QSlider(Qt.Orientation.Horizontal), label()
        self.kinds: list[QComboBox] = []
        self._names: list[str] = []
        self._boxes = column()
        self._encoder: Encoder | None = None
        super().__init__(
            "Test",
            "An error passes if it is within the tolerance of the codes' spread, and so does that "
            "share of variance in interactions. Two codes are the same if they are within its "
            "square. A cyclic factor also steps from its last value to its first. A categorical "
            "one has no steps. Content, such as the number of an image, is held out.",
            self.tolerance,
            self.slider,
            self._boxes,
        )
        self.slider.setRange(0, len(_TOLERANCES) - 1)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Tolerance")
        self.slider.valueChanged.connect(self._slid)
        self.slider.sliderReleased.connect(self._slid)

    def set_encoder(self, encoder: Encoder) -> Encoder:
        """Return it with the slider's tolerance while that is being dragged."""
        self._encoder, tolerance = encoder, encoder.settings.tolerance
        if self.slider.isSliderDown():
            tolerance = _TOLERANCES[self.slider.value()]
        self.tolerance.setText(f"Tolerance: {100 * tolerance:g}%")
        with QSignalBlocker(self.slider):
            self.slider.setValue(int(np.abs(np.array(_TOLERANCES) - tolerance).argmin()))
        if (names := [factor.name for factor in encoder.factors]) != self._names:
            empty(self._boxes)
            self._names, self.kinds = names, [narrow_choice(f"Kind of {it}") for it in names]
            for index, choice in enumerate(self.kinds):
                choice.addItems(_KINDS)
                choice.textActivated.connect(partial(self._set_kind, index))
                line = row(OneLine(names[index]), choice)
                line.setStretch(0, 2)
                line.setStretch(1, 3)
                self._boxes.addWidget(box(line))
        for choice, factor in zip(self.kinds, encoder.factors, strict=True):
            choice.setCurrentText(factor.kind)
        return replace(encoder, settings=EncoderSettings(tolerance=tolerance))

    def _set_kind(self, index: int, kind: str) -> None:
        if self._encoder and kind != self._encoder.factors[index].kind:
            self._context.commit("Change a Factor's Kind", self._encoder.with_kind(index, kind))

    def _slid(self) -> None:
        settings = EncoderSettings(tolerance=_TOLERANCES[self.slider.value()])
        if self._encoder and settings != self._encoder.settings and not self.slider.isSliderDown():
            self._context.change("Change the Tolerance", settings=settings)
        else:
            self._context.redraw()


class OrbitPlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[tuple[GridFactor, Equivariance]] = []
        self.focus: int | None = None
        """The factor whose plot has all the room."""
        self.setAccessibleName("Each factor's orbits")
        as_picture(self, "Each factor's orbits", self._rows)

    def _rows(self) -> Rows:
        yield "factor", "orbit", "step", "first component", "second component"
        for factor, found in self.shown:
            for orbit, points in enumerate(found.orbits.tolist()):
                yield from ((factor.name, orbit, step, *at) for step, at in enumerate(points))

    def show_factors(self, shown: list[tuple[GridFactor, Equivariance]], focus: int | None) -> None:
        self.shown, self.focus = shown, focus
        self.setMinimumHeight(_SMALLEST * math.ceil(len(shown) / 3) if focus is None else 0)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        chosen = range(len(self.shown)) if self.focus is None else [self.focus]
        across = len(chosen) if len(chosen) < 3 else 2 if len(chosen) < 5 else 3
        if not across:
            return
        width = (self.width() - 12) / across
        height = min((self.height() - 12) / math.ceil(len(chosen) / across), width + _TITLES)
        top = (self.height() - height * math.ceil(len(chosen) / across)) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, index in enumerate(chosen):
                i, j = divmod(place, across)
                self._plot(
                    painter,
                    QRectF(12 + j * width, top + 6 + i * height, width - 12, height - 12),
                    index,
                )

    def _plot(self, painter: QPainter, area: QRectF, index: int) -> None:
        theme, (factor, found) = colours(), self.shown[index]
        painter.setPen(theme.border)
        painter.setBrush(theme.surface)
        painter.drawRoundedRect(area, 8, 8)
        line = QRectF(area.left(), area.top() + 6, area.width(), 18)
        painter.setPen(theme.text)
        painter.setFont(resized(self.font(), 1, bold=True))
        elide, room = painter.fontMetrics().elidedText, int(line.width()) - 16
        painter.drawText(line, CENTRED, elide(factor.name, Qt.TextElideMode.ElideRight, room))
        painter.setPen(theme.muted)
        painter.setFont(resized(self.font(), 0.9))
        moves = np.ptp(found.orbits, axis=1).max() > 1e-9
        shown = f"{found.shown_variance:.0%} of its variance" if moves else "The code stays still"
        painter.drawText(line.translated(0, 17), CENTRED, shown)
        inside = area.adjusted(18, _TITLES + 8, -18, -18)
        low, high = found.orbits.min(axis=(0, 1)), found.orbits.max(axis=(0, 1))
        scale = (np.array([inside.width(), inside.height()]) / (high - low).clip(1e-3)).min()
        places = (found.orbits - (low + high) / 2) * (scale, -scale)
        places += (inside.center().x(), inside.center().y())
        for number, orbit in reversed(list(enumerate(places.tolist()))):
            points = [QPointF(*each) for each in orbit]
            ink = faded(theme.nth(index), 0.35 if number else 1)
            painter.setPen(QPen(ink, 1 if number or len(points) > 500 else 1.8))
            painter.drawPolyline(QPolygonF(points + points[:1] * (factor.kind == "cyclic")))
            painter.setBrush(ink)
            for point in points if len(points) <= _MOST_DOTS else ():
                painter.drawEllipse(point, 1.8, 1.8)
        if found.worst_error >= 0.0005:
            painter.setPen(QPen(theme.bad, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*places[0, found.worst_place].tolist()), 7, 7)


class EncoderPage(Page[GroupsDocument]):
    def __init__(self, context: Context[GroupsDocument], findings: GroupFindings) -> None:
        super().__init__(context)
        self.plots, self.inputs = OrbitPlots(), EncoderInputs(context)
        self.verdicts = Verdicts()
        self.verdicts.chosen.connect(self._enlarge)
        self.headline, self.summary = label(look="title"), label(look="muted")
        title = label("Each factor's orbits, in its own two principal components", "strong")
        caption = label(
            "A line follows one factor while the others stay fixed. Lines of one content "
            "coincide where the factors do not interact. A ring marks the worst step.",
            "muted",
        )
        picture = column(column(title, caption, spacing=2, margin=10), spacing=0)
        picture.addWidget(scrolling(self.plots), 1)
        about = "Click a factor's verdict to give its plot all the room."
        verdicts = Panel("Verdict", about, self.headline, self.summary, self.verdicts)
        self.arrange(picture, inputs=[self.inputs], findings=[verdicts])

    def draw(self) -> None:
        assert isinstance(self.document, Encoder)
        encoder = self.inputs.set_encoder(self.document)
        inputs = encoder.codes, encoder.factors  # the measures hold for every tolerance
        report = self.context.ask("encoder", measure, encoder, inputs=inputs, lane=Lane.PROCESS)
        found = about_encoder(encoder, report)
        self.headline.setText(found.overall.headline)
        self.summary.setText(" ".join([found.overall.sentence, *found.warnings]))
        self.verdicts.state(found.parts)
        self._focus([(encoder.factors[at], it) for at, it in report.factors.items()], None)

    def parts(self) -> Sequence[Part]:
        return [self.headline.text(), self.summary.text(), self.findings, self.plots]

    def _enlarge(self, name: str) -> None:
        shown = self.plots.shown
        index = next((at for at, (factor, _) in enumerate(shown) if factor.name == name), None)
        self._focus(shown, None if index == self.plots.focus else index)

    def _focus(self, shown: list[tuple[GridFactor, Equivariance]], index: int | None) -> None:
        self.plots.show_factors(shown, index)
        for number, card in enumerate(self.verdicts.cards):
            card.set_selected(number == index)
