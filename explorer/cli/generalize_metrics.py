"""`generalize metrics`: the metrics and read-outs of another model's codes."""

from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import settings_flags
from explorer.cli.report import for_each_file, json_flag, with_progress
from explorer.core.codes import read_codes
from explorer.generalization.evaluation import statements
from explorer.generalization.evaluation.results import CodesSettings, Readouts


@click.command("metrics")
@click.argument("files", nargs=-1, required=True, metavar="FILE.npz...")
@click.option(
    "--readouts/--no-readouts",
    default=None,
    help="Also fit heads that read the factors from the codes.  [default: unless --json]",
)
@settings_flags(CodesSettings)
@json_flag
def command(
    files: tuple[str, ...], readouts: bool | None, settings: CodesSettings, as_json: bool
) -> int:
    """Score the codes or messages of any model.

    Codes get MIG, SAP, DCI and IRS, and messages get topographic similarity.
    """

    def report(path: Path) -> tuple[dict[str, Any], str]:
        codes = read_codes(path)
        from explorer.generalization.evaluation import codes_file  # scikit-learn is slow to import

        metrics = with_progress(codes_file.measure_codes(codes, settings))
        lines = [f"{it.headline}. {it.sentence}" for it in statements.about_metrics(metrics)]
        lines += [f"{name:<28} {_shown(value)}" for name, value in statements.metric_table(metrics)]
        notes, found = list(metrics.notes), None
        if readouts or (readouts is None and not as_json):
            found = with_progress(codes_file.read_out_codes(codes, settings))
            lines += _readout_lines(found)
            notes += found.notes
        if as_json and notes:
            click.echo(f"{path}: {' '.join(notes)}", err=True)
        return codes_file.record(metrics, found), "\n  ".join([*lines, *notes])

    return for_each_file(files, report, as_json)


def _shown(value: object) -> str:
    return "–" if value is None else f"{value:z.3f}" if isinstance(value, float) else str(value)


def _readout_lines(found: Readouts) -> list[str]:
    table = [[_shown(cell) for cell in row[1:]] for row in statements.readout_table(found)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in table]
