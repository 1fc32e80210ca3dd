"""Whatever users call things stays text, in every view and in what is exported from it."""

import csv
import io
import re
from xml.etree import ElementTree

import pytest
from PySide6 import QtGui
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QHelpEvent, QTextDocumentFragment
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QGraphicsTextItem,
    QGraphicsView,
    QLabel,
    QMenu,
    QTabBar,
    QTextEdit,
    QToolTip,
    QWidget,
)

from explorer.core import plugins
from explorer.core.project import write_project
from explorer.core.tables import rows_as_text
from explorer.ui.shell.plugins_dialog import PluginsDialog
from explorer.ui.widgets.report import report_html, report_pieces
from tests.ui.touring import NAMED, tour

ODD = "=1+1<b>x</b>&y\"\n'z"


def rendered(text):
    return (
        QTextDocumentFragment.fromHtml(text).toPlainText()
        if QtGui.Qt.mightBeRichText(text)
        else text
    )


def without_mnemonic(text):
    return re.sub("&(.)", r"\1", text)


def texts_of(widget):
    """What the user reads of it, once Qt has interpreted what it interprets."""
    yield rendered(widget.toolTip())
    for action in widget.findChildren(QAction, options=Qt.FindChildOption.FindDirectChildrenOnly):
        yield without_mnemonic(action.text())
    if isinstance(widget, QLabel):
        plain = widget.textFormat() == Qt.TextFormat.PlainText
        text = widget.text() if plain else rendered(widget.text())
        yield without_mnemonic(text) if widget.buddy() else text
    elif isinstance(widget, QAbstractButton):
        yield without_mnemonic(widget.text())
    elif isinstance(widget, QTextEdit):
        yield widget.toPlainText()
    elif isinstance(widget, QMenu):
        widget.aboutToShow.emit()
        yield from (without_mnemonic(action.text()) for action in widget.actions())
    elif isinstance(widget, QTabBar):
        for tab in range(widget.count()):
            yield from (without_mnemonic(widget.tabText(tab)), rendered(widget.tabToolTip(tab)))
    elif isinstance(widget, QGraphicsView):
        items = widget.scene().items() if widget.scene() else ()
        yield from (rendered(item.toolTip()) for item in items)
        yield from (item.toPlainText() for item in items if isinstance(item, QGraphicsTextItem))
    elif isinstance(widget, QAbstractItemView):
        model, root = widget.model(), widget.rootIndex()
        for row in range(min(model.rowCount(root), 20)):
            index = model.index(row, 0, root)
            while index.isValid():
                yield rendered(index.data(Qt.ItemDataRole.ToolTipRole) or "")
                index = index.siblingAtColumn(index.column() + 1)
    if widget.isVisible() and min(widget.width(), widget.height()) > 100:
        for step in range(25):
            at = QPoint(
                widget.width() * (step % 5 + 1) // 6, widget.height() * (step // 5 + 1) // 6
            )
            widget.event(QHelpEvent(QHelpEvent.Type.ToolTip, at, widget.mapToGlobal(at)))
            yield rendered(QToolTip.text())


def misread(window):
    """Also returns how often the odd name was found whole."""
    found = {
        (type(widget).__name__, text)
        for widget in window.findChildren(QWidget)
        for text in texts_of(widget)
        if "1+1" in text
    }
    wrong = {it for it in found if re.search(r"(?i)1\+1(x|&)|</b>(y|&&|&amp)", it[1])}
    return wrong, sum("<b>x</b>&y" in text for _, text in found)


@pytest.mark.parametrize("kind", NAMED)
def test_names_stay_text(window, kind):
    NAMED[kind](window, ODD)
    window.project.workspaces[window.page].edited.emit()
    NAMED[kind](window, ODD)  # now as a step that the Edit menu names
    seen = 0
    for workspace in tour(window, patience=20):
        wrong, whole = misread(window)
        assert not wrong
        seen += whole
        for mark in workspace.exports.in_view():
            table = csv.reader(io.StringIO(rows_as_text(mark.rows(), ",")))
            assert not [cell for row in table for cell in row if cell.startswith("=")]
    assert seen
    page = report_html(report_pieces(ODD, workspace.chapters()))
    assert "<b>" not in page
    for picture in re.findall(r"(?s)<svg.*?</svg>", page):
        ElementTree.fromstring(picture)
    QToolTip.hideText()


PLUGIN = f"""
{ODD!r}
from explorer.api import Dag

def register(registry):
    name = {ODD!r}
    registry.add_graph_family(name, lambda: Dag.from_edges(["ab"]))
    registry.add_transformation(name, lambda x, y: (-x, y), symbol="q")
    registry.add_task(name, dict)
    registry.add_role_scheme(name, lambda tokens: [name] * len(tokens))
    registry.add_function_library(name, lambda: {{name: [1, 0]}})
    registry.add_data_set(name, dict)
    registry.add_workspace("odd", title=name, build="explorer.ui.kit:Workspace")
    registry.add_example("odd", workspace="odd", title=name, summary=name, thumbnail=print)
"""


@pytest.fixture
def odd_plugin():
    plugins.user_folder().mkdir(parents=True)
    (plugins.user_folder() / "odd.py").write_text(PLUGIN)
    plugins.reload()
    yield
    (plugins.user_folder() / "odd.py").unlink()
    plugins.reload()


def test_a_plugins_names_stay_text(odd_plugin, window):
    window.furnish()
    for page in plugins.registry().workspaces:
        window.show_page(page.name)
    PluginsDialog(window, lambda: None)
    wrong, whole = misread(window)
    assert not wrong
    assert whole > 5


def test_a_projects_name_stays_text(window, tmp_path, settle):
    write_project(path := tmp_path / "=1+1&y.cexp", {})
    window.open(path)
    settle()
    QApplication.processEvents()
    assert window.windowHandle().title().startswith(path.stem)
    texts = [text for widget in window.findChildren(QWidget) for text in texts_of(widget)]
    named = [text for text in texts if "=1+1" in text]
    assert named
    assert all(path.stem in text for text in named)
