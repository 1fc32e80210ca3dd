"""The panels about the models: how to make them, how their training went, and how good they are."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from explorer.core.settings import Settings
from explorer.roles.models import Network, Pair
from explorer.ui.widgets.controls import Segmented, box, button, column, label, row, tip
from explorer.ui.widgets.curves import CurvePlot
from explorer.ui.widgets.exports import Rows, as_table
from explorer.ui.widgets.form import FoldedForm
from explorer.ui.widgets.panels import Panel

S = TypeVar("S", bound=Settings)

_MODES = {
    "continuous": "With ROLE's soft attention over the roles.",
    "snapped": "With each word's likeliest role. Surgery uses this.",
    "discrete": "With those roles, and the vectors fitted afresh.",
}


class RunPanel(Panel, Generic[S]):
    """A form, and the button that starts the run."""

    def __init__(
        self, title: str, help_text: str, settings: S, usual: tuple[str, ...], action: str
    ) -> None:
        self.form = FoldedForm(settings, usual)
        self.start_button = button(action, lambda: None, icon="play")
        super().__init__(title, help_text, self.form, self.start_button)


class CurvesPane(QWidget):
    """The finished runs' curves. Live ones are in the jobs dock."""

    def __init__(self) -> None:
        super().__init__()
        self.plot = CurvePlot()
        self._pair: Pair | None = None
        self.run = Segmented({"roles": "ROLE", "network": "Network"})
        self.run.chosen.connect(lambda: self._pair and self.show_pair(self._pair))
        self.setLayout(column(row(self.run, None), self.plot, margin=8))
        self.setMinimumHeight(124)

    def show_pair(self, pair: Pair) -> None:
        self._pair = pair
        if not self.isHidden():
            self.plot.set_curves(pair.curves(self.run.value()))


def curves_of(pair: Pair) -> Iterator[QWidget]:
    """For the report, whether or not they are in view."""
    for run, title in (("network", "The network's training"), ("roles", "ROLE's training")):
        plot = CurvePlot(title)
        plot.set_curves(pair.curves(run))
        plot.setFixedSize(860, 170)
        yield plot


class ScoresPanel(Panel):
    def __init__(self, toggle_curves: Callable[[], object]) -> None:
        self.curves_button = button("Show training curves", toggle_curves)
        self.curves_button.setFlat(True)
        table = QGridLayout()
        table.setVerticalSpacing(3)
        table.setColumnStretch(0, 1)
        table.setHorizontalSpacing(14)
        table.setContentsMargins(0, 0, 0, 0)
        self.table = as_table(box(table), "Held-out scores", self._rows)
        super().__init__(
            "Held-out scores",
            "Accuracy is how often the whole output is right, on held-out sequences. "
            "For ROLE, the decoder gets the sum of the bindings in place of the real encoding. "
            "R² is the share of the encodings' variance that this sum explains. Among the curves, "
            "R1 and R2 fall as each word takes a single role, and R3 as no role is used twice.",
            self.table,
            self.curves_button,
        )
        right = Qt.AlignmentFlag.AlignRight
        table.addWidget(label("Accuracy", "muted", wrap=False), 0, 1, right)
        table.addWidget(label("R²", "muted", wrap=False), 0, 2, right)
        self.figures = {}
        for line, name in enumerate(("network", *_MODES), 1):
            title = label(f"ROLE, {name}" if name in _MODES else "Network", wrap=False)
            title.setToolTip(tip(_MODES.get(name, "With its own encodings.")))
            table.addWidget(title, line, 0)
            self.figures[name] = label(look="strong", wrap=False), label(wrap=False)
            for place, figure in enumerate(self.figures[name], 1):
                table.addWidget(figure, line, place, right)

    def _rows(self) -> Rows:
        yield "model", "accuracy", "R²"
        for name, (accuracy, r2) in self.figures.items():
            yield f"ROLE, {name}" if name in _MODES else "Network", accuracy.text(), r2.text()

    def show_pair(self, pair: Pair) -> None:
        own = pair.network.record.accuracy if isinstance(pair.network, Network) else None
        self.figures["network"][0].setText("–" if own is None else f"{own:.2%}")
        scores = dict(pair.roles.record.scores) if pair.roles else {}
        for mode in _MODES:
            accuracy, r2 = self.figures[mode]
            matched = scores[mode].substitution_accuracy if scores else None
            accuracy.setText("–" if matched is None else f"{matched:.2%}")
            r2.setText(f"{scores[mode].r2:.3f}" if scores else "–")
