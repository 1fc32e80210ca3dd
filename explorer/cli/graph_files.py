"""Reading a graph or opening a model for a command."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import Command, table_flags
from explorer.cli.main import BAD_INPUT
from explorer.cli.report import print_refusal, print_result
from explorer.core.dag import Drawing
from explorer.core.errors import ExplorerError
from explorer.core.formats import read_file
from explorer.core.jobs import Job, finish
from explorer.core.notes import note
from explorer.core.progress import with_progress
from explorer.core.tables import Answers
from explorer.graphs import edits
from explorer.models.model import Model
from explorer.models.opening import fetch_and_load
from explorer.models.source import source_of

Reader = Callable[[Path], Drawing]


def graph_reader(function: Command) -> Command:
    """Give a command the switches for unclear edge lists. It receives a reader as `read`."""

    @click.option("--reverse", is_flag=True, help="Turn every edge round.")
    @click.option("--header", is_flag=True, help="Take a doubtful first row as a header.")
    @table_flags("source=from or target=2-")
    @wraps(function)
    def command(reverse: bool, header: bool, answers: Answers, **others: Any) -> Any:
        def read(path: Path) -> Drawing:
            drawing: Drawing = finish(read_file(path, "graphs", answers))
            switches = "--reverse and --header" if drawing.doubtful else "--reverse"
            advice = f" See {switches}." * (drawing.reversible and not (reverse or header))
            if drawing.assumption:
                note(f"{path}: {drawing.assumption}{advice}")
            if header:
                drawing = edits.delete(drawing, drawing.doubtful)
            return edits.reverse(drawing) if reverse else drawing

        return function(read=read, **others)

    return command


def require_files_or_model(files: tuple[str, ...], model: str | None, model_flags: bool) -> None:
    if bool(files) == (model is not None):
        raise click.UsageError("Give graph FILES or a --model.")
    if files and model_flags:
        raise click.UsageError("The flags about a model go with --model.")


def for_model(
    name: str,
    analyse: Callable[[Model], Job[Any]],
    as_json: bool,
    details: Callable[[dict[str, Any]], list[str]] = lambda record: [],
) -> int:
    """Open a model, and print the record or the statements of an analysis of it."""
    try:
        found = with_progress(analyse(with_progress(fetch_and_load(source_of(name)))))
    except (ExplorerError, MemoryError) as error:
        print_refusal(name, error, as_json)
        return BAD_INPUT
    lines = [f"{name}: {it.full_text}" for it in found.statements]
    print_result({"file": name, **found.record}, "\n".join(lines + details(found.record)), as_json)
    return 0
