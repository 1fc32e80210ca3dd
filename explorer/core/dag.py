"""The DAG. Edges run from an argument to the node that uses it.

Arguments are ordered and may repeat, as in f(x, x). A `Dag` never changes; see `edits`.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from explorer.core import limits
from explorer.core.errors import InputError

Point = tuple[float, float]
Group = tuple[str, ...]

_MOST_NAMED = 12


class Node(NamedTuple):
    arguments: tuple[str, ...] = ()
    label: str = ""
    function: str = ""
    output: bool = False
    size: float = 1
    """The memory that its value takes."""
    cost: float = 1
    """The work of computing it once."""
    parameters: float = 0
    """The bytes of weights that it reads. They stay in memory, and are no part of a budget."""
    groups: Group = ()
    """The names of the groups that hold it, outermost first."""
    # The rest describe an operator of a model, whose size is bytes and whose cost is operations.
    # They are no part of the API.
    layer: str = ""
    """The path of the module that ran it."""
    shape: str = ""
    backward: bool = False
    overwrites: str = ""
    """Whether it takes its first argument's memory: "always", or only "if planned"."""
    by_product: bool = False
    """Whether it is a further result of the call that made the node before it."""
    seconds: float = 0
    """How long it took, if it has been timed."""
    unknown: str = ""
    """"size" or "cost", if that could not be worked out."""


class Edge(NamedTuple):
    """`source` is argument number `argument` of `target`, counted from 0."""

    source: str
    target: str
    argument: int


class CycleError(InputError):
    """`cycle` lists the ids along the cycle, each once."""

    cycle: Sequence[str] = ()

    @classmethod
    def through(cls, cycle: Sequence[str], names: Sequence[str], lead: str) -> "CycleError":
        shown = [*names, names[0]]
        if len(names) > _MOST_NAMED:
            shown[_MOST_NAMED - 2 : -2] = [f"… ({len(names):,} nodes in all)"]
        error = cls(f"{lead}: {' → '.join(shown)}")
        error.cycle = cycle
        return error


class Dag:
    """Nodes by id. Raises `CycleError` if they do not form a DAG."""

    def __init__(self, nodes: Mapping[str, Node], order: Sequence[str] | None = None) -> None:
        """Pass `order` if a topological order is already known, as it is after most edits."""
        self.nodes = nodes
        limits.NODES.check(len(nodes))
        limits.EDGES.check(self.edge_count)
        self.order = self._sorted() if order is None else order
        """A topological order: that of `nodes` if it is one, and otherwise close to it."""

    @classmethod
    def from_edges(
        cls, edges: Iterable[tuple[str, str]], nodes: Mapping[str, Node] | None = None
    ) -> "Dag":
        """A node's arguments come in the order of its edges."""
        nodes = nodes or {}
        arguments: dict[str, list[str]] = {name: [] for name in nodes}
        for source, target in edges:
            arguments.setdefault(source, [])
            arguments.setdefault(target, []).append(source)
        limits.NODES.check(len(arguments))
        blank = Node()
        return cls(
            {name: Node(tuple(its), *nodes.get(name, blank)[1:]) for name, its in arguments.items()}
        )

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"<Dag: {len(self):,} nodes, {self.edge_count:,} edges>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Dag) and list(self.nodes.items()) == list(other.nodes.items())

    def __reduce__(self) -> tuple[object, ...]:
        return Dag, (self.nodes, self.order)  # without what is cached

    def wired_like(self, other: "Dag") -> bool:
        """Whether the ids, edges and outputs are the same, whatever the labels and weights."""
        return self is other or (
            self.nodes.keys() == other.nodes.keys()
            and self.outputs == other.outputs
            and all(
                its.arguments == other.nodes[name].arguments for name, its in self.nodes.items()
            )
        )

    def name(self, node: str) -> str:
        """What to call a node in a picture or a sentence."""
        return self.nodes[node].label or node

    def edges(self) -> Iterator[Edge]:
        for target, node in self.nodes.items():
            for position, source in enumerate(node.arguments):
                yield Edge(source, target, position)

    @cached_property
    def edge_count(self) -> int:
        return sum([len(node.arguments) for node in self.nodes.values()])

    @property
    def repeats_arguments(self) -> bool:
        return any(len(set(node.arguments)) < len(node.arguments) for node in self.nodes.values())

    @cached_property
    def users(self) -> Mapping[str, Sequence[str]]:
        """The nodes that take each node as an argument, once per edge."""
        users: dict[str, list[str]] = {name: [] for name in self.nodes}
        for target, node in self.nodes.items():
            for source in node.arguments:
                if source not in users:
                    raise InputError(f"{target} has an argument {source}, which is not a node")
                users[source].append(target)
        return users

    @cached_property
    def sources(self) -> Sequence[str]:
        return [name for name, node in self.nodes.items() if not node.arguments]

    @cached_property
    def inputs(self) -> Sequence[str]:
        """The sources, without those operators of a model that make constants or noise."""
        made = (name for name in self.sources if self.nodes[name].shape)
        constants = {name for name in made if self.nodes[name].function}
        return [name for name in self.sources if name not in constants] or self.sources

    @cached_property
    def of_operators(self) -> bool:
        """Whether it is a model's graph, so that its sizes are bytes."""
        return any(node.shape for node in self.nodes.values())

    @cached_property
    def is_training_step(self) -> bool:
        return any(node.backward for node in self.nodes.values())

    @cached_property
    def is_timed(self) -> bool:
        return any(node.seconds for node in self.nodes.values())

    @cached_property
    def groups(self) -> Mapping[Group, Sequence[str]]:
        """The nodes of each group, with those of the groups inside it."""
        members: dict[Group, list[str]] = {}
        for name, node in self.nodes.items():
            if path := node.groups:
                for depth in range(1, len(path) + 1):
                    members.setdefault(path[:depth], []).append(name)
        return members

    @cached_property
    def outputs(self) -> Sequence[str]:
        """The marked nodes, or with none marked every sink."""
        if marked := [name for name, node in self.nodes.items() if node.output]:
            return marked
        used = set(chain.from_iterable([node.arguments for node in self.nodes.values()]))
        return [name for name in self.nodes if name not in used]

    def ancestors(self, of: Iterable[str]) -> set[str]:
        """These nodes and all that they depend on."""
        found = set(of)
        for name in reversed(self.order):
            if name in found:
                found.update(self.nodes[name].arguments)
        return found

    def descendants(self, of: Iterable[str]) -> set[str]:
        """These nodes and all that depend on them."""
        found = set(of)
        for name in self.order:
            if not found.isdisjoint(self.nodes[name].arguments):
                found.add(name)
        return found

    def _sorted(self) -> list[str]:
        names, earlier = list(self.nodes), set[str]()
        for name, node in self.nodes.items():
            if not earlier.issuperset(node.arguments):
                break
            earlier.add(name)
        else:
            return names
        rank = {name: index for index, name in enumerate(names)}
        waiting = {name: len(node.arguments) for name, node in self.nodes.items()}
        ready = [rank[name] for name in self.sources]
        users = self.users
        order = []
        while ready:
            order.append(names[heapq.heappop(ready)])
            for user in users[order[-1]]:
                waiting[user] -= 1
                if not waiting[user]:
                    heapq.heappush(ready, rank[user])
        if len(order) < len(names):
            cycle = self._cycle_among({name for name in names if waiting[name]})
            raise CycleError.through(cycle, [*map(self.name, cycle)], "the graph has a cycle")
        return order

    def _cycle_among(self, stuck: set[str]) -> list[str]:
        """Find a cycle among the nodes that could not be sorted.

        Each has an argument among them, so following arguments must return to a node.
        """
        walk: dict[str, int] = {}
        name = next(name for name in self.nodes if name in stuck)
        while name not in walk:
            walk[name] = len(walk)
            name = next(source for source in self.nodes[name].arguments if source in stuck)
        return [name, *reversed(list(walk)[walk[name] + 1 :])]


@dataclass(frozen=True)
class Drawing:
    """A DAG as a document: with a name, and the centre of each node that has been placed."""

    dag: Dag
    positions: Mapping[str, Point] = field(default_factory=dict)
    name: str = "Untitled"
    assumption: str = ""
    """What a reader had to assume, if anything."""
    reversible: bool = False
    """Whether that includes the direction of the edges."""
    doubtful: tuple[str, ...] = ()
    """Nodes that are not nodes if the first row was a header after all."""
    # The rest are no part of the API.
    folded: frozenset[Group] = frozenset()
    """The groups that are drawn as one box."""
    arranged: bool = False
    """Whether the positions suit these folds only, so that folding lays it out again."""
    origin: Mapping[str, Any] | None = None
    """The source of the model that it shows and the settings of the trace, as plain data."""

    @property
    def placed(self) -> bool:
        return len(self.positions) == len(self.dag)
