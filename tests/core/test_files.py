import io
import json
import zipfile

import numpy as np
import pytest
from numpy.lib import format as npy

from explorer import api
from explorer.core.arrays import read_arrays
from explorer.core.atomic import replacing
from explorer.core.errors import InputError
from explorer.core.project import Section, read_project, write_project
from explorer.core.tables import read_rows, write_rows
from explorer.core.text import decode, parse_json, read_text


def test_a_project_round_trips_byte_for_byte(tmp_path):
    weights = np.arange(6, dtype=np.float32).reshape(2, 3).T
    write_project(tmp_path / "a.cexp", {"one": Section({"é": [1]}, {"model": {"w": weights}})})
    sections = read_project(tmp_path / "a.cexp")
    assert sections["one"].data == {"é": [1]}
    assert np.array_equal(sections["one"].tensors["model"]["w"], weights)
    write_project(tmp_path / "b.cexp", sections)
    assert (tmp_path / "a.cexp").read_bytes() == (tmp_path / "b.cexp").read_bytes()


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"other": ""}, "holds no project.json"),
        ({"project.json": "[]"}, "lacks its format_version"),
        ({"project.json": '{"format_version": 99}'}, "format 99 by a newer release"),
        (
            {
                "project.json": json.dumps({"format_version": 1, "sections": {"a": {}}}),
                "a/m.safetensors": "x",
            },
            "a/m.safetensors is damaged",
        ),
    ],
)
def test_bad_projects(tmp_path, members, complaint):
    with zipfile.ZipFile(tmp_path / "p.cexp", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    with pytest.raises(InputError, match=complaint):
        read_project(tmp_path / "p.cexp")


def test_any_damaged_byte_is_refused_or_harmless(tmp_path):
    path = tmp_path / "p.cexp"
    write_project(path, {"a": Section({"k": 1}, {"m": {"w": np.ones(2)}})})
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x5A]) + whole[at + 1 :])
        try:
            section = read_project(path)["a"]
        except InputError:
            continue
        assert (section.data, section.tensors["m"]["w"].tolist()) == ({"k": 1}, [1, 1]), at


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    def fill_the_disk():
        with replacing(tmp_path / "f") as stream:
            stream.write(b"half")
            raise OSError(28, "No space left on device")

    (tmp_path / "f").write_text("old")
    with pytest.raises(InputError, match="f: No space left"):
        fill_the_disk()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("f", "old")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_line_ends(encoding):
    assert decode("a€\r\nb\rc\n".encode(encoding)) == "a€\nb\nc\n"


def test_what_is_not_text(tmp_path):
    (tmp_path / "f").write_bytes(b"PK\x03\x04\0\0")
    for name, complaint in (("f", "binary"), ("absent", "absent: No such file"), (".", "")):
        with pytest.raises(InputError, match=complaint or str(tmp_path.name)):
            read_text(tmp_path / name)


def test_formulas_stay_text_in_a_table(tmp_path):
    write_rows(tmp_path / "t.csv", [("=1+1", -2.5, "@x", "'=y")])
    text = (tmp_path / "t.csv").read_text()
    assert text == "'=1+1,-2.5,'@x,''=y\n"
    assert read_rows(text)[0].cells == ["=1+1", "-2.5", "@x", "'=y"]


def test_a_spreadsheet_error_is_no_comment():
    assert [row.cells for row in read_rows("# note\n#DIV/0!,1\n#N/A,2")] == [
        ["#DIV/0!", "1"],
        ["#N/A", "2"],
    ]


def test_arrays_are_judged_by_their_headers(tmp_path):
    np.savez(tmp_path / "a.npz", good=np.arange(3), pickled=np.array([{}]))
    assert read_arrays(tmp_path / "a.npz", ["good", "absent"])["good"].tolist() == [0, 1, 2]
    with pytest.raises(InputError, match="pickled holds Python objects"):
        read_arrays(tmp_path / "a.npz")
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**9,)})
    (tmp_path / "huge.npy").write_bytes(header.getvalue())
    with pytest.raises(InputError, match="8,000,000,000 bytes of arrays is over the limit"):
        read_arrays(tmp_path / "huge.npy")
    (tmp_path / "text.npz").write_text("hello there")
    with pytest.raises(InputError, match="not a NumPy file"):
        read_arrays(tmp_path / "text.npz")


def test_half_a_surrogate_pair_becomes_a_replacement_character():
    spelt = r'["\ud83d", "\ud83d\ude00", "\\ud83d", "a\uDE00"]'
    assert parse_json(spelt) == ["\ufffd", "😀", r"\ud83d", "a\ufffd"]


def test_a_script_learns_before_training_that_it_cannot_save(tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.generalization.runs.train_and_evaluate", pytest.fail)
    with pytest.raises(InputError, match="absent"):
        api.train_autoencoder(out=tmp_path / "absent" / "p.cexp")
