"""Permutation groups, their actions, and the conditions under which they are compositional."""

from explorer.core import codes
from explorer.core.registry import Registry


def register(registry: Registry) -> None:
    registry.add_file_format(
        "Group",
        workspace="groups",
        suffixes=[".json"],
        read="explorer.groups.group_file:read_screened",
        keywords=['"subgroups"', '"degree"', '"generators"', '"Subgroups"', '"SUBGROUPS"'],
    )
    registry.add_file_format(
        "Codes",
        workspace="groups",
        suffixes=[".npz"],
        read="explorer.groups.encoder:read",
        keywords=codes.KEYWORDS,
    )
    registry.add_file_format(
        "Image",
        workspace="groups",
        suffixes=[".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp"],
        read="explorer.groups.scenes.figures:read_picture",
    )
