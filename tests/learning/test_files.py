import json
from dataclasses import replace

import numpy as np
import pytest

from explorer.core.dag import Drawing
from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.core.registry import Registry
from explorer.graphs import families
from explorer.learning import builtin, composition, function_library, task_file
from explorer.learning.document import LearningDocument
from explorer.learning.values import WholeNumbers
from tests.learning.tasks import hidden

NAMES = ["a", "b"]


@pytest.fixture
def saved(tmp_path):
    def save(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n2,2,0\n",
        "My examples\r\n\r\nA;B;Y\r\n0;1;2\r\n;;\r\n2,0;2,0;0,0\r\n",
        "y\tb\ta\n2\t1\t0\n0\t2\t2\n",
        ",a,b,y\n0,0,1,2\n1,2,2,0\n",
        "id,b,a,y,note\n7,1,0,2,checked\n8,2,2,0\n",
        "# comment\n 0 1 2\n2.0  2 0",
    ],
)
def test_examples_are_read_as_people_save_them(text, encoding, saved):
    rows = task_file.read_examples(saved(text, encoding=encoding), NAMES, WholeNumbers(3))
    assert rows.tolist() == [[0, 1, 2], [2, 2, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,2\n0,3,1\n", "line 2: b is 3, out of the range 0 to 2"),
        ("0,1,2\n0,1\n", "line 2 has 1 input where 2 are needed"),
        ("0,1,1.5\n", "line 1: y is '1.5', which is not a whole number"),
        ("a,b,y\n", "holds no examples"),
    ],
)
def test_bad_examples_are_named(text, cause, saved):
    with pytest.raises(InputError, match=cause):
        task_file.read_examples(saved(text), NAMES, WholeNumbers(3))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.json", '{"imp": [[1, 1], [0, 1]]}'),
        ("t.JSON", '{"library": {"imp": [[true, true], [false, true]]}, "examples": []}'),
        ("t.csv", "a,b,value,name,note\n1,1,1,imp,ok\n0,0,1,imp\n0,1,1,imp\n1,0,0,imp\n"),
        ("imp.csv", "1;1\n0;1\n"),
        ("imp.csv", ",0,1\n0,1,1\n1,0,1\n"),
        ("t.csv", "imp;FALSE;TRUE\n0,0;1;1\n1e0;0;1\n"),
        ("t.csv", "Implication\nimp,0,1\n0,1,1\n1,0,1\n"),
        ("t.csv", "Tables\nname,a,b,value\nimp,1,1,1\nimp,0,0,1\nimp,0,1,1\nimp,1,0,0\n"),
    ],
)
def test_tables_are_read_in_each_form(name, text, saved):
    assert finish(task_file.read_library(saved(text, name))).data() == {"imp": [[1, 1], [0, 1]]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("f,0,0,1\nf,0,1,1\nf,1,1,0\n", r"no line gives f\(1, 0\)"),
        ("f,0,1\nf,0,0\n", r"line 2: f\(0\) has two values"),
        ("f,0,1\nf,1,0,0\n", "line 2: f had 1 argument before"),
        ("0,1\n1,2\n", r"t\[1\]\[1\] is 2, out of the range"),
    ],
)
def test_bad_tables_are_named(text, cause, saved):
    with pytest.raises(InputError, match=cause):
        finish(task_file.read_library(saved(text)))


def test_a_task_with_shared_calls_survives_writing(tmp_path):
    library = builtin.registered("Latin squares")
    task, truth = hidden(families.pyramid(3), library, 10)
    task_file.write(replace(task, structure=truth), tmp_path / "t.json")
    back = task_file.read(tmp_path / "t.json")
    assert len(composition.calls(back.structure)) == 6
    assert (composition.predict(back.structure, back.library, back.x) == task.y).all()


@pytest.mark.parametrize("library", ["Figures", "Latin squares"])
def test_a_study_survives_json(library):
    document = LearningDocument(
        Drawing(families.tree(2)), builtin.registered(library), {"x1": 3}, drawn=4
    )
    back = LearningDocument.from_data(json.loads(json.dumps(document.data())))
    assert (back.dag, back.input_values, back.drawn) == (document.dag, document.input_values, 4)
    assert back.library.arities == document.library.arities


def test_a_large_table_has_a_fingerprint_that_survives_json_and_follows_its_cells():
    library = builtin.registered("Latin squares", 40)
    document = LearningDocument(Drawing(families.tree(2)), library)
    back = LearningDocument.from_data(json.loads(json.dumps(document.data())))
    changed = library.with_cell("A", (0, 0), library.tables["A"][0, 1])
    prints = [it.inputs_of("search") for it in (back, document, document.with_library(changed))]
    assert prints[0] == prints[1] != prints[2]


def test_a_registered_library_is_checked(monkeypatch):
    known = Registry()
    known.add_function_library("shift", lambda values=3: {"next": [*range(1, values), 0]})
    known.add_function_library("ragged", lambda: {"f": [[0, 1], [0]]})
    monkeypatch.setattr(builtin, "registry", lambda: known)
    assert builtin.registered("shift", 4).data() == {"next": [1, 2, 3, 0]}
    with pytest.raises(InputError, match=r"f\[1\] has 1 entry"):
        builtin.registered("ragged")


def test_a_plugins_tables_apply_beside_its_python_functions(monkeypatch):
    known = Registry()
    known.add_function_library("mixed", lambda: {"next": [1, 2, 0], "double": lambda a: 2 * a})
    for module in (builtin, function_library):
        monkeypatch.setattr(module, "registry", lambda: known)
    library = builtin.registered("mixed")
    assert [library.apply(name, [2]) for name in ("next", "double")] == [0, 4]


def test_numbers_as_numpy_saves_them(tmp_path):
    rows = [[0, 1, 1], [1, 0, 0]]
    np.savetxt(path := tmp_path / "examples.csv", rows, delimiter=",")
    assert task_file.read_examples(path, ["x0", "x1"], WholeNumbers(2)).tolist() == rows
