"""How commands show progress, results and refusals."""

import json
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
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
    bar = tqdm(total=1.0, bar_format=layout, disable=None, leave=False, delay=0.5)
    with bar, _patient_interrupt() as interrupted:

        def show(progress: Progress) -> None:
            if interrupted:
                raise KeyboardInterrupt
            if progress.message:
                bar.set_description_str(progress.message, refresh=False)
            if progress.partial is not None:
                improved(progress.partial)
            bar.update(0 if progress.fraction is None else min(progress.fraction, 1) - bar.n)

        return finish(job, show)


@contextmanager
def _patient_interrupt() -> Iterator[list[int]]:
    """The first Ctrl+C is only noted, so that a job stops where it can write a checkpoint."""
    noted: list[int] = []

    def note(number: int, frame: object) -> None:
        if noted:
            raise KeyboardInterrupt
        noted.append(number)

    usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with ExitStack() as stack:
        if usual and threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, note))
        yield noted
    if noted:
        raise KeyboardInterrupt


def shown(value: object) -> str:
    return "–" if value is None else f"{value:z.3f}" if isinstance(value, float) else str(value)


def aligned(table: Iterable[Iterable[object]]) -> list[str]:
    texts = [list(map(shown, row)) for row in table]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in texts]


def print_result(record: Mapping[str, Any], text: str, as_json: bool) -> None:
    click.echo(json.dumps(record) if as_json else text)


def print_refusal(file: str, error: Exception, as_json: bool) -> None:
    click.echo(explain(error), err=True)
    if as_json:
        click.echo(json.dumps({"file": file, "error": explain(error)}))


class Refusing(click.Command):
    """A command of one input, whose refusal is also a JSON line when --json is given."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (ExplorerError, MemoryError) as error:
            inputs = map(ctx.params.get, ("edits", "source", "task", "sentences", "data"))
            print_refusal(str(next(filter(None, inputs), "")), error, ctx.params["as_json"])
            return BAD_INPUT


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
