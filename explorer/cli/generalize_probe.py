"""`generalize probe`: the read-outs at every layer of a model, or of a file of codes."""

from pathlib import Path

import click

from explorer.cli.flags import settings_flags, table_flags
from explorer.cli.report import Refusing, aligned, json_flag, print_result
from explorer.core import codes_file
from explorer.core.notes import note
from explorer.core.progress import with_progress
from explorer.core.tables import Answers
from explorer.generalization.data.source import source_named
from explorer.generalization.probe import statements
from explorer.generalization.probe.results import ProbeSettings
from explorer.models import opening
from explorer.models.source import source_of


@click.command("probe", cls=Refusing)
@click.argument("source", metavar="MODEL")
@click.argument("data", required=False)
@click.option("--layer", "layers", multiple=True, help="A module's path. May be repeated.")
@settings_flags(ProbeSettings)
@table_flags("image=file or group=photo")
@json_flag
def command(
    source: str,
    data: str | None,
    layers: tuple[str, ...],
    settings: ProbeSettings,
    answers: Answers,
    as_json: bool,
) -> None:
    """Read each factor out of every layer of MODEL, on seen and on withheld combinations.

    Without DATA, the images are the built-in coloured shapes. MODEL may be a file of codes instead.
    """
    from explorer.generalization.probe import jobs  # scikit-learn is slow to import

    if data is None and codes_file.holds_codes(source):
        codes = codes_file.read_codes(Path(source), answers)
        job = jobs.probe_codes(Path(source).name, codes, settings)
    else:
        images = source_named(data or "coloured-shapes", answers)
        model = with_progress(opening.fetch_and_load(source_of(source)))
        job = jobs.probe_model(model, images, layers or None, settings)
    found = with_progress(job).findings
    note(*found.notes)
    table: list[list[object]] = [["layer", "side", *(factor.name for factor in found.factors)]]
    for each in filter(None, (*found.layers, found.pixels, found.chance)):
        table += [[each.layer, "seen", *each.seen], ["", "unseen", *each.unseen]]
    said = [it.full_text for it in statements.statements(found)]
    print_result(
        {"file": source, **statements.record(found)}, "\n".join([*said, *aligned(table)]), as_json
    )
