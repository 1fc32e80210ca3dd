"""Plugins' transformations, which may send a drawing's pixels anywhere.

With one of them in a scene, the object's frame is the place of every pixel.
"""

from collections.abc import Callable
from functools import cache
from itertools import product

from explorer.core.errors import InputError, explain
from explorer.groups.scenes.figures import BOARD

Warp = tuple[int, ...]
"""For each pixel, in reading order, where it has gone."""

UNMOVED: Warp = tuple(range(BOARD**2))
_HALF = BOARD // 2


@cache
def warp_of(name: str, move: Callable[[int, int], tuple[int, int]]) -> Warp:
    sources: dict[int, tuple[int, int]] = {}
    for row, column in product(range(BOARD), repeat=2):
        pixel = column - _HALF, _HALF - row
        try:
            x, y = move(*pixel)
            cell = UNMOVED[(_HALF - y) % BOARD * BOARD + (x + _HALF) % BOARD]
        except Exception as error:
            raise InputError(
                f"{name} gives no pair of whole numbers for {pixel}. {explain(error)}"
            ) from error
        if sources.setdefault(cell, pixel) != pixel:
            raise InputError(
                f"{name} sends {sources[cell]} and {pixel} to one pixel, so it cannot be undone."
            )
    return tuple(sources)


def after(second: Warp, first: Warp) -> Warp:
    return tuple([second[cell] for cell in first])


def warped(pixels: str, warp: Warp) -> str:
    return "".join(mark for _, mark in sorted(zip(warp, pixels, strict=True)))
