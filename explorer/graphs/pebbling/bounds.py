"""A lower bound on the pebbles, and two good orders, in time about linear in the graph."""

import heapq
from collections.abc import Iterable, Sequence

from explorer.graphs.pebbling.numbered import Numbered, Placements


def _tree_need(children: Iterable[int]) -> int:
    """Sliding pebbles for a tree's root, from its subtrees' (Sethi and Ullman's numbering)."""
    return max([need + held for held, need in enumerate(sorted(children, reverse=True))], default=1)


def unfolded_needs(graph: Numbered) -> list[int]:
    """Sliding pebbles that suffice for each node alone, if shared nodes are recomputed."""
    needs: list[int] = []
    for preds in graph.preds:
        needs.append(_tree_need([needs[pred] for pred in preds]))
    return needs


def depth_first(graph: Numbered) -> tuple[Placements, list[list[int]]]:
    """An order that takes the most demanding argument first, and the trees that it walks."""
    needs = unfolded_needs(graph).__getitem__
    seen = [False] * len(graph)
    children: list[list[int]] = [[] for _ in graph.ids]
    order = []
    for sink in sorted(graph.sinks, key=needs, reverse=True):
        path = [(sink, iter(sorted(graph.preds[sink], key=needs, reverse=True)))]
        while path:
            node, preds = path[-1]
            for pred in preds:
                if not seen[pred]:
                    seen[pred] = True
                    children[node].append(pred)
                    path.append((pred, iter(sorted(graph.preds[pred], key=needs, reverse=True))))
                    break
            else:
                order.append(path.pop()[0])
    return order, children


def lower_bound(graph: Numbered, children: Sequence[Sequence[int]]) -> int:
    """Bound the pebbles from below, by the outputs, the in-degrees and spanning trees."""
    needs: list[int] = []
    for its in children:
        needs.append(_tree_need([needs[child] for child in its]))
    degree = max(map(len, graph.preds))
    return max(len(graph.kept), max(degree, *needs) + (degree > 0 and not graph.sliding))


def greedy(graph: Numbered) -> Placements:
    """An order that always takes the node that frees most, and fetches sources only when needed."""
    preds, succs = graph.preds, graph.succs
    unused = [len(its) + (node in graph.kept) for node, its in enumerate(succs)]
    waiting = [sum(1 for pred in its if preds[pred]) for its in preds]
    # The pebbles that a node would add: its unfetched sources, less the arguments it uses last.
    growth = [sum((not preds[pred]) - (unused[pred] == 1) for pred in its) for its in preds]
    done = [False] * len(graph)
    order: Placements = []
    ready: list[tuple[int, int, int]] = []

    def offer(node: int) -> None:
        if not waiting[node] and not done[node]:
            heapq.heappush(ready, (growth[node], -len(order), node))  # ties: the latest offer

    def place(node: int) -> None:
        done[node] = True
        order.append(node)
        for user in succs[node]:
            (waiting if preds[node] else growth)[user] -= 1
            offer(user)

    for node in range(len(graph)):
        if preds[node] or not succs[node]:
            offer(node)
    while ready:
        node = heapq.heappop(ready)[2]
        if done[node]:
            continue
        for pred in preds[node]:
            if not done[pred]:
                place(pred)
        place(node)
        for pred in preds[node]:
            unused[pred] -= 1
            if unused[pred] == 1 and pred not in graph.kept:
                last = next(user for user in succs[pred] if not done[user])
                growth[last] -= 1
                offer(last)
    return order
