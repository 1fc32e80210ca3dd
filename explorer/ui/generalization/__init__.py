"""The Generalization workspace."""

from explorer.core.registry import Registry


def register(registry: Registry) -> None:
    pass
