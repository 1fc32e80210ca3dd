"""Every benchmark: python -m tests.benchmarks [AREA | AREA.SECTION ...]

The areas are the modules beside this one, whose docstrings list their sections. With no argument,
all the timed sections run. Each area gets a new process, one BLAS thread and empty user folders, so
that no checkpoint or cache helps it. It needs Linux or macOS, and a display or Xvfb to time a real
window; otherwise the window is drawn offscreen.
"""

import compileall
import os
import subprocess
import sys
import tempfile

import explorer.plugins

from explorer.core.folders import HOME_VARIABLE

USUAL = """
    peers window models training limits growth
    graphs planning
    groups
    roles roles.training language
    learning.functions learning.structure learning.values
    generalization examine
""".split()  # noqa: SIM905


def run(name):
    area, *section = name.split(".", 1)
    print(f"\n== {name} (load {os.getloadavg()[0]:.1f})", flush=True)
    with tempfile.TemporaryDirectory() as home:
        variables = {"OMP_NUM_THREADS": "1", "QT_LOGGING_RULES": "default.warning=false"}
        if sys.platform == "linux" and "DISPLAY" not in os.environ:
            variables["QT_QPA_PLATFORM"] = "offscreen"
        command = [sys.executable, "-u", "-m", f"{__package__}.{area}", *section]
        return subprocess.call(command, env={**os.environ, **variables, HOME_VARIABLE: home})


for package in (explorer, explorer.plugins):  # as installing does, and as the peers are
    compileall.compile_dir(package.__path__[0], quiet=1)
sys.exit(any([run(name) for name in sys.argv[1:] or USUAL]))  # noqa: C419 (all of them run)
