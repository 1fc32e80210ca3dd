"""The six architectures and the user's graph: influence against length, the plane, and a table."""

import math
from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableWidget, QTableWidgetItem

from explorer.core.runner import Lane
from explorer.graphs.architectures import ArchitectureComparison, InfluenceMeasure, compare
from explorer.graphs.document import GraphsDocument
from explorer.graphs.influence import for_people, log10
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.model_inputs import Tracer
from explorer.ui.graphs.pages.shared import ABOUT_C, GraphPage, LipschitzSlider
from explorer.ui.graphs.player import Player
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import box, column, label, resized, row, tip
from explorer.ui.widgets.exports import Rows, as_picture, as_table
from explorer.ui.widgets.panels import Panel
from explorer.ui.widgets.plots import Plot
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context

_SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "t2": "▶", "star": "★"}
_HEADINGS = ("Model", "L", "δ", "Talk's δ", "β", "Talk's β", "Any L", "By input", "Regime")
_OWN = 6  # the series of the user's graph


class _Plane(Plot):
    def __init__(self) -> None:
        super().__init__("log₁₀ δ", "log₁₀ β")
        self._borders = [pg.InfiniteLine(angle=angle) for angle in (90, 0, 90, 0)]
        """The architectures' two, and then those for the length of the user's graph."""
        self._names: dict[str, Any] = {
            "simple": pg.TextItem("simple", anchor=(0, 0)),
            "few": pg.TextItem("a few tokens dominate", anchor=(1, 0)),
            "complex": pg.TextItem("very complex", anchor=(1, 1)),
        }
        for each in (*self._borders, *self._names.values()):
            self.item.addItem(each, ignoreBounds=True)
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        for index, border in enumerate(self._borders):
            colour = colours().line if index < 2 else colours().nth(_OWN)
            border.setPen(pg.mkPen(colour, style=Qt.PenStyle.DotLine))
        for name in self._names.values():
            name.setColor(colours().muted)

    def frame(self, result: ArchitectureComparison) -> None:
        measures = [*(series.measures[-1] for series in result.series), *filter(None, [result.own])]
        borders = [result.borders(measures[index].length) for index in (0, -1)]
        xs = [0, *(delta for delta, _ in borders), *(log10(each.delta) for each in measures)]
        left, right = min(xs) - 0.3, max(xs) * 1.08 + 0.5
        bottom, top = min(math.log10(each.beta) for each in measures) - 0.45, 0.3
        self.item.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        for index, (delta, beta) in enumerate(borders):
            upright, level = self._borders[2 * index : 2 * index + 2]
            upright.setValue(delta)
            level.setValue(math.log10(beta))
            level.setSpan((delta - left) / (right - left), 1)
            for line in (upright, level):
                line.setVisible(not index or result.own is not None)
        for name, at in (
            ("simple", (left, top)),
            ("few", (right, top)),
            ("complex", (right, bottom)),
        ):
            self._names[name].setPos(*at)


class ArchitecturesPage(GraphPage):
    reads = ("graph.drawing.dag", "graph.drawing.placed", "graph.drawing.name", "influence")
    needs = ()

    def __init__(
        self, context: Context[GraphsDocument], canvas: GraphCanvas, player: Player, tracer: Tracer
    ) -> None:
        super().__init__(context, canvas, player, tracer)
        self._shown: tuple[ArchitectureComparison, str] | None = None
        self.delta, self.beta = Plot("length L", "log₁₀ δ"), Plot("length L", "β")
        self.plane = _Plane()
        self.delta.item.vb.setDefaultPadding(0.07)
        self.table = QTableWidget(0, len(_HEADINGS))
        self.table.setFont(resized(self.table.font(), 0.92))
        self.table.setHorizontalHeaderLabels(_HEADINGS)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(22)
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.setFixedHeight(8 * 22 + 12)
        for plot in (self.delta, self.beta, self.plane):
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        as_picture(self.delta, "δ against length", self._rows)
        as_picture(self.beta, "β against length", self._rows)
        as_picture(self.plane, "The plane of δ and β")
        as_table(self.table, "Architectures")
        caption = label(
            "The strongest source's δ and β, computed (solid) and as the talk “How compositional "
            "is a model?” gives them (dashed). The regimes are the talk's; their borders are ours, "
            "and depend on L: those for your graph are in its colour. Point at a row for more.",
            "muted",
        )
        layout = column(spacing=6, margin=10)
        layout.addLayout(row(self.delta, self.beta), 5)
        layout.addWidget(self.plane, 4)
        layout.addWidget(self.table)
        picture = as_picture(box(layout), "Architectures compared")
        self.constant, self.shapes = LipschitzSlider(context), context.form("influence.shapes")
        inputs = Panel("Architectures", ABOUT_C, self.constant, self.shapes)
        self.arrange(picture, inputs=[inputs], findings=[caption])
        canvas.restyled.connect(lambda: self._shown and self._show(*self._shown))

    def draw(self) -> None:
        job = compare, self.constant.c, self.document.influence.shapes, self.dag
        result = self.context.ask("architectures", *job, lane=Lane.PROCESS)
        self._show(result, self.canvas.drawing.name)

    def parts(self) -> Sequence[Part]:
        return [{"c": self.constant.c}, *filter(None, [self.picture]), self.shapes]

    def _rows(self) -> Rows:
        yield "model", "L", "δ", "β"
        for series in self._shown[0].series if self._shown else ():
            name = series.architecture.name
            yield from ((name, each.length, each.delta, each.beta) for each in series.measures)

    def _show(self, result: ArchitectureComparison, name: str) -> None:
        self._shown = result, name
        self.table.setRowCount(len(result.series) + (result.own is not None))
        for index, series in enumerate(result.series):
            its, lengths = series.architecture, [each.length for each in series.measures]
            self._plot(index, list(series.measures))
            for plot, claims in zip(
                (self.delta, self.beta), zip(*series.claims, strict=True), strict=True
            ):
                plot.set_line(f"claim {index}", lengths, claims, index, dashed=True)
            facts = its.delta, its.beta, "yes" if its.any_length else "no", its.input_dependent
            self._tabulate(result, index, its.name, series.measures[-1], facts, its.remark)
        self._plot(_OWN, [result.own] if result.own else [])
        if result.own:
            self._tabulate(
                result, _OWN, name[:16], result.own, ("",) * 4, "The graph on the canvas."
            )
        self.plane.frame(result)

    def _plot(self, index: int, measures: list[InfluenceMeasure]) -> None:
        key, symbol = str(index), list(_SYMBOLS)[index]
        lengths, betas = [each.length for each in measures], [each.beta for each in measures]
        deltas = [log10(each.delta) for each in measures]
        size = 16 if index == _OWN else 6
        self.delta.set_line(key, lengths, deltas, index, symbol=symbol, symbolSize=size)
        self.beta.set_line(key, lengths, betas, index, symbol=symbol, symbolSize=size)
        last = deltas[-1:], [math.log10(each) for each in betas[-1:]]
        self.plane.set_line(key, *last, index, symbol=symbol, symbolSize=max(size, 11))

    def _tabulate(
        self,
        result: ArchitectureComparison,
        index: int,
        name: str,
        found: InfluenceMeasure,
        facts: tuple[str, ...],
        remark: str,
    ) -> None:
        sign = list(_SYMBOLS.values())[index]
        delta, beta = for_people(found.delta), f"{found.beta:.3f}"
        cells = (
            f"{sign} {name}",
            str(found.length),
            delta,
            facts[0],
            beta,
            *facts[1:],
            result.regime(found),
        )
        for place, text in enumerate(cells):
            item = QTableWidgetItem(text)
            item.setToolTip(tip(remark))
            if not place:
                item.setForeground(colours().nth(index))
            self.table.setItem(index, place, item)
