"""A job is a generator that yields progress and returns a result.

It knows nothing of threads, processes or Qt. Whoever drives it pauses it by not asking for more
and cancels it by closing it, so a job should yield every few tens of milliseconds.
"""

import gc
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

T = TypeVar("T")

_BETWEEN_REPORTS = 0.03  # seconds
_claimed = threading.Event()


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


def claim_process() -> None:
    """Tune a process that runs nothing but this program. A user's script never calls this."""
    gc.set_threshold(200_000)  # by default, collecting takes half the time of reading a large graph
    _claimed.set()


def process_is_ours() -> bool:
    return _claimed.is_set()


def finish(job: Job[T], watch: Callable[[Progress], object] = lambda progress: None) -> T:
    """Run a job to its end, here. An exception from `watch` cancels it."""
    try:
        while True:
            watch(next(job))
    except StopIteration as end:
        return cast(T, end.value)
    finally:
        job.close()


def as_job(function: Callable[..., T], *arguments: object) -> Job[T]:
    """Wrap a plain call as a job of one step."""
    yield Progress()
    return function(*arguments)


def anytime(answers: Iterator[T | None], seconds: float, message: str = "") -> Job[T]:
    """A job that returns the last answer found within `seconds`. Pauses do not count.

    `answers` must start with an answer, and then gives a better one, or None, as often as it likes.
    """
    best = news = next(answers)
    spent = 0.0
    while news is not None or spent < seconds:
        yield Progress(message, min(spent / seconds, 1) if seconds else 1, partial=news)
        news = None
        started = time.perf_counter()
        until = started + min(_BETWEEN_REPORTS, seconds - spent)
        for answer in answers if spent < seconds else ():
            if answer is not None:
                best = news = answer
            if time.perf_counter() > until:
                break
        else:
            break
        spent += time.perf_counter() - started
    return cast(T, best)


def relayed(job: Job[T], change: Callable[[Progress], Progress]) -> Job[T]:
    """Run a part of a larger job, and pass each of its reports on as `change` rewrites it."""
    with closing(job):
        while True:
            try:
                news = next(job)
            except StopIteration as end:
                return cast(T, end.value)
            yield change(news)


def within(start: float, end: float, job: Job[T]) -> Job[T]:
    """Run a part of a larger job, scaling its progress to lie between two fractions."""

    def scaled(news: Progress) -> Progress:
        done = None if news.fraction is None else start + news.fraction * (end - start)
        return replace(news, fraction=done)

    return relayed(job, scaled)


def quietly(job: Job[T]) -> Job[T]:
    """Run a part of a larger job without its fractions and partial results, which would mislead."""
    return relayed(job, lambda news: Progress())
