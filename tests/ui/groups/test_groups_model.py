"""The pages of a model under the group and of a solid, and typed groups, through real events."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt

from explorer.groups.scenes import solids
from explorer.groups.scenes.examples import EXAMPLES

LEFT = Qt.MouseButton.LeftButton
NET = """
import torch
def build():
    net = torch.nn.Sequential(torch.nn.Tanh(), torch.nn.AdaptiveAvgPool2d(1))
    return net, torch.ones(1, 3, 4, 4)
"""


@pytest.fixture
def groups(window, settle):
    workspace = window.show_page("groups")
    settle()
    return workspace


def headlines(page):
    return [card.headline.text() for card in page.verdicts.cards if not card.isHidden()]


@pytest.mark.slow
def test_a_model_is_tested_explored_saved_and_goes_stale(
    qtbot, window, groups, settle, answer, press, tmp_path
):
    (tmp_path / "net.py").write_text(NET)
    (folder := tmp_path / "mine").mkdir()
    for number, image in enumerate(np.random.default_rng(0).integers(0, 256, (30, 4, 4, 3), "u1")):
        Image.fromarray(image).save(folder / f"{number}.png")
    groups.open_example("own-frame")
    page = groups.show_page("model")
    assert "Flip needs to know the object" in page.area.message.text()
    qtbot.mouseClick(page.area.button, LEFT)
    assert "dinov2" in page.area.button.text()
    window.open_content("Model", f"{tmp_path / 'net.py'}:build")
    settle()
    window.show_page("groups")
    qtbot.keyClick(page.inputs.models.names, Qt.Key.Key_Down)  # to "Open another model…"
    assert window.page == "Model"
    window.show_page("groups")
    assert (page.inputs.models.names.currentText(), page.area.button.text()) == (
        "build",
        "Test the model",
    )
    answer(folder)
    qtbot.mouseClick(page.inputs.choose, LEFT)
    qtbot.mouseClick(page.area.button, LEFT)
    settle()
    assert headlines(page)[:2] == ["The output is partly equivariant", "It ignores N₂"]
    assert [it.name for it in page.profile.data.series] == [
        "build",
        "untrained twin",
        "pixels",
        "chance",
    ]

    qtbot.mouseClick(page.verdicts.cards[1], LEFT)
    top, line = page.variance._lines()
    qtbot.mouseClick(page.variance, LEFT, pos=QPoint(50, int(top + 1.5 * line)))
    assert headlines(page)[:2] == ["Layer 0 is equivariant", "The subgroups mix"]
    assert sum(page.variance.shares["0"]) == pytest.approx(1)
    qtbot.mouseClick(page.verdicts.cards[0], LEFT)
    worst = page.orbit.worst
    qtbot.mouseClick(worst.viewport(), LEFT, pos=worst.visualItemRect(worst.item(1)).center())
    assert worst.lines()[1].startswith(f"Image {page.orbit.plane.step.image + 1}:")
    assert page.orbit.plane.step.source is not None
    page.orbit.plane.grab()
    assert "Model" in [chapter.title for chapter in groups.chapters()]

    page.inputs.form.editor("samples").setValue(20)
    assert "has not been tested" in page.area.message.text()
    press("Ctrl+Z")
    assert page.is_current
    window.saving.save_to(tmp_path / "saved.cexp")
    window.open(tmp_path / "saved.cexp")
    settle()
    page = window.project.workspace("groups").page("model")
    assert (page.is_current, window.models.selected.state) == (True, "unloaded")
    assert page.orbit.worst.lines()

    def come_back():
        window.project.workspace("groups").show_page("orbits")
        window.project.workspace("groups").show_page("model")
        settle()

    original = (folder / "0.png").read_bytes()
    Image.new("RGB", (4, 4)).save(folder / "0.png")
    come_back()
    assert "images in the folder have changed" in page.area.message.text()
    (folder / "0.png").write_bytes(original)
    come_back()
    assert page.is_current
    folder.rename(tmp_path / "elsewhere")
    come_back()
    assert (page.is_current, page.context.notice.isVisible()) == (True, False)
    (tmp_path / "net.py").write_text(NET + "# changed")
    window.open(tmp_path / "saved.cexp")
    settle()
    assert "stale" in window.project.workspace("groups").page("model").area.message.text()


def test_the_first_example_is_drawn_in_a_new_workspace(window, settle):
    window.open_example(next(iter(EXAMPLES)))
    settle()
    assert window.project.workspace("groups").page("product").is_current


def test_a_typed_group_is_opened_and_named_or_refused(qtbot, groups, settle):
    def enter(text):
        groups.inputs.typed.clear()
        qtbot.keyClicks(groups.inputs.typed, text + "\r")
        settle()
        return " ".join(groups.findings.names.text().split())

    assert enter("Q8 x C3") == "G ≅ Q₈ × C₃, N₁ ≅ Q₈, N₂ ≅ C₃"
    assert enter("[[0,-1],[1,1]]; [[0,1],[1,0]]") == "G ≅ D₆, N₁ ≅ C₆, N₂ ≅ C₂"
    assert enter("F4").startswith("G ≅ D₆")
    assert groups.notice.isVisible()


def test_a_solid_turns_by_drag_and_plays_each_move(qtbot, groups, settle):
    groups.open_example("cube")
    settle()
    page = groups.page("solid")
    view = page.view
    assert page.in_view
    qtbot.mouseClick(page.tools.itemAt(2).widget(), LEFT)
    assert (view.start, view.end) == (solids.UNTURNED, solids.MOVES["invert"].matrix)
    pictures = []
    for time in (0, 350, 700):
        view.clock.setCurrentTime(time)
        pictures.append(view.grab().toImage())
    assert pictures[0] != pictures[1] != pictures[2] != pictures[0]
    qtbot.mousePress(view, LEFT, pos=QPoint(50, 50))
    qtbot.mouseMove(view, QPoint(100, 50))
    qtbot.mouseRelease(view, LEFT, pos=QPoint(100, 50))
    assert view.view == pytest.approx(solids.rotation((0, 1, 0), 0.5) @ solids.VIEW)
