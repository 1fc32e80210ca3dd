"""The edits that the start page offers."""

from typing import NamedTuple

from explorer.roles.task import Edit


class Example(NamedTuple):
    title: str
    summary: str
    original: str
    edited: str

    @property
    def edit(self) -> Edit:
        return Edit(tuple(self.original.split()), tuple(self.edited.split()))


EXAMPLES = {
    "roles-verb": Example(
        "Swap a verb",
        "Turn walking into jumping inside a trained network's encoding.",
        "walk around left and run right",
        "jump around left and run right",
    ),
    "roles-order": Example(
        "Reverse the order",
        "Change “and” to “after”, and see other words take new roles.",
        "run right and jump thrice",
        "run right after jump thrice",
    ),
    "roles-clause": Example(
        "Graft a clause",
        "Add bindings for words that the network never read.",
        "run twice",
        "run twice and run left twice",
    ),
}
