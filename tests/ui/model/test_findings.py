"""Examining models from the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from explorer.examine.questions import QUESTIONS
from tests.examine.small import save_reader
from tests.models import tiny

pytestmark = pytest.mark.slow

TOKENS, MEMORY, BINDINGS, LAYERS, SYMMETRIES, COMBINATIONS = (it.words for it in QUESTIONS)


def first_verdict(holder):
    return holder.verdicts.cards[0]


def words_of(verdict):
    assert verdict.isVisibleTo(verdict.parentWidget())
    return [it.text() for it in verdict.findChildren(QLabel)]


def visit(window, card, workspace, qtbot):
    """Click a card's link, and return the page that it opens, without waiting for any job."""
    window.show_page("Model")
    qtbot.mouseClick(card.link, Qt.MouseButton.LeftButton)
    opened = window.project.workspaces[workspace]
    return opened.page(opened.context.page)


def test_a_vision_finding_opens_at_once(qtbot, window, drop, click, settle, tmp_path):
    drop(window, tiny.save("vit", tmp_path / "seer"))
    settle()
    workspace, model = window.project.workspaces["Model"], window.models.selected
    click(workspace.examine_button)
    places = {SYMMETRIES: "groups", COMBINATIONS: "generalization"}
    for question, name in places.items():
        card = workspace.page("findings").cards[model, question]
        page = visit(window, card, name, qtbot)
        assert page.is_current
        assert words_of(first_verdict(page)) == words_of(first_verdict(card))


def test_an_examination_is_cancelled_from_its_page(qtbot, window, drop, settle, tmp_path):
    drop(window, save_reader(tmp_path / "reader"))
    settle()
    workspace = window.project.workspaces["Model"]
    qtbot.mouseClick(workspace.examine_button, Qt.MouseButton.LeftButton)
    page = workspace.page("findings")
    qtbot.waitUntil(page.cancel_button.isVisible, timeout=120_000)
    qtbot.mouseClick(page.cancel_button, Qt.MouseButton.LeftButton)
    settle()
    assert (page.status.text(), page.cancel_button.isVisible()) == ("reader: Cancelled.", False)
    assert (window.models.selected, TOKENS) in page.cards


def test_two_models_are_examined_reported_saved_and_visited(
    qtbot, window, drop, click, settle, press, answer, export, tmp_path
):
    for folder in (tiny.save("gpt2", tmp_path / "writer"), save_reader(tmp_path / "reader")):
        drop(window, folder)
        settle()
    workspace, (writer, reader) = window.project.workspaces["Model"], window.models.all
    click(workspace.examine_button)
    page = workspace.page("findings")
    qtbot.keyClick(page.beside, Qt.Key.Key_Down)
    settle()
    assert {(reader, BINDINGS), (reader, MEMORY), (writer, MEMORY)} < set(page.cards)
    assert f"{BINDINGS}\nwriter: " in page.skipped.text()
    verdict = page.cards[reader, BINDINGS].verdicts.cards[0].headline.text()
    report = export("Report as HTML…", to="both.html").read_text("utf-8")
    assert all(words in report for words in (verdict, "writer", "reads no images", "<svg"))

    for question, find in ((BINDINGS, first_verdict), (LAYERS, lambda it: it.swaps.verdict)):
        assert words_of(find(visit(window, page.cards[reader, question], "roles", qtbot))) == (
            words_of(first_verdict(page.cards[reader, question]))
        )
    assert visit(window, page.cards[reader, TOKENS], "graphs", qtbot).is_current
    drawing = visit(window, page.cards[writer, MEMORY], "graphs", qtbot).document.graph.drawing
    assert (drawing.name, drawing.origin["settings"]["backward"]) == ("writer", True)
    settle()
    planned = first_verdict(page.cards[writer, MEMORY])
    opened = window.project.workspaces["graphs"].page("memory").verdict
    assert opened.headline.text() == planned.headline.text()
    assert opened.sentence.text().startswith("That is")
    again = visit(window, page.cards[writer, MEMORY], "graphs", qtbot).document
    assert [it.drawing.name for it in again.graphs].count("writer") == 1
    window.show_page("Model")
    assert (page.beside.currentText(), (reader, MEMORY) in page.cards) == ("reader", True)
    window.models.select(reader)
    window.show_page("Model")
    answer(tmp_path / "p.cexp")
    press("Ctrl+S")
    window.open(tmp_path / "p.cexp")
    settle()
    page, reader = window.show_page("Model").page("findings"), window.models.selected
    assert reader.state == "unloaded"
    assert page.cards[reader, BINDINGS].verdicts.cards[0].headline.text() == verdict
    click(page.cards[reader, BINDINGS].link)
    assert (
        first_verdict(window.project.workspaces["roles"].page("scores")).headline.text() == verdict
    )
