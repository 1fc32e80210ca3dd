"""A job is a generator that yields progress and returns a result.

It knows nothing of threads, processes or Qt. Whoever drives it pauses it by not asking for more
and cancels it by closing it, so a job should yield every few tens of milliseconds.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Progress:
    """News from a job. A field left at its default means "as before"."""

    message: str = ""
    fraction: float | None = None
    device: str = ""
    step: float = 0
    """Where on the horizontal axis `curves` belong."""
    curves: Mapping[str, float] = field(default_factory=dict)
    """One new point for each named live curve."""
    partial: Any = None
    """The best result so far, for jobs that have one before they end."""


Job = Generator[Progress, None, T]


def finish(job: Job[T], watch: Callable[[Progress], object] = lambda progress: None) -> T:
    """Run a job to its end, here. An exception from `watch` cancels it."""
    try:
        while True:
            watch(next(job))
    except StopIteration as end:
        result: T = end.value
        return result
    finally:
        job.close()


def as_job(function: Callable[..., T], *arguments: object) -> Job[T]:
    """A plain call as a job of one step."""
    yield Progress()
    return function(*arguments)
