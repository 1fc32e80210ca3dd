"""A small workspace: how many pebbles do random DAGs of a given size need?"""

from explorer.api import Registry


def register(registry: Registry) -> None:
    # Named, not imported, so that commands and worker processes load no Qt.
    registry.add_workspace("survey", title="Survey", build=f"{__name__}.workspace:Survey")
