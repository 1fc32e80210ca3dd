import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from explorer import generalization
from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.core.registry import Registry
from explorer.generalization.evaluation import metrics
from explorer.generalization.evaluation.metrics import measure
from explorer.generalization.evaluation.results import Metrics, MetricSettings
from explorer.generalization.evaluation.samples import ended
from explorer.generalization.evaluation.topography import as_texts, cosine_distances, edit_distances

REFERENCE = json.loads(gzip.decompress(Path(__file__).with_name("reference.json.gz").read_bytes()))
TOLERANCE = {"mig": 1e-6, "irs": 1e-6, "sap_continuous": 1e-6, "sap_discrete": 0.01}
FAST = MetricSettings(trees=10)
GRID = np.indices((3, 4, 5)).reshape(3, -1).T


@pytest.mark.parametrize("case", REFERENCE["cases"], ids=lambda case: case["name"])
def test_codes_match_the_reference(case):
    settings = MetricSettings() if "dci_completeness" in case["expected"] else FAST
    factors, codes = np.array(case["factors_train"]), np.array(case["codes_train"])
    test = np.array(case["factors_test"]), np.array(case["codes_test"])
    found = finish(measure(factors, settings, codes=codes, test=test))
    for key, value in case["expected"].items():
        assert found.scores[key] == pytest.approx(value, abs=TOLERANCE.get(key, 0.03)), key
    known = case["intermediate"]
    shares = np.array(known["mutual_info"]) / known["factor_entropy"]
    assert np.allclose(found.tables["mig"].values, shares, atol=1e-6)
    if "dci_importance" in known:
        assert np.allclose(found.tables["dci"].values, known["dci_importance"], atol=0.03)
    assert Metrics.checked(json.loads(found.model_dump_json())) == found


@pytest.mark.parametrize("case", REFERENCE["topsim_cases"], ids=lambda case: case["name"])
def test_messages_match_the_reference(case):
    found = finish(measure(np.array(case["factors"]), FAST, messages=np.array(case["messages"])))
    assert found.scores == pytest.approx(case["expected"], abs=1e-9)


def test_the_control_of_messages_is_their_score_on_shuffled_factors():
    found = finish(measure(GRID, FAST, messages=GRID + 1))
    shuffled = np.random.default_rng(FAST.seed).permutation(GRID)
    assert found.shuffled == pytest.approx(
        finish(measure(shuffled, FAST, messages=GRID + 1)).scores
    )
    assert abs(found.shuffled["hamming_edit"]) < 0.1 < 0.7 < found.scores["hamming_edit"]


def test_edit_distance_is_that_of_the_plain_recurrence():
    def plain(a, b):
        if not a or not b:
            return len(a) + len(b)
        swap = plain(a[1:], b[1:]) + (a[0] != b[0])
        return min(plain(a[1:], b) + 1, plain(a, b[1:]) + 1, swap)

    first, second = map(ended, np.random.default_rng(0).integers(0, 5, (2, 200, 5)))
    expected = [plain([*a[a > 0]], [*b[b > 0]]) for a, b in zip(first, second, strict=True)]
    assert edit_distances(*np.split(as_texts(np.vstack([first, second])), 2)).tolist() == expected


def test_a_row_of_zeros_has_a_cosine_distance():
    first, second = np.array([[0.0, 0], [0, 0]]), np.array([[0.0, 0], [1, 2]])
    assert cosine_distances(first, second).tolist() == [0, 1]


def test_samples_are_announced_and_close():
    messages = GRID + 1
    messages[::4, 0] = 1
    whole = finish(measure(GRID, FAST, messages=messages))
    found = finish(
        measure(GRID, FAST.but({"pairs": 1000, "rows": 30}), codes=GRID, messages=messages)
    )
    assert found.scores["hamming_edit"] == pytest.approx(whole.scores["hamming_edit"], abs=0.05)
    assert "1,000 of the 1,770 pairs" in " ".join(found.notes)
    assert "30 of 40 rows" in " ".join(found.notes)


def test_constant_codes_score_nothing_and_empty_messages_are_undefined():
    found = finish(measure(GRID, FAST, codes=np.full((60, 2), 0.1), messages=np.zeros((60, 3))))
    for key in ("mig", "irs", "sap_continuous", "sap_discrete", "dci_disentanglement"):
        assert found.scores[key] == pytest.approx(0, abs=1e-9)
    assert found.scores["hamming_edit"] is None
    assert "2 of 2 codes never change." in found.notes


def test_a_factor_with_one_value_is_left_out_and_a_continuous_one_is_binned():
    smooth = np.random.default_rng(0).random(90)
    factors = np.column_stack([np.ones(90), smooth])
    found = finish(measure(factors, FAST, codes=smooth[:, None], names=["colour", "x"]))
    assert (found.scores["mig"], found.scores["sap_continuous"]) == pytest.approx((1, 1))
    assert found.scores["dci_disentanglement"] is None
    assert found.notes[:2] == (
        "colour has one value, and is left out.",
        "x is continuous, and is cut into 20 bins.",
    )


@pytest.mark.parametrize("scale", [1e-200, 1e25])
def test_codes_of_extreme_size_are_measured(scale):
    found = finish(measure(GRID, FAST, codes=GRID * scale))
    assert found.scores["mig"] == pytest.approx(1)


def test_wide_codes_keep_the_informative_ones():
    codes = np.random.default_rng(0).normal(size=(300, 70))
    codes[:, 69] = factor = np.arange(300) % 2
    found = finish(measure(factor, FAST, codes=codes))
    assert found.tables["dci"].values[69][0] == pytest.approx(1)


@pytest.mark.parametrize(
    ("factors", "codes", "message"),
    [
        (GRID, np.where(GRID == 4, np.nan, GRID), "nan in row 4, column 2"),
        (GRID, GRID[:9], "9 rows"),
        (GRID[:3], GRID[:3], "at least 6 rows"),
        (GRID * 0, GRID, "every factor has one value"),
    ],
)
def test_refusals(factors, codes, message):
    with pytest.raises(InputError, match=message):
        finish(measure(factors, FAST, codes=codes))


def test_each_plugin_metric_fails_alone(monkeypatch):
    plugged = Registry()
    plugged.add_metric("broken", lambda factors, codes: 1 / 0)
    plugged.add_metric("undefined", lambda factors, codes: np.nan)
    plugged.add_metric("width", lambda factors, codes: codes.shape[1])
    monkeypatch.setattr(metrics, "registry", lambda: plugged)
    found = finish(measure(GRID, FAST, messages=GRID + 1))
    assert found.plugins == {"broken": None, "undefined": None, "width": 3}
    assert "broken failed: Unexpected ZeroDivisionError" in found.notes[0]


@pytest.mark.parametrize("name", ["MIG", "mig"])
def test_a_plugin_metric_with_a_built_in_name_is_reported_beside_it(monkeypatch, name):
    generalization.register(plugged := Registry())
    plugged.add_metric(name, lambda factors, codes: 7)
    monkeypatch.setattr(metrics, "registry", lambda: plugged)
    found = finish(measure(GRID, FAST, codes=GRID * 0.5))
    assert (found.plugins, found.scores["mig"]) == ({name: 7}, pytest.approx(1))
