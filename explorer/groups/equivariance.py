"""Does an encoder turn each factor's steps into an affine map, and keep the factors apart?

`measure` does the work once, and `encoder_statements.py` then compares it with a tolerance.
Lengths are relative to the codes' spread, their root-mean-square distance from their mean.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress
from explorer.groups import step_maps
from explorer.groups.encoder import Encoder, Floats
from explorer.groups.permutations import Mask, Points
from explorer.groups.step_maps import FEWEST_IMAGES, NEARLY_ALL, Ridge, squares

BEATS_CHANCE = 0.5
"""The equivariance from which a map counts as better than one to a random other step."""

_MOST_FITTED = 20_000  # steps; the others are all held out
_SETTLED, _ROUNDING = 1e-9, 1e-12
_KEPT_VARIANCE = 0.99  # of a factor's main effect, in its subspace
_SEARCH_AXES, _NEIGHBOURS = 12, 4
_BATCH = 500_000  # numbers
_FILLINGS = 200
_ORBITS_DRAWN, _MOST_SLICES = 32, 12


class Equivariance(NamedTuple):
    error: float
    step_error: float
    """The same misses, relative to the length of a step."""
    equivariance: float
    """1 − the squared error ÷ that of the best map to a random other value of the factor."""
    invariant: float
    """The share of the variance that is left after averaging over the factor."""
    depends_on: int | None
    """A factor at each of whose values the steps follow a map, although no one map does."""
    worst: int
    """The cell whose step is predicted worst."""
    worst_error: float
    orbits: Floats
    """(orbits, values, 2), in the factor's own two principal components. The worst is first."""
    worst_place: int
    shown_variance: float

    @property
    def is_invariant(self) -> bool:
        return self.invariant >= NEARLY_ALL and self.equivariance < BEATS_CHANCE


@dataclass(frozen=True, eq=False)
class EncoderMeasures:
    factors: dict[int, Equivariance]
    """For each factor that has steps, by its index."""
    images: int | None
    """How many values the content takes, if there is any."""
    interaction: float
    """The share of the variance within each content that no sum of factors' terms explains."""
    angles: dict[tuple[int, int], list[float]]
    """Principal angles in degrees, ascending. A factor with no main effect has none."""
    gaps: Floats
    """From each cell's code to the nearest other, apart from those of an invariant factor."""
    nearest: Points

    def collapsed(self, tolerance: float) -> int:
        """Count the inputs whose code is within tolerance² of another's.

        Squaring keeps the neighbours along a finely sampled factor from counting as equal.
        """
        return int((self.gaps <= tolerance**2).sum())


class _Grid(NamedTuple):
    codes: Floats
    """A row for each cell, centred and scaled to a spread of 1."""
    present: Mask
    cells: Points
    """The cells' numbers, with one axis for all content and then one for each other factor."""
    parts: Points | None
    """For each content, whether it is fitted, validated or tested on. None leaves one step out."""


class _Steps(NamedTuple):
    sources: Points
    """The cells whose steps were scored."""
    misses: Floats
    stride: float
    control: float

    @property
    def error(self) -> float:
        return math.sqrt((self.misses**2).mean())

    @property
    def equivariance(self) -> float:
        return 1 - self.error**2 / self.control if self.control > _ROUNDING else 0.0


def measure(encoder: Encoder) -> Job[EncoderMeasures]:
    yield Progress("Measuring", 0)
    content = [at for at, it in enumerate(encoder.factors) if it.kind == "content"]
    others = [at for at in range(len(encoder.factors)) if at not in content]
    if not others:
        raise InputError("every factor that varies is content, so there is nothing to test")
    grid = yield from _normalised(encoder, content)
    factors = {}
    for axis, index in enumerate(others, 1):
        if encoder.factors[index].has_steps:
            yield Progress(encoder.factors[index].name, axis / (len(others) + 2))
            cyclic = encoder.factors[index].cyclic
            factors[index] = yield from _equivariance(grid, axis, cyclic, others)
    effects, interaction = yield from _main_effects(grid)
    ignored = [at for at, it in factors.items() if it.is_invariant]
    spans = {at: _span(it) for at, it in zip(others, effects, strict=True) if at not in ignored}
    angles = {pair: list[float]() for pair in combinations(others, 2)}
    for i, j in combinations(spans, 2):
        cosines = np.linalg.svdvals(spans[i] @ spans[j].T).clip(0, 1)
        angles[i, j] = np.degrees(np.arccos(cosines)).tolist()
    # Equal codes along a factor that the code ignores are its invariance, and no collapse.
    present = encoder.present
    for index in ignored if len(ignored) < len(encoder.factors) else ():
        present = present & (present.cumsum(axis=index) == 1)
    cells = np.flatnonzero(present if grid.codes.any() else grid.present)
    gaps, nearest = np.full(present.size, np.inf), np.zeros(present.size, np.intp)
    gaps[cells], found = yield from _nearest(grid.codes[cells])
    nearest[cells] = cells[found]
    images = len(grid.cells) if content else None
    return EncoderMeasures(factors, images, interaction, angles, gaps, nearest)


def _normalised(encoder: Encoder, content: list[int]) -> Job[_Grid]:
    present, flat = encoder.present.ravel(), encoder.codes.reshape(-1, encoder.codes.shape[-1])
    peak = max(np.nanmax(flat), -np.nanmin(flat)) or 1
    mean = flat.mean(axis=0, where=present[:, None]) / peak

    def rows(start: int, stop: int) -> Floats:
        return np.asarray(np.nan_to_num(flat[start:stop] / peak - mean, copy=False))

    codes = yield from step_maps.narrowed(rows, *flat.shape)
    spread = np.linalg.norm(codes) / math.sqrt(present.sum())
    codes *= 1 / spread if spread > _ROUNDING else 0
    cells = np.arange(len(flat)).reshape(encoder.codes.shape[:-1])
    cells = np.moveaxis(cells, content, range(len(content)))
    cells = cells.reshape(-1, *cells.shape[len(content) :])
    cells = cells[present[cells].reshape(len(cells), -1).any(axis=1)]
    dealt = np.random.default_rng(0).permutation(step_maps.parts(len(cells)))
    return _Grid(codes, present, cells, dealt if len(cells) >= FEWEST_IMAGES else None)


def _main_effects(grid: _Grid) -> Job[tuple[list[Floats], float]]:
    """Fit one term for each factor, and give the share of the variance that they leave.

    Holes are filled with the terms' sum, again and again, which ends in least squares.
    """
    codes, present = grid.codes[grid.cells], grid.present[grid.cells]
    holes = np.nonzero(~present)
    for _ in range(_FILLINGS):
        yield Progress()
        mean, effects = step_maps.main_effects(codes)
        filled = sum(np.broadcast_to(it, codes.shape)[holes] for it in (mean, *effects))
        change, codes[holes] = np.abs(filled - codes[holes]).max(initial=0), filled
        if change < _SETTLED:
            break
    codes -= mean
    within = squares(codes)[present].sum()
    for effect in effects:
        codes -= effect
    left = squares(codes)[present].sum() / within if within > _ROUNDING * present.size else 0.0
    return [effect.reshape(-1, codes.shape[-1]) for effect in effects], float(left)


def _some(count: int, most: int) -> Points:
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def _principal(rows: Floats) -> tuple[Floats, Floats]:
    """The variances and the directions of centred rows, largest first."""
    _, sizes, directions = np.linalg.svd(rows[_some(len(rows), _MOST_FITTED)], full_matrices=False)
    return sizes**2, directions


def _span(effect: Floats) -> Floats:
    variances, directions = _principal(effect)
    if variances.sum() < _ROUNDING:
        return directions[:0]
    return directions[: 1 + int((variances.cumsum() < _KEPT_VARIANCE * variances.sum()).sum())]


def _equivariance(grid: _Grid, axis: int, cyclic: bool, indices: list[int]) -> Job[Equivariance]:
    cells = np.moveaxis(grid.cells, axis, -1)
    steps = _steps(grid, cells, cyclic)
    if steps is None:
        raise InputError("too few steps of a factor are left between the holes of the grid")
    flat, lines = grid.codes, cells.reshape(-1, cells.shape[-1])
    around = _centred(grid, lines)
    invariant = 1 - float(squares(around).sum() / grid.present.sum())
    depends_on = None
    if steps.equivariance < NEARLY_ALL and invariant < 1 - _SETTLED:
        for other, index in enumerate(indices[: axis - 1] + indices[axis:], 1):
            yield Progress()
            if _follow_maps_apart(grid, np.moveaxis(cells, other, 0), cyclic, steps.error):
                depends_on = index
                break
    worst = int(steps.sources[steps.misses.argmax()])
    line, place = np.argwhere(lines == worst)[0].tolist()
    some = _some(len(lines), max(_ORBITS_DRAWN, _MOST_FITTED // lines.shape[1]))
    variances, directions = _principal(around[some].reshape(-1, flat.shape[1]))
    drawn = list(dict.fromkeys([line, *_some(len(lines), _ORBITS_DRAWN).tolist()]))
    plane = np.zeros((len(drawn), lines.shape[1], 2))
    plane[..., : len(directions[:2])] = around[drawn] @ directions[:2].T
    moves = steps.stride > math.sqrt(_ROUNDING)
    return Equivariance(
        steps.error,
        steps.error / steps.stride if moves else 0.0,
        steps.equivariance,
        invariant,
        depends_on,
        worst,
        float(steps.misses.max()),
        plane,
        place,
        float(variances[:2].sum() / variances.sum()) if moves else 1.0,
    )


def _centred(grid: _Grid, lines: Points) -> Floats:
    """Centre each line of cells on its own mean, since only the other factors shift it."""
    codes, there = grid.codes[lines], grid.present[lines][..., None]
    codes -= codes.sum(axis=1, keepdims=True) / there.sum(axis=1, keepdims=True).clip(1)
    return codes * there


def _follow_maps_apart(grid: _Grid, slices: Points, cyclic: bool, error: float) -> bool:
    """Tell whether each slice's steps follow a map of its own, and far better than a shared one."""
    if slices[0].size < FEWEST_IMAGES * slices.shape[-1]:
        return False  # a map of its own could not fail
    apart = (_steps(grid, slices[at], cyclic) for at in _some(len(slices), _MOST_SLICES))
    return all(it and it.equivariance >= NEARLY_ALL and it.error < error / 4 for it in apart)


def _steps(grid: _Grid, cells: Points, cyclic: bool) -> _Steps | None:
    """Score a map for the steps along the last axis of `cells`, on steps that are held out."""
    lines = cells.reshape(-1, cells.shape[-1])
    codes, present = grid.codes[lines], grid.present[lines]
    whole = present & np.roll(present, -1, axis=1)
    whole[:, -1] &= cyclic
    if not whole.any():
        return None
    before, after = codes[whole], np.roll(codes, -1, axis=1)[whole]
    other, variance = (it[whole] for it in step_maps.random_other(codes, present))
    if grid.parts is None:
        scored = np.random.default_rng(0).permutation(len(before))
        fitted = scored[:_MOST_FITTED]
        ridge = Ridge(before[fitted])
        predicted, guessed = (ridge.left_out(it[fitted], before[scored]) for it in (after, other))
    else:
        part = np.repeat(grid.parts, cells[0].size)[whole.ravel()]
        fitted, checked, scored = (np.flatnonzero(part == it) for it in range(3))
        if not (len(fitted) and len(checked) and len(scored)):
            return None
        fitted = fitted[_some(len(fitted), _MOST_FITTED)]
        ridge = Ridge(before[fitted], before[checked])
        maps = (ridge.fit(it[fitted], it[checked]) for it in (after, other))
        predicted, guessed = (each(before[scored]) for each in maps)
    return _Steps(
        lines[whole][scored],
        np.sqrt(squares(predicted - after[scored])),
        math.sqrt(squares(after - before).mean()),
        float((squares(guessed - other[scored]) + variance[scored]).mean()),
    )


def _nearest(codes: Floats) -> Job[tuple[Floats, Points]]:
    """Find each code's nearest other: exactly for equal codes, else in the leading components."""
    from scipy.spatial import KDTree

    # As bytes, since NumPy's `axis` makes a field of each column. Adding 0 turns −0 into 0.
    rows = np.ascontiguousarray(codes + 0.0).view(f"V{8 * codes.shape[1]}")
    _, first, kind = np.unique(rows, return_index=True, return_inverse=True)
    unique = codes[first]
    gaps, nearest = np.full(len(codes), np.inf), np.zeros(len(codes), dtype=np.intp)
    if len(unique) > 1:
        reduced = unique @ _principal(unique)[1][:_SEARCH_AXES].T
        tree, ranks = KDTree(reduced), list(range(1, min(len(unique), _NEIGHBOURS + 1) + 1))
        batch = max(1, _BATCH // codes.shape[1])
        for start in range(0, len(unique), batch):
            yield Progress("Looking for equal codes")
            own = np.arange(start, min(start + batch, len(unique)))
            found = tree.query(reduced[own], ranks, eps=0.5)[1]
            apart = np.linalg.norm(unique[found] - unique[own, None], axis=2)
            apart[found == own[:, None]] = np.inf
            gaps[first[own]] = apart.min(axis=1)
            nearest[first[own]] = first[found[own - start, apart.argmin(axis=1)]]
    originals = first[kind.ravel()]
    copies = np.flatnonzero(originals != np.arange(len(codes)))
    gaps[copies] = gaps[originals[copies]] = 0
    nearest[copies], nearest[originals[copies]] = originals[copies], copies
    return gaps, nearest
