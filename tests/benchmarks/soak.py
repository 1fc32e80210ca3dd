"""A long random run of the window: python -m tests.benchmarks.soak [ACTIONS] [SEED]"""

import faulthandler
import gc
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

os.environ |= {"QT_QPA_PLATFORM": "offscreen", "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}

from PySide6.QtCore import QEvent, QLoggingCategory
from PySide6.QtWidgets import QApplication

from explorer.core.folders import HOME_VARIABLE
from explorer.ui.shell.application import opened_window, settle
from explorer.ui.shell.garbage import collect_everything
from explorer.ui.shell.snapshot import Origin
from tests.examine.small import save_reader
from tests.models import tiny
from tests.ui.monkey import Monkey

REPORTS = 20


def rest(window):
    """An empty project, so that what stays can be compared from one report to the next."""
    window.begin(Origin(), {})
    for _ in range(2):
        settle(window)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        collect_everything()


def soak(folder, actions=100_000, seed=0):
    os.environ[HOME_VARIABLE] = str(folder / "home")
    QLoggingCategory.setFilterRules("default.warning=false")
    process, started, told = psutil.Process(), time.perf_counter(), set()
    models = [
        ("text", save_reader(folder / "reader")),
        ("text", tiny.save("t5", folder / "t5")),
        ("vision", tiny.save("vit", folder / "vit")),
    ]
    with opened_window() as window:
        monkey = Monkey(window, folder, seed, models)
        for _ in range(REPORTS):
            for done in range(0, actions // REPORTS, 50):
                faulthandler.dump_traceback_later(300, exit=True)  # a freeze is a failure too
                monkey.run(min(50, actions // REPORTS - done))
            in_use = process.memory_info().rss / 1e6
            rest(window)
            print(
                f"{monkey.count:>7,} actions in {time.perf_counter() - started:5.0f} s: "
                f"{in_use:.0f} MB; at rest {process.memory_info().rss / 1e6:.0f} MB, "
                f"{gc.get_freeze_count():,} objects, {len(QApplication.allWidgets())} widgets, "
                f"{threading.active_count()} threads, {len(process.children())} processes",
                flush=True,
            )
            for fault in monkey.faults.keys() - told:
                print(f"FAULT {fault}\n{monkey.faults[fault]}", flush=True)
            told |= monkey.faults.keys()
    for action, seconds in monkey.busy.most_common(12):
        print(f"{1000 * seconds:6.0f} ms  {action}")
    print(f"Actions that ended on a result, by page: {dict(sorted(monkey.shown.items()))}")
    threads, processes = threading.active_count() - 1, len(process.children())
    print(f"{monkey.tally}; {len(told)} faults; left: {threads} threads, {processes} processes")
    return bool(told or threads or processes)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        sys.exit(soak(Path(scratch), *map(int, sys.argv[1:])))
