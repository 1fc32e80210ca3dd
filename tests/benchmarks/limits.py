"""Times the refusals at each limit: `python -m tests.benchmarks.limits [SECTION ...]`.

The sections are nodes, edges, text, nesting, degree and arrays. Each command runs in a process of
its own with 4 GB of address space, beside one that only starts. It needs Linux.
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests import oversized

CAP = 4_000_000_000


def measure(*arguments):
    wall, before = time.perf_counter(), os.times()
    done = subprocess.run(
        [sys.executable, "-m", "explorer", *map(str, arguments)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    wall, cpu = time.perf_counter() - wall, sum(os.times()[2:4]) - sum(before[2:4])
    words = [it.name if isinstance(it, Path) else it for it in arguments]
    said = done.stderr.strip().rpartition(": ")[2][-70:] if done.returncode else "accepted"
    print(f"  {' '.join(words):<42}{wall:5.2f} s ({cpu:.2f} s CPU)  {said}", flush=True)


def graphs(folder, node_count, edge_count):
    print(f"{node_count:,} nodes and {edge_count:,} edges")
    for suffix in oversized.GRAPH_SUFFIXES:
        path = oversized.write_graph(folder / f"graph{suffix}", node_count, edge_count)
        measure("influence", path)
        path.unlink()


def nodes(folder):
    graphs(folder, 200_001, 200_000)


def edges(folder):
    graphs(folder, 100_000, 2_000_001)


def text(folder):
    print("201 MB of text")
    size = 201_000_000
    for suffix in oversized.GRAPH_SUFFIXES[:-1]:
        measure("influence", oversized.write_blank(folder / f"big{suffix}", size))
    measure("group", folder / "big.json")
    measure("compose", folder / "big.json")
    measure("roles", "fit", "--scheme", "ltr", folder / "big.csv")
    measure("generalize", "run", folder / "big.csv")
    lines = "".join(f"IN: {n * n} {n} OUT: {n**3}\n" for n in range(50_000)).encode()[:1_000_000]
    with gzip.open(packed := folder / "big.txt.gz", "wb", compresslevel=1) as stream:
        stream.writelines([lines] * 201)
    measure("roles", "train", packed, "--out", folder / "run.cexp")


def nesting(folder):
    print("Nesting")
    for depth in (10_001, 10_000):
        measure("compose", oversized.write_nested_task(folder / f"{depth}.json", depth))


def degree(folder):
    print("Degree")
    for points in (100_001, 100_000):
        measure("group", oversized.write_group(folder / f"{points}.json", points))


def arrays(folder):
    print("Headers that promise over 4 GB")
    for arguments in oversized.promising_too_much(folder):
        measure(*arguments)


SECTIONS = {section.__name__: section for section in (nodes, edges, text, nesting, degree, arrays)}

if __name__ == "__main__":
    print("Starting, with nothing to read")
    measure("influence", "--help")
    for name in sys.argv[1:] or SECTIONS:
        with tempfile.TemporaryDirectory() as scratch:
            SECTIONS[name](Path(scratch))
        print(f"  load after {name}: {os.getloadavg()[0]:.1f}")
