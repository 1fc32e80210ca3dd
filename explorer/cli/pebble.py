"""`pebble`: black pebbling, by count of pebbles or by memory."""

from functools import partial
from pathlib import Path

import click

from explorer.cli.flags import settings_flags
from explorer.cli.graph_files import Reader, for_model, graph_reader, require_files_or_model
from explorer.cli.report import for_each_file, json_flag
from explorer.core.progress import with_progress
from explorer.core.text import counted
from explorer.graphs.model_graph import ROUNDS, model_memory
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.memory import MemoryBudget, amount
from explorer.graphs.records import Json, for_memory, pebbling
from explorer.graphs.settings import TraceSettings
from explorer.graphs.statements import size_of


@click.command()
@click.argument("files", nargs=-1)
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
@click.option(
    "--model",
    metavar="MODEL",
    help="Plan this model's training step, in place of FILES. The budget defaults to 50%.",
)
@settings_flags(TraceSettings, "trace", leave_out=("backward",))
@click.option("--run", is_flag=True, help="Run the model's plan, and measure its memory and time.")
@graph_reader
@json_flag
def command(
    files: tuple[str, ...],
    settings: PebbleSettings,
    pebbles: int | None,
    memory: str | None,
    model: str | None,
    trace: TraceSettings,
    run: bool,
    read: Reader,
    as_json: bool,
) -> int:
    """Find a black pebbling of each graph with the fewest pebbles."""
    if memory is not None and pebbles is not None:
        raise click.UsageError("Give --pebbles or --memory, not both.")
    require_files_or_model(files, model, bool(trace.model_fields_set or run))
    if model is not None:
        if pebbles is not None:
            raise click.UsageError("A model is planned by --memory, not by --pebbles.")
        share = MemoryBudget.parse(memory or "50%")
        job = partial(
            model_memory,
            settings=trace,
            budget=share,
            rounds=ROUNDS * run,
            rules=for_memory(settings),
        )
        return for_model(model, job, as_json)
    budget = None if memory is None else MemoryBudget.parse(memory)

    def analyse(path: Path) -> tuple[Json, str]:
        dag = read(path).dag
        found = with_progress(pebbling(dag, settings, pebbles, budget)).record
        text = _by_count(found, settings.rule) if budget is None else _by_memory(found)
        return found, f"{size_of(dag)}; {text}"

    return for_each_file(files, analyse, as_json)


def _by_count(found: Json, rule: str) -> str:
    proof = "optimal" if found["optimal"] else f"at least {found['lower_bound']:,} needed"
    return (
        f"{counted(found['pebbles'], f'{rule} pebble')} ({proof}), "
        f"{counted(found['placements'], 'placement')}{' (the fewest)' * found['shortest']}"
    )


def _by_memory(found: Json) -> str:
    peak, base = found["peak_memory"], found["base_peak_memory"]
    extra = found["cost"] / found["base_cost"] - 1 if found["base_cost"] else 0
    unit = found.get("cost_unit", "")
    price = {"operations": "operations (counted)", "seconds": "time (predicted)"}.get(
        unit, "compute"
    )
    return (
        f"peak memory {amount(peak, bool(unit))} ({peak / base if base else 1:.1%} of "
        f"{amount(base, bool(unit))}) for {extra:.2%} more {price}"
    )
