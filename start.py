#!/usr/bin/env python3
"""Run Compositionality Explorer from a clone, installing what it needs on the way.

python3 start.py              open the window
python3 start.py test         run lint, types, import contracts and tests
python3 start.py ARGUMENTS    pass the arguments to compositionality-explorer
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(PROGRAMS / "python")

QT_PACKAGES = """
    libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core
    libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1
    libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-sync1 libxcb-xfixes0 libxcb-xkb1
    libxrender1
"""  # the last is for the Graphviz inside pygraphviz
CHECKS = ("ruff check", "ruff format --check", "mypy", "lint-imports --no-logo")
IN_PARALLEL = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # standard output belongs to the command


def install(*command: str) -> None:
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    if subprocess.call(command, stdout=sys.stderr, env=environment):
        sys.exit(f"Setting up failed at: {' '.join(command)}")


def missing_system_packages() -> list[str]:
    """Qt's libraries that a Debian or Ubuntu system lacks."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return []
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n"]
    listing = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    # Newer releases renamed some libraries with a t64 suffix, and answer to both names.
    present = {line.removesuffix("t64") for line in listing}
    return [name for name in QT_PACKAGES.split() if f"installed {name}" not in present]


def ensure_system_packages() -> None:
    missing = missing_system_packages()
    if missing and os.geteuid() == 0:
        say("Installing the system libraries that Qt needs.")
        subprocess.call(["apt-get", "update", "-qq"], stdout=sys.stderr)
        install("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)
    elif missing:
        say(f"The window needs some system libraries:\n  sudo apt-get install {' '.join(missing)}")


def ensure_environment() -> None:
    import tomllib  # only once the Python version is known to have it

    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    wanted = hashlib.sha256(f"{project}{ROOT}".encode()).hexdigest()
    stamp = ENVIRONMENT / "installed.sha256"
    usable = shutil.which("python", path=PROGRAMS) and shutil.which("pip", path=PROGRAMS)
    if usable and stamp.exists() and stamp.read_text() == wanted:
        return
    say(f"Installing the tested versions into {ENVIRONMENT}. This takes a few minutes, once.")
    if not usable:
        try:
            venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
        except (subprocess.CalledProcessError, SystemExit):
            sys.exit(
                "This Python has no venv support. On Debian: sudo apt-get install python3-venv"
            )
    tested = tomllib.loads(project)["dependency-groups"]["tested"]
    install(PYTHON, "-m", "pip", "install", "--quiet", *tested, "--editable", str(ROOT))
    stamp.write_text(wanted)


def test(pytest_arguments: list[str]) -> int:
    for program, *arguments in map(str.split, CHECKS):
        say(f"== {program} {' '.join(arguments)}")
        if status := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
            return status
    # Tests start many processes, which would each compile the source where caching is off.
    subprocess.call([PYTHON, "-m", "compileall", "-q", "explorer", "plugins"], cwd=ROOT)
    return subprocess.call([PYTHON, "-m", "pytest", *(pytest_arguments or IN_PARALLEL)], cwd=ROOT)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Compositionality Explorer needs Python 3.11 or newer.")
    ensure_system_packages()
    ensure_environment()
    if arguments[:1] == ["test"]:
        return test(arguments[1:])
    command = [PYTHON, "-P", "-m", "explorer", *arguments]
    if os.name != "nt":  # where exec would hand the console back at once
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
