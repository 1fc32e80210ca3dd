"""Any model's read-outs by layer, on seen and on withheld combinations, and where they err."""

from contextlib import suppress

import numpy as np
from PySide6.QtWidgets import QFormLayout, QStackedWidget

from explorer.core.runner import Lane
from explorer.examine.findings import Finding
from explorer.generalization.document import GeneralizationDocument
from explorer.generalization.probe import statements
from explorer.generalization.probe.results import Probe, ProbeSettings
from explorer.generalization.provenance import digest_of
from explorer.models.examples import VISION
from explorer.models.model import short_names
from explorer.ui.generalization.error_grid import ErrorGrid
from explorer.ui.generalization.galleries import Gallery, Strip
from explorer.ui.generalization.probe_panel import KEY, ProbePanel
from explorer.ui.generalization.runs import Runs
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import (
    Segmented,
    box,
    column,
    label,
    narrow_choice,
    row,
    set_items,
)
from explorer.ui.widgets.painted import HeatMap
from explorer.ui.widgets.panels import Panel, Verdicts
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.model_pages import ModelNeed, best_so_far, refuse_stale
from explorer.ui.workspace.page import Page

_NEED = ModelNeed(
    ("images",),
    "Do a model's layers tell each factor in combinations that no label showed?",
    "Open one that reads images in the Model workspace, or start with an example.",
    VISION,
)
_VIEWS = {"layers": "By layer", "errors": "Errors"}
_MOST_WORST = 14


class ProbePage(Page[GeneralizationDocument]):
    needs = ()

    def __init__(self, context: Context[GeneralizationDocument], runs: Runs) -> None:
        super().__init__(context)
        self.runs, self.panel, self._layer = runs, ProbePanel(context, runs), ""
        self.views, self.verdicts, self.notes = Segmented(_VIEWS), Verdicts(), label(look="muted")
        self.chart, self.gaps = Chart("Read-outs by layer", 0), HeatMap("Gap by layer and factor")
        self.grid, self.worst = ErrorGrid(), Strip("Worst images")
        self.chosen, self.about = Gallery("Chosen image", 96), label()
        self.chosen.setFixedSize(112, 96)
        self.choices = {it: narrow_choice(it) for it in ("Layer", "Factor", "Down", "Across")}
        self._form = QFormLayout()
        for name, choice in self.choices.items():
            self._form.addRow(name, choice)
        caption = label(
            "The gap: the score on withheld combinations, less that on seen ones.", "muted"
        )
        layers = column(self.chart, caption, self.gaps)
        layers.setStretchFactor(self.chart, 3)
        layers.setStretchFactor(self.gaps, 2)
        detail = row(self.chosen, self.about)
        detail.setStretchFactor(self.about, 1)
        self._stack = QStackedWidget()
        for layout in (layers, column(self.grid, self.worst, detail, spacing=10)):
            self._stack.addWidget(box(layout))
        about = (
            "A layer holds if no factor that it reads out on seen combinations loses over 0.1 on "
            "withheld ones, and fails if one loses over 0.3. Scores are accuracy, or R² against "
            "a factor's whole variance. It opens on the layer that is best on seen combinations."
        )
        self.arrange(
            column(row(self.views, None), self._stack, margin=10),
            inputs=[self.panel],
            findings=[Panel("Verdict", about, self._form, self.verdicts, self.notes)],
        )
        self.choices["Layer"].textActivated.connect(self.choose_layer)
        self.chart.picked.connect(
            lambda x, _: self.choose_layer(self.choices["Layer"].itemText(round(x)))
        )
        self.gaps.make_pickable().connect(self._choose_gap)
        self.verdicts.chosen.connect(self._show_errors)
        self.grid.chosen.connect(lambda: setattr(self.worst, "current", 0))
        signals = [self.views.chosen, self.grid.chosen, self.worst.chosen, context.models.changed]
        for signal in (*signals, *(choice.activated for choice in self.choices.values())):
            signal.connect(self._redraw_in_view)

    def choose_layer(self, layer: str) -> None:
        if layer:
            self._layer = layer
            if not self.runs.file:
                self.context.models.select_block(layer)
            self.redraw()

    def _choose_gap(self, factor: int, layer: int) -> None:
        self.choices["Factor"].setCurrentIndex(factor + 1)
        self.choose_layer(self.choices["Layer"].itemText(layer))

    def _show_errors(self, layer: str) -> None:
        self.views.set_value("errors")
        self.choose_layer(layer)

    def draw(self) -> None:
        self.panel.draw()
        probe, status = self._probe()
        found, choices = probe.findings, self.choices
        layers, names = [it.layer for it in found.layers], [it.name for it in found.factors]
        layer = layers.index(statements.layer_named(found, self._layer).layer)
        set_items(choices["Layer"], layers)
        choices["Layer"].setCurrentIndex(layer)
        set_items(choices["Factor"], ["All", *names])
        factor = choices["Factor"].currentIndex() - 1
        first, second = [*dict.fromkeys([*found.region, *range(len(names))]), 0][:2]
        set_items(choices["Down"], names, first)
        set_items(choices["Across"], names, second)
        axes = choices["Down"].currentIndex(), choices["Across"].currentIndex()
        self._stack.setCurrentIndex(list(_VIEWS).index(self.views.value()))
        for name in ("Down", "Across"):
            self._form.setRowVisible(choices[name], self.views.value() == "errors")
        self.verdicts.state(statements.statements(found, layers[layer]))
        self.notes.setText(" ".join(filter(None, [status, *found.notes])))
        self.chart.show_data(statements.chart(found, None if factor < 0 else factor))
        self.chart.point_out(layer)
        self.gaps.show_matrix(statements.gap_matrix(found), names, short_names(layers), 1)
        errors = np.minimum(probe.errors[layer].astype(float), 1 if factor < 0 else np.inf)
        by_image = errors.mean(axis=1) if factor < 0 else errors[:, factor]
        self.grid.show_errors(probe, axes, by_image)
        inside = (self.grid.cells == self.grid.current).all(axis=1) if self.grid.current else None
        order = np.argsort(-by_image, kind="stable")
        self._show_worst(
            probe, layer, (order if inside is None else order[inside[order]])[:_MOST_WORST]
        )

    def _show_worst(self, probe: Probe, layer: int, worst: np.ndarray) -> None:
        told = [statements.about_image(probe, layer, image) for image in worst.tolist()]
        for widget in (self.worst, self.chosen):
            widget.setVisible(probe.thumbnails is not None and bool(told))
        if probe.thumbnails is None or not told:
            lines = ["The worst rows:", *told[:4]] if told else ["Nothing here was scored."]
            self.about.setText("\n".join(lines))
            return
        self.worst.current = at = min(self.worst.current, len(told) - 1)
        self.worst.show_rows({"Worst": probe.thumbnails[worst]}, told)
        self.chosen.show_rows({"": probe.thumbnails[worst[at : at + 1]]})
        self.about.setText(told[at])

    def _probe(self) -> tuple[Probe, str]:
        """Return the probe of the present inputs, and a word on it if it is not finished."""
        models = self.context.models
        if file := self.runs.file:
            name = file.title
        else:
            refuse_stale(models, model := _NEED.selected(models))
            name = model.source.name
        untested = f"{name} has not been probed with these settings."
        offer = NoResult(untested, "Probe", self.panel.run)
        result = self.context.results.find(KEY, self.panel.question())
        probe, remark = best_so_far(result, offer, self._refuse_changed)
        return probe, "First results, from few images. " * probe.findings.is_preview + remark

    def _refuse_changed(self, probe: Probe) -> None:
        """Refuse a probe whose file is known to hold other images by now. A missing one is not."""
        source, digest = self.document.probed, probe.findings.digest
        now = digest
        with suppress(NoResult):
            if digest and not source.is_missing:
                asked = source, probe
                now = self.context.ask("probed", digest_of, source, inputs=asked, lane=Lane.PROCESS)
        if now != digest:
            changed = f"{source.name} or its images have changed since this probe."
            raise NoResult(changed, "Probe again", self.panel.run)

    def open_finding(self, finding: Finding) -> None:
        self.runs.showing_file, self._layer = False, ""
        settings = ProbeSettings.checked(finding.settings)
        self.context.change("Open Finding", probed=GeneralizationDocument.probed, probe=settings)
        self.panel.draw()
        self.context.results.supply(KEY, self.panel.question(), finding.result, self.panel.run)

    def parts(self) -> list[Part]:
        return [
            self.verdicts,
            self.notes.text(),
            self.chart,
            self.gaps,
            self.grid,
            self.panel.settings,
        ]
