"""Each result of a workspace, stored with the inputs that it was computed from.

A result is only ever looked up by its inputs, so nothing can show it beside others. Undo does not
touch the store: when the inputs come back, so does their result.
"""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from explorer.core.errors import ExplorerError, explain
from explorer.core.jobs import Job, Progress
from explorer.core.runner import Lane
from explorer.core.text import as_sentence
from explorer.ui.workspace.jobs import KeyedJobs

T = TypeVar("T")

_CHEAP, _MOST_CHEAP = 2, 4  # Of the results that took under so many seconds, a key keeps so many.
_BETWEEN_PARTIALS = 150  # milliseconds; drawing a partial result can take longer than finding it


def same(one: object, other: object) -> bool:
    """Tell whether two inputs are equal. This is the one check for staleness."""
    if one is other:
        return True
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return np.array_equal(one, other)  # type: ignore[arg-type]
    if type(one) is tuple and type(other) is tuple:
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other)


@dataclass(eq=False)
class Result(Generic[T]):
    inputs: object
    value: T | None = None
    """What the job returned, or its best so far."""
    state: Literal["running", "finished", "failed", "cancelled"] = "finished"
    message: str = ""
    """What the job is doing, or why it failed."""
    listed: bool = True
    """Whether its job is listed in the jobs dock."""
    seconds: float = 0


class Results(QObject):
    changed = Signal()
    """A job has ended, or has made progress that is worth drawing."""
    stored = Signal(str)
    """The key of a result that has a new value."""

    def __init__(self, jobs: KeyedJobs, report: Callable[[BaseException], object]) -> None:
        super().__init__(jobs)
        self._jobs, self._report = jobs, report
        self._kept: dict[str, list[Result[Any]]] = defaultdict(list)
        self._progressed = QTimer(self, singleShot=True, interval=_BETWEEN_PARTIALS)
        self._progressed.timeout.connect(self.changed)

    def find(self, key: str, inputs: object) -> Result[Any] | None:
        """Return the result of these very inputs, whether or not its job has ended."""
        return next((it for it in reversed(self._kept[key]) if same(it.inputs, inputs)), None)

    def latest(self, key: str) -> Result[Any] | None:
        """Return the newest result with a value, whatever its inputs were."""
        return next((it for it in reversed(self._kept[key]) if it.value is not None), None)

    def running(self, key: str) -> Result[Any] | None:
        return next((it for it in self._kept[key] if it.state == "running"), None)

    def finished(self) -> list[tuple[str, Result[Any]]]:
        """Return every finished result with its key."""
        return [
            (key, it) for key, its in self._kept.items() for it in its if it.state == "finished"
        ]

    def put(self, key: str, inputs: object, value: object) -> None:
        """Store a finished result, such as one from a project file."""
        self._kept[key].append(Result(inputs, value))
        self.stored.emit(key)
        self.changed.emit()

    def supply(self, key: str, inputs: object, value: object, start: Callable[[], None]) -> None:
        """Unless these inputs have a result, store `value`, or call `start` if that is None."""
        if (found := self.find(key, inputs)) and found.state in ("running", "finished"):
            return
        if value is None:
            start()
        else:
            self.put(key, inputs, value)

    def discard(self, key: str, inputs: object) -> None:
        """Drop the result of these inputs, so that asking for it computes it again."""
        self.abandon(key)
        self._kept[key] = [it for it in self._kept[key] if not same(it.inputs, inputs)]

    def forget(self, key: str) -> None:
        """Cancel the job of this key, and drop all its results."""
        self._kept[key].clear()
        self._jobs.cancel(key)

    def abandon(self, key: str) -> None:
        """Cancel the job of this key, as if it had never been started."""
        if result := self.running(key):
            self._kept[key].remove(result)
            self._jobs.cancel(key)

    def start(
        self,
        key: str,
        function: Callable[..., Job[T]],
        *arguments: object,
        inputs: object = None,
        lane: Lane = Lane.QUICK,
        title: str = "",
    ) -> Result[T]:
        """Compute a result afresh. Its `inputs` are the arguments, unless others are given."""

        def progressed(progress: Progress) -> None:
            before = result.message
            result.message = f"{progress.message}…" if progress.message else before
            if progress.partial is not None:
                store(progress.partial)
            news = progress.partial is not None or result.message != before
            if news and not self._progressed.isActive():
                self._progressed.start()

        def store(value: T) -> None:
            result.value = value
            self.stored.emit(key)

        def done(value: T) -> None:
            result.state = "finished"
            store(value)

        def failed(error: BaseException) -> None:
            result.state, result.message = "failed", as_sentence(explain(error))
            if not isinstance(error, ExplorerError):
                self._report(error)

        def ended() -> None:
            if result in self._kept[key]:
                if result.state == "running":
                    result.state, result.message = "cancelled", "Cancelled."
                result.seconds = time.monotonic() - started
                self._progressed.stop()
                self.changed.emit()

        self.abandon(key)
        waiting = "Waiting for its turn…" if lane is Lane.TRAINING else "Working…"
        inputs = arguments if inputs is None else inputs
        result = Result[T](inputs, None, "running", waiting, listed=bool(title))
        started = time.monotonic()
        cheap = [it for it in self._kept[key] if not it.listed and it.seconds < _CHEAP]
        dropped = cheap[:-_MOST_CHEAP]
        self._kept[key] = [*(it for it in self._kept[key] if it not in dropped), result]
        self._jobs.start(
            lane,
            function,
            *arguments,
            key=key,
            title=title,
            done=done,
            failed=failed,
            progressed=progressed,
            ended=ended,
        )
        return result
