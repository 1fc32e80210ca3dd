"""`group`: the conditions for each group file, or the test of an encoder or of a model."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import click

from explorer.cli.flags import settings_flags, table_flags
from explorer.cli.report import Refusing, aligned, for_each_file, json_flag, print_result
from explorer.core.errors import InputError, about
from explorer.core.notes import note
from explorer.core.progress import with_progress
from explorer.core.tables import Answers
from explorer.core.text import counted
from explorer.groups import encoder, encoder_statements, group_file, records
from explorer.groups.analysis import Analysis, GroupSettings, analyse
from explorer.groups.encoder import EncoderSettings
from explorer.groups.equivariance import measure
from explorer.groups.naming import Names
from explorer.groups.notation import amount, component
from explorer.groups.statements import Naming, overall, statements
from explorer.groups.vision import pixel_moves, study
from explorer.groups.vision import statements as vision
from explorer.models.opening import fetch_and_load
from explorer.models.source import OpenSettings, source_of
from explorer.training.settings import Device

_ORDER_DIGITS = 500_000  # more than the largest symmetric group within the limits has
_VERDICTS = {True: "holds", False: "fails", None: "is undecided"}


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@settings_flags(EncoderSettings)
@table_flags("factor=shape,size or code=z*")
@json_flag
def encoder_command(
    files: tuple[str, ...], settings: EncoderSettings, answers: Answers, as_json: bool
) -> int:
    """Test a learned encoder for equivariance, leakage and collapse.

    Each file holds `factors` (N × K), which lie on a grid, and `codes` (N × d). A factor wraps
    around if `factor_kinds` calls it cyclic, and is held out if it calls it content.
    """

    def report(path: Path) -> tuple[dict[str, Any], str]:
        opened = replace(encoder.read(path, answers), settings=settings)
        measured = with_progress(measure(opened))
        found = encoder_statements.about_encoder(opened, measured)
        remarks = [*filter(None, [opened.remark]), *found.warnings]
        if as_json and remarks:
            note(f"{path}: {' '.join(remarks)}")
        text = "\n  ".join([each.text for each in (found.overall, *found.parts)] + remarks)
        return encoder_statements.record(opened, measured, found), text

    return for_each_file(files, report, as_json)


@click.command(cls=Refusing)
@click.argument("source", metavar="MODEL")
@click.argument("images", required=False)
@click.option(
    "--subgroups",
    default=study.USUAL_SUBGROUPS,
    show_default=True,
    help="Moves, with a semicolon between subgroups. A move may have an order, as in rotate:12.",
)
@click.option("--layer", "layers", multiple=True, help="A module's path. May be repeated.")
@click.option("--device", default="auto", help="One of auto, cpu, cuda, cuda:N and mps.")
@settings_flags(study.EquivarianceSettings)
@json_flag
def model_command(
    source: str,
    images: str | None,
    subgroups: str,
    layers: tuple[str, ...],
    device: Device,
    settings: study.EquivarianceSettings,
    as_json: bool,
) -> None:
    """Test a vision model, layer by layer, for invariance and equivariance.

    IMAGES is a folder. Without one, crops of two photographs are used.
    """
    moves = pixel_moves.named(subgroups)
    model = with_progress(fetch_and_load(source_of(source, OpenSettings(device=device))))
    found = with_progress(
        study.study_model(model, images, moves, layers or None, settings)
    ).findings
    record, keys = vision.record(found), ("layer", *vision.MEASURES, "chance", "verdict")
    twin = [it | {"layer": "untrained output"} for it in record["twin"][-1:]]
    rows = [[it[key] for key in keys] for it in (record["pixels"], *record["layers"], *twin)]
    said = [it.full_text for it in vision.statements(found)]
    remarks = vision.remarks(found)
    if as_json:
        note(*remarks[1:])
    print_result(record, "\n".join([*said, *aligned([keys, *rows]), *remarks]), as_json)


class _FilesOrSubcommand(click.Command):
    """`group` takes files, so `encoder` and `model` cannot be ordinary subcommands."""

    commands: ClassVar = {"encoder": encoder_command, "model": model_command}

    def main(self, args: Any = None, prog_name: Any = None, *rest: Any, **how: Any) -> Any:
        if args and args[0] in self.commands:
            return self.commands[args[0]].main(args[1:], f"{prog_name} {args[0]}", *rest, **how)
        return super().main(args, prog_name, *rest, **how)


@click.command(cls=_FilesOrSubcommand)
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@settings_flags(GroupSettings)
@json_flag
def command(files: tuple[str, ...], settings: GroupSettings, as_json: bool) -> int:
    """Check whether subgroups split a group into components.

    Each FILE is JSON with `degree` and `subgroups`, and optionally `generators` and `phi`, or
    text with groups as GAP prints them. A name such as "D4 x C3" will do too.
    `group encoder FILE.npz` tests a learned encoder instead, and `group model MODEL` a network.
    """

    def report(path: Path) -> tuple[dict[str, Any], str]:
        if path.suffix.lower() == ".npz":
            with about(path):
                raise InputError("a group file is JSON; `group encoder FILE.npz` tests codes")
        analysis = with_progress(analyse(group_file.read_or_named(path), settings))
        record = with_progress(records.of_analysis(analysis, settings))
        return record, _text(analysis, record)

    digits = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(_ORDER_DIGITS)
    try:
        return for_each_file(files, report, as_json)
    finally:
        sys.set_int_max_str_digits(digits)


def _text(analysis: Analysis, record: dict[str, Any]) -> str:
    conditions, summary = analysis.conditions, overall(analysis)
    orders = [f"|G| = {amount(conditions.order)}"] + [
        f"|{component(index)}| = {amount(order)}"
        for index, order in enumerate(conditions.subgroup_orders)
    ]
    points = counted(analysis.decomposition.degree, "point")
    lines = [
        summary.text,
        f"{'; '.join(orders)}; {counted(len(record['orbits']), 'orbit')} on {points}",
        *(
            f"{each.witness} {_VERDICTS[each.holds]}. {each.sentence}"
            if each.witness[0].isupper()
            else each.text
            for each in statements(analysis, Naming())
        ),
    ]
    if names := Names(record["name"], record["subgroup_names"]).stated():
        lines.insert(2, " ".join(names.split()))
    if record["n_subgroups"] and (factors := record["direct_factor_orders"]):
        lines.append(
            f"G has {counted(record['n_subgroups'], 'subgroup')}, {record['n_normal_subgroups']:,} "
            f"of them normal. Orders of its direct factors: {', '.join(map(str, factors))}."
        )
    return "\n  ".join(lines)
