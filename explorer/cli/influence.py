"""`influence`: how much each source can change the outputs."""

from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import settings_flags
from explorer.cli.graph_files import Reader, graph_reader, size_of
from explorer.cli.report import for_each_file, json_flag
from explorer.graphs.influence import InfluenceSettings, for_people, influence
from explorer.graphs.records import of_influence

_MOST_LISTED = 20


@click.command()
@click.argument("files", nargs=-1, required=True)
@settings_flags(InfluenceSettings)
@graph_reader
@json_flag
def command(
    files: tuple[str, ...], settings: InfluenceSettings, read: Reader, as_json: bool
) -> int:
    """Give each source's absolute influence δ and relative influence β."""

    def analyse(path: Path) -> tuple[dict[str, Any], str]:
        dag = read(path).dag
        found = influence(dag, settings.c)
        text = size_of(dag)
        ranked = found.ranked()
        for name in ranked[:_MOST_LISTED]:
            delta, beta = for_people(found.absolute[name]), found.relative[name]
            text += f"\n  δ = {delta:<10} β = {beta:<7.4f} {dag.name(name)}"
        if weaker := len(ranked[_MOST_LISTED:]):
            text += f"\n  and {weaker:,} weaker, which --json lists"
        return of_influence(dag, found), text

    return for_each_file(files, analyse, as_json)
