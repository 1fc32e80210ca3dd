"""`group`: the conditions for each group file."""

import sys
from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import settings_flags
from explorer.cli.report import for_each_file, json_flag, with_progress
from explorer.core.text import counted
from explorer.groups import group_file
from explorer.groups.actions import Fault, Meeting
from explorer.groups.analysis import Analysis, GroupSettings, analyse
from explorer.groups.notation import amount, component
from explorer.groups.permutations import orbits
from explorer.groups.statements import Naming, overall, statements

_ORDER_DIGITS = 500_000  # more than the largest symmetric group within the limits has
_VERDICTS = {True: "holds", False: "fails", None: "is undecided"}


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@settings_flags(GroupSettings)
@json_flag
def command(files: tuple[str, ...], settings: GroupSettings, as_json: bool) -> int:
    """Check whether subgroups split a group into components.

    Each FILE is JSON with `degree` and `subgroups`, and optionally `generators` and `phi`.
    """

    def report(path: Path) -> tuple[dict[str, Any], str]:
        analysis = with_progress(analyse(group_file.read(path), settings))
        record = _record(analysis)
        return record, _text(analysis, len(record["orbits"]))

    digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(_ORDER_DIGITS)
    try:
        return for_each_file(files, report, as_json)
    finally:
        sys.set_int_max_str_digits(digits)


def _record(analysis: Analysis) -> dict[str, Any]:
    conditions = analysis.conditions
    return {
        "compositional": conditions.compositional,
        "order": conditions.order,
        "subgroup_orders": conditions.subgroup_orders,
        "product_size": conditions.product_size,
        "A1": conditions.a1,
        "A2": conditions.a2,
        "A3": conditions.a3,
        "orbits": orbits(analysis.decomposition.group_generators),
        "witnesses": _witnesses(analysis),
        "B1": analysis.b1.holds,
        **({"B2": analysis.b2.holds} if analysis.b2 else {}),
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
    if isinstance(meeting := analysis.b1.witness, Meeting):
        found["B1"] = {"subgroup": meeting.step, "points": [meeting.point, meeting.other]}
    if analysis.b2 and isinstance(fault := analysis.b2.witness, Fault):
        found["B2"] = {
            "subgroup": fault.subgroup,
            "points": [fault.point, fault.other],
            "kind": fault.kind,
            "generator": None if fault.kind == "collapse" else fault.generator,
        }
    return {condition: witness for condition, witness in found.items() if witness}


def _text(analysis: Analysis, orbit_count: int) -> str:
    conditions, summary = analysis.conditions, overall(analysis)
    orders = [f"|G| = {amount(conditions.order)}"] + [
        f"|{component(index)}| = {amount(order)}"
        for index, order in enumerate(conditions.subgroup_orders)
    ]
    points = counted(analysis.decomposition.degree, "point")
    lines = [
        f"{summary.headline}. {summary.sentence}",
        f"{'; '.join(orders)}; {counted(orbit_count, 'orbit')} on {points}",
        *(
            f"{each.condition} {_VERDICTS[each.holds]}. {each.sentence}"
            for each in statements(analysis, Naming())
        ),
    ]
    return "\n  ".join(lines)
