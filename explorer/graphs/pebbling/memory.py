"""Weighted pebbling: the least total cost within a memory budget, as in gradient checkpointing."""

import math
import random
import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, anytime, quietly
from explorer.core.text import counted, listed
from explorer.graphs.pebbling import bounds
from explorer.graphs.pebbling.evict import Evicting
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.numbered import Numbered, Placements
from explorer.graphs.pebbling.reorder import reorder
from explorer.graphs.pebbling.schedule import Schedule
from explorer.graphs.pebbling.shorten import shorten
from explorer.graphs.pebbling.solve import Solver

_WORK = 2_000_000  # elementary steps spent improving on the first attempt: about a second
_MOST_ATTEMPTS = 150
_SHARES = (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)

RUNNABLE = PebbleSettings(rule="plain", timeout=600)
"""The rules of a plan that will be run. Its search ends with its work, not by the clock."""


@dataclass(frozen=True)
class MemoryPlan:
    """A schedule's memory and cost, beside those of the graph's own order with nothing evicted."""

    schedule: Schedule
    peak_memory: float
    cost: float
    base_peak_memory: float
    base_cost: float
    in_bytes: bool = False
    cost_unit: str = ""
    """"operations" if they are counted, "seconds" if they were timed, or empty for a file's own."""

    @property
    def extra_cost(self) -> float:
        return self.cost / self.base_cost - 1 if self.base_cost else 0

    @property
    def memory_share(self) -> float:
        return self.peak_memory / self.base_peak_memory if self.base_peak_memory else 1


@dataclass(frozen=True)
class MemoryBudget:
    amount: float
    relative: bool

    @classmethod
    def parse(cls, text: str) -> "MemoryBudget":
        """`80%` of the base peak, a size such as `12GB` or `1.5 GiB`, or a bare number."""
        found = re.fullmatch(
            r"(\d+\.?\d*|\.\d+)(e\+?\d\d?)?\s*(%|([kmgt])(i?)b?|b|)", text.strip().lower()
        )
        if not found:
            raise InputError(f"{text!r} is not a memory budget; write it like 80% or 12GB")
        digits, exponent, unit, prefix, binary = found.groups("")
        scale = (1024 if binary else 1000) ** ("kmgt".index(prefix) + 1) if prefix else 1
        return cls(float(digits + exponent) * scale, unit == "%")

    def limit(self, base_peak: float) -> float:
        return base_peak * self.amount / 100 if self.relative else self.amount


def amount(size: float, in_bytes: bool = False) -> str:
    """Format a size for reading. Small ones get no unit unless they are known to be bytes."""
    if size < 10_000:
        return f"{size:,.0f} bytes" if in_bytes else f"{size:g}"
    power = min(int(math.log10(size) // 3), 4)
    return f"{size / 1000**power:.4g} {' kMGT'[power]}B"


def least_cost(
    dag: Dag, settings: PebbleSettings, budget: MemoryBudget, effort: int = 1
) -> Job[MemoryPlan]:
    """Find a cheap plan within a budget. With an `effort` of 0, the first one is not improved."""
    planner = _Planner(dag, settings)
    limit = budget.limit(planner.base.peak_memory)
    floor, reason = planner.floor()
    within = amount(limit, dag.of_operators)
    if limit < floor:
        share = math.ceil(100 * floor / planner.base.peak_memory)
        raise InputError(
            f"no schedule fits in {within}: {reason} take {amount(floor, dag.of_operators)} "
            f"together, so the least possible budget is {share}% of the base peak"
        )
    plan = yield from anytime(planner.within(limit, effort * _WORK), settings.timeout, "Planning")
    if plan.peak_memory > limit:
        hint = "one-shot forbids recomputing" if settings.one_shot else "allow more memory or time"
        raise InputError(f"no schedule within {within} was found; {hint}")
    return plan


def base_plan(dag: Dag, settings: PebbleSettings) -> MemoryPlan:
    """Return the graph's own order, with each value freed after its last use."""
    return _Planner(dag, settings).base


def require_known(dag: Dag) -> None:
    """Refuse to plan with sizes or costs that are only placeholders."""
    for what in ("size", "cost"):
        if kinds := [it.function or name for name, it in dag.nodes.items() if it.unknown == what]:
            raise InputError(
                f"the {what} of {counted(len(kinds), 'operator')} is unknown "
                f"({listed(list(dict.fromkeys(kinds)))}), so no plan would be true"
            )


def memory_curve(dag: Dag, settings: PebbleSettings) -> Job[list[MemoryPlan]]:
    """Plans from the base peak downwards, leaving out any that another beats on both counts."""
    planner = _Planner(dag, settings)
    base, floor = planner.base, planner.floor()[0]
    span = base.peak_memory - floor
    limits = [share * base.peak_memory for share in _SHARES if share * base.peak_memory > floor]
    if len(limits) < len(_SHARES) // 2:  # little can be saved, so look at that little closely
        limits = [floor + share * span for share in _SHARES[::2]]
    curve = [base]
    for index, limit in enumerate([*limits[1:], floor]):
        seconds = settings.timeout / len(limits)
        plan = yield from quietly(anytime(planner.within(limit, _WORK // 4), seconds))
        if plan.peak_memory < curve[-1].peak_memory:
            curve = [base, *(each for each in curve[1:] if each.cost < plan.cost), plan]
        yield Progress(fraction=(index + 1) / len(limits), partial=curve)
    return curve


class _Planner:
    def __init__(self, dag: Dag, settings: PebbleSettings) -> None:
        require_known(dag)
        self.dag, self.settings = dag, settings
        graph = Numbered.of(dag, settings)
        nodes = [dag.nodes[name] for name in graph.ids]
        self.order = list(range(len(graph)))
        leaders: dict[int, int] = {}
        for node in self.order[1:]:
            if nodes[node].by_product:
                leaders[node] = leaders.get(node - 1, node - 1)
        self.sizes = [node.size for node in nodes]
        costs = [node.seconds if dag.is_timed else node.cost for node in nodes]
        self.costs = [costs[leaders.get(node, node)] for node in self.order]
        """What it takes to compute each node by itself."""
        slides = {at: its[0] for at, its in enumerate(graph.preds) if its and nodes[at].overwrites}
        usual = {node: old for node, old in slides.items() if nodes[node].overwrites == "always"}
        self.graph = replace(
            graph, overwritten=slides, leaders=leaders, in_order=dag.is_training_step
        )
        schedule = Schedule.of_placements(replace(graph, overwritten=usual), self.order, self.sizes)
        peak, cost = self._measure(schedule.checked(dag, settings, in_place=True))
        unit = "seconds" if dag.is_timed else "operations" if dag.of_operators else ""
        self.base = MemoryPlan(schedule, peak, cost, peak, cost, dag.of_operators, unit)

    def floor(self) -> tuple[float, str]:
        """Return a budget below which no schedule exists, and the reason in words."""
        sizes, graph = self.sizes, self.graph

        def step(node: int) -> float:
            arguments = [sizes[pred] for pred in graph.preds[node]]
            spare = arguments if graph.sliding else arguments[: node in graph.overwritten]
            return sizes[node] + sum(arguments) - min(sizes[node], max(spare, default=0))

        worst = max(self.order, key=step)
        outputs = "the gradients" if self.dag.is_training_step else "the outputs"
        return max(
            (step(worst), f"{self.dag.name(graph.ids[worst])} and its arguments"),
            (sum(sizes[node] for node in graph.kept), outputs),
        )

    def within(self, limit: float, work: int) -> Iterator[MemoryPlan | None]:
        """Yield the base, and then ever cheaper plans within the limit."""
        yield self.base
        if self.base.peak_memory <= limit:
            return
        least = math.inf
        for plan in self._candidates(limit, work):
            if plan and plan.peak_memory <= limit and plan.cost < least:
                least = plan.cost
                yield plan
                if least <= self.base.cost:
                    return
            else:
                yield None
        if least == math.inf and not self.graph.in_order:
            yield from self._frugal(limit)

    def _candidates(self, limit: float, work: int) -> Iterator[MemoryPlan | None]:
        orders = [self.order]
        if not self.graph.in_order:
            orders += [bounds.depth_first(self.graph)[0], bounds.greedy(self.graph)]
        plans = [self._plan(self._schedule(order)) for order in orders]
        yield from plans
        yield from self._climb(orders, limit, work)
        if not self.graph.in_order:
            _, leanest = min(zip((plan.peak_memory for plan in plans), orders, strict=True))
            if found := (yield from reorder(self.graph, leanest, self.sizes, limit, work)):
                yield self._plan(self._schedule(found))
                yield from self._climb([found], limit, work // 2)

    def _climb(
        self, orders: list[Placements], limit: float, work: int
    ) -> Iterator[MemoryPlan | None]:
        """Evict greedily in each order, then vary how readily the best one evicts each value."""
        dice = random.Random(0)
        least = math.inf
        order, reluctance, evicted = orders[0], [1.0] * len(self.order), self.order
        for attempt in range(0 if self.settings.one_shot else _MOST_ATTEMPTS):
            trial, trial_order = reluctance.copy(), order
            if attempt < len(orders) or least == math.inf:
                trial_order = orders[attempt % len(orders)]
            if attempt >= len(orders):
                for node in dice.choices(evicted, k=1 + len(evicted) // 12):
                    trial[node] *= dice.lognormvariate(0.7, 1.0)
            run = Evicting(self.graph, trial_order, limit, self.sizes, self.costs, trial)
            if placements := (yield from run.run()):
                schedule = yield from self._shorten(placements, limit)
                peak, cost = self._measure(schedule)
                if peak <= limit and cost <= least:
                    if cost < least:
                        yield self._plan(schedule)
                    least, order, reluctance = cost, trial_order, trial
                    evicted = run.evicted or evicted
            work -= run.work + 10 * len(run.placements)
            if work < 0 and attempt + 1 >= len(orders):
                break

    def _frugal(self, limit: float) -> Iterator[MemoryPlan | None]:
        """Try a schedule that holds few values at once, which may fit where eviction fails."""
        for solution in Solver(self.dag, self.settings).fewest_pebbles():
            if solution and self._measure(self._schedule(solution.schedule.order))[0] <= limit:
                yield self._plan((yield from self._shorten(solution.schedule.order, limit)))
                return
            yield None

    def _shorten(self, placements: Placements, limit: float) -> Generator[None, None, Schedule]:
        return shorten(self.graph, self._schedule(placements), limit, self.sizes, self.costs)

    def _schedule(self, placements: Placements) -> Schedule:
        return Schedule.of_placements(self.graph, placements, self.sizes)

    def _measure(self, schedule: Schedule) -> tuple[float, float]:
        peak = float(schedule.in_use(self.sizes).max())
        order, leaders = schedule.order, self.graph.leaders
        calls = [  # a by-product is free right after another result of its call
            node
            for before, node in zip([-1, *order], order, strict=False)
            if leaders.get(node) != leaders.get(before, before)
        ]
        return peak, math.fsum(map(self.costs.__getitem__, calls))

    def _plan(self, schedule: Schedule) -> MemoryPlan:
        peak, cost = self._measure(schedule.checked(self.dag, self.settings, in_place=True))
        return replace(self.base, schedule=schedule, peak_memory=peak, cost=cost)
