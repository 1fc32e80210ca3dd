"""The survey's panels. Its document is two numbers; the rest follows from them."""

from collections import Counter

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFormLayout, QPushButton, QSpinBox, QWidget

from explorer.api import Drawing
from explorer.ui.kit import (
    History,
    Host,
    Lane,
    Panel,
    Section,
    Verdict,
    Workspace,
    as_picture,
    colours,
)

from .sample import Found, random_dag, survey

RANGES = {"nodes": (3, 200), "graphs": (1, 1000)}


class Histogram(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: dict[int, int] = {}
        as_picture(self, "Fewest pebbles", lambda: [("pebbles", "graphs"), *self.counts.items()])

    def paintEvent(self, event: QPaintEvent) -> None:  # noqa: N802
        width = min(120, self.width() / (len(self.counts) + 1))
        left, floor = (self.width() - width * len(self.counts)) / 2, self.height() - 60
        with QPainter(self) as painter:
            for place, (pebbles, count) in enumerate(self.counts.items()):
                height = (floor - 60) * count / max(self.counts.values())
                bar = QRectF(left + place * width + 6, floor - height, width - 12, height)
                painter.fillRect(bar, colours().accent)
                for text, top in ((f"{count}", bar.top() - 24), (f"{pebbles} pebbles", floor)):
                    line = QRectF(bar.left() - 6, top, width, 24)
                    painter.drawText(line, Qt.AlignmentFlag.AlignCenter, text)


class Survey(Workspace):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.history = History(self.undo_stack, {"nodes": 20, "graphs": 50}, self._changed)
        self.found: Found = []
        self.fields, form = {name: QSpinBox() for name in RANGES}, QFormLayout()
        for name, field in self.fields.items():
            field.setRange(*RANGES[name])
            field.setKeyboardTracking(False)
            field.valueChanged.connect(self._edited)
            form.addRow(name.title(), field)
        self.histogram, self.verdict = Histogram(), Verdict()
        self.hardest = QPushButton("Open the hardest in Graphs")
        self.hardest.clicked.connect(self._open_hardest)
        about = "Each node takes two earlier ones. Every sink is pebbled in turn, with sliding."
        inputs = [Panel("Random DAGs", about, form)]
        self.arrange(self.histogram, inputs=inputs, findings=[self.verdict, self.hardest])

    def open_default(self) -> None:
        self._changed()

    def restore(self, section: Section) -> None:
        self.history.reset({name: int(section.data[name]) for name in RANGES})

    def save(self) -> Section:
        return Section(self.history.value)

    def _edited(self) -> None:
        self.history.commit("Change the Survey", {k: it.value() for k, it in self.fields.items()})

    def _changed(self) -> None:
        for name, field in self.fields.items():
            field.blockSignals(True)
            field.setValue(self.history.value[name])
            field.blockSignals(False)
        self._show([])
        sizes = (field.value() for field in self.fields.values())
        self.start(
            Lane.PROCESS,
            survey,
            *sizes,
            done=self._show,
            ended=self._ended,
            key="survey",
            title="Survey",
        )
        self.verdict.set_verdict(None, "Pebbling…", "Each graph gets 0.2 s.")

    def _ended(self) -> None:
        if not self.found:
            self.verdict.set_verdict(None, "Stopped", "Change a number to start again.")

    def _show(self, found: Found) -> None:
        self.found, proven = found, sorted(filter(None, found))
        self.histogram.counts = Counter(proven)
        self.histogram.update()
        self.hardest.setEnabled(bool(proven))
        headline = "No optimum in time"
        if proven:
            headline = f"The median is {proven[len(proven) // 2]} pebbles"
        count = f"{len(proven)} of {len(found)} were proven, and only those count."
        self.verdict.set_verdict(None, headline, f"Each graph gets 0.2 s. {count}")

    def _open_hardest(self) -> None:
        seed = self.found.index(max(filter(None, self.found)))
        dag = random_dag(self.history.value["nodes"], seed)
        self.host.open_in("graphs", Drawing(dag, name=f"Random DAG {seed}"))
