"""How the models' training went, and how good they are."""

from collections.abc import Iterator

from PySide6.QtWidgets import QGridLayout, QWidget

from explorer.roles.models import ModelAndRoles, Network
from explorer.ui.widgets.controls import (
    LEFT,
    RIGHT,
    Look,
    Segmented,
    box,
    column,
    empty,
    label,
    row,
    tip,
)
from explorer.ui.widgets.curves import CurvePlot
from explorer.ui.widgets.exports import as_table
from explorer.ui.widgets.panels import Panel
from explorer.ui.widgets.report import Part

_MODELS = {
    "Network": "With its own encodings.",
    "ROLE, continuous": "With ROLE's soft attention over the roles.",
    "ROLE, snapped": "With each word's likeliest role. Surgery uses this.",
    "ROLE, discrete": "With those roles, and the vectors fitted afresh.",
}


class CurvesPane(QWidget):
    """The finished runs' curves. Live ones are in the jobs dock."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = CurvePlot()
        self._studied: ModelAndRoles | None = None
        self.run = Segmented({"roles": "ROLE", "network": "Network"})
        self.run.chosen.connect(lambda: self._studied and self.show_models(self._studied))
        self.setLayout(column(row(self.run, None), self.plot, margin=8))
        self.setMinimumHeight(124)

    def show_models(self, studied: ModelAndRoles) -> None:
        self._studied = studied
        if not self.isHidden():
            self.plot.set_curves(studied.curves(self.run.value()))


def about_models(studied: ModelAndRoles) -> Iterator[Part]:
    """Yield the report's account of the models: their scores, settings and curves."""
    scores, network = ScoresPanel(), studied.network
    scores.show_models(studied)
    yield scores
    if isinstance(network, Network):
        yield from (f"The network was trained on {network.record.task}:", network.record.settings)
    else:
        yield f"The encodings are those of {network.record.name}."
    if studied.roles:
        yield from ("ROLE was trained with:", studied.roles.record.settings)
    for run, title in (("network", "The network's training"), ("roles", "ROLE's training")):
        plot = CurvePlot(title)
        plot.set_curves(studied.curves(run))
        plot.setFixedSize(860, 170)
        yield plot


class ScoresPanel(Panel):
    def __init__(self) -> None:
        self._grid = grid = QGridLayout()
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(0, 1)
        grid.setHorizontalSpacing(14)
        grid.setContentsMargins(0, 0, 0, 0)
        self.rows: list[list[str]] = []
        self.table = as_table(box(grid), "Held-out scores", lambda: self.rows)
        super().__init__(
            "Held-out scores",
            "Accuracy is how often the whole output is right, on held-out sequences. "
            "For ROLE, the decoder gets the sum of the bindings in place of the real encoding. "
            "R² is the share of the encodings' variance that this sum explains. Among the curves, "
            "R1 and R2 fall as each word takes a single role, and R3 as no role is used twice.",
            self.table,
        )

    def show_models(self, studied: ModelAndRoles) -> None:
        if (rows := _scores(studied)) == self.rows:
            return
        self.rows = rows
        empty(self._grid)
        for line, cells in enumerate(rows):
            for place, text in enumerate(cells):
                look: Look = "muted" if not line else "strong" if place == 1 else "body"
                cell = label(text, look, wrap=False)
                cell.setToolTip(tip(_MODELS.get(text, "")))
                self._grid.addWidget(cell, line, place, RIGHT if place else LEFT)


def _scores(studied: ModelAndRoles) -> list[list[str]]:
    """List the scores under their headings. With no decoder there are no accuracies."""
    found: list[tuple[str, float | None, float | None]] = []
    if isinstance(studied.network, Network):
        found.append(("Network", studied.network.record.accuracy, None))
    for mode, score in studied.roles.record.scores if studied.roles else ():
        found.append((f"ROLE, {mode}", score.substitution_accuracy, score.r2))
    rows = [["Model", "Accuracy", "R²"]]
    for name, accuracy, r2 in found:
        rows.append([name, f"{accuracy or 0:.2%}", "" if r2 is None else f"{r2:.3f}"])
    if not found:
        return [["None yet."]]
    return [cells[::2] for cells in rows] if found[-1][1] is None else rows
