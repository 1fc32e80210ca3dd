import pytest
from PySide6.QtCore import Qt


@pytest.fixture
def roles(window, settle):
    workspace = window.show_page("roles")
    settle()
    return workspace


@pytest.fixture
def enter(qtbot, settle):
    def type_in(line, text):
        line.setFocus()
        line.selectAll()
        qtbot.keyClicks(line, text)
        qtbot.keyClick(line, Qt.Key.Key_Return)
        settle()

    return type_in


@pytest.fixture
def click(qtbot, settle):
    def press(widget, at=None):
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        settle()

    return press


@pytest.fixture
def view(roles, click):
    def show(name):
        click(roles.views.buttons[name])
        return roles.pages[name]

    return show
