"""How commands show progress, results and refusals."""

import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click
from tqdm import tqdm

from explorer.cli.main import BAD_INPUT
from explorer.core.errors import ExplorerError, about, explain
from explorer.core.jobs import Job, Progress, finish

T = TypeVar("T")

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def with_progress(job: Job[T], improved: Callable[[Any], object] = lambda partial: None) -> T:
    """Run a job under a progress bar, which shows only on a terminal and after a moment."""
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, delay=0.5) as bar:

        def show(progress: Progress) -> None:
            if progress.message:
                bar.set_description_str(progress.message, refresh=False)
            if progress.partial is not None:
                improved(progress.partial)
            bar.update(0 if progress.fraction is None else min(progress.fraction, 1) - bar.n)

        return finish(job, show)


def print_result(record: Mapping[str, Any], text: str, as_json: bool) -> None:
    click.echo(json.dumps(record) if as_json else text)


def print_refusal(file: str, error: Exception, as_json: bool) -> None:
    click.echo(explain(error), err=True)
    if as_json:
        click.echo(json.dumps({"file": file, "error": explain(error)}))


def for_each_file(
    files: Iterable[str], analyse: Callable[[Path], tuple[Mapping[str, Any], str]], as_json: bool
) -> int:
    """Print `analyse`'s record or text for each file. A bad file does not stop the others."""
    status = 0
    for file in files:
        try:
            with about(file):
                record, text = analyse(Path(file))
        except (ExplorerError, MemoryError) as error:
            print_refusal(file, error, as_json)
            status = BAD_INPUT
        else:
            print_result({"file": file, **record}, f"{file}: {text}", as_json)
    return status
