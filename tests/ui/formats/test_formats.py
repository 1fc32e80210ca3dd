"""Projects as released formats saved them. They must open whole for ever, so never rewrite one."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from explorer import api
from explorer.core.project import read_project
from explorer.generalization.study import read_study

FOLDER = Path(__file__).parent


def holds(new, old):
    """Later releases may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return np.array_equal(new, old)


@pytest.mark.parametrize("name", ["1-trained", "1-own", "1-group"])
def test_it_opens_whole(name, window, drop, settle, press, tmp_path):
    path = Path(shutil.copy(FOLDER / f"{name}.cexp", tmp_path))
    old = read_project(path)
    drop(window, path)
    for page in old:
        workspace = window.show_page(page)
        settle()
        window.grab()
        assert (window.notice.text(), workspace.notice.text()) == ("", "")
    press("Ctrl+S")
    new = read_project(path)
    assert list(new) != list(old), "it was not saved"
    for page, section in old.items():
        for key, value in section.data.items():
            assert holds(new[page].data[key], value), (page, key)
        assert holds(new[page].tensors, section.tensors), page


def test_its_models_compute_what_they_did():
    path = FOLDER / "1-trained.cexp"
    assert {"graphs", "groups", "roles", "learning", "generalization"} < set(read_project(path))
    assert api.RoleStudy.open(path).surgery("a b", "c b")["output"] == "b c"
    (language,), (vae,) = read_study(path).runs, read_study(FOLDER / "1-own.cexp").runs
    dot = language.source.given.images[11:12]
    assert language.model.encode(dot).latent.tolist() == [[5, 5, 5]]
    assert vae.model.encode(dot).latent[0].tolist() == pytest.approx(
        [0.01493, -0.04032, 0.0086], abs=1e-4
    )
