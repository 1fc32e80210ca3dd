import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeCV

from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.generalization.evaluation import heads
from explorer.generalization.evaluation.codes_file import factors_of
from explorer.generalization.evaluation.readouts import Features, read_out
from explorer.generalization.evaluation.results import Readouts, ReadoutSettings

FACTORS = factors_of(["shape", "size", "turn"], ["categorical", "ordered", "cyclic"])
VALUES = np.random.default_rng(0).integers(0, (3, 5, 8), (300, 3))


def read(features, values=VALUES, tokens=False, **changes):
    tap = Features("trained", "latent", features[:200], features[200:], tokens)
    settings = ReadoutSettings(labels="150").but(changes)
    return finish(read_out([tap], values[:200], values[200:], FACTORS, settings))


@pytest.mark.parametrize("width", [70, 300])
def test_ridge_is_scikit_learns(width):
    random = np.random.default_rng(1)
    x = random.normal(size=(140, 5)) @ random.normal(size=(5, width))
    y = x[:100, :1] + random.normal(size=(100, 1))
    x += random.normal(size=x.shape)
    scaled = x / np.sqrt(x[:100].var(axis=0).sum())
    expected = RidgeCV(heads._RIDGE).fit(scaled[:100], y[:, 0]).predict(scaled[100:])
    assert np.allclose(heads.ridge(heads.Axes(x[:100], x[100:]), y)[:, 0], expected, atol=1e-6)


def test_logistic_regression_is_scikit_learns(monkeypatch):
    monkeypatch.setattr(heads, "_LOGISTIC", np.array([0.1]))
    random = np.random.default_rng(1)
    y = random.integers(0, 4, 500)
    x = random.normal(size=(4, 200))[y] + 5 * random.normal(size=(500, 200))
    scaled = x / np.sqrt(x[:100].var(axis=0).sum())
    expected = LogisticRegression(C=10, tol=1e-8).fit(scaled[:100], y[:100]).predict(scaled[100:])
    assert np.mean(finish(heads.logistic(heads.Axes(x[:100], x[100:]), y[:100])) == expected) > 0.98


def test_perfect_features_are_read_and_noise_is_not():
    turn = VALUES[:, 2] * np.pi / 4
    found = read(
        np.column_stack([np.eye(3)[VALUES[:, 0]], VALUES[:, 1], np.cos(turn), np.sin(turn)])
    )
    assert [row.head for row in found.rows] == ["linear", "boosted"]
    assert all(min(row.scores) > 0.99 for row in found.rows)
    assert Readouts.checked(json.loads(found.model_dump_json())) == found
    for row in read(np.random.default_rng(1).normal(size=(300, 400))).rows:
        assert row.accuracy < 0.5
        assert row.r2 < 0.05


def test_shuffled_tokens_are_only_linear_once_they_are_one_hot():
    found = read(np.array([4, 8, 1, 7, 3, 6, 2, 5])[VALUES], tokens=True, heads="linear")
    assert found.find("latent", 150).r2 < 0.3
    assert found.find("one-hot", 150).mean > 0.99


def test_constant_features_and_factors_and_too_few_labels_are_defined():
    found = read(np.ones((300, 4)), VALUES * [1, 0, 1], labels="500")
    assert found.counts == [200]
    for row in found.rows:
        assert row.scores[1] is None
        assert row.scores[2] == pytest.approx(found.chance[2], abs=0.02)
    assert len(found.notes) == 3


def test_one_hopeless_factor_does_not_drown_the_others():
    values = VALUES.copy()
    values[200:, 1] = 20 + VALUES[200:, 1] % 2
    turn = values[:, 2] * np.pi / 4
    features = np.column_stack([np.eye(3)[values[:, 0]], np.cos(turn), np.sin(turn)])
    found = read(features, values, heads="linear")
    assert found.rows[0].scores[1] < -100
    assert found.rows[0].mean == pytest.approx(2 / 3, abs=0.01)
    assert "R² of size is harsh" in found.notes[0]


def test_refusals():
    with pytest.raises(InputError, match="at latent hold nan in row 0, column 0"):
        read(np.full((300, 2), np.nan))
    with pytest.raises(InputError, match="from 5 to 5000 labels"):
        read(VALUES, labels="2, 100")
    with pytest.raises(InputError, match="call it ordered"):
        read(VALUES, np.random.default_rng(0).random((300, 3)))
