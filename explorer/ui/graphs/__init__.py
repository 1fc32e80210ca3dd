"""The Graphs workspace."""

from explorer.core.registry import Registry

_CARDS = {
    "pyramid": ("Pebble a pyramid", "Step through the fewest pebbles, then try it yourself."),
    "checkpointing": (
        "Memory against recomputation",
        "Backpropagation can keep its activations, or compute them again.",
    ),
    "influence": ("Locus of influence", "Which tokens sway the output, and by how much?"),
}


def register(registry: Registry) -> None:
    registry.add_workspace(
        "graphs", title="Graphs", icon="graphs", build=f"{__name__}.workspace:GraphsWorkspace"
    )
    for name, (title, summary) in _CARDS.items():
        registry.add_example(
            name,
            workspace="graphs",
            title=title,
            summary=summary,
            thumbnail=f"{__name__}.examples:paint",
        )
