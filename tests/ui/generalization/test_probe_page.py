"""Probing a file of layers and an open model, and a user's autoencoder, from the window."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from explorer import api
from explorer.api._inputs import codes_of
from explorer.core.plugins import registry
from explorer.models.source import source_of
from tests.generalization.test_own_autoencoder import IMAGES, TAPS, Plain
from tests.generalization.test_probe import APART, CODES, GRID, KINDS

NET = """import torch

def build():
    nn = torch.nn
    return nn.Sequential(nn.Conv2d(3, 4, 3, 2), nn.AdaptiveAvgPool2d(2)), torch.zeros(1, 3, 16, 16)
"""


def test_a_file_of_layers_is_probed_and_saved(
    window, workspace, settle, click, view, tmp_path, export
):
    layers = {"codes_apart": APART, "codes_units": CODES["Fails on withheld"]}
    np.savez(tmp_path / "layers.npz", factors=GRID, **layers, **KINDS)
    workspace.context.change(
        "Brief",
        **{
            "file_recipe.metrics.rows": 20,
            "file_recipe.readouts.heads": "linear",
            "file_recipe.readouts.labels": "20",
            "file_recipe.metrics.trees": 10,
        },
    )
    window.open(tmp_path / "layers.npz")
    settle()
    page = workspace.page("probe")
    assert workspace.context.page == "probe"
    assert page.gaps.values[0] == pytest.approx([0, -1], abs=0.02)
    page.gaps.grab()
    click(page.gaps, page.gaps.cell(1, 1).center().toPoint())
    assert [page.choices[it].currentText() for it in ("Layer", "Factor")] == ["units", "size"]
    page.choices["Factor"].setCurrentIndex(0)
    click(page.views.buttons["errors"])
    assert page.grid.means[2, 5] > 0.9 > 0.4 > page.grid.means[0, 0]
    click(page.grid, page.grid.lattice().cell(2, 5).center().toPoint())
    assert page.about.text().startswith("The worst rows:\nWithheld: shape 2 (read as")

    grid = view("data").grid.view
    assert (grid.name, grid.counts[2]) == ("layers.npz", 720)
    window.saving.save_to(tmp_path / "p.cexp")
    window.open(tmp_path / "p.cexp")
    settle()
    back = window.project.workspaces["generalization"]
    assert list(back.runs.result.codes.layers) == ["apart", "units"]
    assert back.show_page("probe").is_current
    assert "Holds on withheld" in export("Report as HTML…", to="a.html").read_text("utf-8")
    back.context.change("Other", **{"file_probe.withhold": "shape=0, size=0"})
    assert "Holds on withheld" not in export("Report as HTML…", to="b.html").read_text("utf-8")


def test_a_files_region_is_edited_beside_its_grid_and_is_not_the_next_files(
    window, workspace, view, enter, settle, monkeypatch
):
    monkeypatch.setattr(workspace.runs, "evaluate", lambda: None)
    workspace.open_content(codes_of({"factors": GRID, "codes": APART, **KINDS}))
    page = view("data")
    assert workspace.data_panel.isHidden()
    enter(page.form.editor("withhold"), "shape=0, x=0..9")
    settle()
    assert page.grid.view.region == {0: (0, 0), 2: (0, 9)}
    for names, region in ((KINDS, "shape=0, x=0..9"), ({}, "")):
        workspace.open_content(codes_of({"factors": GRID, "codes": APART, **names}))
        assert workspace.document.file_probe.withhold == region


@pytest.mark.slow
def test_an_open_model_is_probed_on_a_table_until_that_changes(
    window, workspace, view, click, idle, settle, tmp_path
):
    (tmp_path / "net.py").write_text(NET)
    lines = ["file,red,green,blue"]
    for number, levels in enumerate(np.ndindex(4, 4, 6)):
        Image.new("RGB", (8, 8), tuple(40 * it for it in levels)).save(tmp_path / f"{number}.png")
        lines.append(",".join(map(str, [f"{number}.png", *levels])))
    (tmp_path / "t.csv").write_text("\n".join(lines))
    page = view("probe")
    workspace.context.models.open(source_of(f"{tmp_path / 'net.py'}:build"))
    window.open(tmp_path / "t.csv")
    idle()
    settle()
    click(page.area.button)
    idle()
    click(page.views.buttons["errors"])
    assert page.choices["Layer"].itemText(page.choices["Layer"].count() - 1) == "output"
    click(page.worst, page.worst.lattice().cell(0, 2).center().toPoint())
    assert np.array_equal(page.chosen.rows[""][0], page.worst.rows["Worst"][2])

    Image.new("RGB", (8, 8), "pink").save(tmp_path / "5.png")
    window.open(tmp_path / "t.csv")
    settle()
    assert "have changed" in page.area.message.text()


def test_a_users_autoencoder_trains_and_offers_its_best(window, settle, click, idle, monkeypatch):
    monkeypatch.setattr(registry().autoencoders, "entries", {})
    api.add_autoencoder("own", lambda channels: Plain(channels, 100), taps=TAPS, side=8)
    window.open_content("generalization", IMAGES)
    settle()
    it = window.project.workspaces["generalization"]
    it.model_panel.form.editor("model").setCurrentText("own")
    brief = {"model.steps": 200, "model.learning_rate": 0.01, "split.training_fraction": 0.7}
    brief |= {
        "readouts.heads": "linear",
        "readouts.labels": "20",
        "metrics.rows": 20,
        "metrics.trees": 10,
    }
    it.context.change("Brief", **{f"recipe.{name}": value for name, value in brief.items()})
    click(it.model_panel.train_button)
    idle()
    assert it.result_panel.relapse.text().startswith("Training diverged")
    last = it.runs.result
    assert not it.runs.failures
    click(it.result_panel.best_button)
    idle()
    assert it.runs.result.evaluation.overlap > last.evaluation.overlap
    assert it.runs.result.evaluation.readouts.taps == ["hidden", "latent"]
    explore = it.show_page("explore")
    settle()
    assert len(explore.traversal.editors) == 12


@pytest.mark.slow
def test_a_scripts_autoencoder_is_swept_on_dask(tiny, view, click, idle, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(registry().autoencoders, "entries", {})
    api.add_autoencoder("own", lambda channels: Plain(channels, 100), taps=TAPS, side=8)
    brief = {"recipe.model.steps": 200, "recipe.model.learning_rate": 0.01}
    tiny.context.change("Own", **brief, **{"sweep.models": "own", "sweep.seeds": "0"})
    page = view("sweep")
    one = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    # Dask's own thread would outlive the test, and be taken for one that the window left.
    monkeypatch.setattr(distributed.utils, "_offload_executor", threads := ThreadPoolExecutor(1))
    with threads, distributed.LocalCluster(**one) as cluster:
        page.scheduler.setText(cluster.scheduler_address)
        click(page.start_button)
        idle()
    assert page.caption.text() == "1 run, of which 1 diverged"
    assert page._answer("taps")[1].headline == "Too few runs to tell"
    assert page.table.item(0, 0).text() == "own, diverged"
    assert page.table.horizontalHeaderItem(6).text() == "hidden"
