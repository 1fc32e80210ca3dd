from itertools import pairwise
from unittest.mock import Mock

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea

from explorer.api import read_graph
from explorer.graphs import families
from explorer.ui.shell.snapshot import Origin

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
EMPTY = QPoint(60, 330)


def test_a_new_graph_leaves_the_page_that_has_no_canvas(user, graphs):
    graphs.show_page("tokens")
    user.keys("Ctrl+T")
    assert graphs.expression.isVisible()


def test_drawing_from_nothing_and_undoing_it_all(user, graphs, drop):
    start = graphs.history.value
    user.keys("Ctrl+T")
    tiles = graphs.nodes.tiles
    for kind, x, y in (("input", 200, 100), ("input", 400, 100), ("output", 300, 250)):
        drop(user.canvas, tiles[kind].payload(), QPoint(x, y))
    assert user.at("y1") == QPoint(300, 250)
    for source in ("x2", "x1", "x2"):
        user.drag(user.port(source), "y1")
    user.settle()
    assert user.text == "h(x2, x1, x2)"
    assert graphs.page("solve").verdict.headline.text() == "2 pebbles: optimal"
    user.keys(*["Ctrl+Z"] * 7)
    assert graphs.history.value == start
    user.keys(*["Ctrl+Shift+Z"] * 7)
    assert user.text == "h(x2, x1, x2)"


def test_a_cycle_is_refused_and_shown(user, graphs):
    user.open("g(f(x))")
    user.drag(user.port("g1"), "x")
    assert graphs.notice.text() == "That edge would close a cycle: x → f1 → g1 → x"
    assert (list(user.canvas.marks.blamed), user.text) == (["x", "f1", "g1"], "g(f(x))")
    user.keys("Esc")
    assert (graphs.notice.text(), user.canvas.marks.blamed) == ("", [])


def test_moving_snaps_and_is_one_step(user, graphs):
    before, steps = graphs.graph.drawing.positions, graphs.undo_stack.count()
    user.drag("f6", QPoint(EMPTY.x(), user.at("f4").y() + 3))
    after = graphs.graph.drawing.positions
    assert after["f6"][1] == before["f4"][1]
    assert user.at("f6").x() == pytest.approx(EMPTY.x(), abs=1)
    assert graphs.undo_stack.count() == steps + 1


@pytest.mark.parametrize("gesture", ["move", "connect", "rewire", "band"])
def test_escape_cancels_any_gesture(user, graphs, gesture):
    document = graphs.history.value
    start = {
        "move": "f1",
        "connect": user.port("f1"),
        "rewire": user.between("x1", "f1"),
        "band": EMPTY,
    }
    user.drag(start[gesture], "f5", escape=True)
    assert graphs.history.value is document
    assert len(user.canvas.selection) <= 1


def test_dropping_an_edge_on_empty_canvas_makes_a_node(user):
    user.open("g(x)")
    user.drag(user.port("g1"), EMPTY)
    assert user.text == "f(g(x))"


def test_dropping_a_node_on_an_edge_inserts_it(user, graphs, drop):
    user.open("g(x, y); k()")
    user.drag("k1", user.between("x", "g1"))
    assert user.text == "g(k(x), y)"
    drop(user.canvas, graphs.nodes.tiles["function"].payload(), user.between("y", "g1"))
    assert user.text == "g(k(x), f(y))"


def test_rewiring_either_end(user):
    user.open("g(x, y); k(z)")
    user.drag(user.between("x", "g1", 0.4), "z")
    assert user.text.splitlines() == ["x", "g(z, y)", "k(z)"]
    user.drag(user.between("y", "g1", 0.62), "k1")
    assert user.text.splitlines() == ["x", "g(z)", "k(z, y)"]


def test_deleting_and_undoing_keeps_argument_order(user):
    user.open("f(x, y, x)")
    user.click("x")
    user.keys("Del")
    assert user.text == "f(y)"
    user.keys("Ctrl+Z")
    user.click(user.between("y", "f1"))
    user.keys("Del")
    assert user.text == "y\nf(x, x)"
    user.keys("Ctrl+Z")
    assert user.text == "f(x, y, x)"


def test_renaming_in_place(qtbot, user):
    user.open("f(x)")
    qtbot.mouseDClick(user.canvas, LEFT, pos=user.at("x"))
    user.enter(user.canvas.name_editor, "<b>pixels</b>")
    assert user.text == "f(<b>pixels</b>)"
    user.keys("F2", "Z", "Esc")
    assert user.text == "f(<b>pixels</b>)"


def test_rubber_band_copy_and_paste_between_graphs(user, graphs):
    user.drag(user.at("x1") - QPoint(40, 40), user.at("f1") + QPoint(22, 10))
    assert sorted(user.canvas.selection) == ["f1", "x1", "x2"]
    user.keys("Ctrl+X", "Ctrl+T", "Ctrl+V", "Ctrl+A", "Ctrl+D")
    assert user.text == "f(x1, x2)\nf(x3, x4)"
    assert [len(each.dag) for each in graphs.contents()] == [7, 6]
    user.keys("Ctrl+W")
    assert (graphs.toolbar.tabs.count(), len(user.canvas.scene.ids)) == (1, 7)
    QApplication.clipboard().setText("not a (graph")
    user.keys("Ctrl+V")
    assert "clipboard holds no graph" in graphs.notice.text()


def test_a_long_paste_is_read_by_a_job(user, graphs, monkeypatch):
    monkeypatch.setattr("explorer.ui.graphs.editing._QUICKLY_READ", 5)
    QApplication.clipboard().setText("not a (graph")
    user.keys("Ctrl+T", "Ctrl+V")
    user.settle()
    assert "clipboard holds no graph" in graphs.notice.text()
    QApplication.clipboard().setText("f(a, b)")
    user.keys("Ctrl+V")
    assert (user.text, graphs.running("paste")) == ("", True)
    user.settle()
    assert user.text == "f(a, b)"


def test_aligning(user, graphs):
    user.click("x1")
    user.click("f5", SHIFT)
    user.keys("H")
    positions = graphs.graph.drawing.positions
    assert positions["x1"][1] == positions["f5"][1] == 76


def test_the_keyboard_alone_builds_a_graph(user, graphs):
    user.keys("Ctrl+T", "I", "N", "Esc", "I", "C", "Down", "Return", "O")
    assert user.text == "f(x1, x2)"
    assert graphs.graph.drawing.dag.nodes["f1"].output
    x, y = graphs.graph.drawing.positions["f1"]
    user.keys("Ctrl+Right")
    assert graphs.graph.drawing.positions["f1"] == (x + 10, y)


def test_the_inspector(qtbot, user, graphs):
    user.open("f(x, y)")
    user.click("f1")
    inspector = graphs.inspector
    for field, text in (("size", "2e9"), ("cost", "-1"), ("function", "max")):
        user.enter(inspector.form.editor(field), text)
        assert ("cost" in graphs.notice.text()) == (field == "cost")
    arguments = inspector.arguments
    qtbot.mouseClick(
        arguments.viewport(), LEFT, pos=arguments.visualItemRect(arguments.item(0)).center()
    )
    user.push(inspector.later)
    node = graphs.graph.drawing.dag.nodes["f1"]
    assert (user.text, node.size, node.cost) == ("max(y, x)", 2 * 10**9, 1)


def test_the_expression_edits_the_graph(qtbot, user, graphs):
    pane = graphs.expression
    assert pane.text.toPlainText() == user.text
    user.enter(pane.text, "h(g(a,b), a")
    qtbot.waitUntil(pane.fault.isVisible)
    assert len(graphs.graph.drawing.dag) == 10
    qtbot.keyClicks(pane.text, ")")
    qtbot.waitUntil(lambda: user.text == "h(g(a, b), a)")
    assert pane.text.toPlainText() == "h(g(a,b), a\n)"
    assert len(user.canvas.scene.ids) == 4


def test_a_dropped_family_follows_its_parameters(user, graphs, drop):
    user.keys("Ctrl+T")
    palette = graphs.families
    drop(user.canvas, palette.tiles["Tree"].payload())
    user.settle()
    assert len(graphs.graph.drawing.dag) == 7
    user.enter(palette.forms["Tree"].editor("height"), "3")
    assert len(graphs.graph.drawing.dag) == 15
    user.enter(palette.forms["Tree"].editor("height"), "60")
    assert "over the limit" in graphs.notice.text()
    user.push(palette.tiles["Bit reversal"])
    user.push(palette.add_button)
    assert len(graphs.graph.drawing.dag) == 15 + 8


def test_zoom_pan_fit_and_the_minimap(qtbot, user):
    canvas, fitted, at = user.canvas, user.canvas.view, user.canvas.position_of("f1")
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, 480), *nothing, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas, wheel)
    zoom, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(
        canvas, QNativeGestureEvent(zoom, device, 2, at, at, at, 0.25, QPointF())
    )
    assert canvas.view.zoom == pytest.approx(fitted.zoom * 1.2**4 * 1.25)
    assert user.at("f1") == at.toPoint()
    user.drag(EMPTY, EMPTY + QPoint(50, -20), button=Qt.MouseButton.MiddleButton)
    assert user.at("f1") == at.toPoint() + QPoint(50, -20)
    canvas.minimap.repaint()
    qtbot.mouseClick(canvas.minimap, LEFT, pos=QPoint(66, 68))
    assert canvas.frame.contains(canvas.position_of("f6"))
    user.keys("F")
    assert (canvas.view, canvas.minimap.isVisible()) == (fitted, False)


@pytest.mark.parametrize("phase", [Qt.ScrollPhase.NoScrollPhase, Qt.ScrollPhase.ScrollUpdate])
def test_a_wheel_zooms_and_fingers_pan_whatever_the_device_is_called(user, phase):
    canvas, before, at = user.canvas, user.canvas.view, QPointF(50, 50)
    kind = QPointingDevice.DeviceType.TouchPad, QPointingDevice.PointerType.Generic
    pad = QPointingDevice("", 9, *kind, QPointingDevice.Capability.Scroll, 1, 3)
    keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    turn = QPoint(0, 15), QPoint(0, 120), *keys, phase, False
    source = Qt.MouseEventSource.MouseEventNotSynthesized
    QApplication.sendEvent(canvas, QWheelEvent(at, at, *turn, source, pad))
    assert (canvas.view == before._replace(y=before.y + 15)) == (canvas.view.zoom == before.zoom)
    assert (canvas.view.zoom > before.zoom) == (phase == Qt.ScrollPhase.NoScrollPhase)


def test_a_small_screen_scrolls_down_only_and_leaves_the_fields_alone(window, user, graphs):
    window.resize(1024, 600)
    user.click("f1")
    user.settle()
    areas = graphs.findChildren(QScrollArea)
    assert [area.horizontalScrollBar().maximum() for area in areas] == [0, 0, 0]
    budget = graphs.page("solve").budget
    budget.setValue(5)
    at = QPointF(budget.mapTo(window, budget.rect().center()))
    QTest.wheelEvent(window.windowHandle(), at, QPoint(0, -120))
    user.settle()
    assert budget.value() == 5
    assert any(area.verticalScrollBar().value() for area in areas)


def test_find_and_lineage(qtbot, user, graphs):
    user.keys("Ctrl+F")
    qtbot.keyClicks(graphs.toolbar.finder, "F")
    assert len(user.canvas.selection) == 6
    user.keys("Return", "Esc", "A")
    assert user.trails == [{"x1", "x2", "f1"}, {"f1", "f4", "f6"}]


def test_layout_is_undoable_and_cancellable(user, graphs, window):
    tidy = graphs.graph.drawing.positions
    user.drag("f6", EMPTY)
    messy = graphs.graph.drawing.positions
    user.keys("Ctrl+L", "Ctrl+J")
    window.jobs.cancel(window.jobs_dock.rows[0].ticket)
    user.settle()
    assert graphs.graph.drawing.positions == messy
    user.keys("Ctrl+L")
    user.settle()
    assert graphs.graph.drawing.positions == tidy
    user.keys("Ctrl+Z")
    assert graphs.graph.drawing.positions == messy


@pytest.mark.parametrize(
    ("name", "nodes", "pebbles"), [("unix.gv", 41, 12), ("resnet50_train.json", 353, 5)]
)
def test_a_dropped_sample_opens_laid_out(window, graphs, user, drop, samples, name, nodes, pebbles):
    drop(window, samples / "graphs" / name)
    user.settle()
    user.push(graphs.page("solve").solve_button)
    assert len(set(graphs.graph.drawing.positions.values())) == nodes
    assert graphs.page("solve").verdict.headline.text() == f"{pebbles} pebbles: optimal"
    assert not window.isWindowModified()


def test_an_unclear_edge_list_offers_the_switch(window, graphs, user, drop, tmp_path):
    (tmp_path / "g.txt").write_text("".join(f"{i} {i + 1}\n" for i in range(100)))
    drop(window, tmp_path / "g.txt")
    user.settle()
    assert "from column 1 to column 2" in graphs.notice.text()
    user.push(graphs.notice.offers["Reverse the edges"])
    assert (graphs.graph.drawing.dag.sources, graphs.graph.drawing.placed) == (["100"], True)


def test_a_large_graph_can_be_edited(user, graphs):
    user.open(families.grid(60, 60))
    before = graphs.graph.drawing.positions
    user.keys("Ctrl+A")
    user.drag("x1", user.at("x1") + QPoint(30, 0))
    assert all(x > before[name][0] for name, (x, _) in graphs.graph.drawing.positions.items())
    assert graphs.expression.text.isReadOnly()


def test_exports(user, graphs, export, answer, activate, tmp_path):
    for name, keys in (("g.graphml", "Ctrl+Shift+G"), ("g.svg", "Ctrl+E")):
        activate(graphs.window())
        answer(tmp_path / name)
        user.keys(keys)
        user.settle()
        assert graphs.notice.text() == f"Saved {tmp_path / name}"
    assert read_graph(tmp_path / "g.graphml") == graphs.graph.drawing.dag
    assert "f6" in (tmp_path / "g.svg").read_text()
    export("Schedule…", to="s.csv")
    rows = (tmp_path / "s.csv").read_text().splitlines()
    assert (rows[0], rows[3]) == ("step,move,from,node,pebbles,memory", "3,slide,x1,f1,2,2")


def test_tracing_a_named_model(user, graphs, activate):
    dialog = graphs.trace_dialog
    dialog.show()
    activate(dialog)
    user.enter(dialog.name, "nothing")
    assert "module:callable" in dialog.notice.text()
    user.enter(dialog.name, "tests.graphs.models:transformer_block")
    assert (dialog.isVisible(), graphs.context.page) == (False, "memory")
    assert (
        graphs.page("memory").note.text() == "Parameters take another 13.12 kB, outside the budget."
    )


def test_the_trace_dialog_grows_with_its_message(qtbot, graphs):
    (dialog := graphs.trace_dialog).show()
    dialog.notice.refuse("A long message. " * 30)
    qtbot.wait(1)
    assert dialog.notice.height() >= dialog.notice.heightForWidth(dialog.notice.width())


def test_the_first_screen_follows_its_parameters(user, graphs):
    user.enter(graphs.families.forms["Pyramid"].editor("height"), "5")
    assert graphs.page("solve").verdict.headline.text() == "6 pebbles: optimal"
    assert len(user.canvas.in_view(user.canvas.scene.ids)) == 21


def test_a_value_typed_for_several_nodes_reaches_them_all(user, graphs):
    size = graphs.inspector.form.editor("size")
    user.click("x1")
    user.enter(size, "9")
    user.click("x2", SHIFT)
    assert (size.text(), size.placeholderText()) == ("", "several values")
    user.enter(size, "1")
    assert graphs.graph.drawing.dag.nodes["x1"].size == 1


def test_pasting_covers_nothing(user, graphs):
    user.keys("Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+V")
    xs = sorted(x for x, y in graphs.graph.drawing.positions.values() if abs(y) < 40)
    assert (len(xs), min(b - a for a, b in pairwise(xs))) == (12, pytest.approx(56))


def test_saving_takes_half_typed_text_and_reopens_with_tabs(qtbot, window, user, graphs, tmp_path):
    window.project.origin = Origin(tmp_path / "p.cexp")
    user.keys("Ctrl+T", "I", "F2", "Q", "Ctrl+S")
    window.open(tmp_path / "p.cexp")
    user.settle()
    reopened = window.project.workspaces["graphs"]
    assert list(reopened.graph.drawing.dag.nodes) == ["q"]
    tabs = reopened.toolbar.tabs
    assert [tabs.rect().contains(tabs.tabRect(index).center()) for index in (0, 1)] == [True, True]


@pytest.mark.parametrize(("held", "drags"), [(Qt.MouseButton.NoButton, 0), (LEFT, 1)])
def test_a_tile_is_dragged_only_with_the_button_held(graphs, monkeypatch, held, drags):
    monkeypatch.setattr("explorer.ui.graphs.inputs.QDrag", drag := Mock())
    tile, at = graphs.families.tiles["Tree"], QPointF(20, 20)
    tile.setMouseTracking(True)  # as a style with a hover rule does
    kind, nothing = QMouseEvent.Type.MouseMove, Qt.MouseButton.NoButton
    move = QMouseEvent(kind, at, at, nothing, held, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(tile, move)
    assert drag.call_count == drags
