"""What scripts and plugins import. Importing it loads neither Qt nor torch."""

from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, finish
from explorer.core.plugins import API_VERSION
from explorer.core.registry import Registry

__all__ = ["API_VERSION", "InputError", "Job", "Progress", "Registry", "finish"]
