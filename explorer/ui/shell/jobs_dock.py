"""The dock that lists jobs, with their progress and the chosen one's live curves."""

import time
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDockWidget, QProgressBar, QWidget

from explorer.core.runner import Lane
from explorer.ui.widgets.controls import OneLine, box, column, icon_button, label, row, tip
from explorer.ui.widgets.curves import CurvePlot
from explorer.ui.widgets.icons import set_icon
from explorer.ui.widgets.jobs import Jobs, Ticket
from explorer.ui.widgets.panels import Card, scrolling

_REFRESH_MS = 500
_WORTH_KEEPING = 1.0  # seconds; a job that succeeds sooner leaves no row behind
_MOST_ENDED = 10


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def describe(ticket: Ticket) -> str:
    if not ticket.active:
        return f"Failed: {ticket.message}" if ticket.state == "failed" else ticket.state.title()
    share = "" if ticket.fraction is None else f"{ticket.fraction:.0%}"
    if ticket.run.paused:
        parts = ["Paused", share]
    elif ticket.state == "waiting":
        parts = ["Waiting for its turn"]
    else:
        left = "" if ticket.seconds_left is None else f"{duration(ticket.seconds_left)} left"
        parts = [share, left, ticket.message.removeprefix(f"{ticket.title}: ")]
    return " · ".join(filter(None, parts)) or "Working"


class JobRow(Card):
    def __init__(self, ticket: Ticket, jobs: Jobs) -> None:
        super().__init__()
        self.ticket = ticket
        self.status = OneLine(look="muted")
        self.device = label(look="muted", wrap=False)
        self.bar = QProgressBar(textVisible=False)
        self.pause_button = icon_button("pause", "Pause", self._toggle_pause)
        self.cancel_button = icon_button("close", "Cancel", partial(jobs.cancel, ticket))
        self.cancel_button.clicked.connect(self.refresh)
        title = OneLine(ticket.title, "strong")
        heading = row(title, self.device, self.pause_button, self.cancel_button, spacing=4)
        heading.setStretchFactor(title, 1)
        self.setLayout(column(heading, self.bar, self.status, spacing=3, margin=7))
        self.refresh()

    def _toggle_pause(self) -> None:
        self.ticket.toggle_pause()
        paused = self.ticket.run.paused
        set_icon(self.pause_button, "play" if paused else "pause", "muted")
        self.pause_button.setToolTip("Resume" if paused else "Pause")
        self.refresh()

    def refresh(self) -> None:
        ticket = self.ticket
        self.status.setText(describe(ticket))
        self.status.setToolTip(tip(describe(ticket)))
        self.device.setText(ticket.device or ("CPU" if ticket.lane is not Lane.TRAINING else ""))
        unmeasured = ticket.fraction is None and ticket.state == "running" and not ticket.run.paused
        self.bar.setRange(0, 0 if unmeasured else 1000)
        self.bar.setValue(round(1000 * (ticket.fraction or 0)))
        for control in (self.bar, self.pause_button, self.cancel_button):
            if not ticket.active:
                control.hide()


class JobsDock(QDockWidget):
    """Opens by itself for training, which takes minutes. Other jobs show in the status bar."""

    summary_changed = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__("Jobs")
        self.setObjectName("jobs")
        self.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetClosable)
        self.setTitleBarWidget(QWidget())
        self.rows: list[JobRow] = []
        self.curves = CurvePlot()
        self._jobs = jobs
        self._chosen: JobRow | None = None
        self._list = column(None, margin=8)
        listing = scrolling(self._list)
        listing.setFixedWidth(370)
        self._hint = label(look="muted")
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stage = column(self._hint, self.curves, margin=6)
        hide = icon_button("down", "Hide the jobs", self.close)
        body = row(listing, self._stage, column(hide, None, margin=4), spacing=0)
        body.setStretchFactor(self._stage, 1)
        self.setWidget(contents := box(body))
        contents.setMinimumHeight(124)
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self.refresh)
        jobs.listed.connect(self._add)
        self.visibilityChanged.connect(self.refresh)

    def _add(self, ticket: Ticket) -> None:
        added = JobRow(ticket, self._jobs)
        added.clicked.connect(partial(self._choose, added))
        self.rows.insert(0, added)
        self._list.insertWidget(0, added)
        self._timer.start()
        if ticket.lane is Lane.TRAINING:
            self.show()
            if self._chosen is None or not self._chosen.ticket.active:
                self._choose(added)

    def _choose(self, chosen: JobRow) -> None:
        self._chosen = chosen
        for each in self.rows:
            each.set_selected(each is chosen)
        self.refresh()

    def refresh(self) -> None:
        self._forget_ended()
        active = [each.ticket for each in reversed(self.rows) if each.ticket.active]
        more = f" (and {len(active) - 1} more)" if len(active) > 1 else ""
        self.summary_changed.emit(
            f"{active[0].title}: {describe(active[0])}{more}" if active else ""
        )
        if not active:
            self._timer.stop()
        if self.isVisible():
            for each in self.rows:
                each.refresh()
            self._draw_curves()

    def _forget_ended(self) -> None:
        ended = [each for each in self.rows if not each.ticket.active]
        for index, each in enumerate(ended):
            ticket = each.ticket
            brief = time.monotonic() - ticket.started < _WORTH_KEEPING
            trivial = brief and ticket.state != "failed" and ticket.lane is not Lane.TRAINING
            if trivial or index >= _MOST_ENDED:
                self.rows.remove(each)
                each.deleteLater()
                if each is self._chosen:
                    self._chosen = None

    def _draw_curves(self) -> None:
        curves = self._chosen.ticket.curves if self._chosen else {}
        self._hint.setText(
            "A training job draws its curves here."
            if self.rows
            else "No jobs yet. Training and long searches appear here, to pause or cancel."
        )
        self._hint.setVisible(not curves)
        self.curves.setVisible(bool(curves))
        self.curves.set_curves(curves)
