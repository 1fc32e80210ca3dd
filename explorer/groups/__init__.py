"""Permutation groups, their actions, and the conditions under which they are compositional."""

from explorer.core.registry import Registry


def register(registry: Registry) -> None:
    registry.add_file_format(
        "Group",
        workspace="groups",
        suffixes=[".json"],
        read="explorer.groups.group_file:read_screened",
        keywords=['"subgroups"', '"degree"', '"generators"', '"Subgroups"', '"SUBGROUPS"'],
    )
