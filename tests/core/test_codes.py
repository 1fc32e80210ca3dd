import re

import numpy as np
import pytest

from explorer.core.codes import read_codes
from explorer.core.errors import InputError

GOOD = {"factors": [[0, 1], [1, 1]], "codes": [0.5, 1.5]}


@pytest.fixture
def read(tmp_path):
    def call(**changes):
        arrays = {name: value for name, value in (GOOD | changes).items() if value is not None}
        np.savez(tmp_path / "codes.npz", **arrays)
        return read_codes(tmp_path / "codes.npz")

    return call


def test_what_is_optional(read):
    plain = read(metadata=np.array([{}]))
    assert (plain.codes.shape, plain.factor_names) == ((2, 1), ("factor 1", "factor 2"))
    assert plain.factor_kinds is plain.messages is plain.codes_test is None
    full = read(
        codes=None,
        messages=[[1.0, 0.0], [2.0, 3.0]],
        factor_names=[b"hue", b" size"],
        factor_kinds=["Cyclic ", "ordered"],
    )
    assert (full.factor_names, full.factor_kinds) == (("hue", "size"), ("cyclic", "ordered"))
    assert full.messages.dtype == np.int64


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"factors": None}, "`factors` is missing"),
        ({"codes": None}, "`codes` is missing"),
        ({"codes": [1, 2, 3]}, "`factors` has 2 rows, and `codes` has 3"),
        ({"codes": [[0, 1], [np.nan, 0]]}, "`codes[1, 0]` is not a finite number"),
        ({"codes": np.zeros((2, 2, 2))}, "its shape is (2, 2, 2)"),
        ({"codes": np.zeros((2, 0))}, "its shape is (2, 0)"),
        ({"codes": ["a", "b"]}, "must hold real numbers"),
        ({"codes": np.array([{}, {}])}, "holds Python objects"),
        ({"messages": [[1], [-1]]}, "`messages[1, 0]` is not a symbol"),
        ({"codes_test": [1.0]}, "must both be there"),
        ({"codes_test": [1.0], "factors_test": [1]}, "has 2 columns, and `factors_test` has 1"),
        ({"factor_names": ["one"]}, "must hold 2 strings"),
        ({"factor_kinds": ["cyclic", "round"]}, "`factor_kinds[1]` is 'round'"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, changes, message):
    with pytest.raises(InputError, match=r"codes\.npz: .*" + re.escape(message)):
        read(**changes)
