"""The Roles workspace."""

from explorer.core.registry import Registry
from explorer.models.examples import ENCODER_DECODER
from explorer.roles.examples import EXAMPLES, LANGUAGE_EXAMPLE


def register(registry: Registry) -> None:
    registry.add_workspace(
        "roles", title="Roles", icon="roles", build="explorer.ui.roles.workspace:RolesWorkspace"
    )
    for name, example in EXAMPLES.items():
        registry.add_example(
            name,
            workspace="roles",
            title=example.title,
            summary=example.summary,
            thumbnail="explorer.ui.roles.thumbnails:paint",
        )
    registry.add_example(
        LANGUAGE_EXAMPLE,
        workspace="roles",
        title="Who did what?",
        summary="Swap two nouns inside t5-small as it translates. "
        f"Download: {ENCODER_DECODER.megabytes} MB.",
        thumbnail="explorer.ui.roles.thumbnails:paint_swap",
    )
