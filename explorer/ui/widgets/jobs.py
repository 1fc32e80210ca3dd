"""The window's side of background jobs: their news arrives here, on the GUI thread."""

import sys
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from PySide6.QtCore import QObject, Qt, Signal

from explorer.core.errors import explain
from explorer.core.jobs import Job, Progress
from explorer.core.runner import Ended, Lane, Run, Runner

State = Literal["waiting", "running", "finished", "failed", "cancelled"]


@dataclass(eq=False)
class Ticket:
    """One job as the window knows it. A job with a title is listed in the jobs dock."""

    title: str
    lane: Lane
    run: Run
    done: Callable[[Any], object]
    failed: Callable[[BaseException], object]
    progressed: Callable[[Progress], object]
    ended: Callable[[], object]
    state: State = "waiting"
    message: str = ""
    device: str = ""
    fraction: float | None = None
    curves: dict[str, tuple[list[float], list[float]]] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)
    seconds_left: float | None = None
    writes: str = ""
    """The name of the file that it was asked to write, which closing would cancel."""
    _pace_from: tuple[float, float] | None = None  # a time, and the fraction done by then

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    def toggle_pause(self) -> None:
        self._pace_from = None  # time spent paused says nothing about the pace
        if self.run.paused:
            self.run.resume()
        else:
            self.run.pause()

    def note(self, progress: Progress, now: float) -> None:
        self.state = "running"
        self.message = progress.message or self.message
        self.device = progress.device or self.device
        if progress.curves and not self.curves:  # a resumed run leaps to where it was
            self._pace_from = None
        for name, value in progress.curves.items():
            steps, values = self.curves.setdefault(name, ([], []))
            steps.append(progress.step)
            values.append(value)
        if progress.fraction is not None and not self.run.paused:
            if self._pace_from is None or progress.fraction < (self.fraction or 0):
                self._pace_from = now, progress.fraction
            since, start = self._pace_from
            if progress.fraction > start and now - since >= 0.5:
                pace = (now - since) / (progress.fraction - start)
                self.seconds_left = max(0, 1 - progress.fraction) * pace
            self.fraction = progress.fraction


class Jobs(QObject):
    """Starts and stops jobs. Once a job is cancelled, nothing more of it is delivered."""

    listed = Signal(Ticket)
    _news = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tickets: dict[Run, Ticket] = {}
        self._inbox: deque[tuple[Run, Progress | Ended, float]] = deque()
        self._runner = Runner(self._post)
        self._news.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def active(self) -> list[Ticket]:
        return list(self._tickets.values())

    def start(
        self,
        lane: Lane,
        function: Callable[..., Job[Any]],
        *arguments: object,
        title: str,
        done: Callable[[Any], object],
        failed: Callable[[BaseException], object],
        progressed: Callable[[Progress], object] = lambda progress: None,
        ended: Callable[[], object] = lambda: None,
    ) -> Ticket:
        run = self._runner.start(lane, function, *arguments)
        ticket = self._tickets[run] = Ticket(title, lane, run, done, failed, progressed, ended)
        if title:
            self.listed.emit(ticket)
        return ticket

    def cancel(self, ticket: Ticket) -> None:
        if self._tickets.pop(ticket.run, None):
            ticket.run.cancel()
            ticket.state = "cancelled"
            ticket.ended()

    def close(self) -> None:
        self._tickets.clear()
        self._runner.close()

    def restart(self) -> None:
        self.close()
        self._runner = Runner(self._post)

    def _post(self, run: Run, news: Progress | Ended) -> None:
        self._inbox.append((run, news, time.monotonic()))
        self._news.emit()

    def _deliver(self) -> None:
        while self._inbox:
            run, news, when = self._inbox.popleft()
            if ticket := self._tickets.get(run):
                try:
                    self._hand_over(ticket, news, when)
                except Exception as error:  # one faulty callback must not hold up other jobs
                    sys.excepthook(type(error), error, error.__traceback__)

    def _hand_over(self, ticket: Ticket, news: Progress | Ended, when: float) -> None:
        if isinstance(news, Progress):
            ticket.note(news, when)
            ticket.progressed(news)
            return
        del self._tickets[ticket.run]
        ticket.state = "finished" if news.error is None else "failed"
        try:
            if news.error is None:
                ticket.done(news.result)
            else:
                ticket.message = explain(news.error)
                ticket.failed(news.error)
        finally:
            ticket.ended()
