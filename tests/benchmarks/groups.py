"""Times the group engine: `python -m tests.benchmarks.groups`."""

import gzip
import json
import statistics
import time
import tracemalloc
from pathlib import Path

import numpy as np

from explorer.core.jobs import finish
from explorer.groups.analysis import GroupSettings, analyse
from explorer.groups.conditions import Decomposition
from explorer.groups.examples import EXAMPLES
from explorer.groups.exhibit import exhibit
from explorer.groups.group_file import GroupFile, parse
from explorer.groups.permutations import inverse, stack

RUNS = 3
SETTINGS = GroupSettings()


def measure(job, subject):
    """The median time in milliseconds, the peak of traced memory in MB, and the result."""
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        result = finish(job(subject, SETTINGS))
        times.append(1000 * (time.perf_counter() - started))
    tracemalloc.start()
    finish(job(subject, SETTINGS))
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return statistics.median(times), peak, result


def disguised(file, random):
    """The same groups, with the points renumbered and the generators multiplied together."""
    given = file.decomposition
    renumber = random.permutation(given.degree).astype(np.int32)

    def mixed(generators):
        rows = list(generators)
        for _ in range(10 * (len(rows) - 1)):
            i, j = random.choice(len(rows), 2, replace=False)
            rows[i] = rows[i][rows[j]]
        return stack((renumber[row[inverse(renumber)]] for row in rows), given.degree)

    return GroupFile("", Decomposition(tuple(map(mixed, given.subgroups)), mixed(given.generators)))


def reference():
    with gzip.open(Path(__file__).parents[1] / "groups" / "reference.jsonl.gz", "rt") as lines:
        cases = [case for case in map(json.loads, lines) if case["category"] == "large"]
    print(f"{'Large reference cases':42}{'ms':>8}{'MB':>8}{'disguised, ms':>16}")
    total, random = np.zeros(2), np.random.default_rng(0)
    for case in cases:
        file = parse(case, "")
        plain, hidden = measure(analyse, file), measure(analyse, disguised(file, random))
        for *_, analysis in (plain, hidden):
            found = analysis.conditions
            assert (found.order, found.product_size) == (case["order"], case["product_size"])
            assert list(found.intersection_sizes) == case["intersection_sizes"]
        total += plain[0], hidden[0]
        print(f"{case['name']:42}{plain[0]:8.0f}{plain[1]:8.1f}{hidden[0]:16.0f}")
    print(f"{'Total':42}{total[0]:8.0f}{total[1]:24.0f}\n")


def extremes():
    line, grid, hundred = np.arange(100_000), np.arange(316**2).reshape(316, 316), np.arange(100)
    cases = {
        "One cycle of 100,000 points": [[np.roll(line, 1)]],
        "Dihedral on 100,000 points": [[np.roll(line, 1)], [line[::-1]]],
        "Shifts × turns of a 316 × 316 torus": [
            [np.roll(grid, 1, axis).ravel() for axis in (0, 1)],
            [np.rot90(grid).ravel()],
        ],
        "All permutations of 100 points": [[np.roll(hundred, 1), [1, 0, *hundred[2:]]]],
    }
    for name, subgroups in cases.items():
        rows = tuple(stack(each, len(each[0])) for each in subgroups)
        milliseconds, peak, analysis = measure(analyse, GroupFile("", Decomposition(rows)))
        assert analysis.conditions.compositional is not None
        print(f"{name:42}{milliseconds:8.0f}{peak:8.1f}")
    print()


def scenes():
    for example in EXAMPLES.values():
        milliseconds, peak, _ = measure(exhibit, example.scene)
        print(f"{example.title:42}{milliseconds:8.0f}{peak:8.1f}")


if __name__ == "__main__":
    reference()
    extremes()
    scenes()
