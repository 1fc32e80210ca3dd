"""A report's chart with its key, and a report's statement with its table."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QWidget

from explorer.learning.report import Report, Series
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import box, column, empty, label
from explorer.ui.widgets.flow import FlowLayout
from explorer.ui.widgets.panels import Verdict
from explorer.ui.widgets.plots import Plot

_SYMBOLS = ("o", "s", "t1", "d", "t", "star", "+")
_DASHES = (Qt.PenStyle.DashLine, Qt.PenStyle.DotLine)


def _scaled(values: Sequence[float], log: bool) -> NDArray[np.float64]:
    scaled = np.asarray(values, float)
    return np.log10(scaled.clip(min=1e-300)) if log else scaled


def _log_ticks(least: float, most: float) -> list[tuple[float, str]]:
    span = most - least
    factors = (1, 1.5, 2, 3, 4, 5, 7) if span < 1 else (1, 2, 5) if span < 3.5 else (1,)
    powers = range(math.floor(least) - 1, math.ceil(most) + 1, math.ceil(span / 8) or 1)
    return [(p + math.log10(f), f"{f * 10.0**p:g}") for p in powers for f in factors]


class _Key(QWidget):
    def __init__(self, series: Series, number: int) -> None:
        super().__init__()
        self._series, self._number = series, number

    def sizeHint(self) -> QSize:
        return QSize(36 + self.fontMetrics().horizontalAdvance(self._series.name), 18)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, guide = colours(), self._series.look == "guide"
        colour = theme.muted if guide else theme.nth(self._number)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.text)
            text = self.rect().adjusted(28, 0, 0, 0)
            painter.drawText(text, Qt.AlignmentFlag.AlignVCenter, self._series.name)
            painter.setPen(
                QPen(colour, 1.4, _DASHES[self._number % 2] if guide else Qt.PenStyle.SolidLine)
            )
            if self._series.look != "points":
                painter.drawLine(QLineF(1, 9, 23, 9))
            if not guide:
                painter.translate(12, 9)
                painter.scale(9, 9)
                symbol = _SYMBOLS[self._number % len(_SYMBOLS)]
                painter.fillPath(pg.graphicsItems.ScatterPlotItem.Symbols[symbol], colour)


class _ReportPlot(Plot):
    def __init__(self, report: Report) -> None:
        super().__init__(report.x_title, report.y_title)
        self._guides, self._bands = {}, {}
        reach: dict[str, list[float]] = {"bottom": [], "left": []}
        for number, series in enumerate(report.series):
            x = _scaled(series.x, report.log_x)
            y, low, high = (_scaled(v, report.log_y) for v in (series.y, series.low, series.high))
            reach["bottom"] += x.tolist()
            reach["left"] += [*y, *low, *high]
            if series.look == "guide":
                self._guides[number] = self.item.plot(x, y, antialias=True)
                continue
            if series.low and series.look == "line":
                edges = pg.PlotCurveItem(x, low), pg.PlotCurveItem(x, high)
                self._bands[number] = pg.FillBetweenItem(*edges)
                self.item.addItem(self._bands[number])
            elif series.low:
                ends = np.column_stack([low, high]).ravel()
                self.set_line(f"{series.name} range", x.repeat(2), ends, number, connect="pairs")
            joined = np.full(len(x), series.look == "line")
            symbol, size = _SYMBOLS[number % len(_SYMBOLS)], 7 if joined.all() else 10
            self.set_line(series.name, x, y, number, symbol=symbol, symbolSize=size, connect=joined)
        for side, log in (("bottom", report.log_x), ("left", report.log_y)):
            if log:
                self.item.getAxis(side).setTicks([_log_ticks(min(reach[side]), max(reach[side]))])
            else:
                self.count_along(side)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        for number, guide in self._guides.items():
            guide.setPen(pg.mkPen(colours().muted, style=_DASHES[number % 2]))
        for number, band in self._bands.items():
            band.setBrush(faded(colours().nth(number), 0.12))


class Chart(QWidget):
    picked = Signal(float, float)

    def __init__(self, margin: int = 8) -> None:
        super().__init__()
        self.report: Report | None = None
        self.plot: Plot | None = None
        self._column = column(spacing=2, margin=margin)
        self.setLayout(self._column)

    def set_report(self, report: Report) -> None:
        if report == self.report:
            return
        empty(self._column)
        self.report, self.plot = report, _ReportPlot(report)
        self.plot.picked.connect(self.picked)
        keys = FlowLayout(4)
        for number, series in enumerate(report.series):
            keys.addWidget(_Key(series, number))
        for stretch, widget in enumerate((box(keys), self.plot)):
            self._column.addWidget(widget, stretch)
            widget.show()
        self.setAccessibleName(f"{report.y_title} against {report.x_title}")

    def paint_into(self, painter: QPainter) -> None:
        """As shapes, where the plot would otherwise stamp its symbols as pixels."""
        items = self.plot.view.scene().items() if self.plot else []
        exportable = [item for item in items if hasattr(item, "setExportMode")]
        for item in exportable:
            item.setExportMode(True, {"antialias": True})
        self.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        for item in exportable:
            item.setExportMode(False)


class Findings(QWidget):
    """A report's statement and table."""

    def __init__(self) -> None:
        super().__init__()
        self.verdict = Verdict()
        self.verdict.unsetCursor()
        self._table = QGridLayout()
        self._table.setVerticalSpacing(3)
        self._table.setColumnStretch(0, 1)
        self._table.setHorizontalSpacing(10)
        self.setLayout(column(self.verdict, self._table, spacing=10))

    def set_report(self, report: Report, remark: str = "") -> None:
        self.say(report.headline, f"{remark} {report.sentence}".strip(), report.holds)
        for line, cells in enumerate(report.table):
            for place, text in enumerate(cells):
                cell = label(text[:24], "body" if line else "muted", wrap=False)
                side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
                self._table.addWidget(cell, line, place, side)

    def say(self, headline: str, sentence: str, holds: bool | None = None) -> None:
        self.verdict.set_verdict(holds, headline, sentence)
        empty(self._table)
