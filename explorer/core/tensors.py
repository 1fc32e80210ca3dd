"""Writing arrays as safetensors.

The library reads them. Its writer copies everything twice while it holds the GIL, which would stall
the window for most of a second on a large set of encodings.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.errors import InputError

Tensors = Mapping[str, NDArray[Any]]

_TYPES = {
    "bool": "BOOL",
    "complex64": "C64",
    **{
        f"{kind}{bits}": f"{kind[0].upper()}{bits}"
        for kind in ("int", "uint")
        for bits in (8, 16, 32, 64)
    },
    **{f"float{bits}": f"F{bits}" for bits in (16, 32, 64)},
}


def safetensors_of(tensors: Tensors) -> list[memoryview]:
    """The file's bytes, in pieces that share the arrays' memory where they can."""
    for name, array in tensors.items():
        if not (isinstance(array, np.ndarray) and array.dtype.name in _TYPES):
            raise InputError(f"{name} is not an array of a type that safetensors holds")
        if not isinstance(name, str) or name == "__metadata__":
            raise InputError(f"{name!r} cannot name an array")
    header, pieces, at = {}, [], 0
    # The widest first, so that each array starts at a multiple of its item's size.
    for name, array in sorted(tensors.items(), key=lambda it: (-it[1].itemsize, it[0])):
        offsets = at, (at := at + array.nbytes)
        header[name] = {
            "dtype": _TYPES[array.dtype.name],
            "shape": array.shape,
            "data_offsets": offsets,
        }
        flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1)
        pieces.append(flat.view(np.uint8).data)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    return [memoryview(len(text).to_bytes(8, "little") + text), *pieces]
