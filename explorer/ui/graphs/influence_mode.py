"""The locus of influence: sources coloured by how much they can move the outputs."""

import math
from typing import TYPE_CHECKING, Any

from pydantic import Field
from PySide6.QtCore import QEvent

from explorer.core.jobs import as_job
from explorer.core.runner import Lane
from explorer.core.settings import Record
from explorer.graphs.architectures import Shapes
from explorer.graphs.influence import Influence, for_people, influence, log10
from explorer.ui.graphs.mode import Mode
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import Segmented, Slider, box, button, column, label, row
from explorer.ui.widgets.exports import Rows, as_table
from explorer.ui.widgets.form import SettingsForm
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.tables import Table

if TYPE_CHECKING:
    from explorer.ui.graphs.workspace import GraphsWorkspace

_STEPS = 20  # of the slider, for each unit of c
_MOST_LISTED = 200
_SHADES = 24
_COLUMNS = {"Source": "", "δ": "Absolute influence", "β": "Its share of all the influence"}


class _Saved(Record):
    c: float = Field(default=2, gt=0, le=5)
    shapes: Shapes = Shapes()


class InfluenceMode(Mode):
    def __init__(self, workspace: "GraphsWorkspace") -> None:
        super().__init__(workspace)
        self.found: Influence | None = None
        self.verdict = Verdict()
        self.verdict.clicked.connect(lambda: self._select(0))
        self.slider = Slider()
        self.slider.setRange(1, 5 * _STEPS)
        self.slider.setAccessibleName("Lipschitz constant c")
        self.slider.setToolTip("c: how much a function can magnify a change in one argument")
        self.slider.setValue(2 * _STEPS)
        self.slider.valueChanged.connect(self.refresh)
        self._c = label(wrap=False)
        self._c.setMinimumWidth(56)
        self.measure = Segmented({"delta": "δ  absolute", "beta": "β  relative"})
        self.measure.chosen.connect(self._paint)
        self.sources = Table("Sources by influence", _COLUMNS, wide=0)
        self.sources.setWordWrap(False)
        self.sources.setFixedHeight(170)
        self._listed: list[str] = []
        self._rows: Rows = ()
        as_table(self.sources, self.sources.accessibleName, lambda: self._rows)
        self.sources.currentCellChanged.connect(self._select)
        self.compare_button = button("Compare architectures", self._toggle_comparison)
        self.compare_button.setCheckable(True)
        self.shapes = SettingsForm(Shapes())
        self.shapes.edited.connect(self.refresh)
        self.shapes.hide()
        self._own = box(column(self.measure, self.sources))
        panel = Panel(
            "Locus of influence",
            "If each function magnifies a change in an argument at most c times, a source's δ "
            "bounds its effect on the outputs: the sum of c^length over its paths. β is its share "
            "of all the δ. A stronger colour is more influence. Select a source to see its paths.",
            self.verdict,
            row(self._c, self.slider),
            self.compare_button,
            self._own,
            self.shapes,
        )
        self.setLayout(column(panel))

    @property
    def c(self) -> float:
        return self.slider.value() / _STEPS

    def refresh(self) -> None:
        self._c.setText(f"c = {self.c:g}")
        comparing = self.compare_button.isChecked()
        self.workspace.show_comparison(comparing)
        if comparing:
            self.workspace.comparison.compute(self.c, self.shapes.value(), self.canvas.drawing)
        self.workspace.cancel("influence")
        if self.dag.nodes:
            lane = Lane.QUICK if self.dag.edge_count < 5_000 else Lane.PROCESS
            self.workspace.start(
                lane, as_job, influence, self.dag, self.c, key="influence", done=self._show
            )
            self._paint()
        else:
            self._show(None)

    def leave(self) -> None:
        self.workspace.cancel("influence")
        self.workspace.show_comparison(False)
        self.found = None
        self._paint()

    def parts(self) -> list[Part]:
        compared = [self.workspace.comparison] if self.compare_button.isChecked() else []
        return [
            {"c": self.c},
            self.verdict,
            self.sources,
            *compared,
            *[self.shapes] * len(compared),
        ]

    def save(self) -> dict[str, Any]:
        return {"c": self.c, "shapes": self.shapes.value().model_dump()}

    def restore(self, data: object) -> None:
        saved = _Saved.checked(data)
        self.shapes.set_value(saved.shapes)
        self.slider.blockSignals(True)
        self.slider.setValue(round(saved.c * _STEPS))
        self.slider.blockSignals(False)

    def _toggle_comparison(self) -> None:
        self.shapes.setVisible(self.compare_button.isChecked())
        self._own.setVisible(not self.compare_button.isChecked())
        self.refresh()

    def _show(self, found: Influence | None) -> None:
        self.found, self._rows, self._listed = found, (), []
        self.sources.show_rows([])
        if found is None:
            self.verdict.set_verdict(None, "Nothing to measure yet", self._remedy())
        else:
            self._listed = found.ranked()
            rows = [(self.dag.name(k), found.absolute[k], found.relative[k]) for k in self._listed]
            self._rows = [("source", "δ", "β"), *rows]
            self.sources.show_rows(
                [
                    (" ".join(name.split()), for_people(delta), f"{beta:.3f}")
                    for name, delta, beta in rows[:_MOST_LISTED]
                ]
            )
            self._judge(found)
        self._paint()

    def _judge(self, found: Influence) -> None:
        delta, beta = found.absolute[found.strongest], found.relative[found.strongest]
        first, *tied = (self.dag.name(k) for k, its in found.absolute.items() if its == delta)
        if not tied:
            headline = f"{first} weighs most"
        elif len(tied) + 1 == len(found.absolute):
            headline = "All sources weigh the same"
        else:
            headline = f"{first} and {f'{len(tied):,} others' if tied[1:] else tied[0]} weigh most"
        self.verdict.set_verdict(
            None,
            headline,
            f"{'Each' if tied else 'It'} has δ = {for_people(delta)}, "
            f"which is β = {beta:.3f} of all the influence.",
        )

    def _paint(self) -> None:
        """δ is shaded logarithmically from the weakest source, and β linearly from 0."""
        found, index, theme = self.found, self.canvas.scene.index, colours()
        if found is None:
            values, captions = {}, {}
        elif self.measure.value() == "delta":
            logs = {name: log10(each) for name, each in found.absolute.items()}
            floor = min(each for each in logs.values() if each > -math.inf) - 0.15
            values = {name: max(0, each - floor) for name, each in logs.items()}
            captions = {name: f"δ {for_people(each)}" for name, each in found.absolute.items()}
        else:
            values = dict(found.relative)
            captions = {name: f"β {each:.2f}" for name, each in found.relative.items()}
        shades = [theme.tint(theme.nth(0), step / _SHADES) for step in range(_SHADES + 1)]
        most = max(values.values(), default=1) or 1
        fills = {
            index[name]: shades[round(_SHADES * value / most)]
            for name, value in values.items()
            if name in index
        }
        self.canvas.marks.captions = captions
        self.canvas.set_fills(fills)

    def _select(self, line: int) -> None:
        if 0 <= line < len(self._listed) and (name := self._listed[line]) in self.dag.nodes:
            self.canvas.select([name])
            self.canvas.reveal(name)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.found:
            self._paint()
