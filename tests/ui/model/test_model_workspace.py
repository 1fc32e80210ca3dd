"""The Model workspace, through real events. Each test is long, since a worker starts slowly."""

import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from explorer import api
from explorer.core.project import read_project
from explorer.core.runner import Lane
from tests.models import local_hub, tiny

pytestmark = pytest.mark.slow

NET = """
import pathlib, torch
pathlib.Path(__file__).with_name("ran").touch()
def build():
    net = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh())
    net[0].bias.data.fill_(float(pathlib.Path(__file__).with_name("bias").read_text()))
    return net, torch.ones(1, 3)
"""


def held_names():
    from explorer.models import opening

    yield api.Progress()
    return sorted(model.name for model in opening._held.values())


@pytest.fixture
def held(window, settle):
    """Ask the worker which models it has loaded."""

    def ask():
        found = []
        window.jobs.start(Lane.MODEL, held_names, title="", done=found.extend, failed=pytest.fail)
        settle()
        return found

    return ask


@pytest.fixture
def workspace(window):
    return window.show_page("Model")


@pytest.fixture
def reopen(window, press, answer, settle, tmp_path):
    """Save the project, do something outside, and open it again. Give the page in view."""

    def again(meanwhile=lambda: None):
        if not window.project.path:
            answer(tmp_path / "p.cexp")
        press("Ctrl+S")
        meanwhile()
        window.open(tmp_path / "p.cexp")
        settle()
        return window.show_page("Model").page("states")

    return again


def test_opening_running_and_closing(qtbot, window, enter, click, drop, settle, held, tmp_path):
    folder = tiny.save("gpt2", tmp_path / "writer")
    enter(window.start_page.model_name, str(folder))
    assert window.start_page.model_name.text() == ""
    workspace, script = window.project.workspaces["Model"], api.open_model(folder)
    page, tree = workspace.page("states"), workspace.layers_panel.tree
    enter(workspace.input_bar.text, "the cat sat")
    click(tree.viewport(), tree.visualItemRect(tree.items["transformer.h.0"]).center())
    expected = script.run(["the cat sat"], "transformer.h.0").states["transformer.h.0"][0]
    assert page.tokens.states.names == ("the", "cat", "sat")
    assert page.tokens.states.values == pytest.approx(expected, abs=1e-5)
    assert page.generated.text() == script.generate(["the cat sat"])[0]
    assert [tree.items["transformer.h.0"].text(it) for it in (1, 2)] == ["3×16", "3.28 k"]
    enter(workspace.input_bar.text, "cat " * 40)
    assert "at most 32" in page.area.message.text()
    assert not page.generated.isVisible()
    workspace.undo_stack.undo()
    assert (page.is_current, workspace.input_bar.text.text()) == (True, "the cat sat")

    # The other workspaces offer it, at that layer.
    roles = window.show_page("roles")
    choice = roles.sentences_panel.choice
    assert (choice.names.currentText(), choice.layers.currentText()) == (
        "writer",
        "transformer.h.0",
    )
    (tmp_path / "s.txt").write_text(
        "\n".join(f"{a} {b}" for a in tiny.WORDS for b in tiny.WORDS[:4])
    )
    roles.sentences_panel.file.setText(str(tmp_path / "s.txt"))
    roles.sentences_panel.start()
    qtbot.waitUntil(lambda: not window.jobs.active, timeout=60_000)
    (encoding,) = roles.document.pair.network.encode([("the", "cat")])
    assert encoding == pytest.approx(expected[:2].mean(0), abs=1e-4)
    qtbot.keyClick(choice.layers, Qt.Key.Key_Down)
    assert window.models.selected.layer == "transformer.h.1"
    dialog = window.show_page("graphs").trace_dialog
    dialog.show()
    click(dialog.go)
    assert window.project.workspaces["graphs"].document.graph.drawing.name == "writer"

    # A second model, and an image, by drop.
    drop(window, tiny.save("vit", tmp_path / "seer"))
    settle()
    Image.fromarray(tiny.IMAGES[0][:32, :32]).save(tmp_path / "a.png")
    drop(window, tmp_path / "a.png")
    settle()
    assert (window.page, page.patches.isVisible()) == ("Model", True)
    assert (page.patches.states.seen == tiny.IMAGES[0][:32, :32]).all()
    assert page.patches.states.colours.shape == (4, 4, 3)
    qtbot.keyClick(page.patches, Qt.Key.Key_Right)
    assert page.patches.patch == (2, 2)
    assert sum(bar.share for bar in page.likeliest.bars) == pytest.approx(1)
    assert held() == ["seer", "writer"]
    click(workspace.layers_panel.close_button)
    assert (held(), page.tokens.isVisible()) == (["writer"], True)


def test_a_project_reopens_with_its_results(
    window, workspace, enter, click, answer, held, reopen, tmp_path
):
    here, there = tiny.save("bert", tmp_path / "here"), tmp_path / "there"
    enter(workspace.models_panel.name, str(here))
    states = workspace.page("states").tokens.states.values

    page = reopen(lambda: shutil.move(here, there))
    assert (page.tokens.isVisible(), page.vector.isVisible(), held()) == (True, True, [])
    assert np.array_equal(page.tokens.states.values, states)
    assert (page.status_button.text(), window.project.modified) == ("Locate…", False)
    answer(there)
    click(page.status_button)
    assert (page.status_button.text(), page.tokens.isVisible()) == ("Load", True)

    module = tiny.build("bert")
    module.embeddings.LayerNorm.bias.data += 1
    page = reopen(lambda: module.save_pretrained(there))
    assert "stale" in page.status.text()
    assert "stale" in page.parts()[0]["Note"]
    click(page.status_button)
    assert not page.status.isVisible()
    assert not np.allclose(page.tokens.states.values, states)
    assert len(read_project(tmp_path / "p.cexp")["Model"].data["models"]) == 1


def test_a_users_file_runs_only_after_a_click(window, workspace, drop, click, reopen, tmp_path):
    (tmp_path / "net.py").write_text(NET)
    (bias := tmp_path / "bias").write_text("0")
    drop(window, tmp_path / "net.py")
    assert workspace.models_panel.name.text().endswith("net.py:build")
    assert not window.jobs.active
    click(workspace.models_panel.open_button)
    states = workspace.page("states").tokens.states.values

    page = reopen(lambda: ((tmp_path / "ran").unlink(), bias.write_text("5")))
    tree = window.project.workspaces["Model"].layers_panel.tree
    assert np.array_equal(page.tokens.states.values, states)
    for layer in ("0", "1"):
        click(tree.viewport(), tree.visualItemRect(tree.items[layer]).center())
    assert (page.status_button.text(), (tmp_path / "ran").exists()) == ("Run It", False)
    click(page.status_button)
    assert page.tokens.states.values.min() > 0.99  # from the weights that the file builds now


def test_a_download_is_offered_with_its_size(
    qtbot, window, workspace, enter, click, monkeypatch, tmp_path
):
    folder, page = tiny.save("bert", tmp_path / "served"), workspace.page("states")
    (folder / "pytorch_model.bin").write_bytes(b"a second copy of the weights")
    (folder / "modeling.py").touch()
    with local_hub.serving(folder) as (address, sent, may_send):
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.delenv("HF_HUB_OFFLINE")
        enter(workspace.models_panel.name, "tiny/model")
        assert (page.area.button.text(), sent) == ("Download 1 MB", [])
        qtbot.mouseClick(page.area.button, Qt.MouseButton.LeftButton)
        qtbot.waitUntil(
            lambda: "Downloading" in page.area.message.text() and bool(sent), timeout=60_000
        )
        assert workspace.layers_panel.progress.isVisible()
        click(page.area.button)
        assert window.models.selected.state == "unloaded"
        may_send.set()
        click(page.area.button)
        click(page.area.button)
    assert (page.tokens.isVisible(), window.models.selected.source.revision) == (
        True,
        local_hub.COMMIT,
    )
    assert set(sent) == {
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "tokenizer_config.json",
    }


def test_refusals_appear_where_they_happened(window, workspace, enter, drop, settle, tmp_path):
    enter(workspace.models_panel.name, str(tmp_path / "absent"))
    assert "neither a folder" in workspace.models_panel.refusal.text()
    enter(workspace.models_panel.name, "somebody/model")
    assert not workspace.models_panel.refusal.text()
    assert "cannot be reached" in workspace.page("states").area.message.text()
    (tmp_path / "a.png").write_text("no image")
    drop(window, tmp_path / "a.png")
    settle()
    assert "not an image" in workspace.notice.text()
