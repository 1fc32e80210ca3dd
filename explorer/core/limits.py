"""The sizes past which input is refused at once. docs/files.md lists them for users."""

from typing import NamedTuple

from explorer.core.errors import InputError


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise InputError(f"{amount:,} {self.unit} is over the limit of {self.most:,}")

    def check_so_far(self, amount: int) -> None:
        """Refuse a count that is over the limit before it is complete."""
        if amount > self.most:
            raise InputError(f"it is over the limit of {self.most:,} {self.unit}")


TEXT_BYTES = Limit(200_000_000, "bytes of text")
ARRAY_BYTES = Limit(4_000_000_000, "bytes of arrays")
IMAGE_BYTES = Limit(100_000_000, "bytes of an image file")
ROWS = Limit(5_000_000, "lines of a table")
CELLS = Limit(40_000_000, "cells of a table")
CLASSES = Limit(100_000, "classes")
PERMUTED = Limit(150_000_000, "generators × points")
NODES = Limit(200_000, "nodes")
EDGES = Limit(2_000_000, "edges")
NESTING = Limit(10_000, "nested brackets")
GROUP_DEPTH = Limit(100, "groups within one another")
TOKENS = Limit(1_024, "tokens")
FILLERS = Limit(2_000, "fillers in a template")
FRAMES = Limit(200, "frames in a template")
DEGREE = Limit(100_000, "points to permute")
