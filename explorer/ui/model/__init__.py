"""The Model workspace."""

from explorer.core.registry import Lazy, Registry, WorkspaceEntry
from explorer.ui.model.examples import EXAMPLES

_NAME = "Model"


def register(registry: Registry) -> None:
    # Not through `add_workspace`, which keeps the name for us by refusing a capital letter.
    build = Lazy(f"{__name__}.workspace:ModelWorkspace")
    registry.workspaces.add(_NAME, WorkspaceEntry(_NAME, "Model", "model", build))
    for name, example in EXAMPLES.items():
        registry.add_example(
            name,
            workspace=_NAME,
            title=example.title,
            summary=f"{example.summary} Download: {example.model.megabytes} MB.",
            thumbnail=f"{__name__}.thumbnails:paint",
        )
