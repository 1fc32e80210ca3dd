"""Ending a search when one of the user's functions hangs or eats memory, and naming it.

Whoever calls such a function first notes so in `CALL`. A script's functions run in its own
process, where a timer signal looks at that note. Those of a file or a plugin run in a worker
process, and the note is shared with its parent, which can end even a call that ignores signals.
"""

import contextlib
import mmap
import reprlib
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from explorer.core.errors import ExplorerError, InputError
from explorer.core.jobs import Job, Progress, relayed
from explorer.core.worker import Workers

if sys.platform != "win32":
    import resource

T = TypeVar("T")

MOST_SECONDS = 5  # for one call
MOST_BYTES = 2 * 2**30  # for one call
TOO_LARGE = f"took over {MOST_BYTES >> 30} GB of memory in one call"
_MOST_SECONDS_LOADING = 120
_HEAD_START = 1  # seconds in which a worker can stop a call itself, and tell its arguments
IDLE, LOADING = 0, -1


class _Call:
    note = memoryview(bytearray(16)).cast("q")
    """Which function is running, counted from 1, and how many calls there have been."""


CALL = _Call()


class Stopped(BaseException):
    """Interrupts a function. As a `BaseException`, it passes the function's `except Exception`."""

    def __init__(self, function: str, fault: str, arguments: Sequence[object] = ()) -> None:
        self.function, self.fault, self.arguments = function, fault, arguments

    def error(self) -> InputError:
        if not self.function:
            return InputError(self.fault)
        given = f" on ({', '.join(map(reprlib.repr, self.arguments))})" if self.arguments else ""
        return InputError(
            f"the function {self.function} {self.fault}{given}, so the search has ended. Make it "
            "raise an error on such arguments, and load the library again"
        )


class _Watch:
    def __init__(self, note: memoryview, names: Sequence[str]) -> None:
        self._note, self._names = note, names
        self._seen, self._since = (IDLE, 0), time.monotonic()

    @property
    def name(self) -> str:
        """The name of the function that is running, if one is."""
        return self._names[self._note[0] - 1] if self._note[0] > IDLE else ""

    def moved_on(self, grace: float = 0) -> bool:
        """Tell whether another call has begun since the last look. Refuse one that lasts."""
        now = self._note[0], self._note[1]
        if now != self._seen or now[0] == IDLE:
            self._seen, self._since = now, time.monotonic()
            return True
        seconds = time.monotonic() - self._since
        if now[0] == LOADING and seconds > _MOST_SECONDS_LOADING:
            raise Stopped("", f"the library did not load within {_MOST_SECONDS_LOADING} s")
        if self.name and seconds > MOST_SECONDS + grace:
            raise Stopped(self.name, f"did not return within {MOST_SECONDS} s")
        return False


def watched_here(
    names: Sequence[str], function: Callable[..., Job[T]], *arguments: object
) -> Job[T]:
    """Run a job in this process. Only the main thread of a POSIX system can be interrupted."""
    try:
        with _alarm(_Watch(CALL.note, names)):
            return (yield from function(*arguments))
    except Stopped as stopped:
        raise stopped.error() from None
    finally:
        CALL.note[0] = IDLE


@contextlib.contextmanager
def _alarm(watch: _Watch) -> Iterator[None]:
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return

    def peak() -> int:
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit

    before = peak()

    def look(*_: object) -> None:
        nonlocal before
        if watch.name and peak() - before > MOST_BYTES:
            raise Stopped(watch.name, TOO_LARGE)
        if watch.moved_on():
            before = peak()
        if _is_worker():  # the system ends a call that ignores signals, even with no parent
            signal.setitimer(signal.ITIMER_VIRTUAL, _MOST_SECONDS_LOADING)

    handler = signal.signal(signal.SIGALRM, look)
    timer = signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def watched_apart(
    names: Sequence[str], function: Callable[..., Job[T]], *arguments: object
) -> Job[T]:
    """Run a job in a worker process of its own."""
    with contextlib.ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "call")
        path.write_bytes(bytes(16))
        note = stack.enter_context(_shared(path))
        watch, workers = _Watch(note, names), stack.enter_context(contextlib.closing(Workers()))
        job: Job[T] = workers.run(_in_worker, path, names, function, *arguments)

        def look(news: Progress) -> Progress:
            watch.moved_on(_HEAD_START)
            return news

        try:
            return (yield from relayed(job, look))
        except Stopped as stopped:
            raise stopped.error() from None
        except ExplorerError as error:
            if isinstance(error, InputError) or not watch.name:
                raise
            cause = "it may have run out of memory"
            raise InputError(f"the function {watch.name} ended its process; {cause}") from error


@contextlib.contextmanager
def _shared(path: Path) -> Iterator[memoryview]:
    with (
        path.open("r+b") as file,
        mmap.mmap(file.fileno(), 16) as memory,
        memoryview(memory) as raw,
        raw.cast("q") as note,
    ):
        yield note


def _in_worker(
    path: Path, names: Sequence[str], function: Callable[..., Job[T]], *arguments: object
) -> Job[T]:
    with _shared(path) as CALL.note:
        return (yield from watched_here(names, function, *arguments))


def _is_worker() -> bool:
    return isinstance(CALL.note.obj, mmap.mmap)


def limit_memory() -> None:
    """In a worker on Linux, make a huge allocation fail before it takes the machine's memory."""
    if sys.platform == "linux" and _is_worker():
        used = int(Path("/proc/self/statm").read_text("ascii").split()[0]) * mmap.PAGESIZE
        with contextlib.suppress(ValueError):  # there is a lower limit already
            resource.setrlimit(resource.RLIMIT_AS, (used + 2 * MOST_BYTES,) * 2)
