"""`roles`: train a network, learn its roles, and operate on its encodings."""

from dataclasses import replace
from pathlib import Path

import click

from explorer.cli.flags import settings_flags
from explorer.cli.main import BAD_INPUT
from explorer.cli.report import json_flag, print_refusal, print_result, with_progress
from explorer.core.errors import ExplorerError, InputError, about
from explorer.roles import jobs
from explorer.roles.document import (
    SHIPPED,
    Document,
    check_writable,
    read_document,
    write_document,
)
from explorer.roles.edits import parse_edit, read_edits
from explorer.roles.settings import NetworkSettings, RoleSettings
from explorer.roles.surgery import Surgery
from explorer.roles.task import Edit

out_flag = click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="RUN.cexp",
    help="The project file to write. Other workspaces in it are kept.",
)


class _Refusing(click.Command):
    """A command whose refusal is also a JSON line when --json is given."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (ExplorerError, MemoryError) as error:
            given = ctx.params
            file = given.get("edits") or given.get("source") or given.get("task")
            print_refusal(str(file), error, given["as_json"])
            return BAD_INPUT


@click.group()
def command() -> None:
    """Train a network, learn its roles, and operate on its encodings.

    A SOURCE is "scan", for the models that come with the program, or a project file.
    """


@command.command(cls=_Refusing)
@click.argument("task")
@out_flag
@settings_flags(NetworkSettings)
@json_flag
def train(task: str, out: Path, settings: NetworkSettings, as_json: bool) -> None:
    """Train a sequence-to-sequence network on TASK, such as "scan"."""
    check_writable(out)
    pair = with_progress(jobs.train_network(task, settings))
    write_document(out, Document(pair, network_settings=settings).with_pair(pair))
    accuracy = pair.network.record.accuracy
    print_result({"accuracy": accuracy}, f"{out}: {accuracy:.2%} of the test part right", as_json)


@command.command(cls=_Refusing)
@click.argument("source")
@out_flag
@settings_flags(RoleSettings)
@json_flag
def learn(source: str, out: Path, settings: RoleSettings, as_json: bool) -> None:
    """Learn roles for the network in SOURCE, and save both."""
    document = _open(source)
    check_writable(out)
    pair = with_progress(jobs.learn_roles(document.pair.network, settings))
    write_document(out, replace(document, pair=pair, role_settings=settings))
    assert pair.roles is not None
    scores = pair.roles.record.scores
    lines = [f"{out}, on the test part:", f"{'':12}{'substitution':>12}{'R²':>8}{'error':>9}"]
    for mode, score in scores:
        lines.append(f"{mode:12}{score.substitution_accuracy:12.2%}{score.r2:8.3f}{score.mse:9.4f}")
    print_result(scores.model_dump(), "\n".join(lines), as_json)


@command.command(cls=_Refusing)
@click.argument("source")
@click.argument("commands", nargs=-1, metavar="[ORIGINAL EDITED]")
@click.option("--edits", metavar="FILE", help="Many edits, one tab-separated pair a line.")
@json_flag
def surgery(source: str, commands: tuple[str, ...], edits: str | None, as_json: bool) -> int:
    """Turn the encoding of ORIGINAL into one of EDITED, binding by binding, and decode it."""
    if len(commands) != (0 if edits else 2):
        raise InputError("Give either two commands, each in quotes, or --edits FILE.")
    pair = _open(source).pair
    task = pair.network.task
    lines = read_edits(Path(edits), task) if edits else [parse_edit(task, *commands)]
    sound = [line for line in lines if isinstance(line, Edit)]
    with about(source):
        results = with_progress(jobs.operate(pair, sound))
    remaining = iter(results)
    for line in lines:
        if isinstance(line, InputError):
            print_refusal(str(edits), line, as_json)
        else:
            _print_surgery(next(remaining), as_json)
    if edits and not as_json:
        right = sum(result.first_error is None for result in results)
        click.echo(f"{right:,} of {len(results):,} decoded as expected")
    return 0 if len(sound) == len(lines) else BAD_INPUT


def _open(source: str) -> Document:
    return Document() if source == SHIPPED else read_document(Path(source))


def _print_surgery(result: Surgery, as_json: bool) -> None:
    original, edited = map(" ".join, result.edit)
    output, expected = " ".join(result.output), " ".join(result.expected)
    removed = [str(result.old[position]) for position in result.removed]
    added = [str(result.new[position]) for position in result.added]
    record = {"output": output, "expected": expected, "removed": removed, "added": added}
    text = (
        f"{original} → {edited}: {'as expected' if output == expected else 'NOT as expected'}\n"
        f"  removed   {' '.join(removed) or 'nothing'}\n"
        f"  added     {' '.join(added) or 'nothing'}\n"
        f"  output    {output}\n"
        f"  expected  {expected}"
    )
    print_result({"original": original, "edited": edited, **record}, text, as_json)
