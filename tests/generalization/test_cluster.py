"""Against a real Dask cluster on loopback, which each test starts and stops."""

import json
import socket
import subprocess
import sys
import time

import pytest

from explorer.core import plugins
from explorer.core.errors import ExplorerError
from explorer.core.folders import cache_folder
from explorer.core.jobs import finish
from explorer.generalization import cluster, sweep
from explorer.generalization.data.source import Source
from explorer.generalization.sweep_rows import run_row
from tests.generalization.files import TINY, bars

BARS = Source.holding(bars())
PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(found):
    deadline = time.monotonic() + 90
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def dask(tmp_path):
    started = []

    def start(*arguments):
        with (tmp_path / "dask.log").open("a") as log:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *PRIVATE]
            started.append(subprocess.Popen(command, stdout=log, stderr=log, cwd=tmp_path))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_a_sweep_outlives_a_worker_and_a_cancel_frees_the_next(dask, tmp_path):
    import distributed

    file = tmp_path / "scheduler.json"
    scheduler = dask("scheduler", "--port", 0, "--scheduler-file", file)
    worker = ["worker", "--scheduler-file", file, "--no-nanny", "--nthreads", 1]
    doomed = dask(*worker, "--local-directory", tmp_path)
    until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    wanted = sweep.recipes(TINY, sweep.SweepSettings(betas="1", seeds="0"))

    with distributed.Client(address, set_as_default=False) as onlooker:

        def working():
            return any("_work" in key for key in onlooker.call_stack().get(first(), {}))

        def first():
            return next(iter(onlooker.nthreads()), None)

        def kill_in_mid_run(progress):
            if doomed.poll() is None and working():
                doomed.kill()
                doomed.wait()
                dask(*worker, "--local-directory", tmp_path)

        rows = finish(sweep.sweep(BARS, wanted, scheduler=address), kill_in_mid_run)
        assert doomed.poll() is not None
        assert rows == [finish(run_row(BARS, recipe)) for recipe in wanted]

        endless = [TINY.model_copy(update={"model": TINY.model.but({"steps": 10**8})})]
        job = sweep.sweep(BARS, endless, scheduler=address)
        until(lambda: next(job) and "loop.py" in str(onlooker.call_stack()))
        time.sleep(0.3)
        job.close()
        until(lambda: list(cache_folder().glob("checkpoints/*.safetensors")) and not working())

    job = sweep.sweep(BARS, endless, scheduler=address)
    until(lambda: "left" in next(job).message)
    scheduler.kill()
    with pytest.raises(ExplorerError, match="is gone"):
        finish(job)


PLUGIN = """from torch import nn

def build(channels):
    return nn.Sequential(nn.Conv2d(channels, 1, 1), nn.Conv2d(1, channels, 1))

def register(registry):
    registry.add_autoencoder("own", build, taps={"latent": "0"}, side=8)
"""


@pytest.mark.slow
def test_a_plugins_autoencoder_needs_its_plugin_on_the_worker_alone(dask, tmp_path, monkeypatch):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "own.py").write_text(PLUGIN)
    file = tmp_path / "scheduler.json"
    dask("scheduler", "--port", 0, "--scheduler-file", file)
    worker = ["worker", "--scheduler-file", file, "--no-nanny", "--nthreads", 1]
    without = dask(*worker, "--local-directory", tmp_path)
    until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    address = json.loads(file.read_text())["address"]
    monkeypatch.setenv("COMPOSITIONALITY_EXPLORER_PLUGINS", str(tmp_path / "plugins"))
    plugins.reload()
    try:
        wanted = sweep.recipes(TINY, sweep.SweepSettings(models="own", seeds="0"))
        (row,) = finish(sweep.sweep(BARS, wanted, scheduler=address))
        assert row.error.startswith("The worker lacks the plugin or module of own")
        without.kill()
        dask(*worker, "--local-directory", tmp_path)
        (row,) = finish(sweep.sweep(BARS, wanted, scheduler=address))
        assert row.evaluation.readouts.taps == ["latent"]
    finally:
        plugins.reload()


def test_no_scheduler_and_no_dask(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(ExplorerError, match="No Dask scheduler answers"):
            finish(sweep.sweep(BARS, [TINY], scheduler=address))
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(ExplorerError, match=r"pip install distributed"):
            finish(sweep.sweep(BARS, [TINY], scheduler=address))
