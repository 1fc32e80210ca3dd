"""Read-outs by factor and tap, each beside its baselines."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter

from explorer.generalization.evaluation.results import ONE_HOT, Readout, Readouts
from explorer.generalization.statements import figure, title_of
from explorer.ui.generalization.drawing import (
    Figure,
    Lattice,
    paint_frame,
    paint_text,
)
from explorer.ui.widgets.canvas import ARROWS
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import LEFT, RIGHT

MEAN = "Mean"
_HEADER, _NUMBER, _NARROWEST = 40, 36, 76
_TAPS = {
    "pixels": "baseline",
    "pre": "before the code",
    "latent": "the code itself",
    ONE_HOT: "tokens, one-hot",
    "post": "after the code",
}


class Scoreboard(Figure):
    """Row 0 is the mean over the factors. A thin grey bar is the untrained network."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("Read-outs by factor and tap", 150)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.current = 0
        self.lit = ""
        """A tap to point out."""
        self._names: list[tuple[str, str]] = []
        self._columns: list[tuple[Readout, Readout | None]] = []

    def show_readouts(self, found: Readouts, head: str, labels: int) -> None:
        rows = [row for row in found.rows if (row.head, row.labels) == (head, labels)]
        shown = sorted((r for r in rows if r.source != "untrained"), key=lambda r: r.source)
        self._columns = [(row, found.find(row.tap, labels, head, "untrained")) for row in shown]
        measures = {"accuracy": "accuracy", "r2": "R²"}
        self._names = [(MEAN, ""), *((it.name, measures[it.measure]) for it in found.factors)]
        self.current = min(self.current, len(found.factors))
        self.setMinimumSize(130 + _NARROWEST * len(shown), _HEADER + 29 * len(self._names))
        self.setMaximumHeight(_HEADER + 46 * len(self._names))
        self.update()

    def lattice(self) -> Lattice:
        left = max(self.gutter(name for name, _ in self._names) + 10, 84)
        width = min(self.width() - left - 2, 260 * len(self._columns))
        area = QRectF(left, _HEADER, width, self.height() - _HEADER - 1)
        return Lattice(area, len(self._names), len(self._columns))

    def draw(self, painter: QPainter) -> None:
        theme, lattice = colours(), self.lattice()
        for row, (name, measure) in enumerate(self._names):
            line = QRectF(1, lattice.cell(row, 0).top(), lattice.area.right(), lattice.height)
            if row == self.current:
                painter.setPen(theme.accent if self.hasFocus() else Qt.GlobalColor.transparent)
                painter.setBrush(theme.tint(theme.accent, 0.09))
                painter.drawRoundedRect(line, 6, 6)
            box = QRectF(9, line.top(), lattice.area.left() - 12, line.height())
            paint_text(
                painter, box.translated(0, -6 * bool(row)), name, LEFT, theme.text, bold=not row
            )
            paint_text(painter, box.translated(0, 8), measure, LEFT, scale=0.8)
        if any(untrained for _, untrained in self._columns):
            for name, y, height in (("trained", 12, 8), ("untrained", 26, 3)):
                painter.fillRect(QRectF(9, y - height / 2, 12, height), theme.line)
                paint_text(painter, QRectF(25, y - 8, 70, 16), name, LEFT, scale=0.8)
        series = 0
        for column, (readout, untrained) in enumerate(self._columns):
            ink = theme.nth(series) if readout.source == "trained" else theme.line
            series += readout.source == "trained"
            top = lattice.cell(0, column).adjusted(8, 0, 0, 0)
            title = QRectF(top.left(), 3, top.width(), 17)
            paint_text(painter, title, readout.tap, LEFT, theme.text, bold=True)
            paint_text(
                painter, title.translated(0, 15), _TAPS.get(readout.tap, ""), LEFT, scale=0.8
            )
            for row in range(lattice.rows):
                cell = lattice.cell(row, column).adjusted(8, 0, -8, 0)
                middle = cell.center().y() - (6 if untrained else 0)
                _paint_bar(painter, cell, middle, _score(readout, row), ink, main=True)
                if untrained:
                    score = _score(untrained, row)
                    _paint_bar(painter, cell, middle + 13, score, theme.line, main=False)
            if readout.tap == self.lit:
                whole = QRectF(top.left() - 7, 1, lattice.width - 2, lattice.area.bottom() - 1)
                paint_frame(painter, whole, theme.accent, 1.5)

    def tip_at(self, point: QPointF) -> str:
        if not (cell := self.lattice().at(point)):
            return ""
        row, column = cell
        lines = (f"{title_of(it)}: {figure(_score(it, row))}" for it in self._columns[column] if it)
        return "\n".join([" ".join(self._names[row]), *lines])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.choose(self.lattice().nearest(event.position())[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(Qt.Key(event.key())):
            self.choose(self.lattice().within(self.current + sum(step), 0)[0])
        else:
            super().keyPressEvent(event)

    def choose(self, row: int, lit: str = "") -> None:
        self.current, self.lit = row, lit
        self.update()
        self.chosen.emit(row)


def _score(readout: Readout, row: int) -> float | None:
    return readout.scores[row - 1] if row else readout.mean


def _paint_bar(
    painter: QPainter, cell: QRectF, middle: float, score: float | None, ink: QColor, *, main: bool
) -> None:
    theme, height = colours(), 10 if main else 4
    track = QRectF(cell.left(), middle - height / 2, cell.width() - _NUMBER, height)
    painter.setPen(Qt.PenStyle.NoPen)
    for share, colour in ((1, faded(theme.line, 0.14)), (max(score or 0, 0), ink)):
        painter.setBrush(colour)
        painter.drawRoundedRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), 2, 2)
    number = QRectF(cell.right() - 60, middle - 8, 60, 16)
    text = "< −9" if score is not None and score < -9 else figure(score)
    paint_text(
        painter, number, text, RIGHT, theme.text if main else None, scale=0.95 if main else 0.8
    )
