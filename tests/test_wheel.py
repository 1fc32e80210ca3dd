"""The wheel, installed outside the checkout, beside a plugin from a package of its own.

The environment borrows this one's libraries, but not its link to the checkout.
"""

import configparser
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PLUGIN = """
[project]
name = "parity-roles"
version = "1"
entry-points."compositionality_explorer.plugins".parity = "parity_roles"
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a wheel")
    source, plugin, environment = (folder / name for name in ("source", "plugin", "environment"))
    for name in ("explorer", "plugins", "resources"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    plugin.mkdir()
    (plugin / "pyproject.toml").write_text(PLUGIN)
    (plugin / "parity_roles.py").write_text(
        "def register(registry):\n"
        "    registry.add_role_scheme('parity', lambda it: [i % 2 for i in range(len(it))])\n"
    )
    pip, offline = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-index"]
    build = ["wheel", *offline, "--no-build-isolation", "--wheel-dir", folder, source, plugin]
    subprocess.run([*pip, *build], check=True)
    shutil.rmtree(source)
    venv.create(environment, symlinks=os.name != "nt")
    places = sysconfig.get_paths("venv", {"base": environment, "platbase": environment})
    wheels = folder.glob("*.whl")
    subprocess.run([*pip, "--python", environment, "install", *offline, *wheels], check=True)
    Path(places["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))

    def run(*arguments, **variables):
        program = shutil.which("compositionality-explorer", path=places["scripts"])
        inherited = {name: its for name, its in os.environ.items() if name != "PYTHONPATH"}
        done = subprocess.run(
            [program, *arguments], cwd=folder, env=inherited | variables, capture_output=True
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    return run


def test_the_window_opens_on_a_shipped_model(installed, tmp_path):
    installed("--workspace", "generalization", "--screenshot", tmp_path / "a.png")
    assert (tmp_path / "a.png").stat().st_size > 30_000


def test_bundled_and_packaged_plugins_load(installed):
    records = map(json.loads, installed("plugins", "--json").splitlines())
    loaded = [record["name"] for record in records if record["loaded"]]
    assert loaded == ["bit_reversal", "shear", "survey", "voice", "parity"]
    assert Path(installed("plugins", "new", "mine").strip()).exists()


def test_surgery_works(installed):
    record = json.loads(installed("roles", "surgery", "scan", "jump twice", "run twice", "--json"))
    assert record["output"] == "I_RUN I_RUN"


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_the_desktop_entry_starts_this_installation(installed, tmp_path):
    installed("desktop", XDG_DATA_HOME=str(tmp_path))
    parser = configparser.RawConfigParser()
    parser.read(file := tmp_path / "applications" / "compositionality-explorer.desktop")
    entry = parser["Desktop Entry"]
    python, *arguments, _ = shlex.split(entry["Exec"])
    assert "a wheel" in python
    subprocess.run([python, *arguments, "--version"], check=True)
    assert (tmp_path / "icons/hicolor/scalable/apps" / f"{entry['Icon']}.svg").exists()
    installed("desktop", "--remove", XDG_DATA_HOME=str(tmp_path))
    assert not file.exists()
