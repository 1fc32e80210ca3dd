"""Results as plain data: what a command prints as JSON, and a script is given."""

from typing import Any

from explorer.core.jobs import Job
from explorer.groups import naming
from explorer.groups.actions import Fault, OrbitOverlap
from explorer.groups.analysis import Analysis, GroupSettings
from explorer.groups.budget import TimeBudget
from explorer.groups.lattice import lattice, splittings
from explorer.groups.permutations import orbits

_SPARE = 0.25  # seconds for counting subgroups once the file's time is up


def of_analysis(analysis: Analysis, settings: GroupSettings) -> Job[dict[str, Any]]:
    return _conditions(analysis) | (yield from _structure(analysis, settings))


def _conditions(analysis: Analysis) -> dict[str, Any]:
    conditions = analysis.conditions
    return {
        "compositional": conditions.compositional,
        "order": conditions.order,
        "subgroup_orders": conditions.subgroup_orders,
        "product_size": conditions.product_size,
        "join_order": conditions.join_order,
        "intersection_sizes": conditions.intersection_sizes,
        "A1": conditions.a1,
        "A2": conditions.a2,
        "A3": conditions.a3,
        "orbits": orbits(analysis.decomposition.group_generators),
        "witnesses": _witnesses(analysis),
        **{name: outcome.holds for name, outcome in analysis.outcomes.items()},
    }


def _structure(analysis: Analysis, settings: GroupSettings) -> Job[dict[str, Any]]:
    group, least = analysis.conditions.group, min(settings.timeout, _SPARE)
    budget = TimeBudget(max(analysis.seconds_left, least))
    found, split = None, None
    if group and group.order <= settings.count_up_to:
        split = yield from budget.attempt(splittings(group), "Direct factors")
        found = yield from budget.attempt(lattice(group), "Subgroups")
    seconds = max(min(analysis.seconds_left, naming.SECONDS), least)
    names = yield from naming.names(analysis.conditions, TimeBudget(seconds))
    return {
        "name": names.group,
        "subgroup_names": names.subgroups,
        "n_subgroups": found and len(found.subgroups),
        "n_normal_subgroups": found and sum(found.normal),
        "direct_factor_orders": split and split.factor_orders,
    }


def _witnesses(analysis: Analysis) -> dict[str, Any]:
    """One entry for each condition that fails. Everything counts from 0, as `orbits` does."""
    conditions = analysis.conditions
    found: dict[str, Any] = {
        "A1": conditions.missing is not None and {"element": conditions.missing.tolist()},
        "A2": [
            {"subgroup": index, **{key: p.tolist() for key, p in conjugation._asdict().items()}}
            for index, conjugation in enumerate(conditions.conjugations)
            if conjugation
        ],
        "A3": [
            {"subgroup": index, "element": element.tolist()}
            for index, element in enumerate(conditions.shared, 1)
            if element is not None
        ],
    }
    if isinstance(overlap := analysis.outcomes["B1"].witness, OrbitOverlap):
        found["B1"] = {"subgroup": overlap.step, "points": [overlap.point, overlap.other]}
    if (b2 := analysis.outcomes.get("B2")) and isinstance(fault := b2.witness, Fault):
        found["B2"] = {
            "subgroup": fault.subgroup,
            "points": [fault.point, fault.other],
            "kind": fault.kind,
            "generator": None if fault.kind == "collapse" else fault.generator,
        }
    for name in ("transitive", "bijective"):
        if (outcome := analysis.outcomes.get(name)) and isinstance(fault := outcome.witness, Fault):
            found[name] = {"kind": fault.kind, "points": [fault.point, fault.other]}
            if fault.kind == "empty" and analysis.placement:
                cell = zip(analysis.placement.axes, fault.ways[0], strict=True)
                found[name] = {"kind": fault.kind, "cell": [axis[at] for axis, at in cell]}
    return {condition: witness for condition, witness in found.items() if witness}
