import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.core.errors import InputError
from explorer.generalization.data import sprites
from explorer.generalization.data.dataset import Factor, from_image_set
from explorer.generalization.settings import SplitSettings
from explorer.generalization.splits import factor_grid, make_split, region_of, region_text
from tests.generalization import files

SPRITES = sprites.large()


def split(data=SPRITES, **settings):
    return make_split(data, SplitSettings(**settings))


def test_a_random_split_is_a_partition_and_fractions_nest():
    tenth = split()
    assert len(tenth.train) == 4608
    assert sorted([*tenth.train, *tenth.test]) == list(range(len(SPRITES)))
    assert set(split(training_fraction=0.05).train) < set(tenth.train)
    assert set(split(split_seed=1).train) != set(tenth.train)


def test_a_region_is_tested_whole_and_never_trained_on():
    parts = split(split="region", withhold="Shape = heart, x=33..42")
    shape, x = SPRITES.targets(np.arange(len(SPRITES)))[:, [0, 3]].T
    inside = (shape == 2) & (x >= 33)
    assert sorted(parts.test) == np.flatnonzero(inside).tolist()
    assert not inside[parts.train].any()
    grid = factor_grid(SPRITES, parts, 0, 3)
    assert np.argwhere(grid.trained == 0).tolist() == [[2, column] for column in range(9, 16)]
    assert (grid.tested == np.where(grid.trained, 0, grid.total)).all()


def test_extrapolation_withholds_an_end():
    assert split(split="extrapolation").region == {1: (4, 5)}
    parts = split(split="extrapolation", withhold="y=..25", training_fraction=1)
    assert set(SPRITES.indices[parts.test, 4]) == {0, 1, 2}
    assert SPRITES.indices[parts.train, 4].min() == 3


@pytest.mark.parametrize("kind", ["random", "region", "extrapolation"])
def test_a_unit_stays_on_one_side(kind):
    data = from_image_set(files.bars(units=True))
    parts = split(data, split=kind, training_fraction=0.5)
    assert len(parts.train) == 2 * len(set(data.units[parts.train]))
    assert not set(data.units[parts.train]) & set(data.units[parts.test])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"training_fraction": 1}, "no image is left to test on"),
        ({"split": "region", "withhold": "hue=1"}, "no factor 'hue'; choose from shape"),
        ({"split": "region", "withhold": "shape=star"}, "its values are square, ellipse, heart"),
        ({"split": "region", "withhold": "x=0..99"}, "covers every image"),
        ({"split": "extrapolation", "withhold": "scale=0.7"}, "one end of one factor"),
    ],
)
def test_refusals(settings, words):
    with pytest.raises(InputError, match=words):
        split(**settings)


_WORDS = st.lists(st.text("aA.,=# 1", max_size=3), min_size=2, max_size=3, unique=True)


@given(_WORDS, _WORDS, st.integers(0, 1))
def test_any_region_can_be_written(names, labels, first):
    factors = [Factor(name, "categorical", tuple(labels)) for name in names]
    region = {0: (first, 1), 1: (0, first)}
    settings = SplitSettings(split="region", withhold=region_text(factors, region))
    assert region_of(factors, settings) == region
