"""A project whose content was spoilt is refused clearly, or opens as something that works."""

import sys
from random import Random

import pytest

from explorer.core import runner
from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.core.project import read_project, write_project
from tests.fuzzing import LENGTH, fault_in, spoilt_section
from tests.ui.touring import NAMED, tour

EXAMPLES = ["colour-dihedral", "hidden-functions"]
if LENGTH > 1:
    EXAMPLES += ["pyramid", "roles-chain", "message"]  # their views take seconds


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [*NAMED, *EXAMPLES])
def test_fuzz_sections(window, settle, monkeypatch, tmp_path, kind):
    NAMED[kind](window, "name") if kind in NAMED else window.open_example(kind)
    settle()
    workspace, random = window.project.workspaces[window.page], Random(kind)
    sound, faults, how, opened = workspace.save(), {}, "", 0

    def note(error):
        if fault := fault_in(error):
            faults.setdefault(fault, f"{how}: {error!a:.150}")

    def watched(*arguments):
        try:
            return finish(*arguments)
        except runner._CancelledError:
            raise
        except Exception as error:
            note(error)
            raise

    monkeypatch.setattr(runner, "finish", watched)
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: note(error))
    monkeypatch.setattr("os.fsync", lambda descriptor: None)
    while opened < 2 * LENGTH:
        section, how = spoilt_section(sound, random)
        print(how, flush=True)  # for a case that hangs
        try:
            write_project(path := tmp_path / "spoilt.cexp", {"it": section})
            workspace.restore(read_project(path)["it"])
            opened += 1
            list(tour(window, patience=0.05 if LENGTH == 1 else 0.5))
        except Exception as error:
            note(error)
        else:
            try:
                write_project(path, {"it": workspace.save()})
            except InputError as error:
                faults.setdefault("it opened, and cannot be saved", f"{how}: {error}")
    assert not faults, "\n".join(f"{fault}; {case}" for fault, case in faults.items())
