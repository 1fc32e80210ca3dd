"""The factor grid of the next run's data, and its split."""

from PySide6.QtWidgets import QComboBox, QFormLayout

from explorer.core.runner import Lane
from explorer.core.text import counted
from explorer.generalization.views import GridView, grid_view
from explorer.ui.generalization.desk import Desk, View
from explorer.ui.generalization.drawing import Cell
from explorer.ui.generalization.factor_grid import FactorGrid
from explorer.ui.widgets.controls import column, label, narrow_choice
from explorer.ui.widgets.panels import Panel


class DataPage(View):
    def __init__(self, desk: Desk) -> None:
        self.grid = FactorGrid()
        super().__init__(desk, column(self.grid, margin=12), verdicts=2)
        self.grid.marked.connect(self._withhold)
        self._axes: tuple[int, ...] = ()
        self._source = desk.document.source
        self.choices: list[QComboBox] = []
        form = QFormLayout()
        for name in ("Down", "Across"):
            self.choices.append(choice := narrow_choice(name))
            choice.activated.connect(self._turn)
            form.addRow(name, choice)
        self.factors = label()
        self.side = [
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

    def refresh(self) -> None:
        source, split = self.desk.document.source, self.desk.document.recipe.split
        if source != self._source:
            self._source, self._axes = source, ()
            self.wait(f"Opening {source.name}…")
        self.ask(
            self.key,
            grid_view,
            source,
            split,
            self._axes,
            done=self._show,
            title=f"Opening {source.name}" if source.path and not self.stage.currentIndex() else "",
            lane=Lane.PROCESS if source.path else Lane.QUICK,
            improved=lambda view: None,  # so the old grid stays until the new one comes
        )

    def _show(self, view: GridView) -> None:
        self.grid.show_grid(view)
        self.stage.reveal()
        for choice, axis in zip(self.choices, view.axes, strict=True):
            choice.clear()
            choice.addItems([factor.name for factor in view.factors])
            choice.setCurrentIndex(axis)
        lines = (f"{it.name}: {counted(len(it.values), 'value')}, {it.kind}" for it in view.factors)
        self.factors.setText("\n".join([*lines, view.note]).strip())
        self.verdicts.say(view.statements())

    def _turn(self) -> None:
        axes = tuple(choice.currentIndex() for choice in self.choices)
        swapping = self.grid.view and axes[0] == axes[1]
        self._axes = self.grid.view.axes[::-1] if self.grid.view and swapping else axes
        self.refresh()

    def _withhold(self, first: Cell, last: Cell) -> None:
        if view := self.grid.view:
            self._axes, split = view.axes, self.desk.document.recipe.split
            self.desk.change_recipe(split=split.but(view.withholding(first, last)))
