"""Probes, controls and groups, on codes and models whose answer is known."""

import numpy as np
import pytest
import torch
from PIL import Image

from explorer import api
from explorer.api._inputs import codes_of
from explorer.core.jobs import finish
from explorer.generalization.data.source import Source, read
from explorer.generalization.evaluation.codes_file import read_out_codes
from explorer.generalization.evaluation.results import ReadoutSettings
from explorer.generalization.probe.jobs import probe_codes
from explorer.generalization.probe.results import ProbeSettings
from explorer.generalization.probe.sides import sides_of
from explorer.generalization.probe.statements import statements
from explorer.generalization.settings import SplitSettings
from explorer.generalization.splits import make_split
from explorer.generalization.statements import about_readouts
from explorer.models.model import short_names

GRID = np.indices((3, 6, 40)).reshape(3, -1).T
KINDS = {
    "factor_names": ["shape", "size", "x"],
    "factor_kinds": ["categorical", "ordered", "ordered"],
}
RANDOM = np.random.default_rng(0)
APART = np.column_stack([np.eye(3)[GRID[:, 0]], GRID[:, 1:] / [6, 40]])
CODES = {
    "Holds on withheld": APART @ RANDOM.normal(size=(5, 20)) + RANDOM.normal(0, 0.01, (720, 20)),
    "Fails on withheld": np.eye(18)[GRID[:, 0] * 6 + GRID[:, 1]],
    "The factors are not read out": RANDOM.normal(size=(720, 384)),
    "The factors are not": np.ones((720, 4)),
}


@pytest.mark.parametrize(("pixels", "holds"), [(0.5, True), (0.97, None), (1.0, False)])
def test_a_layer_is_ahead_only_with_a_clear_lead_over_the_pixels(pixels, holds):
    codes = codes_of({"factors": GRID, "codes": CODES["Holds on withheld"], **KINDS})
    found = finish(probe_codes("codes", codes, ProbeSettings())).findings
    rival = found.chance.model_copy(update={"seen": (pixels,) * 3, "unseen": (pixels,) * 3})
    assert statements(found.model_copy(update={"pixels": rival}))[1].holds is holds


@pytest.mark.parametrize(("twin", "holds"), [(0.8, True), (0.9, None)])
def test_a_lead_that_another_draw_of_random_weights_could_have_is_not_clear(twin, holds):
    codes = codes_of({"factors": GRID, "codes": CODES["Holds on withheld"], **KINDS})
    found = finish(probe_codes("codes", codes, ProbeSettings())).findings
    rival = found.layers[0].model_copy(update={"unseen": (twin,) * 3})
    assert statements(found.model_copy(update={"twin": (rival,)}))[1].holds is holds


@pytest.mark.parametrize("verdict", CODES)
def test_codes_get_their_verdict(verdict):
    found = api.probe({"factors": GRID, "codes": CODES[verdict], **KINDS})
    (layer,) = found["layers"]
    assert found["verdict"].startswith(verdict)
    if verdict.startswith("Holds"):
        assert layer["unseen"] == pytest.approx(layer["seen"], abs=0.01)
        assert min(layer["unseen"].values()) > 0.99
    elif verdict.startswith("Fails"):
        assert min(layer["seen"]["shape"], layer["seen"]["size"]) > 0.99
        assert max(layer["unseen"]["shape"], layer["unseen"]["size"]) < 0.1


@pytest.mark.parametrize("noise", [0.3, 0.5, 0.8])
def test_noise_alone_does_not_make_a_code_fail(noise):
    """Heads on a noisy code lean to the labels' mean, which is far from the withheld region."""
    said = []
    for seed in range(6):
        jitter = np.random.default_rng(seed).normal(0, noise, (720, 23))
        apart = APART + jitter[:, :5] * [1, 1, 1, 0.5, 0.5]
        found = api.probe({"factors": GRID, "codes": apart, **KINDS})
        assert found["layers"][0]["unseen"]["size"] < found["layers"][0]["seen"]["size"] - 0.1
        said.append(found["verdict"].split()[0])
    assert said.count("Slips") <= 1
    assert {"Loses"} <= set(said) <= {"Loses", "Too", "Slips"}
    tangled = CODES["Fails on withheld"] + jitter[:, 5:] / 3
    assert api.probe({"factors": GRID, "codes": tangled, **KINDS})["verdict"].startswith("Fails")


def test_a_files_layers_are_labelled_by_their_numbers():
    assert short_names(["layer_0", "layer_24", "codes_late"]) == ("0", "24", "codes_late")


def test_few_rows_decide_nothing():
    found = api.probe({"factors": GRID[::12], "codes": APART[::12], **KINDS})
    assert found["verdict"].startswith("Too few rows")
    assert found["verdict"].endswith(f"the withheld one has {found['images']['unseen']}.")


@pytest.mark.parametrize("split", ["region", "random"])
def test_a_code_without_the_withheld_factors_does_not_hold(split):
    found = api.probe({"factors": GRID, "codes": APART[:, -1:], **KINDS}, split=split)
    assert found["layers"][0]["unseen"]["x"] > 0.99
    assert found["verdict"].startswith("Too little is read out")


@pytest.mark.parametrize(("error", "headline"), [(0.05, "Slips"), (0.15, "Too few rows")])
def test_a_gap_counts_from_three_standard_errors(error, headline):
    codes = codes_of({"factors": GRID, "codes": APART, **KINDS})
    found = finish(probe_codes("codes", codes, ProbeSettings())).findings
    assert max(found.layers[0].gap_errors) < 0.01
    layer = found.layers[0].model_copy(update={"unseen": (0.8, 1, 1), "gap_errors": (error,) * 3})
    said = statements(found.model_copy(update={"layers": (layer,)}))
    assert said[0].headline.startswith(headline)


def test_a_last_layer_that_fails_is_named_beside_the_best():
    layers = {"early": APART, "late": CODES["Fails on withheld"]}
    codes = codes_of({"factors": GRID, "codes": layers, **KINDS})
    best, last = statements(finish(probe_codes("codes", codes, ProbeSettings())).findings)
    assert (best.holds, best.witness, last.witness) == (True, "early", "late")
    assert last.sentence.startswith("Fails")


def of_few_sources(seed):
    """Eight sources with a label each, and codes that tell only the source."""
    random = np.random.default_rng(seed)
    source, *others = np.indices((8, 2, 60)).reshape(3, -1)
    label = random.permutation(np.arange(8) % 2)[source]
    return {
        "factors": np.column_stack([*others, label, source]),
        "codes": random.normal(size=(8, 8))[source] + random.normal(0, 0.05, (960, 8)),
        "factor_kinds": ["ordered", "ordered", "categorical", "content"],
    }


def test_many_rows_of_few_sources_do_not_make_luck_a_verdict():
    probed, read = set(), set()
    for seed in range(12):
        probed.add(api.probe(of_few_sources(seed))["verdict"].partition(".")[0])
        settings = ReadoutSettings(heads="linear", labels="300")
        found = finish(read_out_codes(codes_of(of_few_sources(seed)), settings))
        read.add(about_readouts(found, "linear", 300)[0].headline)
    assert probed == read == {"The factors are not read out", "Too few sources to tell"}


def test_the_shuffled_control_moves_whole_sources():
    source = np.arange(480) // 20
    codes = np.random.default_rng(0).normal(size=(24, 6))[source]
    given = {"factors": np.column_stack([source % 2, source % 3, source]), "codes": codes}
    found = api.score_codes(given | {"factor_kinds": [*["categorical"] * 2, "content"]}, trees=10)
    assert found["irs"] == pytest.approx(found["shuffled"]["irs"], abs=0.1)
    assert found["shuffled"]["dci_informativeness_train"] > 0.95


def test_a_file_of_layers_is_probed_in_order(tmp_path):
    layers = {"layer_10": CODES["Fails on withheld"], "layer_2": APART}
    np.savez(tmp_path / "layers.npz", factors=GRID, **layers, **KINDS)
    found = api.probe(tmp_path / "layers.npz", withhold="shape=0, size=0..1")
    assert [(it["layer"], it["unseen"]["size"] > 0.9) for it in found["layers"]] == [
        ("layer_2", True),
        ("layer_10", False),
    ]


def test_a_module_is_probed_beside_its_pixels_and_its_twin():
    torch.manual_seed(0)
    blind = torch.nn.Conv2d(3, 2, 1)
    net = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(2), blind, torch.nn.Flatten())
    torch.nn.init.zeros_(blind.weight)
    found = api.probe(net, layers=["0", "1"], labels=300, test_items=80, size=16)
    assert [it["layer"] for it in found["layers"]] == ["0", "1", "output"]
    assert found["layers"][0]["seen"]["colour"] > 0.9
    assert found["layers"][1]["seen"] == pytest.approx(found["chance"]["seen"], abs=0.1)
    assert found["twin"][1]["seen"]["colour"] > 0.5 < found["pixels"]["seen"]["colour"]


def test_content_keeps_a_source_from_giving_its_label_away():
    photo = np.arange(600) // 10
    factors = np.column_stack([RANDOM.integers(4, size=60)[photo], np.arange(600) % 2, photo % 60])
    codes = RANDOM.normal(size=(60, 64))[photo] + RANDOM.normal(0, 0.05, (600, 64))

    def accuracy(kind):
        given = {
            "factors": factors,
            "codes": codes,
            "factor_kinds": ["categorical", "ordered", kind],
        }
        settings = ReadoutSettings(heads="linear", labels="400")
        return finish(read_out_codes(codes_of(given), settings)).rows[0].scores[0]

    assert accuracy("ordered") > 0.75 > 0.5 > accuracy("content")


@pytest.mark.parametrize("heading", ["photo", "made from: content"])
def test_a_table_keeps_each_photograph_on_one_side(tmp_path, heading):
    lines = [f"file,turn,light,{heading}"]
    for number, (photo, turn, light) in enumerate(np.ndindex(10, 3, 3)):
        Image.new("L", (8, 8), number).save(tmp_path / f"{number}.png")
        lines.append(f"{number}.png,{turn},{light},p{photo}")
    (tmp_path / "t.csv").write_text("\n".join(lines))
    data = finish(read(tmp_path / "t.csv").open())
    assert data.factor_names == ("turn", "light")
    sides = sides_of(data, ProbeSettings())
    assert not set(sides.fitted // 9) & {*(sides.seen // 9), *(sides.unseen // 9)}
    for how in ("random", "region"):
        split = make_split(data, SplitSettings(split=how, training_fraction=0.5))
        assert len(split.test)
        assert not set(split.train // 9) & set(split.test // 9)
    assert (data.indices[split.test] == 2).all()


def test_noise_stands_beside_its_shuffled_scores():
    noise = {"factors": GRID[::3, :2], "codes": RANDOM.normal(size=(240, 40))}
    found = api.score_codes(noise, trees=10)
    assert found["irs"] == pytest.approx(found["shuffled"]["irs"], abs=0.1)
    assert "At the level of chance" in repr(found)
    exact = api.score_codes(noise | {"codes": noise["factors"] * 1.0}, trees=10)
    assert exact["mig"] > 0.9 > 0.1 > exact["shuffled"]["mig"]
    assert "At the level of chance" not in repr(exact)


def test_cosine_distance_is_between_class_indices():
    messages = GRID[::7] + 1
    scores = [
        api.score_codes({"factors": factors, "messages": messages})["cosine_normedit"]
        for factors in (GRID[::7], GRID[::7] * [1, 90, 3] + [0, 5, 22])
    ]
    assert scores[0] == pytest.approx(scores[1])


def test_the_coloured_shapes_all_differ():
    data = finish(Source("coloured-shapes").open())
    assert len({image.tobytes() for image in data.images(range(0, len(data), 7))}) == 463
