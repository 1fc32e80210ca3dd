"""What Windows does differently, as far as it can be brought about on any system."""

import os
import subprocess
import sys

import pytest

from explorer.cli.main import expanded
from explorer.core.atomic import check_replaceable
from explorer.core.errors import InputError

_READ_IN_A_WORKER = """
import sys, pathlib
from explorer.core import formats, jobs, worker
assert sys.stderr is None
job = worker.Workers().run(formats.read_file, pathlib.Path(sys.argv[1]))
print(len(jobs.finish(job).dag))
"""


@pytest.mark.skipif(os.name == "nt", reason="it closes a descriptor between fork and exec")
def test_workers_need_no_standard_error(tmp_path):
    (path := tmp_path / "g.gv").write_text("digraph { a -> b }")
    command = [sys.executable, "-c", _READ_IN_A_WORKER, path]
    assert subprocess.check_output(command, preexec_fn=lambda: os.close(2), text=True) == "2\n"


def test_wildcards_are_expanded_where_they_match(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.gv", "a.gv"):
        (tmp_path / name).touch()
    assert expanded(["pebble", "*.gv", "*.gml"]) == ["pebble", "a.gv", "b.gv", "*.gml"]


def test_trying_a_destination_leaves_nothing(tmp_path):
    check_replaceable(tmp_path / "run.cexp")
    with pytest.raises(InputError, match=r"run\.cexp"):
        check_replaceable(tmp_path / "absent" / "run.cexp")
    assert not list(tmp_path.iterdir())
