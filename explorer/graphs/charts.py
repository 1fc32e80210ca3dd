"""Results on graphs as charts."""

from collections.abc import Sequence

from explorer.core.charts import ChartData, Series
from explorer.core.dag import Dag
from explorer.graphs.influence import Influence
from explorer.graphs.measurements import Measurement
from explorer.graphs.pebbling.memory import MemoryPlan
from explorer.graphs.pebbling.schedule import Schedule, peaks_of
from explorer.graphs.pebbling.solve import Solution

_MOST_STEPS, _MOST_SOURCES = 400, 16


def _line(x_title: str, y_title: str, points: Sequence[tuple[float, float]]) -> ChartData:
    x, y = zip(*points, strict=True)
    return ChartData(x_title=x_title, y_title=y_title, series=(Series(name=y_title, x=x, y=y),))


def in_use(dag: Dag, schedule: Schedule, weighted: bool) -> ChartData:
    """Chart the pebbles or the memory after each move. A long schedule keeps its peaks."""
    load = schedule.memory_in_use(dag) if weighted else schedule.in_use()
    starts, peaks = peaks_of(load, _MOST_STEPS)
    points = zip(starts.tolist(), peaks.tolist(), strict=True)
    memory = "bytes in use, predicted" if dag.of_operators else "memory in use"
    return _line("step", memory if weighted else "pebbles in use", list(points))


def trade_off(curve: Sequence[Solution]) -> ChartData:
    points = [(it.schedule.pebbles, it.schedule.placements) for it in curve]
    return _line("pebbles", "placements", points)


def cost_title(plan: MemoryPlan) -> str:
    titles = {"operations": "extra operations, %", "seconds": "extra time, %"}
    return titles.get(plan.cost_unit, "extra compute, %")


def point_of(plan: MemoryPlan) -> tuple[float, float]:
    return 100 * plan.memory_share, 100 * plan.extra_cost


def memory_against_cost(plans: Sequence[MemoryPlan]) -> ChartData:
    return _line("memory, % of base", cost_title(plans[0]), [*map(point_of, plans)])


def measured_points(found: Measurement) -> dict[str, tuple[float, float]]:
    """Place the measured steps among the predicted ones, whose base is 100%."""
    steps = {"measured": found.planned, "checkpoints": found.checkpointed}
    return {
        name: (
            100 * it.peak / found.predicted_base_peak,
            100 * (it.seconds / found.ordinary.seconds - 1),
        )
        for name, it in steps.items()
        if it
    }


def measured(plans: Sequence[MemoryPlan], found: Measurement) -> ChartData:
    chart = memory_against_cost(plans)
    points = measured_points(found).items()
    marks = [Series(name=name, x=(x,), y=(y,), look="points") for name, (x, y) in points]
    predicted = chart.series[0].model_copy(update={"name": "predicted"})
    return chart.model_copy(update={"series": (predicted, *marks)})


def shares(dag: Dag, found: Influence) -> ChartData:
    strongest = found.ranked()[:_MOST_SOURCES]
    names = tuple(map(dag.name, strongest))  # which may repeat
    chart = ChartData.of_bars(
        "β of the strongest sources", {k: found.relative[k] for k in strongest}
    )
    return chart.model_copy(update={"categories": names})
