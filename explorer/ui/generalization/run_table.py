"""A sweep's runs, a line for each."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView

from explorer.generalization.document import about_recipe
from explorer.generalization.evaluation.results import METRICS
from explorer.generalization.sweep_rows import SweepRow
from explorer.generalization.sweep_scores import Reading
from explorer.ui.widgets.controls import tip
from explorer.ui.widgets.tables import Table

_SETTINGS = {
    "model": "Model",
    "beta": "β",
    "message_length": "Length",
    "vocabulary": "Tokens",
    "training_fraction": "Share",
    "seed": "Seed",
}
_TAPS = "pre", "latent", "post"
_SIDEWAYS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class RunTable(Table):
    """Click a heading to sort. From the keyboard, Left and Right sort, and Space reverses."""

    picked = Signal(int)

    def __init__(self) -> None:
        columns = dict.fromkeys(_SETTINGS.values(), "")
        columns |= dict.fromkeys(_TAPS, "The chosen read-out at this tap.") | {"Metric": ""}
        super().__init__("Runs", columns, 0)
        self.runs: list[SweepRow] = []
        """In the order shown."""
        self._lines: list[tuple[SweepRow, list[Any]]] = []
        header = self.horizontalHeader()
        header.setMinimumSectionSize(48)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._fill)
        self.activated.connect(lambda index: self.picked.emit(index.row()))

    def show_runs(self, rows: Sequence[SweepRow], reading: Reading, metric: str) -> None:
        found = [tap for row in rows if row.evaluation for tap in row.evaluation.readouts.taps]
        taps = _TAPS if {*_TAPS} <= {*found} else [*dict.fromkeys([*found, *_TAPS])][:3]
        self.setHorizontalHeaderLabels([*_SETTINGS.values(), *taps])

        def line(row: SweepRow) -> list[Any]:
            cells, scores = row.cells(), (reading._replace(tap=tap).of(row) for tap in taps)
            cells["model"] += ", diverged" if cells.get("relapsed_after") else ""
            return [*(cells[name] for name in _SETTINGS), *scores, cells.get(metric)]

        if heading := self.horizontalHeaderItem(self.columnCount() - 1):
            name = METRICS.get(metric, metric)
            heading.setText(name if len(name) <= 8 else "Metric")
            heading.setToolTip(tip(name))
        if (lines := [(row, line(row)) for row in rows]) != self._lines:
            self._lines = lines
            self._fill()

    def _fill(self) -> None:
        header, lines = self.horizontalHeader(), self._lines
        if 0 <= (by := header.sortIndicatorSection()) < self.columnCount():
            falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            known = (line for line in lines if line[1][by] is not None)
            blank = [line for line in lines if line[1][by] is None]
            lines = sorted(known, key=lambda line: line[1][by], reverse=falling) + blank
        self.runs = [row for row, _ in lines]
        self.show_rows([_texts(row, cells) for row, cells in lines])
        for line, row in enumerate(self.runs):
            if first := self.item(line, 0):
                first.setToolTip(tip(about_recipe(row.data, row.recipe)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        header = self.horizontalHeader()
        by, order = header.sortIndicatorSection(), header.sortIndicatorOrder()
        if step := _SIDEWAYS.get(event.key()):
            header.setSortIndicator((by + step) % self.columnCount(), order)
        elif event.key() == Qt.Key.Key_Space:
            header.setSortIndicator(max(by, 0), Qt.SortOrder(1 - order.value))
        else:
            super().keyPressEvent(event)


def _texts(row: SweepRow, cells: Sequence[Any]) -> list[str]:
    settings = ["" if it is None else str(it).removesuffix(".0") for it in cells[: len(_SETTINGS)]]
    if row.error:
        return [*settings, row.error]
    return [*settings, *("" if it is None else f"{it:z.3f}" for it in cells[len(_SETTINGS) :])]
