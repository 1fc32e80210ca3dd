import itertools
import json

import pytest

ADD = [[(a + b) % 5 for b in range(5)] for a in range(5)]
SUB = [[(a - b) % 5 for b in range(5)] for a in range(5)]
TASK = {
    "library": {"add": ADD, "sub": SUB, "square": [a * a % 5 for a in range(5)]},
    "examples": [
        {"x": [a, b, c], "y": ((a - b) ** 2 - c) % 5}
        for a, b, c in list(itertools.product(range(5), repeat=3))[::7]
    ],
    "queries": [[4, 1, 2], [0, 2, 1]],
}


@pytest.fixture
def task(tmp_path):
    def write(name="task.json", **changes):
        (tmp_path / name).write_text(json.dumps(TASK | changes))
        return tmp_path / name

    return write


@pytest.mark.parametrize("structure", [None, "?(?(?(x0,x1)),x2)", "sub(?(?(x0, x1)), x2)"])
def test_learns_with_and_without_the_structure(structure, cli, task):
    outcome = cli("compose", task(structure=structure), "--json")
    (record,) = outcome.records
    assert outcome.status == 0
    assert record.keys() == {"file", "expression", "calls", "predictions", "verdict"}
    assert record["expression"].replace("x1,x0", "x0,x1") == "sub(square(sub(x0,x1)),x2)"
    assert (record["calls"], record["predictions"]) == (3, [2, 3])


def test_prints_for_a_person(cli, task):
    assert "[4, 1, 2] → 2" in cli("compose", task()).out


def test_a_large_penalty_prefers_a_short_answer_and_says_that_it_errs(cli, task):
    outcome = cli("compose", task(), "--penalty", 20, "--json")
    assert outcome.records[0]["calls"] == 0
    assert "wrong" in outcome.err


def with_example(x, y):
    return {"examples": [*TASK["examples"], {"x": x, "y": y}]}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (with_example([0, 0, 0], 1), "examples 1 and 19 contradict"),
        (with_example([0, 5, 0], 1), "example 19: x1 is 5, out of the range 0 to 4"),
        (with_example([0, 1, 0], -1), "example 19: y is -1, out of the range"),
        (with_example([0, 1, 0], None), "example 19: y is None"),
        (with_example([0, 1], 1), "example 19 has 2 inputs where 3 are needed"),
        ({"queries": [[1, 2, 3, 4]]}, "query 1 has 4 inputs"),
        ({"structure": "add(x0)"}, "add takes 2 arguments, but its node gives it 1"),
        ({"structure": "?(x0,x1,x2)"}, "node v1 has 3 arguments"),
        ({"structure": "?(x0,x3)"}, "x3 is not an input"),
        ({"structure": "mul(x0,x1)"}, "no function named mul"),
        ({"structure": "?(x0,"}, "structure: line 1, column 6"),
        ({"library": {"add": ADD, "not": [1, 0]}}, "not has 2 entries"),
        ({"library": {"f": [[0, 1], [1, 2]]}}, "f[1][1] is 2"),
        ({"library": {}}, "at least one function"),
        ({"examples": []}, "no examples"),
        ({"examples": [[0, 1]]}, "example 1 must have the form"),
    ],
)
def test_bad_input_is_named_and_other_files_still_run(changes, cause, cli, task):
    outcome = cli("compose", task("bad.json", **changes), task(), "--json")
    assert outcome.status == 2
    assert cause in outcome.records[0]["error"]
    assert "bad.json" in outcome.err
    assert outcome.records[1]["calls"] == 3


def test_noisy_accepts_a_contradiction(cli, task):
    file = task(structure="?(?(?(x0,x1)),x2)", **with_example([0, 0, 0], 1))
    assert cli("compose", file, "--noisy", "--json").records[0]["predictions"] == [2, 3]
