"""What the start page offers."""

from typing import NamedTuple

from explorer.roles.chain import Chain


class ChainExample(NamedTuple):
    title: str
    summary: str
    commands: tuple[str, ...]
    view: str = "surgery"

    @property
    def chain(self) -> Chain:
        return Chain.through(*(tuple(command.split()) for command in self.commands))


EXAMPLES = {
    "roles-verb": ChainExample(
        "Swap a verb",
        "Turn walking into jumping inside a trained network's encoding.",
        ("walk around left and run right", "jump around left and run right"),
    ),
    "roles-chain": ChainExample(
        "Edit in four steps",
        "Change one binding after another, and decode each result.",
        (
            "run left twice after jump opposite right thrice",
            "look left twice after jump opposite right thrice",
            "look left twice after walk opposite right thrice",
            "look right twice after walk opposite right thrice",
            "look right twice after walk around right thrice",
        ),
    ),
    "roles-compare": ChainExample(
        "Compare role schemes",
        "Does the network use positions, trees, or roles of its own?",
        ("run right and jump thrice", "run right after jump thrice"),
        "compare",
    ),
}

LANGUAGE_EXAMPLE = "roles-language"
