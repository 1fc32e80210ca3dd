"""`influence`: how much each source can change the outputs."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import settings_flags
from explorer.cli.graph_files import Reader, for_model, graph_reader, require_files_or_model
from explorer.cli.report import aligned, for_each_file, json_flag
from explorer.graphs.influence import for_people, influence
from explorer.graphs.records import of_influence
from explorer.graphs.settings import TokenSettings
from explorer.graphs.statements import size_of
from explorer.graphs.tokens import token_influence

_MOST_LISTED = 20


@click.command()
@click.argument("files", nargs=-1)
@click.option("--model", metavar="MODEL", help="Analyse a text's tokens in this model instead.")
@click.option("--text", help="The text for --model.")
@settings_flags(TokenSettings)
@graph_reader
@json_flag
def command(
    files: tuple[str, ...],
    model: str | None,
    text: str | None,
    settings: TokenSettings,
    read: Reader,
    as_json: bool,
) -> int:
    """Give each source's absolute influence δ and relative influence β."""
    require_files_or_model(
        files, model, text is not None or bool(settings.model_fields_set - {"c"})
    )
    if model is not None:
        if text is None:
            raise click.UsageError("--model needs a --text.")
        return for_model(
            model, partial(token_influence, text=text, settings=settings), as_json, _by_token
        )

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


def _by_token(record: dict[str, Any]) -> list[str]:
    rows = zip(map(repr, record["tokens"]), record["measured"], record["structural"], strict=True)
    return aligned([("token", "measured", "structural"), *rows])
