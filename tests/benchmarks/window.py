"""The window's start, and how it answers while jobs run. The sections are start and jobs."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from explorer import api
from explorer.graphs import families
from tests.benchmarks.graphs import local_random

TICK_MS = 5
LONGEST = 6  # seconds, after which a job is cancelled


def start():
    ours = """
from explorer.cli.main import run
from explorer.ui.shell.application import *
qt = application(); window = MainWindow(Preferences()); window.show(); window.grab()
"""
    bare = """
import pyqtgraph
qt = pyqtgraph.mkQApp(); window = pyqtgraph.PlotWidget(); window.resize(1280, 720)
window.show(); window.grab()
"""
    peak = "import psutil; print(psutil.Process().memory_info().rss / 1e6)"

    def once(code):
        started = time.perf_counter()
        megabytes = float(subprocess.check_output([sys.executable, "-c", code + peak]))
        return time.perf_counter() - started, megabytes

    (seconds, size), (theirs, their_size) = np.median(
        [[once(ours), once(bare)] for _ in range(9)], 0
    )
    print(f"First window, from start to exit: {seconds:.2f} s and {size:.0f} MB")
    print(f"Bare Qt and pyqtgraph: {theirs:.2f} s and {their_size:.0f} MB; {seconds / theirs:.2f}×")


def delays_until(done, tick_ms=TICK_MS):
    """Run the event loop until `done()`, and return how late each tick was, in milliseconds."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, ticks = QEventLoop(), [time.perf_counter()]

    def tick():
        ticks.append(time.perf_counter())
        if done():
            loop.quit()

    timer = QTimer(interval=tick_ms, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return (np.diff(ticks) * 1000 - tick_ms).clip(0)


def scenarios(folder):
    """For each kind of job, what to open and which commands to give. The last step is watched."""
    api.write_graph(local_random(5000), large := folder / "large.json")
    hard = api.Drawing(families.random_dag(3000))
    factors = np.indices((3, 6, 10, 16, 16)).reshape(5, -1).T
    codes = factors @ np.random.default_rng(0).normal(size=(5, 10))
    np.savez(codes_file := folder / "codes.npz", factors=factors, codes=codes)
    swaps = (
        '{"degree": 12, "subgroups": [["(1,2)", "(3,4)", "(5,6)", "(7,8)", "(9,10)", "(11,12)"]]}'
    )
    (group := folder / "group.json").write_text(swaps)
    return {
        "Graphs: opening 5,000 nodes": ("graphs", large),
        "Graphs: solving": ("graphs", hard, "Solve"),
        "Graphs: trade-off": ("graphs", "Trade-off"),
        "Graphs: memory curve": ("graphs", api.Drawing(families.backpropagation(300)), "Memory"),
        "Groups: lattice": ("groups", group, "Lattice"),
        "Groups: encoder test": ("groups", codes_file),
        "Roles: comparing schemes": ("roles", "Compare"),
        "Roles: sweep": ("roles", "Sweep"),
        "Roles: rules": ("roles", "Explain Roles"),
        "Roles: training": ("roles", "Surgery", "Train Network and Roles"),
        "Roles: learning roles": ("roles", "Learn Roles Only"),
        "Learning: comparing learners": ("learning", "Which functions?", "Compare"),
        "Learning: structure": ("learning", "Which composition?", "Search again"),
        "Learning: experiment": ("learning", "Neural", lambda it: it.neural.choose("parse"), "Run"),
        "Generalization: evaluating": ("generalization", "Evaluate Again"),
        "Generalization: training": ("generalization", "Training", "Train or Stop"),
        "Generalization: sweep": ("generalization", "Sweep", "Start or Stop the Sweep"),
        "Generalization: a codes file": ("generalization", codes_file),
        "Groups: as a data set": ("groups", "Colour × dihedral", "Use as Data Set"),
    }


def jobs(*words):
    from explorer.core.jobs import finish
    from explorer.training.device import load_torch
    from explorer.ui.shell.application import opened_window, settle

    def take(step):
        if isinstance(step, Path):
            window.open(step)
        elif isinstance(step, str):
            found = [it for it in window.menus.commands() if it.title == step and it.enabled]
            found[0].run()
        elif callable(step):
            step(window.project.workspaces[window.page])
        else:
            window.open_content(window.page, step)

    def over(since):
        return not window.jobs.active or time.perf_counter() > since + LONGEST

    def report(title, delays, cancel=""):
        high, worst = np.percentile(delays, [99, 100])
        print(f"{title:32}{len(delays) * TICK_MS / 1000:6.1f}{high:7.1f}{worst:7.0f}{cancel:>8}")

    finish(load_torch())  # the one stall that is allowed
    print(f"A {TICK_MS} ms timer's lateness, in ms{'s':>6}{'p99':>7}{'worst':>7}{'cancel':>8}")
    with opened_window() as window, tempfile.TemporaryDirectory() as folder:
        settle(window)
        until = time.perf_counter() + 2
        report("No job", delays_until(lambda: time.perf_counter() > until))
        for title, (page, *before, last) in scenarios(Path(folder)).items():
            if not all(word in title.lower() for word in words):
                continue
            window.show_page(page)
            for step in before:
                settle(window)
                take(step)
            settle(window)
            take(last)
            window.repaint()  # the answer to the gesture itself is not the job's doing
            delays, cancel = delays_until(partial(over, time.perf_counter())), ""
            if window.jobs.active:
                started = time.perf_counter()
                while window.jobs.active:
                    window.jobs.cancel(window.jobs.active[0])
                delays_until(lambda: not window.jobs._runner._runs)
                cancel = f"{1000 * (time.perf_counter() - started):.0f}"
            report(title, delays, cancel)


if __name__ == "__main__":
    for argument in sys.argv[1:] or ("start", "jobs"):
        section, *values = argument.split("=")
        {"start": start, "jobs": jobs}[section](*values)
