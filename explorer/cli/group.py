"""`group`: the conditions for each group file, or the report on a learned encoder."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import settings_flags
from explorer.cli.report import for_each_file, json_flag, with_progress
from explorer.core.errors import InputError, about
from explorer.core.jobs import Job
from explorer.core.text import counted
from explorer.groups import encoder, group_file
from explorer.groups.actions import Fault, Meeting
from explorer.groups.analysis import Analysis, GroupSettings, analyse
from explorer.groups.budget import Budget
from explorer.groups.encoder import Encoder, EncoderSettings
from explorer.groups.equivariance import Findings, Report, findings, measure
from explorer.groups.lattice import lattice, splittings
from explorer.groups.notation import amount, component
from explorer.groups.permutations import orbits
from explorer.groups.statements import Naming, overall, statements

_ORDER_DIGITS = 500_000  # more than the largest symmetric group within the limits has
_VERDICTS = {True: "holds", False: "fails", None: "is undecided"}


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE.npz...")
@settings_flags(EncoderSettings)
@json_flag
def encoder_command(files: tuple[str, ...], settings: EncoderSettings, as_json: bool) -> int:
    """Test a learned encoder for equivariance, leakage and collapse.

    Each file holds `factors` (N × K), which fill a grid, and `codes` (N × d). A factor wraps
    around if `factor_kinds` calls it cyclic.
    """

    def report(path: Path) -> tuple[dict[str, Any], str]:
        opened = replace(encoder.read(path), settings=settings)
        measured = with_progress(measure(opened))
        found = findings(opened, measured)
        verdicts = (found.overall, *found.factors, found.leakage, found.collapse)
        lines = [f"{each.headline}. {each.sentence}" for each in verdicts]
        text = "\n  ".join(filter(None, (*lines, opened.remark)))
        return _encoder_record(opened, measured, found), text

    return for_each_file(files, report, as_json)


def _encoder_record(opened: Encoder, report: Report, found: Findings) -> dict[str, Any]:
    names = [factor.name for factor in opened.factors]
    cell = int(report.gaps.argmin())
    pair = [opened.sample(cell), opened.sample(int(report.nearest[cell]))]
    return {
        "compositional": found.overall.holds,
        "tolerance": opened.settings.tolerance,
        "factors": [
            {
                "name": factor.name,
                "cyclic": factor.cyclic,
                "equivariant": verdict.holds,
                "error": each.error,
                "step_error": each.step_error,
                "worst_sample": opened.sample(each.worst),
                "worst_error": each.worst_error,
            }
            for factor, each, verdict in zip(
                opened.factors, report.factors, found.factors, strict=True
            )
        ],
        "leaks": not found.leakage.holds,
        "interaction_share": report.interaction,
        "principal_angles": [
            {"factors": [names[i], names[j]], "degrees": angles}
            for (i, j), angles in report.angles.items()
        ],
        "collapsed": not found.collapse.holds,
        "collapsed_inputs": report.collapsed(opened.settings.tolerance),
        "collapsed_pair": None if found.collapse.holds else pair,
    }


class _FilesOrEncoder(click.Command):
    """`group` takes files, so `encoder` cannot be an ordinary subcommand."""

    def main(self, args: Any = None, prog_name: Any = None, *rest: Any, **how: Any) -> Any:
        if args and args[0] == "encoder":
            return encoder_command.main(args[1:], f"{prog_name} encoder", *rest, **how)
        return super().main(args, prog_name, *rest, **how)


@click.command(cls=_FilesOrEncoder)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@settings_flags(GroupSettings)
@json_flag
def command(files: tuple[str, ...], settings: GroupSettings, as_json: bool) -> int:
    """Check whether subgroups split a group into components.

    Each FILE is JSON with `degree` and `subgroups`, and optionally `generators` and `phi`.
    `group encoder FILE.npz` tests a learned encoder instead.
    """

    def report(path: Path) -> tuple[dict[str, Any], str]:
        if path.suffix.lower() == ".npz":
            with about(path):
                raise InputError("a group file is JSON; `group encoder FILE.npz` tests codes")
        analysis = with_progress(analyse(group_file.read(path), settings))
        record = _record(analysis) | with_progress(_structure(analysis, settings))
        return record, _text(analysis, record)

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
    group, budget = analysis.conditions.group, Budget(settings.timeout)
    found, split = None, None
    if group and group.order <= settings.count_up_to:
        split = yield from budget.attempt(splittings(group), "Direct factors")
        found = yield from budget.attempt(lattice(group), "Subgroups")
    return {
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
    if isinstance(meeting := analysis.outcomes["B1"].witness, Meeting):
        found["B1"] = {"subgroup": meeting.step, "points": [meeting.point, meeting.other]}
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


def _text(analysis: Analysis, record: dict[str, Any]) -> str:
    conditions, summary = analysis.conditions, overall(analysis)
    orders = [f"|G| = {amount(conditions.order)}"] + [
        f"|{component(index)}| = {amount(order)}"
        for index, order in enumerate(conditions.subgroup_orders)
    ]
    points = counted(analysis.decomposition.degree, "point")
    lines = [
        f"{summary.headline}. {summary.sentence}",
        f"{'; '.join(orders)}; {counted(len(record['orbits']), 'orbit')} on {points}",
        *(
            f"{each.condition} {_VERDICTS[each.holds]}. {each.sentence}"
            if each.condition[0].isupper()
            else f"{each.headline}. {each.sentence}"
            for each in statements(analysis, Naming())
        ),
    ]
    if record["n_subgroups"] and (factors := record["direct_factor_orders"]):
        lines.append(
            f"G has {counted(record['n_subgroups'], 'subgroup')}, {record['n_normal_subgroups']:,} "
            f"of them normal. Orders of its direct factors: {', '.join(map(str, factors))}."
        )
    return "\n  ".join(lines)
