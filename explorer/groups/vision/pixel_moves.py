"""A scene's moves, and a script's functions, as they act on images of height × width × channels."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from explorer.core.errors import InputError, explain
from explorer.groups.scenes.figures import BOARD, Figure
from explorer.groups.scenes.moves import MOST_ORDER, Move, move, palette
from explorer.groups.scenes.scene import Scene, Word, alone, spelt
from explorer.models.images import Picture

Function = Callable[[Picture], Any]
Subgroups = Sequence[Sequence[Word | Function]]
"""For each subgroup its generators: words in a scene's moves, or functions of an image."""

_SMALLEST_SCALE = 0.3
_EXACT: dict[str, Callable[[Picture], Picture]] = {
    "mirror": np.fliplr,
    "upend": np.flipud,
    "diagonal": lambda image: image.transpose(1, 0, 2),
}
_KINDS = (*_EXACT, "rotate", "spin", "across", "up", "scale", "recolour", "stretch")
_SHIFTS = {"across": (1, 1), "up": (-1, 0)}  # the direction, and the axis


class PixelMove(NamedTuple):
    name: str
    symbol: str
    subgroup: int
    apply: Callable[[Picture], Picture]


def of_scene(scene: Scene) -> tuple[tuple[Word, ...], ...]:
    """Return a scene's generators by subgroup. Those of G alone count as one more subgroup."""
    return tuple(words for words in (*scene.components, scene.others) if words)


def named(subgroups: str | Sequence[Sequence[str | Function]]) -> Subgroups:
    """Read "rotate,mirror;channels", or the same as lists, in which a move may be a function."""
    if isinstance(subgroups, str):
        subgroups = [[it for it in part.split(",") if it.strip()] for part in subgroups.split(";")]
    if not all(isinstance(moves, list | tuple) for moves in subgroups):
        raise InputError('each subgroup is a list of moves, as in [["rotate"], ["channels"]]')
    return [[it if callable(it) else alone(_named(str(it))) for it in its] for its in subgroups]


def _named(text: str) -> Move:
    name, _, order = map(str.strip, text.lower().partition(":"))
    offered = [it for it in palette(Figure(kind="pixels")) if it.is_added or it.kind in _KINDS]
    kinds = {"channels": "recolour", "shift": "across"}
    kinds |= {it.about.title.lower().rstrip("′"): it.kind for it in offered}
    if name not in kinds:
        raise InputError(f"there is no move “{text.strip()}”; choose from {', '.join(kinds)}")
    usual = move(kinds[name])
    if order and not (usual.about.cycle and order.isdecimal() and 2 <= int(order) <= MOST_ORDER):
        raise InputError(
            f"“{text.strip()}”: only a move that has an order takes one, from 2 to {MOST_ORDER}"
        )
    return move(usual.kind, int(order)) if order else usual


def _moves_in(subgroups: Subgroups) -> list[Move]:
    words = (word for words in subgroups for word in words if not callable(word))
    return list(dict.fromkeys(each for word in words for each, _ in word))


def side_multiple(subgroups: Subgroups) -> int:
    """Return the number that an image's side must be a multiple of, for the moves to be exact."""
    return math.lcm(*map(_blocks, _moves_in(subgroups)))


def _blocks(each: Move) -> int:
    if each.kind in _SHIFTS:
        return each.order
    return BOARD if each.is_added or each.kind == "stretch" else 1


def pixel_moves(subgroups: Subgroups) -> list[PixelMove]:
    """Turn the generators into functions, or refuse one that means nothing for an image."""
    moves = _moves_in(subgroups)
    for each in moves:
        shifted = each.kind == "spin" and any(it.kind in _SHIFTS for it in moves)
        if shifted or not (each.is_added or each.kind in _KINDS):
            raise InputError(
                f"{each.title} needs to know the object, so it cannot be done to an image's "
                "pixels. Use turns, mirrors, shifts, scales and colours of the page"
            )
    symbols = Scene.model_construct(components=(tuple(map(alone, moves)),), others=()).symbols()
    found: list[PixelMove] = []
    for index, words in enumerate(filter(None, subgroups)):
        for word in words:
            if callable(word):
                symbol = f"[{len(found) + 1}]"
                name = getattr(word, "__name__", "<lambda>")
                name = f"move {len(found) + 1}" if name == "<lambda>" else name
                found.append(PixelMove(name, symbol, index, partial(_checked, name, word)))
                continue
            symbol = spelt((symbols[each], power) for each, power in word)
            plain = word == alone(word[0][0])
            name = _title(word[0][0]) if plain else symbol
            symbol = symbol if plain else f"({symbol})"
            found.append(PixelMove(name, symbol, index, partial(_apply_word, word)))
    if not found:
        raise InputError("there is no move to test. Add one to a subgroup")
    return found


def _title(each: Move) -> str:
    if each.about.cycle == "frame":
        return f"{each.title} by {360 / each.order:.3g}°"
    return each.title


def _checked(name: str, function: Function, image: Picture) -> Picture:
    try:
        moved = np.asarray(function(image.copy()))
    except Exception as error:  # the script's own code, which may raise anything
        raise InputError(f"{name} failed on an image. {explain(error)}") from error
    if moved.dtype != np.uint8 or moved.ndim not in (2, 3):
        raise InputError(f"{name} must return height × width × channels of uint8, as it is given")
    return np.atleast_3d(moved)


def _apply_word(word: Word, image: Picture) -> Picture:
    for each, power in reversed(word):
        image = _apply(each, power, image)
    return image


def _apply(each: Move, power: int, image: Picture) -> Picture:
    share = power / each.order
    if each.about.cycle == "frame":
        if not 4 * power % each.order:
            return np.rot90(image, 4 * power // each.order)
        return _resampled(image, math.tau * share, 1)
    if each.kind == "scale":
        return _resampled(image, 0, _SMALLEST_SCALE ** (share % 1))
    if each.kind == "recolour":
        return _recoloured(image, power, each.order)
    if image.shape[0] % _blocks(each) or image.shape[1] % _blocks(each):
        raise InputError(
            f"{each.title} needs sides that are a multiple of {_blocks(each)} pixels. Give a size"
        )
    if each.kind in _SHIFTS:
        direction, axis = _SHIFTS[each.kind]
        return np.roll(image, direction * power * image.shape[axis] // each.order, axis)
    for _ in range(power):
        image = _EXACT[each.kind](image) if each.kind in _EXACT else _by_blocks(image, each)
    return image


def _by_blocks(image: Picture, each: Move) -> Picture:
    """Move the 7 × 7 blocks of an image as the move does a drawing's pixels."""
    height, width, channels = image.shape
    blocks = image.reshape(BOARD, height // BOARD, BOARD, width // BOARD, channels)
    rows, columns = np.divmod(np.argsort(each.warp).reshape(BOARD, BOARD), BOARD)
    return blocks[rows, :, columns].transpose(0, 2, 1, 3, 4).reshape(image.shape)


def _recoloured(image: Picture, power: int, order: int) -> Picture:
    """Cycle the channels, or for order 2 swap red and blue. Other orders turn the hue."""
    if order == 2:
        return image[..., ::-1] if power % 2 else image
    if not 3 * power % order or image.shape[2] != 3:
        return np.roll(image, 3 * power // order, 2)
    weights = (1 + 2 * np.cos(math.tau * (power / order - np.arange(3) / 3))) / 3
    mixed = sum(weight * np.roll(image, step, 2) for step, weight in enumerate(weights))
    return np.asarray(np.clip(np.round(mixed), 0, 255), np.uint8)


def _resampled(image: Picture, angle: float, scale: float) -> Picture:
    """Turn and shrink about the centre. The margins are mirrored, since blanks would stand out."""
    from scipy.ndimage import affine_transform

    cos, sin = math.cos(angle), math.sin(angle)
    matrix, centre = (
        np.array([[cos, sin], [-sin, cos]]) / scale,
        (np.array(image.shape[:2]) - 1) / 2,
    )
    moved = partial(affine_transform, offset=centre - matrix @ centre, order=1, mode="reflect")
    return np.dstack([moved(channel, matrix) for channel in image.transpose(2, 0, 1)])
