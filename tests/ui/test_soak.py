"""A short random run of each workspace. `tests.benchmarks.soak` is the long one."""

import pytest

from explorer.core.plugins import registry
from tests.ui.monkey import Monkey


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("page", registry().workspaces.entries)
def test_random_use_breaks_nothing(window, page, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.chdir(tmp_path)
    window.show_page(page)
    monkey = Monkey(window, tmp_path, seed=page)
    monkey.run(100, then=(monkey.undo_everything, monkey.save_and_reopen))
    assert not monkey.faults, "\n".join(f"{name}\n{its}" for name, its in monkey.faults.items())
    assert monkey.tally["reopened"]
