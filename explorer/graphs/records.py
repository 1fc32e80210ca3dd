"""Results as plain data: what a command prints as JSON, and a script is given."""

from typing import Any, NamedTuple

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.jobs import Job
from explorer.core.statement import Statement
from explorer.graphs.formats.attributes import whole
from explorer.graphs.influence import Influence, for_json
from explorer.graphs.measurements import Measurement
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.memory import MemoryBudget, MemoryPlan, least_cost
from explorer.graphs.pebbling.schedule import Schedule
from explorer.graphs.pebbling.solve import Solution, Solver, fewest_pebbles, fewest_placements
from explorer.graphs.statements import about_pebbles, about_placements, about_plan

Json = dict[str, Any]


class Pebbled(NamedTuple):
    record: Json
    statement: Statement
    schedule: Schedule


def pebbling(
    dag: Dag,
    settings: PebbleSettings,
    pebbles: int | None = None,
    budget: MemoryBudget | None = None,
) -> Job[Pebbled]:
    """Find the fewest pebbles, or the cheapest schedule within `pebbles` or within `budget`."""
    if budget is not None and pebbles is not None:
        raise InputError("give a number of pebbles or a memory budget, not both")
    if budget is not None:
        settings = for_memory(settings)
        plan = yield from least_cost(dag, settings, budget)
        return Pebbled(of_budget(dag, plan, settings), about_plan(plan), plan.schedule)
    if pebbles is None:
        found = yield from fewest_pebbles(dag, settings)
    else:
        found = yield from fewest_placements(dag, settings, pebbles)
    statement = about_pebbles(found) if pebbles is None else about_placements(found)
    return Pebbled(_size(dag) | of_solution(found), statement, found.schedule)


def for_memory(settings: PebbleSettings) -> PebbleSettings:
    """A real operator cannot write over its argument, so the rule defaults to plain."""
    return settings if "rule" in settings.model_fields_set else settings.but({"rule": "plain"})


def of_solution(found: Solution) -> Json:
    proof = {"lower_bound": found.lower_bound, "optimal": found.optimal}
    return _of_schedule(found.schedule) | proof | {"shortest": found.shortest}


def of_plan(plan: MemoryPlan) -> Json:
    keys = ("peak_memory", "cost", "base_peak_memory", "base_cost")
    unit = {"cost_unit": plan.cost_unit} if plan.cost_unit else {}
    return _of_schedule(plan.schedule) | {key: whole(getattr(plan, key)) for key in keys} | unit


def of_budget(dag: Dag, plan: MemoryPlan, settings: PebbleSettings) -> Json:
    lower_bound = min(Solver(dag, settings).best.lower_bound, plan.schedule.pebbles)
    proof = {"lower_bound": lower_bound, "optimal": plan.schedule.pebbles == lower_bound}
    return _size(dag) | of_plan(plan) | proof


def of_measurement(found: Measurement) -> Json:
    rival = found.checkpointed
    return {
        "measured_peak": found.planned.peak,
        "measured_base_peak": found.ordinary.peak,
        "slowdown": found.slowdown,
        "checkpoint_peak": rival and rival.peak,
        "checkpoint_slowdown": rival and rival.seconds / found.ordinary.seconds,
    }


def of_influence(dag: Dag, found: Influence) -> Json:
    absolute = {name: for_json(amount) for name, amount in found.absolute.items()}
    return _size(dag) | {"absolute": absolute, "relative": found.relative}


def _of_schedule(schedule: Schedule) -> Json:
    moves = [list(move) for move in schedule]
    return {"pebbles": schedule.pebbles, "placements": schedule.placements, "moves": moves}


def _size(dag: Dag) -> Json:
    return {"nodes": len(dag), "edges": dag.edge_count}
