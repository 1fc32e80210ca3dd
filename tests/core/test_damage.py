"""A project survives a killed save, and gives up what it can when it is damaged."""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from explorer.core.errors import InputError
from explorer.core.project import Section, read_project, salvage_project, write_project

SECTIONS = {
    name: Section({"name": name}, {"model": {"w": np.full(3, number)}})
    for number, name in enumerate("abc")
}

KILLS = """
import os, random, signal, sys, time
from pathlib import Path
import numpy as np
from explorer.core.project import Section, read_project, write_project

path, draw = Path(sys.argv[1]), random.Random(0)

def save(version):
    weights = {"model": {"w": np.full(50_000, version)}}
    write_project(path, {name: Section({"version": version}, weights) for name in "ab"})

started = time.perf_counter()
save(0)
took = time.perf_counter() - started
for kill in range(1, 201):
    ready, say = os.pipe()
    if not (child := os.fork()):
        os.write(say, b".")
        while True:
            save(kill)
    os.read(ready, 1)
    time.sleep(draw.uniform(0, 2 * took))
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(ready), os.close(say)
    found = read_project(path)
    (version,) = {its.data["version"] for its in found.values()}
    assert all((found[name].tensors["model"]["w"] == version).all() for name in "ab")
    print(version == kill)
"""


@pytest.fixture
def path(tmp_path):
    write_project(tmp_path / "p.cexp", SECTIONS)
    return tmp_path / "p.cexp"


def whole(found):
    for name, section in found.sections.items():
        assert section.data == SECTIONS[name].data
        assert section.tensors["model"]["w"].tolist() == ["abc".index(name)] * 3
    assert sorted([*found.sections, *found.lost]) == list("abc")
    return len(found.sections)


def rewrite(path, **changes):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["project.json"] = json.dumps(json.loads(members["project.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_200_killed_saves_leave_a_whole_file(path):
    done = subprocess.run([sys.executable, "-c", KILLS, path], capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.split())) == (0, 200), done.stderr
    drafts = list(path.parent.glob(".*.part"))
    assert drafts, "no kill came in the middle of a save"
    for draft in drafts:
        os.utime(draft, (0, 0))
    write_project(path, SECTIONS)
    assert list(path.parent.iterdir()) == [path]


def test_one_wrong_byte_costs_at_most_one_section(path):
    sound, counts = path.read_bytes(), set()
    for at in range(4, len(sound)):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 0x5A]) + sound[at + 1 :])
        counts.add(whole(salvage_project(path)))
    assert counts == {2, 3}


def test_a_file_cut_short_keeps_the_sections_before_the_cut(path):
    sound, counts = path.read_bytes(), []
    for length in range(0, len(sound), 7):
        path.write_bytes(sound[:length])
        try:
            counts.append(whole(found := salvage_project(path)))
            assert found.damage
        except InputError:
            counts.append(-1)
    assert counts == sorted(counts)
    assert set(counts) == {-1, 0, 1, 2, 3}


def test_a_section_that_is_no_object_is_named(path):
    rewrite(path, sections={"a": {"name": "a"}, "b": 5, "c": {"name": "c"}})
    assert list(salvage_project(path).lost) == ["b"]
    with pytest.raises(InputError, match="data of b"):
        read_project(path)


def test_a_newer_format_is_not_salvaged(path):
    rewrite(path, format_version=2)
    with pytest.raises(InputError, match="format 2 by a newer release"):
        salvage_project(path)


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files")
def test_a_full_disk_leaves_the_old_file(path):
    import resource

    before, usual = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, usual[1]))
    try:
        with pytest.raises(InputError, match=r"p\.cexp: File too large"):
            write_project(path, {"a": Section({}, {"model": {"w": np.ones(50_000)}})})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [before]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_what_is_read_only_is_left_alone(path, folder_mode, file_mode):
    code = """
import os, sys, pathlib, encodings.cp437
from explorer.core.project import write_project
if os.geteuid() == 0:  # who may write anywhere
    os.chroot(".")
    os.setuid(65534)
write_project(pathlib.Path("p.cexp"), {})
"""
    before = path.read_bytes()
    path.chmod(file_mode)
    path.parent.chmod(folder_mode)
    done = subprocess.run([sys.executable, "-c", code], cwd=path.parent, capture_output=True)
    path.parent.chmod(0o700)
    assert b"InputError: p.cexp: " in done.stderr
    assert path.read_bytes() == before
