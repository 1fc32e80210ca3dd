"""Turning the modules that ran a model's operators into groups that are worth drawing."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

from explorer.core.dag import Group, Node

_NUMBERED = re.compile(r"(.*?)(\d+)")

Paths = dict[str, Group]


def nested(nodes: Mapping[str, Node], mirrors: Mapping[str, str]) -> dict[str, Node]:
    """Gather loose operators, stack repeated blocks, and drop groups that hold just one thing.

    A node of the backward pass stays with the forward node that `mirrors` gives for it.
    """
    forward = [name for name, node in nodes.items() if not node.backward]
    paths = dict(_tidied(nodes, forward, 0))
    renamed: dict[Group, Group] = {}
    for name in forward:
        old = nodes[name].groups
        for depth in range(len(old) + 1):
            shared = renamed.setdefault(old[:depth], paths[name])
            while paths[name][: len(shared)] != shared:
                shared = shared[:-1]
            renamed[old[:depth]] = shared
    for name, node in nodes.items():
        if node.backward:
            old = node.groups
            while old not in renamed:
                old = old[:-1]
            paths[name] = paths.get(mirrors.get(name, ""), renamed[old])
    return {name: node._replace(groups=paths[name]) for name, node in nodes.items()}


def _tidied(nodes: Mapping[str, Node], names: list[str], depth: int) -> Iterator[tuple[str, Group]]:
    """Give the groups below `depth`, for the nodes of one module."""

    def child(name: str) -> Group:
        return nodes[name].groups[depth : depth + 1]

    parts: dict[str, list[str]] = {}
    loose = []
    has_children = any(map(child, names))
    for key, run in groupby((it for it in names if nodes[it].function), child):
        members = list(run)
        operators = [nodes[it].function for it in members if not nodes[it].by_product]
        if key:
            parts.setdefault(key[0], []).extend(members)
        elif has_children and len(operators) > 1:
            title = f"{operators[0]} … {operators[-1]}"
            while title in parts:
                title += "′"
            parts[title] = members
        else:
            loose += members
    yield from ((name, ()) for name in names if not nodes[name].function)
    yield from ((name, ()) for name in loose)
    stacks, alone = _stacks(nodes, parts), len(parts) == 1 and not loose
    for title, members in parts.items():
        inner = dict(_tidied(nodes, members, depth + 1))
        above = () if alone and any(inner.values()) else (*stacks.get(title, ()), title)
        yield from ((name, (*above, *path)) for name, path in inner.items())


def _stacks(nodes: Mapping[str, Node], parts: Mapping[str, list[str]]) -> Paths:
    """Find the neighbours that are numbered alike and run the same operators on the same shapes."""

    def likeness(title: str) -> object:
        if not (numbered := _NUMBERED.fullmatch(title)):
            return title
        members = (nodes[name] for name in parts[title])
        return numbered[1], [(it.function, it.shape, it.cost) for it in members]

    stacks: Paths = {}
    for _, run in groupby(parts, likeness):
        if len(titles := list(run)) > 1:
            last = titles[-1][len(titles[-1].rstrip("0123456789")) :]
            stacks |= dict.fromkeys(titles, (f"{titles[0]}–{last} ×{len(titles)}",))
    return stacks
