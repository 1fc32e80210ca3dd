"""The factor grid of the next run's data or of a codes file, and its split."""

from operator import attrgetter

from PySide6.QtWidgets import QComboBox, QFormLayout

from explorer.core.runner import Lane
from explorer.core.text import counted
from explorer.generalization.document import GeneralizationDocument
from explorer.generalization.grid import GridView, codes_grid_view, grid_view
from explorer.generalization.probe.results import ProbeSettings
from explorer.generalization.settings import SplitSettings
from explorer.ui.generalization.drawing import Cell
from explorer.ui.generalization.factor_grid import FactorGrid
from explorer.ui.generalization.inputs import FileOrImages, resplit, split_form
from explorer.ui.generalization.runs import Runs
from explorer.ui.widgets.controls import box, column, label, narrow_choice, row
from explorer.ui.widgets.panels import Panel, Verdicts
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.page import Page


class DataPage(Page[GeneralizationDocument]):
    reads = ("source", "recipe.split", "file_probe", "opened", "removed")
    needs = ("data", "model")

    def __init__(self, context: Context[GeneralizationDocument], runs: Runs) -> None:
        super().__init__(context)
        self.grid, self.verdicts = FactorGrid(), Verdicts()
        self.grid.marked.connect(self._withhold)
        self._axes: tuple[int, ...] = ()
        self._runs, self._source = runs, object()
        self.subject = FileOrImages(context, runs, "The next run")
        self.form = split_form(self.document.file_probe, "training_fraction")
        self.form.changed.connect(self._change_split)
        self._split = Panel(
            "Split for Probe",
            "Probe fits its heads outside the withheld region, and scores them inside it and on "
            "the unused rows. Read-outs and Metrics choose their own test rows.",
            self.form,
        )
        self.choices: list[QComboBox] = []
        form = QFormLayout()
        for name in ("Down", "Across"):
            self.choices.append(choice := narrow_choice(name))
            choice.activated.connect(self._turn)
            form.addRow(name, choice)
        self.factors = label()
        findings = [
            self.verdicts,
            Panel(
                "Grid",
                "A cell stands for all images with its two values, and its bar shows how they are "
                "split. From the keyboard, mark cells with Shift and the arrows, and press Enter.",
                form,
                label("Drag over cells to withhold them.", "muted"),
            ),
            Panel(
                "Factors",
                "A categorical factor is scored by accuracy, and the others by R². A cyclic one "
                "is predicted as a point on a circle.",
                self.factors,
            ),
        ]
        picture = column(
            row(self.subject, None), self.area.holding(box(column(self.grid))), margin=12
        )
        self.arrange(picture, inputs=[self._split], findings=findings)

    def draw(self) -> None:
        source, split = self.document.source, self.document.recipe.split
        if (shown := self._runs.file or source) != self._source:
            self._source, self._axes = shown, ()
        self._split.setVisible(self._runs.file is not None)
        if file := self._runs.file:
            self.form.show_settings(probe := self.document.file_probe)
            idle = ProbeSettings.model_fields.keys() - SplitSettings.model_fields
            self.form.leave_out([*idle, *["withhold"] * (probe.split == "random")])
            self._show(self.context.ask("codes grid", codes_grid_view, file, probe, self._axes))
            return
        first = source.path and not self.context.results.latest("grid")
        view = self.context.ask(
            "grid",
            grid_view,
            source,
            split,
            self._axes,
            title=f"Opening {source.name}" if first else "",
            lane=Lane.PROCESS if source.path else Lane.QUICK,
        )
        self._show(view)

    def parts(self) -> list[Part]:
        """Name the data, since the result in view may have been trained on others."""
        if file := self._runs.file:
            return [f"The rows of {file.title}, as Probe splits them.", self.verdicts, self.grid]
        about = f"The next run's data: {self.document.source.name}."
        return [about, self.document.recipe.split, self.verdicts, self.grid]

    def _show(self, view: GridView) -> None:
        if view is self.grid.view:
            return
        self.grid.show_grid(view)
        for choice, axis in zip(self.choices, view.axes, strict=True):
            choice.clear()
            choice.addItems([factor.name for factor in view.factors])
            choice.setCurrentIndex(axis)
        lines = (f"{it.name}: {counted(len(it.values), 'value')}, {it.kind}" for it in view.factors)
        self.factors.setText("\n".join([*lines, view.note]).strip())
        self.verdicts.state(view.statements())

    def _change_split(self, new: ProbeSettings) -> None:
        self.context.change("Change Settings", file_probe=resplit(self.document.file_probe, new))

    def _turn(self) -> None:
        axes = tuple(choice.currentIndex() for choice in self.choices)
        swapping = self.grid.view and axes[0] == axes[1]
        self._axes = self.grid.view.axes[::-1] if self.grid.view and swapping else axes
        self.redraw()

    def _withhold(self, first: Cell, last: Cell) -> None:
        if view := self.grid.view:
            self._axes, field = view.axes, "file_probe" if self._runs.file else "recipe.split"
            split = attrgetter(field)(self.document).but(view.withholding(first, last))
            self.context.change("Withhold Cells", **{field: split})
