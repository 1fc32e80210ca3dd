"""A training step that stays within a memory budget."""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from torch import Tensor, is_autocast_enabled
from torch.utils._pytree import tree_flatten

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, finish, quietly
from explorer.graphs.pebbling.game import PebbleMove
from explorer.graphs.pebbling.memory import (
    RUNNABLE,
    MemoryBudget,
    MemoryPlan,
    amount,
    base_plan,
    least_cost,
)
from explorer.graphs.training.measuring import ordinary, peak_of, rehearsal, timed
from explorer.graphs.training.replay import replay
from explorer.models.tape import Tape
from explorer.models.tracing import Pass, plain_attributes, trace

_MOST_ATTEMPTS, _MOST_SHAPES = 6, 64
_USUAL_WORKSPACE = 0.035  # of the budget
_SAFETY = 0.005  # of the budget, taken off besides what a plan ran over


class CheckedPlan(NamedTuple):
    tape: Tape
    dag: Dag
    plan: MemoryPlan
    limit: float
    measured_peak: int
    base_peak: int


def checked_plan(
    work: Pass, tape: Tape, budget: MemoryBudget, least: float = 0
) -> Job[CheckedPlan]:
    """Plan with timed operators, run the plan, and plan again while it is over the budget.

    An ordinary step is run only if the budget is a share of its peak: it might not fit.
    """
    dag = Dag(tape.nodes)
    base_peak = int(base_plan(dag, RUNNABLE).peak_memory)
    if budget.relative:
        yield Progress("Measuring an ordinary step")
        with rehearsal(work):
            base_peak = peak_of(partial(ordinary, work), work.device)
    limit = max(budget.limit(base_peak), least)
    yield Progress("Timing the operators")
    search = partial(least_cost, dag, RUNNABLE, MemoryBudget(limit, False))
    try:  # any plan that fits will do for the timing
        first = yield from quietly(search(effort=0))
    except InputError:
        first = yield from quietly(search())
    dag, measured = timed(work, tape, first.schedule)
    # Some kernels take memory for themselves. A large excess was more likely that plan's own.
    workspace = min(max(0, measured - first.peak_memory), _USUAL_WORKSPACE * limit)
    target = limit - workspace - _SAFETY * limit * bool(workspace)
    for attempt in range(_MOST_ATTEMPTS):
        yield Progress("Planning again" if attempt else "Planning")
        try:
            plan = yield from quietly(least_cost(dag, RUNNABLE, MemoryBudget(target, False)))
        except InputError:
            if attempt:
                break
            plan = first
        yield Progress("Running the plan")
        with rehearsal(work):
            run = partial(replay, tape, plan.schedule, work.tensors, commit=False)
            measured = peak_of(run, work.device)
        if measured <= limit:
            return CheckedPlan(tape, dag, plan, limit, measured, base_peak)
        target = plan.peak_memory - (measured - limit) - 2**attempt * _SAFETY * limit
    raise InputError(
        f"no plan stayed within {amount(limit, True)}: with what its operators take for "
        f"themselves, the last one needed {amount(measured, True)}"
    )


class TrainingStep:
    """Call it with a batch. It adds to each parameter's `.grad`, and returns the loss."""

    def __init__(self, work: Pass, budget: MemoryBudget, checked: CheckedPlan) -> None:
        self.predicted_peak = int(checked.plan.peak_memory)
        """In bytes, with the gradients, and without the weights and the batch."""
        self.measured_peak = checked.measured_peak
        self.base_peak = checked.base_peak
        """An ordinary step's peak: measured if the budget is a share, and otherwise predicted."""
        self._work = work._replace(inputs=(), keywords={})
        self._budget, self._checked = budget, checked
        self._plans = {_signature(work): (checked.tape, list(checked.plan.schedule))}

    def __call__(self, *inputs: Any, **keywords: Any) -> Tensor:
        work = self._work._replace(inputs=inputs, keywords=keywords)
        signature = _signature(work)
        tape, moves = self._plans.pop(signature) if signature in self._plans else self._plan(work)
        self._plans[signature] = tape, moves  # last, as the one most recently used
        if len(self._plans) > _MOST_SHAPES:
            del self._plans[next(iter(self._plans))]
        loss = replay(tape, moves, work.tensors)
        assert loss is not None
        return loss

    def __repr__(self) -> str:
        measured, base = (amount(it, True) for it in (self.measured_peak, self.base_peak))
        return f"<TrainingStep: a measured peak of {measured}, where an ordinary step has {base}>"

    def _plan(self, work: Pass) -> tuple[Tape, list[PebbleMove]]:
        """Plan for another shape. A batch that is no larger needs no search, and no trial run."""
        tape, first = trace(work, runnable=True), self._checked
        dag = Dag(tape.nodes)
        candidates = [base_plan(dag, RUNNABLE).schedule]
        if _wiring(tape) == _wiring(first.tape):
            candidates.append(first.plan.schedule)
        for schedule in candidates:
            if schedule.memory_in_use(dag).max() <= self.predicted_peak:
                return tape, list(schedule)
        return tape, list(finish(checked_plan(work, tape, self._budget, first.limit)).plan.schedule)


def training_step(work: Pass, budget: MemoryBudget) -> Job[TrainingStep]:
    yield Progress("Tracing")
    checked = yield from checked_plan(work, trace(work, runnable=True), budget)
    return TrainingStep(work, budget, checked)


def _wiring(tape: Tape) -> Mapping[str, object]:
    return {
        k: (it.arguments, it.output, it.overwrites, it.by_product) for k, it in tape.nodes.items()
    }


def _signature(work: Pass) -> tuple[object, ...]:
    """Collect all that a tape depends on, so that a batch with the same can reuse its plan."""

    def fixed(it: Any) -> object:
        if isinstance(it, Tensor):
            return it.shape, it.stride(), it.dtype, it.device, it.requires_grad
        return it if isinstance(it, str | float | int | None) else id(it)

    leaves, structure = tree_flatten((tuple(work.inputs), dict(work.keywords)))
    weights = [(id(it), fixed(it)) for it in work.module.parameters()]
    switches = is_autocast_enabled(work.device.type), *plain_attributes(work.module).values()
    return str(structure), *map(fixed, leaves), *weights, *switches
