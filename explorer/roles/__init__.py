"""Tensor product representations: finding role bindings in encodings, and editing them."""

from explorer.core.registry import Registry


def register(registry: Registry) -> None:
    registry.add_task("scan", "explorer.roles.scan:task")
