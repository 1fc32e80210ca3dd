import random

import pytest

from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.groups.analysis import GroupSettings
from explorer.groups.examples import EXAMPLES
from explorer.groups.exhibit import exhibit
from explorer.groups.letters import LETTERS, is_symmetric
from explorer.groups.scene import Scene, Transformation


def shown(scene):
    return finish(exhibit(EXAMPLES[scene].scene if scene in EXAMPLES else scene, GroupSettings()))


def names(tiles):
    return [tile.name for tile in tiles]


@pytest.mark.parametrize(
    ("name", "verdicts", "condition", "words"),
    [
        ("turn-only", "FTTTF", "A1", "h is never reached"),
        ("two-mirrors", "TTFFF", "A3", "r² is in both N₁ and N₂"),
        ("two-mirrors", "TTFFF", "B2", "reach P, with the coordinates (P, P) and (r²·P, r²·P)"),
        ("turn-and-mirror", "TFTTF", "A2", "applying h from N₂ and redoing r gives r²h"),
        ("half-turn", "TTTTT", "A1", "all 4 elements"),
        ("symmetric-letter", "TTTFT", "B1", "Both N₁ and N₂ can take E to h·E"),
        ("own-frame", "TTTTT", "A1", "all 8 elements"),
        ("colour-dihedral", "TTTTT", "A1", "all 24 elements"),
    ],
)
def test_examples(name, verdicts, condition, words):
    findings = shown(name).findings
    assert "".join("FT"[each.statement.holds] for each in findings.values()) == verdicts
    assert words in findings[condition].statement.sentence


def test_the_grid_marks_repeats_and_missing_elements():
    grid = shown("two-mirrors").grid
    cells = [cell for line in grid.cells for cell in line]
    assert (len(cells), grid.repeats, grid.missing) == (16, 8, [])
    assert {cell.times for cell in cells} == {2}
    assert len({cell.tile.name for cell in cells if not cell.is_repeat}) == 8
    assert sum(cell.is_repeat for cell in cells) == 8
    assert names(shown("turn-only").grid.missing) == ["h", "rh", "r²h", "r³h"]


def test_a_conjugation_is_drawn_step_by_step():
    witness = shown("turn-and-mirror").findings["A2"].witness
    assert (names(witness.path), witness.moves) == (["e", "r³", "rh", "r²h"], ("r⁻¹", "h", "r"))


def test_orbits_of_a_symmetric_letter_meet_in_its_mirror_image():
    first, second = shown("symmetric-letter").orbits(0)
    assert (names(first.tiles), names(second.tiles)) == (["e", "r²"], ["e", "h"])
    assert first.shared == second.shared == {first.tiles[1].twin}


def test_overlap_is_cumulative():
    finding = shown(Scene(components=(("r²",), ("h",), ("r²h",)))).findings["A3"]
    assert finding.statement.sentence.startswith("r²h is in both N₁N₂ and N₃")


def test_a_move_that_leaves_the_letter_unchanged_fails_b2():
    statement = shown(EXAMPLES["half-turn"].scene.with_letter("n")).findings["B2"].statement
    assert statement.sentence == "N₁ takes N to r²·N, and they cannot be told apart."


def test_rotations_of_any_order_are_exact():
    turn = Transformation(symbol="t", kind="rotate", order=12)
    result = shown(Scene(transformations=(turn,), components=(("t³",), ("t⁴",))))
    assert result.overall.holds
    assert result.bars[0].amount == "12"


@pytest.mark.parametrize(
    ("signs", "letters"), [((-1, 1), "AHIMOTUVWXY"), ((1, -1), "CDEHIKOX"), ((-1, -1), "HINOSXZ")]
)
def test_letter_symmetries(signs, letters):
    assert "".join(letter for letter in LETTERS if is_symmetric(letter, *signs)) == letters


def test_any_edit_gives_a_consistent_picture():
    draw = random.Random(0)
    for _ in range(40):
        scene = Scene(components=((), ())).with_letter(draw.choice("PENHA"))
        for _ in range(draw.randint(0, 5)):
            word = draw.choice(["r", "r²", "h", "r²h", "f", "c"])
            scene = scene.toggled(word, draw.choice([0, 1, 2, None]))
        result = shown(scene)
        holds = {name: each.statement.holds for name, each in result.findings.items()}
        assert None not in holds.values()
        assert Scene.checked(scene.model_dump(mode="json")) == scene
        if grid := result.grid:
            assert (holds["A1"], holds["A3"]) == (not grid.missing, not grid.repeats)
            cells = (cell.tile for line in grid.cells for cell in line)
            for tile in (*cells, *grid.missing):
                assert tile.pose == scene.pose_of("" if tile.name == "e" else tile.name)


@pytest.mark.parametrize("word", ["", "x", "r2", "²"])
def test_an_unknown_word_is_refused(word):
    with pytest.raises(InputError, match="is not a word in c, f, h, r"):
        Scene.checked({"components": [["r"], [word]]})
