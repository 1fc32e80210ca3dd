"""Advice for a game in progress."""

import math
from collections.abc import Iterator, Sequence

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.jobs import Job, anytime, quietly
from explorer.graphs.pebbling import search
from explorer.graphs.pebbling.game import Game, PebbleMove, PebbleSettings
from explorer.graphs.pebbling.numbered import Numbered, Placements

_PATIENCE = 3  # seconds


def hint(
    dag: Dag, rules: PebbleSettings, moves: Sequence[PebbleMove], pebbles: int
) -> Job[PebbleMove]:
    """Suggest the first move of a shortest win with `pebbles`, or else with the fewest possible."""
    game, graph = Game(dag, rules, moves), Numbered.of(dag, rules)
    if game.won:
        raise InputError("The game is won already.")
    held = {node for node, name in enumerate(graph.ids) if name in game.held}
    reached = {node for node, name in enumerate(graph.ids) if name in game.reached}
    if rules.one_shot:
        wanted = {p for node, preds in enumerate(graph.preds) if node not in reached for p in preds}
        if lost := (wanted | graph.kept) & reached - held:
            raise InputError(
                f"This game cannot be won: {dag.name(graph.ids[min(lost)])} is still needed, "
                "and one-shot does not allow pebbling it again. Undo to get it back."
            )
    plans = _plans(graph, max(pebbles, game.peak), held, reached)
    if not (plan := (yield from quietly(anytime(plans, _PATIENCE)))):
        raise InputError(f"No hint was found in {_PATIENCE} s: the graph is too hard from here.")
    needed = set(graph.kept)
    for node in reversed(plan[1:]):
        needed = needed - {node} | set(graph.preds[node])
    arguments = graph.preds[plan[0]]
    useful = {graph.ids[node] for node in (needed - {plan[0]}).union(arguments)}
    if spare := game.held - useful:
        return "remove", min(spare)
    if rules.sliding and (spent := [node for node in arguments if node not in needed]):
        return "slide", graph.ids[spent[0]], graph.ids[plan[0]]
    return "place", graph.ids[plan[0]]


def _plans(
    graph: Numbered, least: int, held: set[int], reached: set[int]
) -> Iterator[Placements | None]:
    yield []
    if len(graph) > search.MOST_NODES:
        return
    masks = search.Masks(graph)
    position = [sum(masks.bits[node] for node in nodes) for nodes in (held, reached)]
    for pebbles in range(max(least, len(graph.kept)), len(graph) + 2):
        try:
            plan = yield from search.shortest_schedule(masks, pebbles, math.inf, *position)
        except search.TooManyStatesError:
            return
        if plan:
            yield plan
            return
