import json

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence

from explorer.groups.examples import EXAMPLES
from explorer.groups.group_file import parse

LEFT = Qt.MouseButton.LeftButton
SQUARE = {
    "degree": 4,
    "generators": ["(1,2)", "(1,2,3,4)"],
    "subgroups": [["(1,2,3,4)"], ["(1,3)"]],
}


@pytest.fixture
def groups(window, settle):
    workspace = window.show_page("groups")
    settle()
    return workspace


@pytest.fixture
def open_file(window, drop, settle, tmp_path):
    def send(data):
        path = tmp_path / "mine.json"
        path.write_text(json.dumps(data))
        drop(window, path)
        settle()

    return send


def verdicts(groups):
    return "".join("FT"[card.holds] for card in groups.cards.values() if card.isVisible())


def centre(board, name):
    return [each for each in board.placed if each.tile.name == name][-1].area.center().toPoint()


def orbits(groups):
    return [[tile.name or tile.text for tile in orbit.tiles] for orbit in groups.orbits.orbits]


def marked(groups):
    marks = (
        (each.tile.name, groups.attention.mark_of(each.tile)) for each in groups.picture.grid.placed
    )
    return {name: mark for name, mark in marks if mark}


def test_every_scene_is_drawn_from_the_list(qtbot, groups, settle):
    seen = [verdicts(groups)]
    for _ in range(len(EXAMPLES) - 1):
        qtbot.keyClick(groups.scenes, Qt.Key.Key_Down)
        settle()
        seen.append(verdicts(groups))
        grid = groups.picture.grid
        assert all(grid.rect().contains(each.area.toRect()) for each in grid.placed)
        assert all(groups.cards[name].witness.placed for name in ("A1", "A2", "A3"))
        groups.grab()
    assert seen == ["TFTTF", "FTTTF", "TTFFF", "TTTTT", "TTTFT", "TTTTT", "TTTTT"]


def test_a_start_page_card_opens_its_scene(qtbot, window, settle):
    qtbot.mouseClick(window.start_page.cards["two-mirrors"], LEFT)
    settle()
    looks = [each.look for each in window.project.workspace("groups").picture.grid.placed]
    assert (window.page, looks.count("repeat"), window.project.modified) == ("groups", 8, False)


def test_clicks_and_arrow_keys_show_orbits(qtbot, groups):
    grid = groups.picture.grid
    qtbot.mouseClick(grid, LEFT, pos=centre(grid, "rh"))
    assert orbits(groups) == [["h", "rh", "r²h", "r³h"], ["r³", "rh"]]
    qtbot.keyClick(grid, Qt.Key.Key_Right)
    assert groups.orbit_panel.title.text() == "Orbits of r²h·P"
    qtbot.mouseClick(groups.orbits, LEFT, pos=centre(groups.orbits, "r²"))
    assert orbits(groups) == [["e", "r", "r²", "r³"], ["r²", "r²h"]]


def test_pointing_lights_the_letter_in_every_view(qtbot, groups):
    views = groups.orbits, groups.cards["A2"].witness
    before = [view.grab().toImage() for view in views]
    qtbot.mouseMove(groups.picture.grid, QPoint(1, 1))
    qtbot.mouseMove(groups.picture.grid, centre(groups.picture.grid, "r³"))
    assert all(view.grab().toImage() != image for view, image in zip(views, before, strict=True))


def test_a_verdict_shows_its_witness_in_the_picture(qtbot, window, groups):
    card = groups.cards["A2"]
    on_a_letter = card.witness.mapTo(window, centre(card.witness, "rh"))
    qtbot.mouseClick(window.windowHandle(), LEFT, pos=on_a_letter)
    assert marked(groups) == {"r": "undo, redo", "h": "apply", "r²h": "not in N₂"}
    qtbot.keyClick(groups, Qt.Key.Key_Escape)
    assert marked(groups) == {}
    qtbot.keyClick(groups, Qt.Key.Key_5, Qt.KeyboardModifier.AltModifier)
    assert marked(groups) == {"r": "from", "r³h": "to"}


def test_edits_change_the_verdicts_and_undo(qtbot, groups, settle):
    editor = groups.editor
    for word in ("r", "r²"):
        qtbot.mouseClick(editor.boxes[word, 0], LEFT)
    settle()
    assert verdicts(groups) == "TTTTT"
    editor.letter.setFocus()
    qtbot.keyClicks(editor.letter, "e")
    settle()
    assert (verdicts(groups), groups.scenes.currentData()) == ("TTTFT", "symmetric-letter")
    qtbot.keyClicks(editor.letter, "7")
    assert "A to Z" in groups.notice.text()
    assert editor.letter.text() == "E"
    for _ in range(3):
        qtbot.keySequence(editor.letter, QKeySequence(QKeySequence.StandardKey.Undo))
    settle()
    assert (verdicts(groups), editor.letter.text()) == ("TFTTF", "P")
    assert editor.boxes["r", 0].isChecked()


def test_a_dropped_file_is_analysed_saved_and_undone(
    qtbot, window, groups, open_file, settle, tmp_path
):
    qtbot.mouseClick(groups.editor.boxes["c", 2], LEFT)
    scene = groups.history.value
    open_file(SQUARE)
    assert verdicts(groups) == "FFTF"
    assert "(1,2) is never reached" in groups.cards["A1"].sentence.text()
    assert sum(each.look == "missing" for each in groups.picture.grid.placed) == 16
    qtbot.keyClick(groups.point, Qt.Key.Key_Up)
    assert orbits(groups) == [["1", "2", "3", "4"], ["2"]]
    groups.grab()
    window.project.save(tmp_path / "file.cexp", "groups")
    groups.undo_stack.undo()
    window.project.save(tmp_path / "scene.cexp", "groups")

    window.open(tmp_path / "file.cexp")
    settle()
    assert verdicts(window.project.workspace("groups")) == "FFTF"
    window.open(tmp_path / "scene.cexp")
    assert window.project.workspace("groups").history.value == scene


def test_a_large_group_gets_a_summary_and_a_bad_one_changes_nothing(
    qtbot, window, groups, open_file
):
    open_file({**SQUARE, "generators": ["(1,2,3,4)"]})
    assert "subgroup 2, generator 1: (1,3) is not in the group" in window.notice.text()
    assert verdicts(groups) == "TFTTF"

    cycle = [*range(1, 20), 0]
    open_file({"degree": 20, "subgroups": [[cycle, "(1,2)"], ["(1,2)"]]})
    assert groups.picture.bars.isVisible()
    assert groups.picture.bars.bars[0].amount == "2,432,902,008,176,640,000"
    qtbot.mouseClick(groups.cards["A3"], LEFT)
    assert groups.picture.written.text() == "n = (1,2)"
    groups.grab()


def test_a_cancelled_analysis_can_be_started_again(qtbot, window, groups, settle):
    groups.open_content(parse(SQUARE, "square"))
    window.jobs.cancel(*window.jobs.active)
    assert verdicts(groups) == ""
    qtbot.mouseClick(groups.picture.retry, LEFT)
    settle()
    assert verdicts(groups) == "FFTF"
