"""A user's autoencoder, and a run whose loss relapses."""

import numpy as np
import pytest
from torch import nn

from explorer import api
from explorer.core.jobs import finish
from explorer.core.plugins import registry
from explorer.generalization import runs, statements
from explorer.generalization.flags import RunFlags
from explorer.generalization.study import read_study
from explorer.training.best import BestWeights

TAPS = {"hidden": "encode.1", "latent": "encode"}
BRIEF = {"heads": "linear", "labels": 50, "test_items": 50, "rows": 20, "trees": 10}
FACTORS = np.indices((6, 6, 3)).reshape(3, -1).T
PIXELS = np.zeros((108, 8, 8, 1), np.uint8)
for image, (x, y, size) in zip(PIXELS, FACTORS, strict=True):
    image[y : y + size + 1, x : x + size + 1] = 255
IMAGES = api.ImageSet("Boxes", PIXELS, FACTORS, ("x", "y", "size"), ("ordered",) * 3)


class Plain(nn.Module):
    def __init__(self, channels, sound_for=10**9):
        super().__init__()
        self.encode = nn.Sequential(
            nn.Flatten(), nn.Linear(64 * channels, 32), nn.Tanh(), nn.Linear(32, 12)
        )
        self.decode, self.left = nn.Linear(12, 64 * channels), sound_for

    def forward(self, pixels):
        self.left -= self.training
        if self.left < 0 and self.training:
            self.decode.weight.data.normal_()
        return self.decode(self.encode(pixels)).view(pixels.shape)


@pytest.fixture(autouse=True)
def forgotten(monkeypatch):
    monkeypatch.setattr(registry().autoencoders, "entries", {})


def train(**more):
    return api.train_autoencoder(IMAGES, model="own", training_fraction=0.7, **BRIEF | more)


def test_it_trains_under_its_own_taps_and_is_saved(tmp_path):
    api.add_autoencoder("own", Plain, taps=TAPS, side=8)
    found = train(steps=400, learning_rate=0.01, out=tmp_path / "p.cexp")
    assert found["overlap"] > 0.3
    assert {"hidden_linear_50_r2", "untrained_latent_linear_50_r2"} <= set(found)
    model = read_study(tmp_path / "p.cexp").runs[0].model
    assert np.array_equal(model.decode(model.encode(PIXELS)["latent"]), model.reconstruct(PIXELS))
    registry().autoencoders.entries.clear()
    assert read_study(tmp_path / "p.cexp").runs[0].evaluation.overlap == found["overlap"]


@pytest.mark.parametrize(
    ("build", "taps", "words"),
    [
        (Plain, {"latent": "code"}, "no module 'code'"),
        (lambda _: Plain(3), TAPS, "fails on images of"),
        (lambda _: nn.Sequential(nn.Flatten()), {"latent": "0"}, "a logit for each pixel"),
    ],
)
def test_a_faulty_one_is_refused_before_training(build, taps, words):
    api.add_autoencoder("own", build, taps=taps, side=8)
    with pytest.raises(api.InputError, match=words):
        train(steps=10**7)


@pytest.mark.slow
def test_it_joins_a_sweep_on_dask():
    distributed = pytest.importorskip("distributed")

    def build(channels):  # a local function, which a worker cannot import
        from torch import nn

        return nn.Sequential(
            nn.Flatten(), nn.Linear(64, 4), nn.Linear(4, 64), nn.Unflatten(1, (1, 8, 8))
        )

    api.add_autoencoder("own", build, taps={"latent": "1"}, side=8)
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, dashboard_address=None
    ) as cluster:
        how = {"models": ["own"], "seeds": [0, 1], "steps": 5, "training_fraction": 0.7}
        rows = api.sweep(IMAGES, scheduler=cluster.scheduler_address, **how, **BRIEF)
    assert [(row["model"], row["seed"], row["error"]) for row in rows] == [
        ("own", 0, ""),
        ("own", 1, ""),
    ]


@pytest.mark.parametrize("sound_for", [300, 10**9])
def test_a_relapse_is_said_and_its_best_checkpoint_is_kept(sound_for, tmp_path):
    api.add_autoencoder("own", lambda channels: Plain(channels, sound_for), taps=TAPS, side=8)
    found = train(steps=500, learning_rate=0.01, out=tmp_path / "p.cexp")
    (run,) = read_study(tmp_path / "p.cexp").runs
    said = statements.about_training(run.evaluation)[0].headline
    assert (said == "Training diverged") == bool(found["relapsed_after"]) == (sound_for == 300)
    if sound_for == 300:
        best = finish(runs.evaluate(run.at_best()))
        assert best.title == f"own, at step {found['relapsed_after']}"
        assert (found["relapsed_after"] <= 300, best.evaluation.relapse) == (True, None)
        assert best.evaluation.overlap > 2 * found["overlap"]


def test_a_late_nan_ends_on_the_best_checkpoint_and_says_so(tmp_path):
    class Poisoned(Plain):
        def forward(self, pixels):
            return super().forward(pixels) * (np.nan if self.training and self.left < 1 else 1)

    api.add_autoencoder("own", lambda channels: Poisoned(channels, 300), taps=TAPS, side=8)
    found = train(steps=500, learning_rate=0.01, out=tmp_path / "p.cexp")
    (run,) = read_study(tmp_path / "p.cexp").runs
    assert run.title == f"own, at step {found['relapsed_after']}"
    assert "NaN or infinite" in statements.about_training(run.evaluation)[0].text
    assert (200 < found["relapsed_after"] <= 300, found["overlap"] > 0.3) == (True, True)


@pytest.mark.parametrize("sound_for", [300, 10**9])
def test_a_collapse_is_noticed_on_grey_images_whose_loss_is_always_high(sound_for):
    class Fading(Plain):
        def forward(self, pixels):
            self.left -= self.training
            return self.decode(self.encode(pixels)).view(pixels.shape) * (self.left > 0)

    api.add_autoencoder("own", lambda channels: Fading(channels, sound_for), taps=TAPS, side=8)
    grey = api.ImageSet("Grey", 100 + PIXELS // 4, FACTORS, ("x", "y", "size"), ("ordered",) * 3)
    found = api.train_autoencoder(grey, model="own", steps=500, training_fraction=0.7, **BRIEF)
    assert bool(found["relapsed_after"]) == (sound_for == 300)


@pytest.mark.parametrize(
    ("losses", "step"),
    [
        ([2e7, *[50] * 39, *[500] * 20], 2),  # a first spike must not hide the low that follows
        ([*[50] * 20, 900, *[50] * 2], None),
        ([90, 80, 70, 60, 50, 900, 900, 900], 4),
    ],
)
def test_the_best_step_is_before_the_collapse_and_a_spike_is_none(losses, step):
    best = BestWeights()
    for at, loss in enumerate(losses):
        best.observe(nn.Identity(), at, loss)
    assert (best.step if best.relapsed else None) == step


def test_overlap_does_not_judge_images_that_are_all_dim():
    api.add_autoencoder("own", Plain, taps=TAPS, side=8)
    dim = api.ImageSet("Dim", PIXELS // 3, FACTORS, ("x", "y", "size"), ("ordered",) * 3)
    how = {"steps": 600, "learning_rate": 0.01, "training_fraction": 0.7}
    found = api.train_autoencoder(dim, model="own", **how, **BRIEF)
    assert "Overlap cannot tell these images apart" in repr(found)


def test_an_unknown_model_is_refused():
    with pytest.raises(api.InputError, match="must be one of vae, tcvae, language"):
        finish(runs.train(RunFlags().source(IMAGES), RunFlags(model="gan").recipe()))
