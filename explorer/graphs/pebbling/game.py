"""The rules of the game. One checker judges a person's moves and every solver's."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.settings import Settings
from explorer.core.text import listed

PebbleMove = tuple[Literal["place", "remove"], str] | tuple[Literal["slide"], str, str]


class PebbleSettings(Settings):
    rule: Literal["sliding", "plain"] = Field(
        default="sliding",
        description="Sliding lets a pebble move from an argument onto the node that uses it.",
    )
    one_shot: bool = Field(
        default=False, title="One-shot", description="Pebble no node twice: never recompute."
    )
    goal: Literal["all", "each"] = Field(
        default="all",
        description="Whether to hold all outputs at the end, or to reach each at some time.",
    )
    timeout: float = Field(
        default=10,
        ge=0,
        title="Time limit, s",
        description="Seconds to search, after which the best schedule so far is given.",
    )

    @property
    def sliding(self) -> bool:
        return self.rule == "sliding"


class IllegalMoveError(InputError):
    """The message says which rule the move breaks, and `culprits` are the nodes to blame."""

    culprits: tuple[str, ...] = ()


class Game:
    """A game in progress: which nodes hold pebbles, and the pebbles and placements used so far."""

    def __init__(
        self,
        dag: Dag,
        rules: PebbleSettings,
        moves: Iterable[PebbleMove] = (),
        *,
        in_place: bool = False,
    ) -> None:
        """With `in_place`, an operator that overwrites its argument slides under either rule."""
        self.dag = dag
        self._in_place = in_place
        self.rules = rules
        self.held: set[str] = set()
        self.reached: set[str] = set()
        self.peak = 0
        self.placements = 0
        for move in moves:
            self.play(move)

    @property
    def won(self) -> bool:
        done = self.held if self.rules.goal == "all" else self.reached
        return bool(self.dag.outputs) and done.issuperset(self.dag.outputs)

    def can_pebble(self, node: str) -> bool:
        barred = self.reached if self.rules.one_shot else self.held
        return node not in barred and self.held.issuperset(self.dag.nodes[node].arguments)

    def play(self, move: PebbleMove) -> None:
        """Make a move, or raise `IllegalMoveError` and change nothing."""
        kind, first, last = move[0], move[1], move[-1]
        for node in (first, last):
            if node not in self.dag.nodes:
                raise _illegal(f"There is no node {node}.")
        name = self.dag.name
        if kind == "slide" and not (self.rules.sliding or self._overwrites(last, first)):
            raise _illegal("The plain rule has no slides: place a new pebble instead.", first)
        if kind != "place" and first not in self.held:
            raise _illegal(f"{name(first)} holds no pebble to {kind}.", first)
        if kind == "slide" and first not in self.dag.nodes[last].arguments:
            raise _illegal(
                f"A pebble slides only along an edge, and {name(first)} "
                f"is not an argument of {name(last)}.",
                first,
            )
        if kind != "remove":
            if not self.can_pebble(last):
                raise self._objection(last)
            self.held.add(last)
            self.reached.add(last)
            self.placements += 1
        if kind != "place":
            self.held.remove(first)
        self.peak = max(self.peak, len(self.held))

    def _overwrites(self, node: str, argument: str) -> bool:
        its = self.dag.nodes[node]
        return self._in_place and bool(its.overwrites) and its.arguments[:1] == (argument,)

    def _objection(self, node: str) -> IllegalMoveError:
        name = self.dag.name
        if node in self.held:
            return _illegal(f"{name(node)} already holds a pebble.", node)
        if self.rules.one_shot and node in self.reached:
            return _illegal(f"One-shot pebbles no node twice, and {name(node)} had its turn.", node)
        bare = [
            each for each in dict.fromkeys(self.dag.nodes[node].arguments) if each not in self.held
        ]
        return _illegal(
            f"A node takes a pebble only when all its arguments hold one. "
            f"{name(node)} is waiting for {listed(list(map(name, bare)), 5)}.",
            *bare,
        )


def _illegal(message: str, *culprits: str) -> IllegalMoveError:
    error = IllegalMoveError(message)
    error.culprits = culprits
    return error


def describe(dag: Dag, move: PebbleMove) -> str:
    first, last = dag.name(move[1]), dag.name(move[-1])
    if move[0] == "slide":
        return f"Slide from {first} to {last}"
    return f"Place on {first}" if move[0] == "place" else f"Remove from {first}"
