import pytest


@pytest.fixture
def roles(window, settle):
    workspace = window.show_page("roles")
    settle()
    return workspace


@pytest.fixture
def view(roles, click):
    def show(name):
        click(roles.views.buttons[name])
        return roles.pages[name]

    return show
