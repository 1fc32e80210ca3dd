"""Surgery inside a language model, through real events."""

import json
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt

from explorer.api import RoleStudy
from explorer.models.source import source_of
from tests.roles import planted
from tests.roles.sampling import Planted

pytestmark = pytest.mark.slow


def test_from_a_template_to_a_cell_of_the_map_and_back_after_reopening(
    qtbot, window, roles, view, click, enter, press, answer, pick, settle, tmp_path
):
    def drag(source, target, past=0):
        qtbot.mousePress(source, Qt.MouseButton.LeftButton)
        end = target.mapToGlobal(target.rect().center() + QPoint(past * target.width(), 0))
        qtbot.mouseMove(source, at := source.mapFromGlobal(end))
        qtbot.mouseRelease(source, Qt.MouseButton.LeftButton, pos=at)
        settle()

    click(roles.subject.buttons["prompt"])
    page, models = roles.built["prompt"], roles.host.models
    assert page.area.button.text().startswith("Try t5-small")
    (path := tmp_path / "t.json").write_text(json.dumps(planted.TEMPLATE))
    press("Alt+1")
    editor = roles.built["template"]
    answer(path)
    editor.open()
    (code := tmp_path / "net.py").write_text(
        f"import sys\nsys.path.append({str(Path(__file__).parents[3])!r})\n"
        "from tests.roles.planted import build"
    )
    models.open(source_of(f"{code}:build"))
    settle()
    assert len(editor.examples.lines()) == 6
    qtbot.keyClicks(editor.answer, "{who}")
    qtbot.waitUntil(lambda: "the answer has {who}" in editor.refusal.text().lower())
    editor.answer.setText("{agent}")
    qtbot.waitUntil(lambda: editor.verdict.headline.text() == "The model can do the task")

    view("prompt")
    enter(page.original.line, "a cat b dog")
    assert page.output.text() == "cat"
    drag(page.new.chips[1], page.new.chips[3], past=2)  # beside the last word
    assert page.steps.count() == 1
    drag(page.new.chips[1], page.new.chips[3])
    assert (page.edited.line.text(), page.output.text()) == ("a dog b cat", "dog")
    drag(page.words.chips[planted.NOUNS.index("mat")], page.new.chips[1])
    assert (page.output.text(), page.verdict.holds, page.steps.count()) == ("mat", True, 3)
    page.share.setValue(10)
    settle()
    assert (page.output.text(), page.expected.text()) == ("cat", "mat")
    press("Ctrl+Z")
    press("Ctrl+Z")
    settle()
    click(page.new.chips[1])
    pick("Swap roles alone with “dog”")
    settle()
    assert (page.edited.line.text(), page.output.text()) == ("a cat b dog", "dog")

    models.select_layer("blocks.0")  # as the Model workspace does; the roles come a block later
    settle()
    assert (page.where.text()[-8:], page.output.text()) == ("blocks.0", "cat")

    layers = view("layers")
    click(layers.thematic.area.button)
    assert layers.thematic.verdict.headline.text() == "The model uses thematic roles"
    click(layers.swaps.area.button)
    assert layers.swaps.verdict.headline.text() == "Swaps work at 2 of 2 blocks"
    click(layers.thematic.verdict)
    assert (roles.context.page, models.selected.layer) == ("prompt", "blocks.1")
    models.select_layer("blocks.0")
    where = view("where")
    where.fitted.grab()
    click(where.fitted, where.fitted.cell(1, 2).center().toPoint())
    assert (roles.context.page, models.selected.layer) == ("prompt", "blocks.1")
    assert [it.moved > 0 for it in page.tokens.tokens] == [False, False, True, False, False, False]

    scores = view("scores")
    click(scores.area.button)
    shares = [bar.share for bar in scores.edits.bars]
    assert shares[:6] == [1] * 5 + [0]
    answer(project := tmp_path / "p.cexp")
    press("Ctrl+S")
    settle()
    window.open(project)
    settle()
    reopened = window.show_page("roles")
    settle()
    assert reopened.host.models.selected.state == "unloaded"
    assert [bar.share for bar in reopened.built["scores"].edits.bars] == shares
    assert reopened.show_page("layers").thematic.verdict.holds


def test_a_found_scheme_is_adopted_for_surgery(roles, view, click, enter, press, settle):
    texts = (source := Planted()).sequences(300)
    roles.open_content(RoleStudy(texts, source.encode, source.decode)._document.pair)
    click(view("search").adopt_button)
    assert roles.document.schemes[0].features == ("position from the right",)
    assert roles.scheme_panel.choice.currentText() == "4 roles"
    operation = roles.built["surgery"].operation
    enter(operation.original.line, "w1 w2 w3")
    enter(operation.edited.line, "w3 w2 w1")
    assert operation.findings.surgery.output == ("w3", "w2", "w1")
    for _ in range(3):
        press("Ctrl+Z")
    settle()
    assert roles.scheme_panel.choice.currentText() == "learned"
