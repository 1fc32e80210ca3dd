"""Bars, lines, heat maps, tables and lists, as several of the views use them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QListWidget,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from explorer.roles.vocabulary import Vectors
from explorer.ui.roles.drawing import CENTRED, LEFT, RIGHT
from explorer.ui.widgets.colours import colours, faded
from explorer.ui.widgets.controls import column, empty, resized, tip
from explorer.ui.widgets.flow import FlowLayout


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"


class Painted(QWidget):
    """A picture that takes the room it is given."""

    def __init__(self, name: str, least_height: int) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(120, least_height)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)


class Bar(NamedTuple):
    name: str
    share: float | None
    text: str
    mark: float | None = None
    """A second figure, drawn as a tick."""


class Bars(Painted):
    """Shares from 0 to 1, one a line."""

    picked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name, 90)
        self.bars: Sequence[Bar] = ()
        self.lit: int | None = None

    def show_bars(self, bars: Sequence[Bar], lit: int | None = None) -> None:
        self.bars, self.lit = bars, lit
        self.update()

    def _line(self) -> float:
        return min(36, self.height() / max(len(self.bars), 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := int(event.position().y() / self._line())) < len(self.bars):
            self.picked.emit(index)

    def draw(self, painter: QPainter) -> None:
        theme, line, metrics = colours(), self._line(), self.fontMetrics()
        gutter = min(
            130, max((metrics.horizontalAdvance(b.name) for b in self.bars), default=0) + 16
        )
        for index, bar in enumerate(self.bars):
            track = QRectF(gutter, (index + 0.18) * line, self.width() - gutter - 58, line * 0.64)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(theme.line, 0.14))
            painter.drawRoundedRect(track, 3, 3)
            painter.setBrush(
                theme.accent if self.lit in (None, index) else faded(theme.accent, 0.5)
            )
            unfilled = track.width() * (1 - max(bar.share or 0, 0))
            painter.drawRoundedRect(track.adjusted(0, 0, -unfilled, 0), 3, 3)
            if bar.mark is not None:
                x = track.left() + track.width() * max(bar.mark, 0)
                painter.setPen(QPen(theme.text, 2))
                painter.drawLine(QLineF(x, track.top() - 2, x, track.bottom() + 2))
            painter.setPen(theme.muted if bar.share is None else theme.text)
            painter.setFont(resized(self.font(), 1, bold=index == self.lit))
            name = metrics.elidedText(bar.name, Qt.TextElideMode.ElideRight, gutter - 14)
            whole = QRectF(0, index * line, self.width(), line)
            painter.drawText(whole, LEFT, name)
            painter.drawText(whole, RIGHT, bar.text)


class _Key(Painted):
    def __init__(self, name: str, series: int, dashed: bool) -> None:
        super().__init__(name, 18)
        self._series, self._dashed = series, dashed
        self.setFont(resized(self.font(), 0.9))
        self.setFixedSize(QSize(self.fontMetrics().horizontalAdvance(name) + 34, 18))

    def draw(self, painter: QPainter) -> None:
        style = Qt.PenStyle.DashLine if self._dashed else Qt.PenStyle.SolidLine
        painter.setPen(QPen(colours().nth(self._series), 2, style))
        painter.drawLine(QLineF(0, 9, 20, 9))
        painter.setPen(colours().muted)
        painter.drawText(QRectF(25, 0, self.width(), 18), LEFT, self.accessibleName())


class Lines(QWidget):
    """A plot of named lines, with their key."""

    def __init__(self, x_title: str, y_title: str) -> None:
        from explorer.ui.widgets.plots import Plot  # pyqtgraph is slow to import

        super().__init__()
        self.plot = Plot(x_title, y_title)
        self.plot.count_along("bottom")
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._keys = FlowLayout(4)
        layout = column(self.plot, self._keys)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_lines(
        self, lines: Mapping[str, Mapping[int, float]], dashed: Sequence[str] = ()
    ) -> None:
        empty(self._keys)
        for line in self.plot.lines.values():
            line.setData([], [])
        for series, (name, points) in enumerate(lines.items()):
            self.plot.set_line(
                name,
                list(points),
                list(points.values()),
                series,
                dashed=name in dashed,
                symbol="ostd+xp"[series % 7],
                symbolSize=7,
            )
            self._keys.addWidget(_Key(name, series, name in dashed))


def paint_heat(painter: QPainter, rect: QRectF, values: Vectors, peak: float = 0) -> None:
    """A matrix as cells: blue above zero and orange below, the stronger the further."""
    theme = colours()
    shares = np.atleast_2d(values / (peak or float(abs(values).max()) or 1)).clip(-1, 1)[..., None]
    ground, up, down = (np.array(c.getRgb()) for c in (theme.surface, theme.accent, theme.bad))
    pixels = ground + abs(shares) * (np.where(shares > 0, up, down) - ground)
    height, width, _ = pixels.shape
    data = pixels.astype(np.uint8).tobytes()
    painter.drawImage(rect, QImage(data, width, height, QImage.Format.Format_RGBA8888))
    painter.setPen(QPen(theme.border, 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(rect)


class Table(QTableWidget):
    """Read-only text. `columns` gives each heading its tooltip, and one of them takes the room."""

    def __init__(self, columns: Mapping[str, str], wide: int) -> None:
        super().__init__(0, len(columns))
        self._wide = wide
        for index, (title, help_text) in enumerate(columns.items()):
            heading = QTableWidgetItem(title)
            heading.setToolTip(tip(help_text))
            heading.setTextAlignment(self._alignment(index))
            self.setHorizontalHeaderItem(index, heading)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.horizontalHeader().setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.setShowGrid(False)
        self.setStyleSheet("QTableView::item { padding: 3px 0; }")
        self.horizontalHeader().setMinimumSectionSize(66)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)

    def _alignment(self, place: int) -> Qt.AlignmentFlag:
        return CENTRED if place < self._wide else LEFT if place == self._wide else RIGHT

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """A short row's last cell runs on to the end."""
        self.clearSpans()
        self.setRowCount(0)
        self.setRowCount(len(rows))
        for line, cells in enumerate(rows):
            for place, text in enumerate(cells):
                cell = QTableWidgetItem(text)
                cell.setTextAlignment(self._alignment(place))
                cell.setToolTip(tip(text) if len(text) > 30 else "")
                if place == len(cells) - 1 < self.columnCount() - 1:  # elided; it widens nothing
                    cell.setSizeHint(QSize(1, 1))
                self.setItem(line, place, cell)
            if (spare := self.columnCount() - len(cells)) > 0:
                self.setSpan(line, len(cells) - 1, 1, spare + 1)


class Listing(QListWidget):
    """Lines of text that wrap. `chosen` fires for a click or Enter."""

    chosen = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet("QListView::item { padding: 3px 0; }")  # wrapping ignores side padding
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or lines rewrap
        for signal in (self.itemClicked, self.itemActivated):
            signal.connect(lambda item: self.chosen.emit(self.row(item)))

    def show_lines(self, lines: Sequence[str], current: int = -1) -> None:
        self.blockSignals(True)
        if list(lines) != [self.item(row).text() for row in range(self.count())]:
            self.clear()
            self.addItems(lines)
        self.setCurrentRow(current)
        self.blockSignals(False)
