"""The user's model as a graph: tracing it, planning its memory, and measuring the plan.

torch is imported only inside the jobs, since the window imports this file too.
"""

import math
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from explorer.core.charts import ChartData
from explorer.core.dag import Dag, Drawing
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, quietly
from explorer.core.notes import note
from explorer.core.statement import Statement
from explorer.graphs import charts, records
from explorer.graphs.measurements import Measurement
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.memory import (
    RUNNABLE,
    MemoryBudget,
    MemoryPlan,
    base_plan,
    least_cost,
)
from explorer.graphs.settings import Origin, TraceSettings
from explorer.graphs.statements import about_measurement, about_plan
from explorer.models import opening
from explorer.models.model import Model
from explorer.models.source import HUB, Source, source_of

if TYPE_CHECKING:
    from explorer.models.tape import Tape
    from explorer.models.tracing import Pass

ROUNDS = 3


class ModelMemory(NamedTuple):
    record: records.Json
    statements: list[Statement]
    chart: ChartData


def trace_named(name: str, settings: TraceSettings) -> Job[Drawing]:
    """Open any model by its name, afresh since its file may have been edited, and trace it."""
    source = source_of(name).but({"device": "cpu"})
    if source.kind == HUB and "/" not in source.location:
        raise InputError(f"{name!r} names no model; write module:callable or file.py:callable")
    model = yield from opening.fetch_and_load(source)
    return (yield from trace_model(model, settings, source))


def trace_model(
    model: Model, settings: TraceSettings, source: Source | None = None
) -> Job[Drawing]:
    """Trace an open model. With its `source`, the drawing remembers where it came from."""
    yield Progress(f"Tracing {model.name}")
    origin = Origin(source=source, settings=settings).model_dump() if source else None
    if type(model).borrow is Model.borrow:  # it has no torch module, and draws itself
        if settings.timed:
            raise InputError(f"{model.name} is not run here, so its operators cannot be timed")
        return replace(model.graph(settings.sizes or None, settings.backward), origin=origin)
    from explorer.graphs.training import measuring, passes
    from explorer.models.tracing import trace

    with passes.pass_of(model, settings) as work:
        tape = trace(work)
        dag = Dag(tape.nodes)
        for _ in range(2 * settings.timed):  # the first run also prepares the kernels
            yield Progress("Timing the operators")
            dag, _ = measuring.timed(work, tape, base_plan(dag, RUNNABLE).schedule)
    caveat = tape.obstacle and f"This graph holds for these inputs only: {tape.obstacle}."
    return Drawing(dag, name=model.name, assumption=caveat, origin=origin)


def model_memory(
    model: Model,
    settings: TraceSettings = TraceSettings(),  # noqa: B008
    budget: MemoryBudget = MemoryBudget(50, True),  # noqa: B008
    rounds: int = 0,
    rules: PebbleSettings = RUNNABLE,
) -> Job[ModelMemory]:
    """Plan a training step within a budget, or the forward pass of a model that is not run.

    With `rounds`, the plan is checked by running it, and timed so often beside an ordinary step.
    """
    settings = settings.but({"backward": "run" in model.can})
    if not rounds:
        drawing = yield from trace_model(model, settings)
        note(drawing.assumption)
        dag = drawing.dag
        plan = yield from least_cost(dag, rules, budget)
        record = records.of_budget(dag, plan, rules)
        return ModelMemory(record, [about_plan(plan)], charts.in_use(dag, plan.schedule, True))
    from explorer.graphs.training import passes, planning
    from explorer.models.tracing import trace

    yield Progress(f"Tracing {model.name}")
    with passes.pass_of(model, settings) as work:
        checked = yield from planning.checked_plan(work, trace(work, runnable=True), budget)
        found = yield from _measure(model, work, checked.tape, checked.plan, rounds)
    record = records.of_budget(checked.dag, checked.plan, RUNNABLE) | records.of_measurement(found)
    return ModelMemory(record, [about_measurement(found)], charts.measured([checked.plan], found))


def measure_plan(
    model: Model, settings: TraceSettings, dag: Dag, plan: MemoryPlan
) -> Job[tuple[Dag, MemoryPlan, Measurement]]:
    """Run a plan of a traced graph, beside an ordinary step and checkpoints on each block.

    If the graph's costs are only counted, it is first timed and planned again for the same peak.
    """
    from explorer.graphs.training import measuring, passes
    from explorer.models.tracing import trace

    yield Progress(f"Tracing {model.name}")
    with passes.pass_of(model, settings) as work:
        tape = trace(work, runnable=True)
        if _operators(Dag(tape.nodes)) != _operators(dag):
            raise InputError("this graph has been edited, or its model has changed. Trace it again")
        if not dag.is_timed:
            for _ in range(2):  # the first run also prepares the kernels
                yield Progress("Timing the operators")
                times = measuring.timed(work, tape, plan.schedule)[0].nodes
            dag = Dag({k: it._replace(seconds=times[k].seconds) for k, it in dag.nodes.items()})
            yield Progress("Planning")
            plan = yield from quietly(
                least_cost(dag, RUNNABLE, MemoryBudget(plan.peak_memory, False))
            )
        return dag, plan, (yield from _measure(model, work, tape, plan, ROUNDS))


def script_for(plan: MemoryPlan) -> str:
    """Write the three lines that give a training script a plan with this share of the memory."""
    memory = f"{math.ceil(100 * plan.memory_share)}%"
    return (
        "from explorer import api\n"
        f'step = api.plan_training(model, x, y, loss=loss, memory="{memory}")  # once\n'
        "value = step(x, y)  # for each batch, in place of loss(model, x, y).backward()\n"
    )


def _operators(dag: Dag) -> object:
    return [(k, it.arguments, it.output, it.size, it.overwrites) for k, it in dag.nodes.items()]


def _measure(
    model: Model, work: "Pass", tape: "Tape", plan: MemoryPlan, rounds: int
) -> Job[Measurement]:
    from explorer.graphs.training import measuring
    from explorer.graphs.training.replay import replay

    steps: dict[str, measuring.Step] = {
        "ordinary": partial(measuring.ordinary, work),
        "planned": partial(replay, tape, list(plan.schedule), work.tensors, commit=False),
    }
    if blocks := measuring.checkpointable(work, model.layers):
        steps["checkpointed"] = partial(measuring.checkpointed, work, blocks)
    return Measurement(
        predicted_peak=plan.peak_memory,
        predicted_base_peak=plan.base_peak_memory,
        predicted_slowdown=1 + plan.extra_cost,
        rounds=rounds,
        blocks=len(blocks),
        device=model.device,
        **(yield from measuring.compare(work, steps, rounds)),
    )
