"""The picture: the subgroup product as a grid, or as bars when it is too large to draw."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.core.text import counted
from explorer.groups.exhibit import Bar, Grid
from explorer.groups.notation import amount
from explorer.ui.groups.board import LEFT, Attention, Board, Caption, Placed
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import resized

_SMALLEST, _LARGEST = 28, 88  # a tile's side
_MARGIN, _GAP, _TITLE_HEIGHT, _TITLE_WIDTH = 10, 7, 24, 54


class ProductGrid(Board):
    """The longer side runs across, whichever factor it belongs to."""

    def __init__(self, attention: Attention) -> None:
        super().__init__(attention, "Subgroup product")
        self.dims_unmarked = True
        self._grid: Grid | None = None
        self._subgroups: tuple[int | None, int | None] = (None, None)

    def set_grid(self, grid: Grid | None, subgroups: int) -> None:
        self._subgroups = (0 if subgroups == 2 else None, subgroups - 1)
        if grid and len(grid.rows) > len(grid.columns):
            self._subgroups = self._subgroups[::-1]
            grid = grid._replace(
                row_title=grid.column_title,
                column_title=grid.row_title,
                rows=grid.columns,
                columns=grid.rows,
                cells=[list(line) for line in zip(*grid.cells, strict=True)],
            )
        self._grid = grid
        if grid:
            width = self._width(grid, _SMALLEST) + 2 * _MARGIN
            self.setMinimumSize(width, self._height(grid, _SMALLEST, max(width, 420)))
            self.current = len(grid.rows) + len(grid.columns)
        self.refresh()

    def _width(self, grid: Grid, side: int) -> int:
        return _TITLE_WIDTH + _GAP + (len(grid.columns) + 1) * side

    def _height(self, grid: Grid, side: int, width: int) -> int:
        lines = math.ceil(len(grid.missing) / max(1, (width - 2 * _MARGIN) // side))
        below = _TITLE_HEIGHT + _GAP + lines * side if lines else 0
        return 2 * _MARGIN + _TITLE_HEIGHT + _GAP + (len(grid.rows) + 1) * side + below

    def arrange(self) -> None:
        if not (grid := self._grid):
            return
        side = _LARGEST
        while side > _SMALLEST and (
            self._width(grid, side) + 2 * _MARGIN > self.width()
            or self._height(grid, side, self.width()) > self.height()
        ):
            side -= 1
        across, down = len(grid.columns) * side, len(grid.rows) * side
        # The tiles are centred, and the title to their left takes what room there is.
        left = max(_MARGIN + _TITLE_WIDTH, (self.width() - across - side - _GAP) // 2)
        top = (self.height() - self._height(grid, side, self.width())) // 2 + _MARGIN
        x, y = left + side + _GAP, top + _TITLE_HEIGHT + side + _GAP
        of_rows, of_columns = self._subgroups

        def square(x: float, y: float) -> QRectF:
            return QRectF(x, y, side, side)

        beside = QRectF(left - _TITLE_WIDTH, y, _TITLE_WIDTH, down)
        above = QRectF(x - side, top, across + 2 * side, _TITLE_HEIGHT)
        self.captions += [
            Caption(beside, grid.row_title, subgroup=of_rows, strong=True),
            Caption(above, grid.column_title, subgroup=of_columns, strong=True),
        ]
        for i, tile in enumerate(grid.rows):
            area, note = square(left, y + i * side), f"In {grid.row_title or 'G'}"
            self.placed.append(Placed(area, tile, subgroup=of_rows, note=note))
        for j, tile in enumerate(grid.columns):
            area, note = square(x + j * side, y - side - _GAP), f"In {grid.column_title}"
            self.placed.append(Placed(area, tile, subgroup=of_columns, note=note))
        for i, line in enumerate(grid.cells):
            for j, (tile, times, is_repeat) in enumerate(line):
                self.placed.append(
                    Placed(
                        square(x + j * side, y + i * side),
                        tile,
                        "repeat" if is_repeat else "plain",
                        badge=f"×{times}" if times > 1 else "",
                        note=f"Reached by {counted(times, 'product')}",
                    )
                )
        if grid.missing:
            self._arrange_missing(grid, side, y + down + _GAP)

    def _arrange_missing(self, grid: Grid, side: int, top: int) -> None:
        title = f"Missing from the product: {amount(grid.missing_count)}"
        if grid.missing_count != len(grid.missing):
            title += f", with {len(grid.missing)} shown"
        self.captions.append(Caption(QRectF(0, top, self.width(), _TITLE_HEIGHT), title))
        across = min(len(grid.missing), max(1, (self.width() - 2 * _MARGIN) // side))
        left = (self.width() - across * side) // 2
        for index, tile in enumerate(grid.missing):
            i, j = divmod(index, across)
            area = QRectF(left + j * side, top + _TITLE_HEIGHT + i * side, side, side)
            self.placed.append(Placed(area, tile, "missing", note="In G, but in no product"))


class OrderBars(QWidget):
    _ROW, _NAMES, _AMOUNTS = 36, 84, 200

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []

    def set_bars(self, bars: list[Bar]) -> None:
        self.bars = bars
        self.setMinimumHeight(len(bars) * self._ROW + 2 * _MARGIN)
        self.setAccessibleName(", ".join(f"{bar.name}: {bar.amount}" for bar in bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours()
        longest = max(40, min(520, self.width() - self._NAMES - self._AMOUNTS - 4 * _MARGIN))
        left = (self.width() - longest - self._NAMES - self._AMOUNTS) / 2 + self._NAMES
        top = (self.height() - len(self.bars) * self._ROW) / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, bar in enumerate(self.bars):
                line = QRectF(left, top + index * self._ROW, max(3, bar.share * longest), self._ROW)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.line if bar.subgroup is None else theme.nth(bar.subgroup))
                painter.drawRoundedRect(line.adjusted(0, 8, 0, -8), 4, 4)
                painter.setPen(theme.text)
                painter.setFont(resized(self.font(), 1.1, bold=True))
                painter.drawText(line.adjusted(-self._NAMES, 0, 0, 0), LEFT, bar.name)
                painter.setFont(self.font())
                after = line.adjusted(line.width() + 8, 0, self._AMOUNTS, 0)
                painter.drawText(after, LEFT, bar.amount)
