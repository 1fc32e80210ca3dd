"""Errors that a user can act on, and how any error is put into words."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path


class ExplorerError(Exception):
    """An expected failure, whose message is one line written for the user."""


class InputError(ExplorerError, ValueError):
    """Input that is refused. The message names the place and the cause."""


def explain(error: BaseException) -> str:
    """One readable line for any exception."""
    if isinstance(error, ExplorerError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "Out of memory. Close other programs, or try a smaller input."
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    else:
        message = f"Unexpected {type(error).__name__}: {error}"
    return " ".join(message.splitlines())


@contextmanager
def about(path: str | PathLike[str]) -> Iterator[None]:
    """Name the file in whatever is refused while reading or writing it. Blocks may nest."""
    prefix = f"{Path(path)}: "
    try:
        yield
    except InputError as error:
        error.args = (prefix + str(error).removeprefix(prefix),)
        raise
    except OSError as error:
        raise InputError(prefix + (error.strerror or str(error))) from error
