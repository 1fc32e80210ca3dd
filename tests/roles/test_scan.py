import hashlib

import pytest

from explorer.roles.task import WordError
from explorer.roles.tasks import scan

TASK = scan.task()


def test_it_is_the_official_set():
    lines = sorted(f"IN: {' '.join(a)} OUT: {' '.join(b)}" for a, b in TASK.outputs.items())
    assert len(lines) == 20_910
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    assert digest == "345bff3c25864652f326ba1960aa515d156b63f45067ea57268f71d7362a2440"


def test_the_split_is_a_seeded_partition():
    split = TASK.split(0)
    assert list(map(len, split)) == [16_728 - 1_045, 1_045, 4_182]
    assert {command for part in split for command in part} == set(TASK.outputs)
    assert split.test != TASK.split(1).test
    # Saved models rely on this order never changing.
    assert " ".join(split.test[0]) == "run around right after run right thrice"


def test_the_parser_takes_exactly_the_generated_commands():
    """Each prefix of a sample of commands, alone and with every word after it."""
    commands = list(TASK.outputs)[::23]
    prefixes = {command[:end] for command in commands for end in range(len(command) + 1)}
    for words in prefixes | {(*prefix, word) for prefix in prefixes for word in TASK.words}:
        try:
            taken = scan.parse(" ".join(words)) == words
        except WordError:
            taken = False
        assert taken == (words in TASK.outputs), words
    assert scan.parse("  Jump\tTWICE ") == ("jump", "twice")


@pytest.mark.parametrize(
    ("text", "position", "words"),
    [
        ("", 0, "is empty"),
        ("jump twcie", 1, "Word 2, “twcie”, is unknown. Did you mean “twice”?"),
        ("fly", 0, "“fly”, is unknown. Use walk, look"),
        ("twice jump", 0, "“twice”, cannot begin a command"),
        ("jump around twice", 2, "cannot follow “around”. Use left or right."),
        ("jump and", 2, "cannot end with “and”. Add walk, look, run, jump or turn."),
        ("turn", 1, "cannot end with “turn”"),
        ("run and run after run", 3, "Word 4, “after”, is a second connective"),
        ("run and run twice left", 4, "must end there"),
    ],
)
def test_a_refusal_names_the_place_and_the_cause(text, position, words):
    with pytest.raises(WordError) as refusal:
        scan.parse(text)
    assert words in str(refusal.value)
    assert refusal.value.position == position


def test_swaps_keep_a_command_grammatical():
    assert TASK.swaps(("jump", "twice"), 0) == ("look", "run", "walk")
    assert TASK.swaps(("turn", "left"), 1) == ("right",)


def test_paths():
    square = scan.trace(TASK.outputs["walk", "around", "left"])
    assert [pose[:2] for pose in square[::2]] == [(0, 0), (-1, 0), (-1, -1), (0, -1), (0, 0)]
    assert scan.trace(("I_TURN_RIGHT", "I_LOOK", "I_JUMP"))[-1] == (1, 0, 1, 0)


def test_each_action_knows_its_words():
    command = scan.parse("jump left twice after look")
    assert scan.sources_of(command) == [{3, 4}, {1, 3}, {0, 3}, {1, 2, 3}, {0, 2, 3}]
    assert all(scan.actions_of(each) == TASK.outputs[each] for each in list(TASK.outputs)[::17])
