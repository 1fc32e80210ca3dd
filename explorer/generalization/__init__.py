"""Data sets of known factors, autoencoders, read-outs, disentanglement metrics and sweeps."""

from explorer.core.registry import Registry


def register(registry: Registry) -> None:
    pass
