"""The Groups workspace."""

from explorer.core.registry import Registry

_CARDS = {
    "turn-and-mirror": (
        "Turn and mirror a P",
        "Every pose is reached once, yet the two moves are entangled.",
    ),
    "two-mirrors": ("Overlapping subgroups", "Two mirrors make a half turn, so products repeat."),
    "colour-dihedral": ("Colour × dihedral", "Colour and pose split cleanly: a direct product."),
}


def register(registry: Registry) -> None:
    registry.add_workspace(
        "groups",
        title="Groups",
        icon="groups",
        build="explorer.ui.groups.workspace:GroupsWorkspace",
    )
    for name, (title, summary) in _CARDS.items():
        registry.add_example(
            name,
            workspace="groups",
            title=title,
            summary=summary,
            thumbnail="explorer.ui.groups.thumbnails:paint",
        )
