from explorer.groups.group_file import parse
from explorer.groups.scenes.examples import EXAMPLES


def test_a_scene_is_described_by_what_counts():
    assert EXAMPLES["turn-only"].scene.described() == {
        "Object": "The letter P",
        "r": "Rotate, of order 4",
        "h": "Mirror",
        "N₁": "r",
        "N₂": "e",
        "G alone": "h",
    }
    assert EXAMPLES["ambiguous"].scene.figure.described() == "The sentence a, a a | a, a a"


def test_a_group_is_described_in_cycles():
    file = parse({"degree": 4, "subgroups": [[[1, 0, 2, 3], "(3,4)"], []]}, "mine")
    assert file.described(20) == {"Points": "4", "N₁": "(1,2); (3,4)", "N₂": "()"}
    assert file.described(8)["N₁"] == "(1,2); (…"
