"""A budget of time and memory, past which a question is left undecided."""

from collections.abc import Iterable
from time import perf_counter
from typing import Any, TypeVar

from numpy.typing import NDArray

from explorer.core.jobs import Job, Progress

T = TypeVar("T")

TICK = Progress()
"""What the engine yields between small steps. `TimeBudget.attempt` passes on only a few."""

_REPORT_EVERY = 0.04
_GRACE = 0.25  # seconds that a question gets once the time is up,
_GRACES = 4  # and how many times that all questions get together
_HELD_BYTES = 1_000_000_000


class TooLargeError(Exception):
    """An exact answer would need more memory than it is worth."""


class TimeBudget:
    """Seconds of work, shared by several questions. Time spent paused does not count."""

    def __init__(self, seconds: float) -> None:
        self._left = seconds
        # One hard question must not leave the easy ones after it unanswered.
        self._grace = min(_GRACE, seconds)
        self._spare = _GRACES * self._grace
        self._unreported = 0.0
        self._held: dict[int, NDArray[Any]] = {}
        self._held_bytes = 0

    @property
    def left(self) -> float:
        return max(self._left, 0)

    def hold(self, arrays: Iterable[NDArray[Any]]) -> bool:
        """Count arrays that will be kept to the end, each once. False if there is no room."""
        new = {id(it): it for it in arrays if id(it) not in self._held}
        size = sum(it.nbytes for it in new.values())
        if self._held_bytes + size > _HELD_BYTES:
            self._left = self._spare = 0  # later questions would need room too
            return False
        self._held |= new
        self._held_bytes += size
        return True

    def attempt(self, job: Job[T], message: str) -> Job[T | None]:
        """The job's result, or None if time or memory ran out first."""
        allowed = max(self._left, min(self._grace, self._spare))
        try:
            while allowed > 0:
                started = perf_counter()
                try:
                    next(job)
                finally:
                    spent = perf_counter() - started
                    allowed -= spent
                    self._spare -= max(spent - max(self._left, 0), 0)
                    self._left -= spent
                    self._unreported += spent
                if self._unreported > _REPORT_EVERY:
                    self._unreported = 0
                    yield Progress(message)
        except StopIteration as end:
            result: T = end.value
            return result
        except TooLargeError:
            pass
        finally:
            job.close()
        return None
