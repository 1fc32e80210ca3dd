"""`pebble`: black pebbling, by count of pebbles or by memory."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import settings_flags
from explorer.cli.graph_files import Reader, graph_reader, size_of
from explorer.cli.report import for_each_file, json_flag, with_progress
from explorer.core.text import counted
from explorer.graphs.dag import Dag
from explorer.graphs.formats.attributes import whole
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.memory import Budget, amount, least_cost
from explorer.graphs.pebbling.schedule import Schedule
from explorer.graphs.pebbling.solve import Solver, fewest_pebbles, fewest_placements

Report = tuple[dict[str, Any], str]


@click.command()
@click.argument("files", nargs=-1, required=True)
@settings_flags(PebbleSettings)
@click.option(
    "--pebbles",
    metavar="K",
    type=click.IntRange(min=1),
    help="Find the fewest placements within K pebbles instead.",
)
@click.option(
    "--memory",
    metavar="BUDGET",
    help="Find the least cost within a budget such as 80% or 12GB instead. "
    "The rule then defaults to plain.",
)
@graph_reader
@json_flag
def command(
    files: tuple[str, ...],
    settings: PebbleSettings,
    pebbles: int | None,
    memory: str | None,
    read: Reader,
    as_json: bool,
) -> int:
    """Find a black pebbling of each graph with the fewest pebbles."""
    if memory is None:
        solve = partial(_by_count, settings=settings, pebbles=pebbles)
    elif pebbles is None:
        if "rule" not in settings.model_fields_set:
            settings = settings.but({"rule": "plain"})
        solve = partial(_by_memory, settings=settings, budget=Budget.parse(memory))
    else:
        raise click.UsageError("Give --pebbles or --memory, not both.")

    def analyse(path: Path) -> Report:
        dag = read(path).dag
        (size, size_text), (record, text) = size_of(dag), solve(dag)
        return {**size, **record}, f"{size_text}; {text}"

    return for_each_file(files, analyse, as_json)


def _record(schedule: Schedule, lower_bound: int, optimal: bool) -> dict[str, Any]:
    return {
        "pebbles": schedule.pebbles,
        "lower_bound": lower_bound,
        "optimal": optimal,
        "placements": schedule.placements,
        "moves": list(schedule),
    }


def _by_count(dag: Dag, settings: PebbleSettings, pebbles: int | None) -> Report:
    if pebbles is None:
        found = with_progress(fewest_pebbles(dag, settings))
    else:
        found = with_progress(fewest_placements(dag, settings, pebbles))
    schedule = found.schedule
    proof = "optimal" if found.optimal else f"at least {found.lower_bound:,} needed"
    text = (
        f"{counted(schedule.pebbles, f'{settings.rule} pebble')} ({proof}), "
        f"{counted(schedule.placements, 'placement')}{' (the fewest)' if found.shortest else ''}"
    )
    record = _record(schedule, found.lower_bound, found.optimal)
    return {**record, "fewest_placements": found.shortest}, text


def _by_memory(dag: Dag, settings: PebbleSettings, budget: Budget) -> Report:
    plan = with_progress(least_cost(dag, settings, budget))
    lower_bound = Solver(dag, settings).best.lower_bound
    record = _record(plan.schedule, lower_bound, plan.schedule.pebbles == lower_bound)
    for key in ("peak_memory", "cost", "base_peak_memory", "base_cost"):
        record[key] = whole(getattr(plan, key))
    return record, (
        f"peak memory {amount(plan.peak_memory)} "
        f"({plan.memory_share:.1%} of {amount(plan.base_peak_memory)}) "
        f"for {plan.extra_cost:.2%} more compute"
    )
