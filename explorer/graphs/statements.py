"""The verdicts on pebbling, memory and influence, in plain sentences."""

from collections.abc import Sequence

from explorer.core.dag import Dag
from explorer.core.statement import Statement
from explorer.core.text import counted
from explorer.graphs.influence import Influence, for_people
from explorer.graphs.measurements import Measured, Measurement
from explorer.graphs.outline import total_size
from explorer.graphs.pebbling.game import Game
from explorer.graphs.pebbling.memory import MemoryPlan, amount
from explorer.graphs.pebbling.solve import Solution


def about_pebbles(solution: Solution) -> Statement:
    """Give the fewest pebbles, or the bounds on that number while it is not proven."""
    pebbles, least = solution.schedule.pebbles, solution.lower_bound
    if solution.optimal:
        work = counted(solution.schedule.placements, "placement")
        sentence = f"No schedule has fewer. This one takes {work}."
        return Statement(True, f"{counted(pebbles, 'pebble')}: optimal", sentence)
    sentence = f"Fewer than {least:,} are ruled out."
    return Statement(None, f"{least:,} to {pebbles:,} pebbles", sentence)


def about_placements(solution: Solution) -> Statement:
    """Give the fewest placements within a budget of pebbles."""
    schedule = solution.schedule
    work, pebbles = counted(schedule.placements, "placement"), counted(schedule.pebbles, "pebble")
    headline = f"{work} with {pebbles}"
    if solution.shortest:
        return Statement(True, headline, "No schedule within this budget has fewer placements.")
    return Statement(None, headline, "The fewest found within this budget.")


def about_trade_off(curve: Sequence[Solution]) -> Statement:
    """Give the two ends of a trade-off between pebbles and placements."""
    frugal, *others = (about_placements(each).headline for each in curve)
    if not others:
        return Statement(None, frugal, "No schedule with more pebbles was found to be shorter.")
    return Statement(None, "Pebbles trade for placements", f"From {frugal} to {others[-1]}.")


def about_game(game: Game, best: Solution | None) -> Statement:
    """Score a person's game against the solver's best so far."""
    if best is None:
        target = ""
    elif best.optimal:
        target = f"The optimum is {counted(best.lower_bound, 'pebble')}."
    else:
        target = (
            f"The optimum is between {best.lower_bound:,} and {best.schedule.pebbles:,} pebbles."
        )
    peak, work = counted(game.peak, "pebble"), counted(game.placements, "placement")
    if not game.placements:
        return Statement(None, "No pebble yet", f"Begin at an input. {target}")
    if not game.won:
        return Statement(None, f"{peak} at most so far", f"{work} made. {target}")
    if best and game.peak == best.lower_bound:
        sentence = f"You made {work}, and the solver {best.schedule.placements:,}."
        return Statement(True, f"Won with {peak}: optimal", sentence)
    return Statement(True, f"Won with {peak}", f"You made {work}. {target}")


def about_plan(plan: MemoryPlan) -> Statement:
    """Compare a plan's memory and cost with those of the base, which recomputes nothing."""
    peak, base = (amount(it, plan.in_bytes) for it in (plan.peak_memory, plan.base_peak_memory))
    sentence = "This is the base, with nothing recomputed."
    if plan.peak_memory != plan.base_peak_memory:
        more = "under 0.1%" if 0 < plan.extra_cost < 0.001 else f"{plan.extra_cost:.1%}"
        price = {
            "operations": f"{more} more operations. They are counted, and the time "
            "can grow much more",
            "seconds": f"{plan.extra_cost:.0%} more time, predicted from timed operators",
        }.get(plan.cost_unit, f"{100 * plan.extra_cost:,.2f}% more compute")
        sentence = f"That is {plan.memory_share:.0%} of the base's {base}, for {price}."
    return Statement(
        None, f"{'Predicted peak' if plan.in_bytes else 'Peak memory'} {peak}", sentence
    )


def about_measurement(found: Measurement) -> Statement:
    """Give a plan's measured memory and time, with checkpoints on each block as the control."""
    base = found.ordinary

    def against(it: Measured) -> str:
        extra = it.seconds / base.seconds - 1
        more = "more" if extra >= 0 else "less"
        return f"{it.peak / base.peak:.0%} of the memory for {abs(extra):.0%} {more} time"

    ours, usual = (f"{amount(it.peak, True)} in {it.seconds:.3g} s" for it in (found.planned, base))
    sentence = f"{ours} on the {found.device.upper()}, against {usual} for an ordinary step."
    control = "The model has no blocks to checkpoint."
    if rival := found.checkpointed:
        control = f"Checkpoints on {counted(found.blocks, 'block')}: {against(rival)}."
    headline = f"Measured: {against(found.planned)}"
    return Statement(None, headline, sentence, samples=found.rounds, control=control)


def size_of(dag: Dag) -> str:
    return f"{counted(len(dag), 'node')}, {counted(dag.edge_count, 'edge')}"


def memory_and_work(dag: Dag, ids: Sequence[str]) -> list[str]:
    """Give the total memory and work of some nodes, as lines of text."""
    nodes = [dag.nodes[name] for name in ids]
    size, cost = total_size(dag, ids), sum(node.cost for node in nodes)
    if not dag.of_operators:
        return [f"size {amount(size)}, cost {cost:,g}"]
    unknown, weights = {it.unknown for it in nodes}, sum(it.parameters for it in nodes)
    lines = [f"Shape {nodes[0].shape}"] * (len(nodes) == 1)
    lines += ["Size unknown" if "size" in unknown else f"{amount(size, True)} of results, counted"]
    lines += ["Cost unknown" if any(unknown) else f"{cost:,.0f} operations, counted"]
    lines += [f"{1000 * sum(it.seconds for it in nodes):,.2f} ms, measured"] * dag.is_timed
    return lines + [f"{amount(weights, True)} of weights"] * bool(weights)


def about_influence(dag: Dag, found: Influence) -> Statement:
    """Name the source with the most influence, or those that tie."""
    delta, beta = found.absolute[found.strongest], found.relative[found.strongest]
    first, *tied = (dag.name(k) for k, its in found.absolute.items() if its == delta)
    if not tied:
        headline = f"{first} weighs most"
    elif len(tied) + 1 == len(found.absolute):
        headline = "All sources weigh the same"
    else:
        headline = f"{first} and {f'{len(tied):,} others' if tied[1:] else tied[0]} weigh most"
    sentence = (
        f"{'Each' if tied else 'It'} has δ = {for_people(delta)}, "
        f"which is β = {beta:.3f} of all the influence."
    )
    return Statement(None, headline, sentence, found.strongest)
