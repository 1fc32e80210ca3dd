"""Graphs for scripts. A graph is a `Dag`, a networkx graph or a file."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from explorer.api._inputs import File, Graph, drawing_of, is_a
from explorer.api._keywords import InfluenceKeywords, PebbleKeywords, TokenKeywords
from explorer.api._models import AnyModel, open_model
from explorer.api._results import ResultDict, ResultList
from explorer.api._signatures import with_keywords
from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.formats import write_file
from explorer.core.progress import with_progress
from explorer.core.tables import Answers, Columns

if TYPE_CHECKING:
    import torch

    from explorer.graphs.training.planning import TrainingStep
    from explorer.models.tracing import Pass


def read_graph(
    path: File, *, columns: Columns | None = None, header_line: int | None = None
) -> Dag:
    """Read the graph in a file of any known format."""
    return drawing_of(path, Answers.of(columns, header_line)).dag


def write_graph(graph: Graph, path: File) -> None:
    """Save a graph in the format that the file's name asks for."""
    drawing = replace(drawing_of(graph), name=Path(path).stem)
    with_progress(write_file(drawing, Path(path), "graphs"))


def trace(
    module: "torch.nn.Module",
    *inputs: object,
    backward: bool = False,
    loss: "Callable[..., torch.Tensor] | None" = None,
    keywords: Mapping[str, Any] | None = None,
) -> Dag:
    """Return the operators that `module(*inputs, **keywords)` runs, with bytes and operations.

    With `backward` or a `loss`, those of a whole training step. The loss is called as
    `loss(module, *inputs, **keywords)`. Without one it is the loss that the module reports, or
    the mean of its results. The module is left as it was.
    """
    from explorer.models import tracing

    work = _pass(module, inputs, keywords, loss or (tracing.own_loss if backward else None))
    return Dag(tracing.trace(work).nodes)


def plan_training(
    module: "torch.nn.Module",
    *inputs: object,
    loss: "Callable[..., torch.Tensor] | None" = None,
    memory: str | int = "50%",
    keywords: Mapping[str, Any] | None = None,
) -> "TrainingStep":
    """Plan a training step that recomputes what does not fit in `memory`, and check it by a run.

    The budget is a share of an ordinary step's peak, or bytes, as in "50%", "2GB" or 10**9. The
    inputs are an example batch, and `loss` is as in `trace`. `step(*inputs, **keywords)` then does
    what `loss(module, *inputs, **keywords).backward()` does, and returns the loss. It has
    `predicted_peak`, `measured_peak` and `base_peak`, in bytes.
    """
    from explorer.graphs.pebbling.memory import MemoryBudget
    from explorer.graphs.training.planning import training_step
    from explorer.models.tracing import own_loss

    work = _pass(module, inputs, keywords, loss or own_loss)
    return with_progress(training_step(work, MemoryBudget.parse(str(memory))))


def _pass(
    module: Any, inputs: tuple[object, ...], keywords: Mapping[str, Any] | None, loss: Any
) -> "Pass":
    import torch

    from explorer.models.tracing import Pass

    def tensor(it: object) -> object:
        return torch.tensor(it) if is_a(it, "numpy", "ndarray") else it

    if not isinstance(module, torch.nn.Module):
        raise InputError(f"expected a torch module, not {type(module).__name__}")
    named = {name: tensor(it) for name, it in (keywords or {}).items()}
    return Pass(getattr(module, "_orig_mod", module), [*map(tensor, inputs)], named, loss)


@with_keywords
def token_influence(
    model: AnyModel, text: str, position: int = -1, **settings: Unpack[TokenKeywords]
) -> ResultDict:
    """Compare each token's share of the gradient with its share of the paths of attention.

    `position` is the token whose output is explained. This is the command `influence --model`.
    """
    from explorer.graphs import tokens
    from explorer.graphs.settings import TokenSettings

    chosen = TokenSettings.checked({**settings, "position": position})
    found = with_progress(tokens.token_influence(open_model(model), text, chosen))
    return ResultDict(found.record, found.statements, found.chart)


@with_keywords
def pebble(
    graph: Graph,
    *,
    pebbles: int | None = None,
    memory: str | None = None,
    columns: Columns | None = None,
    header_line: int | None = None,
    **settings: Unpack[PebbleKeywords],
) -> ResultDict:
    """Find the schedule with the fewest pebbles, as the command `pebble` does.

    With a number of `pebbles`, find the one with the fewest placements. With `memory`, such as
    "80%" or "12GB", find the one with the least cost; the rule is then "plain" unless it is given.
    """
    from explorer.graphs import charts, records
    from explorer.graphs.pebbling.game import PebbleSettings
    from explorer.graphs.pebbling.memory import MemoryBudget

    budget = None if memory is None else MemoryBudget.parse(str(memory))
    chosen = PebbleSettings.checked(settings)
    dag = drawing_of(graph, Answers.of(columns, header_line)).dag
    found = with_progress(records.pebbling(dag, chosen, pebbles, budget))
    return ResultDict(
        found.record, [found.statement], charts.in_use(dag, found.schedule, budget is not None)
    )


@with_keywords
def trade_off(
    graph: Graph,
    *,
    by_memory: bool = False,
    columns: Columns | None = None,
    header_line: int | None = None,
    **settings: Unpack[PebbleKeywords],
) -> ResultList:
    """List schedules that trade pebbles for placements, the most frugal first.

    With `by_memory` they trade memory for cost, and the rule is "plain" unless it is given.
    """
    from explorer.graphs import charts, records, statements
    from explorer.graphs.pebbling import memory, solve
    from explorer.graphs.pebbling.game import PebbleSettings

    dag = drawing_of(graph, Answers.of(columns, header_line)).dag
    chosen = PebbleSettings.checked(settings)
    if by_memory:
        plans = with_progress(memory.memory_curve(dag, records.for_memory(chosen)))
        plans = plans[::-1]
        verdict = statements.about_plan(plans[0])
        return ResultList(map(records.of_plan, plans), [verdict], charts.memory_against_cost(plans))
    curve = with_progress(solve.trade_off(dag, chosen))
    verdict = statements.about_trade_off(curve)
    return ResultList(map(records.of_solution, curve), [verdict], charts.trade_off(curve))


@with_keywords
def influence(
    graph: Graph,
    *,
    columns: Columns | None = None,
    header_line: int | None = None,
    **settings: Unpack[InfluenceKeywords],
) -> ResultDict:
    """Bound how much each source can change the outputs, as the command `influence` does."""
    from explorer.graphs import charts, influence, records, statements

    dag = drawing_of(graph, Answers.of(columns, header_line)).dag
    c = influence.InfluenceSettings.checked(settings).c
    found = influence.influence(dag, c)
    verdict = statements.about_influence(dag, found)
    return ResultDict(records.of_influence(dag, found), [verdict], charts.shares(dag, found))
