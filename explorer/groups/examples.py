"""The scenes that ship. They state generators only; every verdict is computed."""

from typing import NamedTuple

from explorer.groups.scene import Scene


class Example(NamedTuple):
    title: str
    question: str
    scene: Scene


EXAMPLES = {
    "turn-and-mirror": Example(
        "P: turn and mirror",
        "Are turning and mirroring two separate things to know about a letter?",
        Scene(components=(("r",), ("h",))),
    ),
    "turn-only": Example(
        "P: turns alone",
        "G can also mirror the letter. Can the turns account for all that it does?",
        Scene(components=(("r",), ()), others=("h",)),
    ),
    "two-mirrors": Example(
        "P: turn and two mirrors",
        "The second component mirrors along both axes. What do two mirrors in a row do?",
        Scene(components=(("r",), ("h", "r²h"))),
    ),
    "half-turn": Example(
        "P: half turn and mirror",
        "With quarter turns left out, does the order of turning and mirroring still matter?",
        Scene(components=(("r²",), ("h",))),
    ),
    "symmetric-letter": Example(
        "E: half turn and mirror",
        "The same group as for P, on a letter with a symmetry. Can you tell which move was made?",
        Scene(letter="E", components=(("r²",), ("h",))),
    ),
    "own-frame": Example(
        "P: turn and own-frame flip",
        "The mirror's axis turns with the letter. Does that set the two moves apart?",
        Scene(components=(("r",), ("f",))),
    ),
    "colour-dihedral": Example(
        "Colour × dihedral",
        "One component changes the colour, and the other turns and mirrors.",
        Scene(components=(("c",), ("r", "h"))),
    ),
}
