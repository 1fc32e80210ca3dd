import math
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
import torch

from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.core.project import Section, read_project, write_project
from explorer.generalization import fitting, runs
from explorer.generalization.data.source import Source
from explorer.generalization.model import Preview, overlap
from explorer.generalization.networks import Autoencoder, Gaussian, Language, decompose
from explorer.generalization.settings import ModelSettings
from explorer.generalization.study import Study, read_study, shipped, write_study
from explorer.generalization.views import vary
from tests.generalization.files import TINY, bars

BARS = Source.holding(bars(units=True))


def tiny(**changes):
    return TINY.model_copy(update={"model": TINY.model.but(changes)})


def test_the_tcvae_terms_match_a_plain_loop_less_its_constants():
    batch, width, population = 5, 3, 1000
    z, mean, log_variance = np.random.default_rng(0).normal(size=(3, batch, width))

    def density(i, j, k):
        variance = math.exp(log_variance[j, k])
        return math.exp(-((z[i, k] - mean[j, k]) ** 2) / (2 * variance)) / math.sqrt(
            2 * math.pi * variance
        )

    terms = np.zeros(3)
    items, places = range(batch), range(width)
    for i in items:
        given_x = sum(math.log(density(i, i, k)) for k in places)
        weight = 1 / (batch * population)
        joint = math.log(weight * sum(math.prod(density(i, j, k) for k in places) for j in items))
        product = sum(math.log(weight * sum(density(i, j, k) for j in items)) for k in places)
        prior = sum(-(z[i, k] ** 2 + math.log(2 * math.pi)) / 2 for k in places)
        terms += np.array([given_x - joint, joint - product, product - prior]) / batch
    constants = math.log(population) * np.array([1, width - 1, -width])
    found = decompose(*map(torch.tensor, (z, mean, log_variance)))
    assert list(map(float, found)) == pytest.approx(terms - constants)


def test_the_kl_term_is_torchs_and_no_weight_still_samples():
    gaussian, pre = Gaussian(ModelSettings(beta=0), 7), torch.randn(4, 7)
    mean, log_variance = gaussian.narrow(pre).chunk(2, 1)
    normal = torch.distributions.Normal
    wanted = torch.distributions.kl_divergence(normal(mean, (log_variance / 2).exp()), normal(0, 1))
    post, penalty, terms = gaussian(pre)
    assert (terms["KL"].item(), penalty.item()) == (pytest.approx(wanted.sum().item() / 4, 1e-4), 0)
    assert not torch.equal(post, gaussian(pre)[0])


@pytest.mark.parametrize("fixed", [False, True])
def test_messages_end_at_their_first_zero_unless_fixed(fixed):
    torch.manual_seed(0)
    settings = ModelSettings(model="language", vocabulary=3, message_length=6, fixed_length=fixed)
    language, pre = Language(settings, 8), torch.randn(500, 8)
    said = language.speak(pre, noisy=True)
    assert torch.allclose(said.amax(2), said.sum(2))
    assert bool(said[..., 0].any()) != fixed
    assert (language.code(pre) > 0).all() or not fixed
    posts = language.expand(torch.tensor([[1, 2, 0, 1, 1, 1], [1, 2, 0, 2, 0, 2], [1] * 6]))
    assert torch.allclose(posts[0], posts[1], atol=1e-6)
    assert not torch.allclose(posts[0], posts[2], atol=1e-3)
    language(pre)[0].square().sum().backward()
    assert language.prompt[0].weight.grad.any()  # the gradient reaches the speaker


@pytest.mark.parametrize("model", ["vae", "language"])
def test_the_paper_preset(model):
    settings = ModelSettings(model=model, preset="paper")
    assert (settings.steps, settings.learning_rate, settings.batch_size) == (500_000, 1e-4, 64)
    assert settings == ModelSettings().switched(model, "paper")
    assert ModelSettings(steps=7).switched(model, "paper").steps == 7
    network, images = Autoencoder(settings, 3), torch.zeros((2, 64, 64, 3), dtype=torch.uint8)
    pre, latent, post = network.taps(images).values()
    assert [tap.shape[1] for tap in (pre, latent, post)] == [2048, 10, 2048]
    assert post.min() < 0 <= pre.min()
    assert network.draw(post).shape == (2, 3, 64, 64)


@pytest.mark.parametrize("model", ["vae", "tcvae", "language"])
def test_a_run_reports_and_survives_a_project_file(tmp_path, model):
    reports = []
    run = finish(runs.train_and_evaluate(BARS, tiny(model=model)), reports.append)
    preview = next(r.partial for r in reports if isinstance(r.partial, Preview))
    assert preview.originals.shape == preview.reconstructions.shape == (8, 32, 32, 1)
    assert any("Reconstruction" in report.curves for report in reports)
    found = run.evaluation
    assert {(row.source, row.tap) for row in found.readouts.rows} >= {
        ("pixels", "pixels"),
        *(
            (source, tap)
            for source in ("trained", "untrained")
            for tap in ("pre", "latent", "post")
        ),
    }
    assert ("hamming_edit" if model == "language" else "mig") in found.metrics.scores

    write_project(path := tmp_path / "a.cexp", {"other": Section({"kept": 1})})
    write_study(path, Study(BARS).with_run(run).with_run(run))
    (again,) = (study := read_study(path)).runs
    assert read_project(path)["other"].data == {"kept": 1}
    assert again.source is study.source
    assert again.source.identity() == BARS.identity()
    assert finish(runs.evaluate(replace(again, evaluation=None))).evaluation == found


def test_off_the_main_thread_a_process_gives_the_same_evaluation():
    run, results = finish(runs.train(BARS, TINY)), []
    thread = threading.Thread(target=lambda: results.append(finish(runs.evaluate(run))))
    thread.start()
    thread.join()
    assert results[0].evaluation == finish(runs.evaluate(run)).evaluation


def test_the_untrained_baseline_is_the_runs_own_start_and_images_may_be_on_disk(monkeypatch):
    first = finish(runs.train(BARS, tiny(learning_rate=1e-9, seed=3))).model
    for name, weight in fitting.untrained(first).weights.items():
        assert np.allclose(weight, first.weights[name], atol=1e-7)
    monkeypatch.setattr(fitting, "_IN_MEMORY", 0)
    assert finish(runs.train(BARS, tiny(learning_rate=1e-9, seed=3))).model.record == first.record


def test_too_few_images_are_refused_before_training():
    recipe = TINY.model_copy(update={"split": TINY.split.but({"training_fraction": 0.05})})
    with pytest.raises(InputError, match="only 2 of 48 images"):
        finish(runs.train(BARS, recipe))


def test_the_shipped_models_reach_their_targets_when_measured_again():
    vae, language = shipped().runs
    data, split = finish(runs.prepare(vae.source, vae.recipe.split))
    images = data.images(split.test[:500], 32)
    for run in (vae, language):
        measured = overlap(images, run.model.reconstruct(images))
        assert measured == pytest.approx(run.evaluation.overlap, abs=0.01)
        assert measured > 0.75
    post = vae.evaluation.readouts.find("post", 500)
    assert (vae.evaluation.overlap > 0.91, language.evaluation.overlap > 0.85) == (True, True)
    assert post.accuracy > 0.95
    assert language.evaluation.readouts.find("post", 500).accuracy > 0.75
    assert post.r2 > 0.88


@pytest.mark.parametrize(("model", "rate"), [("language", 0.5e-3), ("vae", 1e-3)])
def test_a_language_that_trains_twice_as_long_does_so_at_half_the_rate(model, rate, monkeypatch):
    def weights(**changes):
        return finish(runs.train(BARS, tiny(model=model, steps=8, **changes))).model.weights

    wanted = weights(learning_rate=rate)
    monkeypatch.setattr(fitting, "_FULL_RATE_STEPS", 4)
    assert all(np.array_equal(it, wanted[name]) for name, it in weights().items())


def test_noise_of_exactly_zero_leaves_a_message_finite(monkeypatch):
    language = Language(ModelSettings(model="language"), 8)
    monkeypatch.setattr(torch.Tensor, "uniform_", torch.Tensor.zero_)
    assert language.speak(torch.ones(2, 8), noisy=True).isfinite().all()


@pytest.mark.parametrize("vocabulary", [16, 512])
def test_a_steadied_speaker_tells_apart_images_that_are_mostly_alike(vocabulary):
    torch.manual_seed(0)
    settings, pre = ModelSettings(model="language", vocabulary=vocabulary), torch.rand(64, 32)
    steadied, first = (Language(settings, 32, version).code(20 + pre) for version in (2, 1))
    assert min(len(place.unique()) for place in steadied.T) >= 10
    assert len(first.unique(dim=0)) <= 2


def test_a_language_trains_on_batches_of_one():
    model = finish(runs.train(BARS, tiny(model="language", batch_size=1))).model
    assert all(np.isfinite(weight).all() for weight in model.weights.values())


def test_traversing_and_editing_a_message():
    vae, language = (run.model for run in shipped().runs)
    image = finish(Source().open()).images([30_000])
    code = vae.encode(image).latent[0]
    _, walked = finish(vary(vae, code, np.tile([-2, 0, 2], (10, 1))))
    assert walked.shape == (10, 3, 32, 32, 1)
    code[4] = 2
    assert np.abs(walked[4, 2] - vae.decode(code)[0].astype(int)).max() <= 1
    assert np.array_equal(language.decode([3, 5]), language.decode([3, 5, 0, 7]))
    assert not np.array_equal(language.decode([3, 5]), language.decode([4, 5]))
    with pytest.raises(InputError, match="tokens from 0 to 15"):
        language.decode([16])
    with pytest.raises(InputError, match="trained on grey images"):
        vae.encode(image.repeat(3, 3))


def test_the_example_opens_without_heavy_imports():
    code = """
import sys
from explorer.core.jobs import finish
from explorer.generalization import runs, study, sweep_scores as scores
example = study.shipped()
finish(runs.prepare(example.source, example.recipe.split))
assert scores.metric_against_score(example.rows, "mig", scores.Reading()).rho is not None
print(*{"torch", "scipy", "sklearn", "PySide6"} & set(sys.modules))
for run in example.runs:
    run.model.decode([1] * 10)
assert not {"torch._dynamo", "sympy"} & set(sys.modules)  # loading these stalls the window
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("\n", "")


@pytest.mark.parametrize("ground", [0, 255])
def test_overlap_is_of_the_figure_on_either_ground(ground):
    blank = np.full((1, 10, 12, 3), ground, np.uint8)
    square, half = blank.copy(), blank.copy()
    square[:, :4, :4] = half[:, :4, :2] = 255 - ground
    assert [overlap(square, each) for each in (square, half, blank)] == [1, 0.5, 0]
