"""Compositionality Explorer. Scripts and plugins import `explorer.api`."""

__version__ = "0.1.0"
