"""Jobs in a process of their own, for work that holds the GIL or cannot be interrupted.

A worker is `python -m explorer.core.worker`, spoken to through its pipes. Unlike a child of
`multiprocessing` it never imports the user's script again, and it ends when its pipe closes.
After each report it waits for an answer, which is how a pause reaches it.
"""

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import IO, Any, TypeVar, cast

from explorer.core.errors import ExplorerError, explain
from explorer.core.jobs import Job, Progress, claim_process, finish
from explorer.core.plugins import registry

T = TypeVar("T")

_PATIENCE = 0.05  # seconds of silence before the driver gets a chance to cancel
_MOST_IDLE = 2


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "explorer.core.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,  # pythonw has none to pass on
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._requests = cast(IO[bytes], self.process.stdin)
        self._reports: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._listener = threading.Thread(target=self._listen, name="worker pipe", daemon=True)
        self._listener.start()

    def _listen(self) -> None:
        with cast(IO[bytes], self.process.stdout) as pipe:
            try:
                while True:
                    self._reports.put(pickle.load(pipe))
            except Exception as error:
                self._reports.put(("lost", error))

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # the listener reports a process that has gone
            _write(self._requests, message)

    def receive(self) -> tuple[str, Any]:
        try:
            return self._reports.get(timeout=_PATIENCE)
        except queue.Empty:
            return "silent", None

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self._listener.join()
        with contextlib.suppress(OSError):
            self._requests.close()


class Workers:
    """Worker processes. One that finished a job is kept, since starting one takes a while."""

    def __init__(self, grace: float = _PATIENCE) -> None:
        """`grace` is how many seconds a cancelled job has to stop before its worker is killed."""
        self.grace = grace
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def run(self, function: Callable[..., Job[T]], *arguments: object) -> Job[T]:
        """The same job, run in a worker. Closing it stops the job, by force if it is silent."""
        worker = self._take()
        kind = "silent"
        try:
            worker.send((function, arguments))
            while True:
                kind, content = worker.receive()
                if kind == "result":
                    return cast(T, content)
                if kind == "error":
                    raise content
                if kind == "lost":
                    raise ExplorerError(
                        "The worker process stopped without a result. "
                        "It may have run out of memory or been killed. "
                        "Try again, with other programs closed or a smaller input."
                    ) from content
                yield content or Progress()
                if kind == "progress":
                    kind = "silent"
                    worker.send(True)
        finally:
            cancelled = time.monotonic()
            while kind in ("progress", "silent") and time.monotonic() - cancelled < self.grace:
                if kind == "progress":
                    worker.send(False)
                kind, _ = worker.receive()
            with self._lock:
                keep = kind in ("result", "error") and len(self._idle) < _MOST_IDLE
                if keep:
                    self._idle.append(worker)
            if not keep:
                worker.kill()

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                if worker.process.poll() is None:
                    return worker
                worker.kill()
        return _Worker()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().kill()


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _portable(error: Exception) -> Exception:
    """The error with its traceback attached, in a form that survives the pipe."""
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = ExplorerError(explain(error))
    error.add_note(f"In the worker process:\n{trace}")
    return error


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle
    claim_process()
    reports = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a job prints must not end up among the reports
    if hasattr(os, "nice"):
        os.nice(5)  # a model takes every core, and the window must still come first
    registry()  # a plugin's functions can be unpickled only once it is imported

    def answer() -> Any:
        if not sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
            os._exit(0)
        return pickle.load(sys.stdin.buffer)

    def send(kind: str, content: object) -> None:
        try:
            _write(reports, (kind, content))
        except BrokenPipeError:  # the parent has gone, so nobody is left to tell
            os._exit(0)

    def report(progress: Progress) -> None:
        send("progress", progress)
        if not answer():
            raise ExplorerError("cancelled")

    while True:
        try:
            function, arguments = answer()
            send("result", finish(function(*arguments), report))
        except Exception as error:
            send("error", _portable(error))


if __name__ == "__main__":
    _serve()
