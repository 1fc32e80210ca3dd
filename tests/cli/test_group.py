import json

import pytest

SQUARE = {"degree": 4, "subgroups": [["(1,2,3,4)"], ["(1,3)"]]}
GRID = {"degree": 4, "subgroups": [["(1,3)(2,4)"], ["(1,2)(3,4)"]]}


@pytest.fixture
def file(tmp_path):
    def write(data, name="group.json"):
        (tmp_path / name).write_text(json.dumps(data))
        return tmp_path / name

    return write


def test_json_keys(cli, file):
    path = file(SQUARE)
    outcome = cli("group", path, "--json")
    conjugation = {"element": [2, 1, 0, 3], "by": [1, 2, 3, 0], "result": [0, 3, 2, 1]}
    assert outcome.status == 0
    assert outcome.records == [
        {
            "file": str(path),
            "compositional": False,
            "order": 8,
            "subgroup_orders": [4, 2],
            "product_size": 8,
            "A1": True,
            "A2": [True, False],
            "A3": [True],
            "orbits": [[0, 1, 2, 3]],
            "witnesses": {
                "A2": [{"subgroup": 1, **conjugation}],
                "B1": {"subgroup": 1, "points": [0, 2]},
            },
            "B1": False,
        }
    ]


def test_b2_needs_phi(cli, file):
    good = file({**GRID, "phi": [["l", 0], ["l", 1], ["r", 0], ["r", 1]]}, "good.json")
    bad = file({**GRID, "phi": [[0, 0], [0, 1], [1, 1], [1, 0]]}, "bad.json")
    first, second = cli("group", good, bad, "--json").records
    assert (first["compositional"], first["B2"], first["witnesses"]) == (True, True, {})
    assert (second["B2"], second["witnesses"]["B2"]["points"]) == (False, [0, 2])


def test_text_gives_witnesses_in_cycles(cli, file):
    text = cli("group", file(SQUARE)).out
    assert "Not compositional. A2 fails." in text
    assert "gives (2,4), which is not in N₂" in text


def test_a_subgroup_outside_g_does_not_stop_other_files(cli, file):
    outside = file({**SQUARE, "generators": ["(1,2,3,4)"]}, "outside.json")
    outcome = cli("group", outside, file(GRID), "--json")
    assert outcome.status == 2
    assert outcome.err.startswith(f"{outside}: subgroup 2, generator 1: (1,3) is not in the group")
    assert [record.get("order") for record in outcome.records] == [None, 4]


def test_undecided_is_null(cli, file):
    cycle = [*range(1, 2000), 0]
    path = file({"degree": 2000, "subgroups": [[cycle, "(1,2)"]]})
    [record] = cli("group", path, "--json", "--timeout", 0.05).records
    assert [record[key] for key in ("compositional", "order", "A1")] == [None] * 3
    assert "A1 is undecided" in cli("group", path, "--timeout", 0.05).out
