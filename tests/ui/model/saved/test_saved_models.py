"""A released project with two examined models. It must open whole for ever, so never rewrite it."""

import shutil
from pathlib import Path

from explorer.core.project import read_project
from tests.ui.formats.test_formats import holds

PAGES = {"Model": "findings", "roles": "layers", "groups": "model", "generalization": "probe"}


def test_it_shows_its_results_offline(window, drop, settle, press, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    path = Path(shutil.copy(Path(__file__).with_name("1-models.cexp"), tmp_path))
    old = read_project(path)
    drop(window, path)
    seer, reader = window.models.all
    for name, page in PAGES.items():
        window.models.select(seer if name in ("groups", "generalization") else reader)
        workspace = window.show_page(name)
        settle()
        assert (workspace.context.page, workspace.page(page).is_current) == (page, True)
    window.models.select(reader)
    assert len(window.show_page("Model").page("findings").cards) == 4
    assert window.show_page("graphs").document.graph.drawing.name == reader.source.name
    press("Ctrl+S")
    new = read_project(path)
    assert list(new) != list(old), "it was not saved"
    for name, section in old.items():
        for key, value in section.data.items():
            assert holds(new[name].data[key], value), (name, key)
        assert holds(new[name].tensors, section.tensors), name
