"""A tree over a sequence, as plain data that any workspace can hand over."""

from typing import NamedTuple

Path = tuple[str, ...]
"""The steps down from the root: L or R at a fork in two, and otherwise 1, 2, 3, …"""


class Tree(NamedTuple):
    name: str
    leaves: tuple[str, ...]
    """From left to right."""
    paths: tuple[Path, ...]
    """One for each leaf."""
