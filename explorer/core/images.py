"""Images with the factors that made them, as plain data that any workspace can hand over."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class ImageSet:
    name: str
    images: NDArray[np.uint8]
    """N × height × width × channels, from 0 to 255."""
    factors: NDArray[np.int64]
    """N × K: which value of each factor, counted from 0."""
    factor_names: tuple[str, ...]
    factor_kinds: tuple[str, ...]
    """Each one of `codes.KINDS`."""
    units: NDArray[np.int64] | None = None
    """If given, a split keeps the images of equal unit on the same side."""
