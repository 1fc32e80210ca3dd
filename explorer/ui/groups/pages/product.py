"""The subgroup product as a grid, or as bars when it is too large to draw."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from explorer.core.text import counted
from explorer.groups.document import GroupsDocument
from explorer.groups.notation import amount
from explorer.groups.views.overview import OrderBar, Overview, ProductGrid
from explorer.ui.groups.findings import GroupFindings
from explorer.ui.groups.pages.shared import GroupPage
from explorer.ui.groups.tile_view import Caption, Highlights, Placed, TileView
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import LEFT, column, resized
from explorer.ui.widgets.exports import Rows, as_picture
from explorer.ui.widgets.panels import scrolling
from explorer.ui.workspace.context import Context

_SMALLEST, _LARGEST, _LARGEST_TREE = 28, 88, 120  # a tile's side
_MARGIN, _GAP, _TITLE_HEIGHT, _TITLE_WIDTH = 10, 7, 24, 54


class ProductPage(GroupPage):
    def __init__(self, context: Context[GroupsDocument], findings: GroupFindings) -> None:
        self.grid, self.bars = ProductPicture(findings.highlights), OrderBars()
        self._scroller = scrolling(column(self.grid, self.bars))
        super().__init__(context, findings, "Subgroup product", self._scroller)
        self.grid.chosen.connect(findings.choose)
        self.grid.chosen.connect(lambda: self._reveal(self.grid.placed[self.grid.current]))

    def present(self, overview: Overview) -> None:
        self.grid.set_grid(overview.grid)
        self.bars.set_bars(overview.bars)
        self.explain(overview.title, _legend(overview))
        self.grid.setVisible(overview.grid is not None)
        self.bars.setVisible(overview.grid is None)

    def follow(self) -> None:
        if marked := [each for each in self.grid.placed if self.highlights.mark_of(each.tile)]:
            self._reveal(marked[-1])

    def _reveal(self, placed: Placed) -> None:
        centre = placed.area.center().toPoint()
        self._scroller.ensureVisible(centre.x(), centre.y(), 20, 20)


def _legend(overview: Overview) -> str:
    if not (grid := overview.grid):
        return "There are too many products to draw. The bars show sizes, on a logarithmic scale."
    if grid.columns[0].pose:
        noun = overview.tiles.naming.noun
        parts = [f"Each cell is the {noun} after a move from each subgroup, last one first."]
    elif grid.columns[0].wires:
        parts = ["Each cell is a product, with every point wired down to its image."]
    else:
        parts = ["Each cell is a product. Point at it to read its cycles."]
    if grid.repeats:
        parts.append("Hatched cells repeat an earlier one.")
    if grid.missing:
        parts.append("Dashed ones are missing.")
    return " ".join(parts)


class ProductPicture(TileView):
    """The grid of products, turned so that its longer side runs across."""

    def __init__(self, highlights: Highlights) -> None:
        super().__init__(highlights, "Subgroup product")
        self.dims_unmarked = True
        self._grid: ProductGrid | None = None
        as_picture(self, "Subgroup product", self._rows)

    def _rows(self) -> Rows:
        if grid := self._grid:
            yield (
                f"{grid.row_title} down, {grid.column_title} across",
                *(it.name for it in grid.columns),
            )
            for heading, line in zip(grid.rows, grid.cells, strict=True):
                yield heading.name, *(tile.name for tile, *_ in line)

    def set_grid(self, grid: ProductGrid | None) -> None:
        if grid and len(grid.rows) > len(grid.columns):
            grid = grid._replace(
                row_title=grid.column_title,
                column_title=grid.row_title,
                subgroups=grid.subgroups[::-1],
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

    def _width(self, grid: ProductGrid, side: int) -> int:
        return _TITLE_WIDTH + _GAP + (len(grid.columns) + 1) * side

    def _height(self, grid: ProductGrid, side: int, width: int) -> int:
        lines = math.ceil(len(grid.missing) / max(1, (width - 2 * _MARGIN) // side))
        below = _TITLE_HEIGHT + _GAP + lines * side if lines else 0
        return 2 * _MARGIN + _TITLE_HEIGHT + _GAP + (len(grid.rows) + 1) * side + below

    def arrange(self) -> None:
        if not (grid := self._grid):
            return
        pose = grid.rows[0].pose
        side = _LARGEST_TREE if pose and pose.phrases else _LARGEST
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
        of_rows, of_columns = grid.subgroups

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

    def _arrange_missing(self, grid: ProductGrid, side: int, top: int) -> None:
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
        self.bars: list[OrderBar] = []
        as_picture(
            self, "Sizes", lambda: [("set", "size"), *((it.name, it.amount) for it in self.bars)]
        )

    def set_bars(self, bars: list[OrderBar]) -> None:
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
