import re

import numpy as np
import pytest

from explorer.core.codes_file import read_codes
from explorer.core.errors import InputError
from explorer.core.formats import read_file
from explorer.core.jobs import finish
from explorer.core.notes import InputWarning, listening
from explorer.core.tables import Answers, UnclearError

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
        ({"messages": np.zeros((2, 2, 2))}, "each message is 2 × 2"),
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


GRID = np.indices((3, 4)).reshape(2, -1).T
CODES = GRID @ np.array([[1.5, 0, 0.25], [0, 1, 0.5]]) + 0.125


def _save(path, **arrays):
    import h5py
    import safetensors.numpy
    import torch

    if path.suffix == ".npz":
        np.savez(path, **arrays)
    elif path.suffix == ".safetensors":
        safetensors.numpy.save_file({k: np.ascontiguousarray(it) for k, it in arrays.items()}, path)
    elif path.suffix == ".pt":
        torch.save({name: torch.tensor(it) for name, it in arrays.items()}, path)
    elif path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file.create_group("run").update(arrays)
    else:
        for name, array in arrays.items():
            np.save(path := path.with_name(f"run_{name}.npy"), array)
    return path


@pytest.mark.parametrize("suffix", [".npz", ".safetensors", ".pt", ".h5", ".npy"])
@pytest.mark.parametrize("names", [("factors", "codes"), ("latents_classes", "mu"), ("y", "z")])
def test_every_kind_of_file_and_the_usual_names(tmp_path, suffix, names):
    path = _save(tmp_path / f"c{suffix}", **dict(zip(names, (GRID, CODES), strict=True)))
    codes = finish(read_file(path, None)).codes
    assert (codes.factors.tolist(), codes.codes.tolist()) == (GRID.tolist(), CODES.tolist())


def test_other_names_are_asked_for(tmp_path):
    path = _save(tmp_path / "c.npz", shape=GRID[:, 0], size=GRID[:, 1], acts=CODES)
    with pytest.raises(UnclearError, match=r"`shape`, `size` and `acts`.*--columns code=acts"):
        read_codes(path)
    codes = read_codes(path, Answers.of({"factor": "shape,size", "code": "acts"}))
    assert (codes.factor_names, codes.factors.tolist()) == (("shape", "size"), GRID.tolist())


def test_what_is_assumed_of_arrays_is_said(tmp_path):
    words = np.column_stack([np.array(["box", "disc", "star"])[GRID[:, 0]], GRID[:, 1]])
    maps = np.stack([CODES, CODES], 1)
    path = _save(tmp_path / "c.npz", labels=words, mu=maps, logvar=maps)
    with pytest.warns(InputWarning, match=r"`mu` as codes.*Not used: logvar.*2 × 3.*categorical"):
        codes = read_codes(path)
    assert (codes.factors.tolist(), codes.codes.shape) == (GRID.tolist(), (12, 6))
    assert codes.factor_kinds == ("categorical", "ordered")
    gridded = _save(path, factors=GRID.reshape(3, 4, 2), codes=CODES.reshape(3, 4, 3))
    assert read_codes(gridded).codes.tolist() == CODES.tolist()
    split = _save(path, y_train=GRID[:8], z_train=CODES[:8], y_test=GRID[8:], z_test=CODES[8:])
    assert read_codes(split).codes_test.tolist() == CODES[8:].tolist()


def test_a_torch_file_with_objects_is_not_run(tmp_path):
    import torch

    torch.save({"codes": torch.nn.Linear(1, 1)}, tmp_path / "c.pt")
    with pytest.raises(InputError, match="could run code"):
        read_codes(tmp_path / "c.pt")


@pytest.mark.parametrize("header", [",shape,size,z0,z1,z2", "shape,size,a,b,c"])
def test_a_table_with_words_for_a_factor(tmp_path, header):
    rows = [[n, "ABC"[a], b, *CODES[n]] for n, (a, b) in enumerate(GRID)]
    rows[0][1] = "\N{FULLWIDTH LATIN SMALL LETTER A}."  # which is still A
    (path := tmp_path / "c.csv").write_text(
        "\n".join([header, *(",".join(map(str, it)) for it in rows)])
    )
    codes = read_codes(path, Answers.of({"factor": ["shape", "size"]}))
    assert (codes.factors.tolist(), codes.codes.tolist()) == (GRID.tolist(), CODES.tolist())
    assert codes.factor_kinds == ("categorical", "ordered")


@pytest.mark.parametrize(
    ("size", "code", "expected", "noted"),
    [
        ("1.200", "0,5", 1200, False),
        ("1.200", "0.5", 1.2, False),
        ("1,200", "0.5", 1200, False),
        ("1,200", "0,5", 1.2, False),
        ("1.200.000", "5", 1_200_000, False),
        ("1.200", "5", 1.2, True),
    ],
)
def test_one_decimal_mark_holds_for_a_table_and_a_guess_is_noted(
    tmp_path, size, code, expected, noted
):
    path, notes = tmp_path / "codes.csv", []
    path.write_text(f"factor size;z0\n950;{code}\n{size};2\n700;3\n")
    with listening(notes.append):
        assert read_codes(path).factors[:, 0].tolist() == [950, expected, 700]
    assert any("point of 1.200 in line 3" in it for it in notes) == noted
