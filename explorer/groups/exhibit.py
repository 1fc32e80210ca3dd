"""All that the Groups workspace shows of a scene or a group file, ready to draw."""

import math
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from explorer.core.jobs import Job
from explorer.core.text import counted
from explorer.groups.analysis import Analysis, GroupSettings, analyse
from explorer.groups.conditions import Conditions
from explorer.groups.group_file import GroupFile
from explorer.groups.notation import amount, component, product_name
from explorer.groups.permutations import Points, orbit_labels
from explorer.groups.scene import Scene, stage
from explorer.groups.schreier_sims import generate
from explorer.groups.statements import Statement, overall, statements
from explorer.groups.tiles import LetterTiles, PermutationTiles, Tile, Tiles
from explorer.groups.witnesses import Witness, witness

_MOST_CELLS = 600
_MOST_ENTRIES = 1 << 20  # cells × degree
_MOST_MISSING = 48
_MOST_IN_ORBIT = 48


class Cell(NamedTuple):
    tile: Tile
    times: int
    """How many cells of the grid hold this element."""
    is_repeat: bool


class Grid(NamedTuple):
    """Every product n₁…n_K: one row for each n₁…n_{K−1}, and one column for each n_K."""

    row_title: str
    column_title: str
    rows: list[Tile]
    columns: list[Tile]
    cells: list[list[Cell]]
    missing: list[Tile]
    """Elements of G in no cell; only some of them if there are many."""
    missing_count: int | None
    repeats: int


class Bar(NamedTuple):
    name: str
    amount: str
    share: float
    """Of the longest bar, on a logarithmic scale."""
    subgroup: int | None = None


class Orbit(NamedTuple):
    tiles: list[Tile]
    size: int
    shared: frozenset[Hashable]
    """The twins that another subgroup reaches too, apart from the start."""


class Finding(NamedTuple):
    statement: Statement
    witness: Witness


@dataclass(frozen=True, eq=False)
class Exhibit:
    letter: str
    """Empty for a group file."""
    title: str
    overall: Statement
    findings: dict[str, Finding]
    grid: Grid | None
    """None when it is too large to draw."""
    bars: list[Bar]
    tiles: Tiles
    orbit_labels: list[Points]
    seen: Points

    def orbits(self, point: int) -> list[Orbit]:
        """The different objects that each subgroup takes a point to."""
        found = []
        for labels in self.orbit_labels:
            points = np.flatnonzero(labels == labels[point])
            if len(points) > _MOST_IN_ORBIT:  # only the first are shown
                points = np.roll(points, -int(np.searchsorted(points, point)))
            found.append(points[np.sort(np.unique(self.seen[points], return_index=True)[1])])
        reached = np.bincount(np.concatenate([self.seen[points] for points in found]))
        reached[self.seen[point]] = 0
        orbits = []
        for points in found:
            tiles = [self.tiles.point(shown) for shown in points[:_MOST_IN_ORBIT].tolist()]
            shared = (tile.twin for tile in tiles if reached[self.seen[tile.point]] > 1)
            orbits.append(Orbit(tiles, len(points), frozenset(shared)))
        return orbits


def exhibit(document: Scene | GroupFile, settings: GroupSettings) -> Job[Exhibit]:
    tiles: Tiles
    if isinstance(document, Scene):
        staged = stage(document)
        analysis = yield from analyse(staged, settings)
        group = analysis.conditions.group or (
            yield from generate(staged.decomposition.group_generators)
        )
        letter, tiles = document.letter, LetterTiles(document, staged, group.elements())
    else:
        analysis = yield from analyse(document, settings)
        letter, tiles = "", PermutationTiles()
    grid = _grid(analysis, tiles)
    findings = {}
    for statement in statements(analysis, tiles.naming):
        shown = witness(statement, analysis, tiles)
        if not grid and not any(tile.pose or tile.wires for tile in shown.path):
            shown = shown._replace(path=(), moves=())  # bare numbers mean nothing without the grid
        findings[statement.condition] = Finding(statement, shown)
    return Exhibit(
        letter=letter,
        title=_title(analysis.conditions, grid),
        overall=overall(analysis),
        findings=findings,
        grid=grid,
        bars=_bars(analysis.conditions),
        tiles=tiles,
        orbit_labels=[orbit_labels(generators) for generators in analysis.action.subgroups],
        seen=analysis.action.seen,
    )


def _title(conditions: Conditions, grid: Grid | None) -> str:
    name, size = product_name(len(conditions.subgroups)), conditions.product_size
    if size is None or conditions.order is None:
        return f"The product {name}"
    title = f"The product {name} covers {amount(size)} of G's {amount(conditions.order)}"
    title += " element" if conditions.order == 1 else " elements"
    return title + (f", with {counted(grid.repeats, 'repeat')}" if grid and grid.repeats else "")


def _grid(analysis: Analysis, tiles: Tiles) -> Grid | None:
    conditions, degree = analysis.conditions, analysis.decomposition.degree
    subgroups = [subgroup for subgroup in conditions.subgroups if subgroup]
    size = math.prod(subgroup.order for subgroup in subgroups)
    if None in conditions.subgroups or size > _MOST_CELLS or size * degree > _MOST_ENTRIES:
        return None
    *earlier, columns = (tiles.ordered(subgroup.elements()) for subgroup in subgroups)
    rows = [reduce(lambda a, b: a[b], factors, columns[0]) for factors in product(*earlier)]
    row_tiles, column_tiles = list(map(tiles.element, rows)), list(map(tiles.element, columns))
    table = [[tiles.element(row[column]) for column in columns] for row in rows]
    counts = Counter(tile.element for line in table for tile in line)
    first: dict[bytes | None, Tile] = {}
    cells = [
        [Cell(t, counts[t.element], first.setdefault(t.element, t) is not t) for t in line]
        for line in table
    ]
    missing = [] if conditions.missing is None else [conditions.missing]
    group = conditions.group
    if group and missing and group.order * degree <= _MOST_ENTRIES:
        absent = [p for p in tiles.ordered(group.elements()) if p.tobytes() not in counts]
        rest = [p for p in absent if (p != missing[0]).any()]
        missing = absent if len(absent) <= _MOST_MISSING else missing + rest[: _MOST_MISSING - 1]
    return Grid(
        row_title=product_name(len(earlier)),
        column_title=component(len(earlier)),
        rows=row_tiles,
        columns=column_tiles,
        cells=cells,
        missing=list(map(tiles.element, missing)),
        missing_count=group.order - len(counts) if group else None,
        repeats=size - len(counts),
    )


def _bars(conditions: Conditions) -> list[Bar]:
    orders = conditions.subgroup_orders
    sizes = [
        ("G", conditions.order, None),
        (product_name(len(orders)), conditions.product_size, None),
        *((component(index), order, index) for index, order in enumerate(orders)),
    ]
    longest = max(math.log(size or 1) for _, size, _ in sizes) or 1
    return [
        Bar(name, amount(size, 21), math.log(size or 1) / longest, i) for name, size, i in sizes
    ]
