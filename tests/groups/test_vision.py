"""A model under a group, on networks whose answer is known."""

import tracemalloc
import zlib

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from explorer import api
from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.core.project import Section
from explorer.groups.scenes.examples import EXAMPLES
from explorer.groups.vision import document, measures, pixel_moves, statements
from explorer.groups.vision.orbit import orbit_of
from explorer.groups.vision.study import EquivarianceSettings, study_model
from tests.models import tiny

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

IMAGES = np.random.default_rng(0).integers(0, 256, (40, 4, 4, 3), np.uint8)


class Net(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def output(function, images=IMAGES, subgroups=None, **settings):
    found = api.check_equivariance(Net(function), images, subgroups, twin=False, **settings)
    return found["layers"][-1]


def fixed(*shape, seed=0):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed))


def poses(x):
    return [torch.rot90(it, turns, (2, 3)) for it in (x, x.flip(3)) for turns in range(4)]


def features(x):
    return torch.tanh(x.flatten(1) @ fixed(48, 6))


def averaged(x):
    return sum(features(it.roll(step, 1)) for it in poses(x) for step in range(3)) / 24


def hashed(x, width=20):
    return torch.stack([fixed(width, seed=zlib.crc32(it.numpy().tobytes())) for it in x])


def direct_sum(x):
    return torch.cat([x.mean(1).flatten(1), x.mean((2, 3))], 1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x,
        lambda x: x.flatten(1) @ fixed(48, 48) + 100,
        lambda x: x.flatten(1) @ fixed(48, 1500) * 1e-12,
        lambda x: torch.cat([features(it.roll(n, 1)) for it in poses(x) for n in range(3)], 1),
    ],
    ids=["pixels", "invertible", "wide", "regular representation"],
)
def test_an_exact_code_is_equivariant(function):
    found = output(function)
    assert (found["verdict"], found["hit"], found["chance"]) == (
        "equivariant",
        1,
        pytest.approx(1 / 23),
    )
    assert found["equivariance"] > 0.999


@pytest.mark.parametrize("noise", [0, 0.02])
def test_an_orbit_averaged_network_is_invariant(noise):
    found = output(lambda x: averaged(x) + noise * hashed(x, 6))
    assert (found["verdict"], found["hit"]) == ("invariant", pytest.approx(1 / 23, abs=0.03))
    assert found["equivariance"] < 0.05


@pytest.mark.parametrize("subgroups", ["rotate,mirror;channels", "mirror", "shift:4,up:4;rotate"])
@pytest.mark.parametrize("function", [hashed, lambda x: hashed(x, 900), lambda x: fixed(len(x), 5)])
def test_noise_and_a_hash_are_at_chance(function, subgroups):
    found = output(function, subgroups=subgroups, elements=32)
    assert found["verdict"] == "none"
    assert found["hit"] == pytest.approx(
        found["chance"], abs=0.25 if subgroups == "mirror" else 0.04
    )
    assert found["equivariance"] < 0.15


def test_the_shares_of_noise_are_those_drawn_as_chance():
    found = finish(study_model(api.open_model(Net(lambda x: hashed(x, 200))), IMAGES)).findings
    for name in ("invariant", "mixed"):
        value = getattr(found.layers[-1], name).value
        assert value == pytest.approx(statements.chance_of(found, name), abs=0.01)


def test_a_direct_sum_has_nothing_mixed_and_composes():
    found = output(direct_sum)
    assert (found["mixed"], found["unseen"]) == (pytest.approx(0, abs=1e-6), 1)
    assert found["invariant"] + sum(found["own"]) == pytest.approx(1)
    assert output(lambda x: x)["mixed"] == pytest.approx(2 / 3 * 13 / 16 / (15 / 16), abs=0.05)
    assert output(direct_sum, subgroups="rotate;mirror")["mixed"] is None


def test_a_code_that_ignores_one_subgroup_is_only_partly_equivariant():
    found = api.check_equivariance(Net(lambda x: x.mean((2, 3))), IMAGES, twin=False)
    assert found["layers"][-1]["verdict"] == "partly"
    assert "It ignores N₁" in repr(found)


def test_a_faint_subgroup_does_not_stay_apart_if_what_it_does_is_mixed():
    def faint(x):
        corner = x[:, :, 0, 0] - x[:, :, -1, -1]
        return torch.cat([x.mean((2, 3)), 0.01 * corner], 1)

    found = api.check_equivariance(Net(faint), IMAGES, twin=False)
    assert 0 < found["layers"][-1]["mixed"] < 0.05
    assert "It nearly ignores N₁" in repr(found)


def test_a_constant_code_and_too_few_images_are_undecided():
    assert output(lambda x: torch.full((len(x), 3), 0.1))["verdict"] == "undecided"
    for count in (1, 4, 11):
        assert output(lambda x: x, IMAGES[:count])["verdict"] == "undecided"
    assert [it["images"] for it in output(lambda x: x)["curve"]] == [15, 40]


def test_copies_of_an_image_are_not_tested_on_what_they_were_fitted_on():
    copies = np.concatenate([np.rot90(IMAGES[:15], turns, (1, 2)) for turns in range(4)])
    found = output(lambda x: hashed(x, 900), copies)
    assert (found["images"], found["verdict"]) == (15, "none")


def test_symmetric_images_do_not_cost_the_pixels_their_hits():
    found = output(lambda x: x, np.maximum(IMAGES, IMAGES[:, :, ::-1]))
    assert (found["hit"], found["chance"]) == (1, pytest.approx(2 / 23, abs=0.01))


def test_a_function_is_a_move_and_a_large_group_is_sampled():
    def right(image):
        return np.roll(image, 1, 1)

    subgroups = [[right, "up:4", "rotate", "mirror"], [lambda image: 255 - image]]
    found = api.check_equivariance(nn.Flatten(), IMAGES, subgroups, twin=False)
    last = found["layers"][-1]
    assert (found["order"], found["sampled"], last["verdict"]) == (256, True, "equivariant")
    whole = output(
        lambda x: x.mean((2, 3)) ** 2, subgroups=[subgroups[0], ["channels"]], elements=384
    )
    some = output(lambda x: x.mean((2, 3)) ** 2, subgroups=[subgroups[0], ["channels"]])
    assert some["invariant"] == pytest.approx(whole["invariant"], abs=0.1)


def test_an_inexact_move_is_measured_for_invariance_only():
    flat = IMAGES[:, :1, :1].repeat(8, 1).repeat(8, 2) // 2 + IMAGES.repeat(2, 1).repeat(2, 2) // 16
    found = api.check_equivariance(Net(lambda x: x.mean((2, 3))), flat, "rotate:12;scale")
    last = found["layers"][-1]
    assert (found["inexact"], last["verdict"], last["hit"]) == (
        ["Rotate by 30°", "Scale"],
        "invariant",
        None,
    )
    assert "invariance only" in repr(found)
    assert output(hashed, flat, "rotate:12")["verdict"] == "none"
    assert output(averaged, subgroups="rotate;scale")["verdict"] != "invariant"


@pytest.mark.parametrize("name", ["turn-and-mirror", "two-mirrors", "colour-dihedral", "torus"])
def test_the_moves_make_the_scenes_group_on_pixels(name):
    from explorer.groups.analysis import GroupSettings
    from explorer.groups.views.overview import make_overview

    scene = EXAMPLES[name].scene
    orbit = finish(orbit_of(pixel_moves.pixel_moves(pixel_moves.of_scene(scene)), (8, 8, 3), 64, 0))
    overview = finish(make_overview(scene, GroupSettings()))
    assert (orbit.order, orbit.is_direct) == (overview.order, overview.overall.holds)


def test_moves_go_the_way_that_the_scene_draws_them():
    dot = np.zeros((7, 7, 1), np.uint8)
    dot[3, 5] = 255  # at x = 2, y = 0

    def lands(name):
        (each,) = pixel_moves.pixel_moves(pixel_moves.named(name))
        row, column = divmod(int(each.apply(dot).argmax()), 7)
        return column - 3, 3 - row

    names = "rotate", "rotate:6", "mirror", "diagonal", "shift:7", "up:7", "stretch"
    assert list(map(lands, names)) == [(0, 2), (1, 2), (-2, 0), (0, -2), (3, 0), (2, 1), (-1, 0)]


@pytest.mark.parametrize(
    ("images", "subgroups", "cause"),
    [
        (IMAGES, "twirl", "no move “twirl”"),
        (IMAGES, "mirror:3", "only a move that has an order"),
        (IMAGES, ";", "no move to test"),
        (IMAGES, ["rotate"], "each subgroup is a list"),
        (IMAGES, "shift:3", "multiple of 3"),
        (IMAGES, [[lambda image: image / 2]], "must return"),
        (IMAGES[:, :3], "rotate", "makes the images square"),
        (IMAGES[..., :1].repeat(3, 3), "channels", "leaves these images as they are"),
        (IMAGES / 255, "rotate", "of uint8"),
        ("absent", "rotate", "no such folder"),
    ],
)
def test_refusals(images, subgroups, cause):
    with pytest.raises(InputError, match=cause):
        output(lambda x: x, images, subgroups)


def test_wide_codes_are_exact_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(measures, "_MOST_FITTED", 300**2)
    monkeypatch.setattr(measures, "_CHUNK", 100_000)
    monkeypatch.setattr("explorer.groups.step_maps._BLOCK", 100_000)
    images, weights = (
        np.random.default_rng(0).integers(0, 256, (600, 4, 4, 3), np.uint8),
        fixed(48, 5000),
    )
    output(lambda x: x)  # so that no import is counted
    tracemalloc.start()
    found = output(lambda x: x.flatten(1) @ weights, images, "rotate", samples=600)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found["verdict"], found["images"]) == ("equivariant", 600)
    assert peak < 600 * 4 * 5000 * 4 / 2


def test_results_arrive_layer_by_layer_and_are_saved_whole():
    net = nn.Sequential(nn.Conv2d(3, 2, 1), nn.Flatten(), nn.Linear(32, 5))
    seen = []
    job = study_model(api.open_model(net), IMAGES, None, None, EquivarianceSettings(samples=15))
    study = finish(job, lambda news: news.partial and seen.append(news.partial.findings))
    assert [(len(it.layers), len(it.twin)) for it in seen[2:6]] == [(3, 0), (4, 0), (4, 1), (4, 2)]
    question = document.Question(model="net", moves="", setup=document.Setup())
    tests = document.ModelTests(question.setup, [(question, study)])
    ((asked, saved),) = document.from_section(document.added_to(Section({}), tests)).studies
    assert (asked, saved.findings, list(saved.planes)) == (
        question,
        study.findings,
        list(study.planes),
    )


@pytest.mark.slow
def test_the_command_on_a_pretrained_folder(cli, tmp_path):
    model, folder = tiny.save("vit", tmp_path / "vit"), tmp_path / "images"
    (folder / "more").mkdir(parents=True)
    (folder / "._hidden.png").write_text("no image")
    for number, image in enumerate(IMAGES[:14]):
        picture = (
            Image.fromarray(image).resize((20 + number, 20)).convert("L" if number == 3 else "RGB")
        )
        picture.save(folder / ("more" if number % 2 else "") / f"{number}.PNG")
    flags = "--subgroups", "rotate;channels", "--size", 20
    [record] = cli("group", "model", model, folder, *flags, "--json").records
    assert (record["images"], record["size"], record["order"]) == (14, [16, 16], 12)
    assert [(it["layer"][-6:], it["width"]) for it in record["layers"]][1:] == [
        ("yers.1", 16),
        ("output", 2),
    ]
    assert len(record["twin"]) == 3
    assert "untrained output" in cli("group", "model", model, "--samples", 12, "--size", 8).out
    (folder / "bad.jpg").write_text("no image")
    outcome = cli("group", "model", model, folder)
    assert (outcome.status, "bad.jpg: not an image" in outcome.err) == (2, True)
