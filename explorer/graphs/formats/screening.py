"""Refusing an oversized graph from its text, since parsing it would take up to a minute.

A reader gives patterns for the usual spelling. What they miss is counted after parsing.
"""

import re
from collections.abc import Iterable
from itertools import chain

from explorer.core import limits

_PIECE = 1 << 19  # characters searched between checks


def count(limit: limits.Limit, pattern: str, text: str, more: int = 0) -> None:
    """The pattern should match one character and look ahead, which spares a copy of each match."""
    if len(text) > limit.most:
        limit.check_so_far(len(re.findall(pattern, text)) + more)


def count_names(pattern: str, text: str, known: Iterable[str] = ()) -> None:
    """The pattern starts with a line feed, and has two groups that may hold a node's name."""
    names, start = {"", *known}, 0
    while len(text) > limits.NODES.most and start < len(text):
        end = text.find("\n", start + _PIECE) % (len(text) + 1)
        names.update(map(str.strip, chain.from_iterable(re.findall(pattern, text[start:end]))))
        limits.NODES.check_so_far(len(names) - 1)
        start = end
