"""Train the network and ROLE from the real window, and time them and the event loop.

Run as `python -m tests.benchmarks.roles [SEED]`. The delay is how late a 5 ms timer fires.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

from explorer.core.jobs import finish
from explorer.roles import jobs
from explorer.ui.shell.application import application, settle
from explorer.ui.shell.preferences import Preferences
from explorer.ui.shell.window import MainWindow
from tests.roles.sampling import one_word_edits

TICK_MS = 5


def delays_until(done):
    """Run the event loop until `done()`, and return each tick's delay in milliseconds."""
    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return (np.diff(ticks) * 1000 - TICK_MS).clip(0)


def report(title, delays, seconds):
    median, p99, worst = np.percentile(delays, [50, 99, 100])
    print(
        f"{title}: {seconds:.1f} s; event-loop delay median {median:.1f} ms, "
        f"p99 {p99:.1f} ms, worst {worst:.0f} ms"
    )


def measure(window, seed):
    start = time.perf_counter()
    roles = window.show_page("roles")
    delays = delays_until(lambda: roles.operation.findings)
    report("First result, with importing torch", delays, time.perf_counter() - start)

    for panel in (roles.network_panel, roles.roles_panel):
        panel.forms[0].editor("seed").setValue(seed)
    start = time.perf_counter()
    roles.network_panel.start_button.click()
    delays = delays_until(lambda: not roles.running("training"))
    report("Network and ROLE (targets: 240 s, p99 16 ms)", delays, time.perf_counter() - start)
    settle(window)
    if roles.notice.text():
        sys.exit(roles.notice.text())

    pair = roles.document.pair
    edits = one_word_edits(pair.network, random.Random(0))
    right = np.mean([it.first_error is None for it in finish(jobs.operate(pair, edits))])
    print(f"On {len(edits):,} test commands, seed {seed}:")
    print(f"  network {pair.network.record.accuracy:.2%}, one-word surgery {right:.2%}")
    for mode, score in pair.roles.record.scores:
        print(f"  {mode} ROLE {score.substitution_accuracy:.2%}, R² {score.r2:.3f}")

    times = []
    for edit in edits[:100]:
        start = time.perf_counter()
        roles.operation.original.typed.emit(edit.original)
        roles.operation.edited.swapped.emit(edit.edited)
        delays_until(lambda: not roles.running("surgery"))
        roles.repaint()
        times.append(1000 * (time.perf_counter() - start))
    print(f"An edit on screen: median {np.median(times):.0f} ms, worst {max(times):.0f} ms")


def main():
    application()
    with tempfile.TemporaryDirectory() as folder:
        window = MainWindow(Preferences(Path(folder, "settings.ini")))
        window.show()
        settle(window)
        try:
            measure(window, int(sys.argv[1]) if len(sys.argv) > 1 else 0)
        finally:
            window.shut_down()


if __name__ == "__main__":
    main()
