import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from explorer import api
from explorer.cli.roles import _save
from explorer.roles.chain import Chain
from explorer.roles.document import RolesDocument, read_document
from explorer.roles.schemes.features import FeatureScheme
from explorer.roles.settings import FitSettings, NetworkSettings, RoleSettings, SurgerySweepSettings
from explorer.roles.tasks.pairs import TaskChoice
from tests.roles.planted import TEMPLATE
from tests.roles.sampling import Planted

TINY = ("--epochs", 1, "--hidden-size", 8, "--batch-size", 512, "--device", "cpu", "--json")


def test_train_then_learn_then_operate(cli, tmp_path):
    run, twin = tmp_path / "run.cexp", tmp_path / "twin.cexp"
    (trained,) = cli("roles", "train", "scan", "--out", run, "--seed", 3, *TINY).records
    cli("roles", "train", "scan", "--out", twin, "--seed", 3, *TINY)
    assert run.read_bytes() == twin.read_bytes()
    assert trained == {"accuracy": read_document(run).pair.network.record.accuracy}
    assert "Give it to “roles learn”" in cli("roles", "surgery", run, "jump", "run").err
    (fixed,) = cli("roles", "surgery", run, "jump", "run", "--scheme", "ltr", "--json").records
    assert (fixed["removed"], fixed["added"]) == (["jump:0"], ["run:0"])

    (learned,) = cli("roles", "learn", run, "--out", run, "--seed", 5, *TINY).records
    assert 0 < learned.pop("order_share") < 1
    assert list(learned) == ["continuous", "snapped", "discrete"]
    assert all(set(mode) == {"r2", "mse", "substitution_accuracy"} for mode in learned.values())
    pair = read_document(run).pair
    assert (pair.network.record.settings.seed, pair.roles.record.settings.seed) == (3, 5)
    (result,) = cli("roles", "surgery", run, "jump", "run", "--json").records
    assert result["expected"] == "I_RUN"


def test_surgery(cli):
    (result,) = cli("roles", "surgery", "scan", "jump twice", "run twice", "--json").records
    assert result["output"] == result["expected"] == "I_RUN I_RUN"
    assert result["removed"][0].startswith("jump:")
    assert result["added"][0].startswith("run:")
    assert "output    I_RUN I_RUN" in cli("roles", "surgery", "scan", "jump", "run twice").out


def test_a_table_has_no_empty_columns(cli, tmp_path):
    texts = (planted := Planted()).sequences(200)
    np.savez(path := tmp_path / "mine.npz", sequences=texts, encodings=planted.encode(texts))
    header, line, _ = cli("roles", "fit", path, "--scheme", "ltr").out.splitlines()
    assert (header.split(), len(line.split())) == (["R²", "error", "unseen"], 4)


def test_search(cli, tmp_path):
    texts = (planted := Planted()).sequences(400)
    np.savez(path := tmp_path / "mine.npz", sequences=texts, encodings=planted.encode(texts))
    *_, best = cli("roles", "search", path, "--json").records
    assert (best["features"], best["roles"]) == (["position from the right"], 4)
    assert best["r2"] > 0.999
    assert "role is its position from the right" in cli("roles", "search", path).out


def test_patch(cli, tmp_path):
    (path := tmp_path / "t.json").write_text(json.dumps(TEMPLATE))
    model = "tests.roles.planted:build"
    (record,) = cli("roles", "patch", model, path, "--layer", "blocks.1", "--json").records
    assert record == api.patch_roles(model, TEMPLATE, layer="blocks.1")
    assert (record["swap"], record["controls"]["no_edit"], len(record["examples"])) == (1, 0, 20)
    assert record["examples"][0]["edited"].startswith("the ")
    assert "Roles alone swap the meaning" in cli("roles", "patch", model, path).out
    assert "Did you mean blocks.1" in cli("roles", "patch", model, path, "--layer", "block.1").err
    assert "The shipped templates" in cli("roles", "patch", model, "translate").err


def test_fit(cli):
    (fitted,) = cli("roles", "fit", "scan", "--scheme", "clause", "--json").records
    assert fitted["substitution_accuracy"] > 0.7
    assert 0 < fitted["mse"] < fitted["r2"] < 1


def test_an_encodings_file_as_the_source(cli, tmp_path):
    planted, file, run = Planted(scale=0.01), tmp_path / "mine.npz", tmp_path / "run.cexp"
    texts = planted.sequences(900)
    np.savez(file, sequences=texts, encodings=planted.encode(texts))
    fits = {it["scheme"]: it for it in cli("roles", "fit", file, "--json").records}
    assert fits["rtl"]["r2"] > 0.999 > 0.6 > fits["bow"]["r2"]
    assert fits["rtl"]["substitution_accuracy"] is None
    assert "bracketed" in cli("roles", "fit", file, "--scheme", "tree").err
    small = "--epochs", 5, "--roles", 24, "--role-size", 12, "--hidden-size", 16
    (learned,) = cli("roles", "learn", file, "--out", run, *small, "--json").records
    assert learned["snapped"]["r2"] > 0.98
    (result,) = cli("roles", "surgery", run, *texts[:2], "--json").records
    assert (result["output"], result["rank"]) == (None, 1)
    assert result["unedited_rank"] > 1


def test_a_bad_line_does_not_stop_the_others(cli, tmp_path):
    edits = tmp_path / "edits.tsv"
    edits.write_text("jump\trun\njump\trun around\nwalk left\tlook left\n")
    outcome = cli("roles", "surgery", "scan", "--edits", edits, "--json")
    first, bad, last = outcome.records
    assert (outcome.status, first["expected"]) == (2, "I_RUN")
    assert last["expected"] == "I_TURN_LEFT I_LOOK"
    assert bad == {"file": str(edits), "error": outcome.err.strip()}
    assert f"{edits}: line 2: edited command" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("surgery", "scan", "jump", "fly"), "edited command: Word 1, “fly”, is unknown"),
        (("surgery", "scan", "jump"), "two commands"),
        (("surgery", "absent.cexp", "jump", "run"), "absent.cexp: No such file"),
        (("fit", "scan", "--scheme", "best"), "no role scheme named 'best'"),
        (("fit", "notes.txt"), "notes.txt: too few rows"),
        (("train", "chess", "--out", "run.cexp"), "no task named 'chess'"),
        (("train", "scan", "--out", "absent/run.cexp"), "run.cexp: No such file"),
        (("train", "scan", "--out", "notes.txt"), "notes.txt: not a project file"),
        (("train", "scan", "--out", "run.cexp", "--epochs", 0), "epochs"),
        (("learn", "scan", "--out", "run.cexp", "--device", "cuda"), "no CUDA device"),
    ],
)
def test_refusals(cli, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    (tmp_path / "notes.txt").write_text("mine")
    outcome = cli("roles", *arguments, "--json")
    assert outcome.status == 2
    assert words in outcome.err
    assert [record["error"] for record in outcome.records] == outcome.err.splitlines()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_torch_waits_for_a_job_that_has_announced_it():
    script = """
import sys
import explorer.cli.roles, explorer.ui.roles.workspace, explorer.ui.roles.thumbnails
from explorer.roles import document, jobs
opened = document.RolesDocument()
first = next(jobs.follow_chain(opened.pair, opened.chain))
print(first.message, {"torch", "scipy"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "Loading PyTorch set()\n", result.stderr


def test_out_changes_only_the_settings_of_its_run(tmp_path):
    mine = RolesDocument(
        task=TaskChoice(name="copy"),
        network_settings=NetworkSettings(epochs=3),
        role_settings=RoleSettings(roles=7),
        fit_settings=FitSettings(withheld_pairs=True),
        sweep_settings=SurgerySweepSettings(sequences=9),
    )
    _save(tmp_path / "a.cexp", mine)
    _save(tmp_path / "a.cexp", RolesDocument(), role_settings=RoleSettings(roles=8))
    kept = read_document(tmp_path / "a.cexp")
    assert replace(kept, pair=mine.pair) == replace(mine, role_settings=RoleSettings(roles=8))


def test_out_keeps_the_schemes_and_chains_of_a_project(tmp_path):
    scheme = FeatureScheme(name="mine", features=("position from the left",))
    mine = RolesDocument(chain=Chain.through(("walk",), ("look",)), schemes=(scheme,))
    _save(tmp_path / "a.cexp", mine)
    _save(tmp_path / "a.cexp", RolesDocument())
    kept = read_document(tmp_path / "a.cexp")
    assert (kept.chain, kept.earlier, kept.schemes) == (mine.chain, (), mine.schemes)
