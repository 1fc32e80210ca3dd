"""Fixtures for every test: private user folders, seeded properties, and the optional samples."""

import json
import os
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from explorer.cli.main import run

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["OMP_NUM_THREADS"] = "1"  # on a busy machine, more make tiny models far slower
os.environ.pop("COMPOSITIONALITY_EXPLORER_PLUGINS", None)
# Tests are collected from the registry, which must not hold the developer's own plugins.
_COLLECTING_HOME = tempfile.TemporaryDirectory()
os.environ["COMPOSITIONALITY_EXPLORER_HOME"] = _COLLECTING_HOME.name

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _shared_home(tmp_path_factory):
    """For fixtures that outlive a test."""
    os.environ["COMPOSITIONALITY_EXPLORER_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """This test's own settings, plugins, checkpoints and autosaves."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("COMPOSITIONALITY_EXPLORER_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def samples():
    """Other people's files, which are not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the third-party sample files are not beside this checkout")
    return folder


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    """Run a command line in this process."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call
