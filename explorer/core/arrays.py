"""NumPy's .npz and .npy files, read without pickle and only once their size is known to be safe."""

import math
import sys
import zipfile
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from explorer.core import limits
from explorer.core.errors import InputError, about, refusing


def read_arrays(path: Path, names: Collection[str] | None = None) -> dict[str, NDArray[Any]]:
    """The arrays of an .npz that are among `names`. An .npy's array is named after its file."""
    with about(path), refusing("not a NumPy file, or a damaged one"):
        if not zipfile.is_zipfile(path):
            return _read({path.stem: lambda: path.open("rb")})
        with zipfile.ZipFile(path) as archive:
            return _read(
                {
                    member[:-4]: partial(archive.open, member)
                    for member in archive.namelist()
                    if member.endswith(".npy") and (names is None or member[:-4] in names)
                }
            )


def _read(openers: dict[str, Callable[[], IO[bytes]]]) -> dict[str, NDArray[Any]]:
    limits.ARRAY_BYTES.check(
        sum(_unpacked_size(name, open_it) for name, open_it in openers.items())
    )
    arrays = {}
    for name, open_it in openers.items():
        with open_it() as stream:
            array = arrays[name] = npy.read_array(stream, allow_pickle=False)
        if array.dtype.kind == "U" and array.size and array.itemsize:
            characters = array.ravel().view(f"{array.dtype.byteorder}u4")
            if characters.max() > sys.maxunicode:
                raise ValueError(f"{name} holds broken text")
    return arrays


def _unpacked_size(name: str, open_it: Callable[[], IO[bytes]]) -> int:
    with open_it() as stream:
        old = npy.read_magic(stream) == (1, 0)
        shape, _, kind = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if kind.hasobject:
        raise InputError(
            f"{name} holds Python objects, and reading those could run code; "
            "save numbers, or text as np.array(strings, dtype=str)"
        )
    return abs(math.prod(shape)) * max(kind.itemsize, 1)


def as_array(values: Any) -> Any:
    """A torch tensor, which may need a gradient or be on a GPU, as an array; else unchanged."""
    if not hasattr(values, "detach"):
        return values
    return (values.float() if values.is_floating_point() else values).detach().cpu().numpy()
