"""`roles`: train a network, learn its roles, and operate on its encodings."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

from explorer.cli.flags import settings_flags, table_flags
from explorer.cli.main import BAD_INPUT
from explorer.cli.report import Refusing, json_flag, print_refusal, print_result
from explorer.core.errors import InputError, about
from explorer.core.plugins import registry
from explorer.core.progress import with_progress
from explorer.core.settings import Settings
from explorer.core.tables import Answers
from explorer.core.text import counted
from explorer.models.opening import fetch_and_load
from explorer.models.source import OpenSettings, source_of
from explorer.roles import jobs
from explorer.roles.document import (
    RolesDocument,
    check_writable,
    open_source,
    read_document,
    write_document,
)
from explorer.roles.edits import parse_edit, read_edits
from explorer.roles.language.statements import about_table
from explorer.roles.language.table import CONTROLS, EDITS, patch_roles
from explorer.roles.language.template import read_template
from explorer.roles.models import Network
from explorer.roles.own import files
from explorer.roles.records import of_schemes, of_surgery
from explorer.roles.schemes import compare
from explorer.roles.schemes.choice import LEARNED, check_scheme
from explorer.roles.schemes.search import search as search_schemes
from explorer.roles.schemes.trees import in_words
from explorer.roles.settings import (
    FitSettings,
    NetworkSettings,
    PatchSettings,
    RoleSettings,
    SentenceSettings,
)
from explorer.roles.statements import about_front, about_schemes
from explorer.roles.surgery import Surgery
from explorer.roles.task import Edit
from explorer.roles.tasks.pairs import TaskChoice
from explorer.training.checkpoints import kept_until_saved

S = TypeVar("S", bound=Settings)

_COLUMNS = {
    "substitution_accuracy": ("substitution", ".2%"),
    "r2": ("R²", ".3f"),
    "order_r2": ("order R²", ".3f"),
    "mse": ("error", ".3g"),
    "untrained_r2": ("untrained R²", ".3f"),
    "unseen": ("unseen", ".1%"),
    "published": ("published", ".1%"),
}

column_flags = table_flags("sequence=text or vector=d*")
out_flag = click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="RUN.cexp",
    help="The project file to write. Its other workspaces, settings, schemes and chains stay.",
)


@click.group()
def command() -> None:
    """Train a network, learn its roles, and operate on its encodings.

    A SOURCE is "scan", for the models that come with the program, a project file, or a file of
    encodings.
    """


@command.command(cls=Refusing)
@click.argument("task")
@out_flag
@settings_flags(NetworkSettings)
@table_flags("input=english or output=3")
@json_flag
def train(task: str, out: Path, settings: NetworkSettings, answers: Answers, as_json: bool) -> None:
    """Train a network on TASK: a name such as "scan" or "copy", or a file of pairs.

    The defaults shown are SCAN's. The digit tasks have their own.
    """
    document = RolesDocument().with_task(_task(task, answers))
    settings = _over(document.network_settings, settings)
    check_writable(out)
    with kept_until_saved():
        pair = with_progress(jobs.train_network(document.task, settings))
        _save(out, document.with_pair(pair), network_settings=settings)
    assert isinstance(pair.network, Network)
    accuracy = pair.network.record.accuracy
    print_result({"accuracy": accuracy}, f"{out}: {accuracy:.2%} of the test part right", as_json)


@command.command(cls=Refusing)
@click.argument("source")
@out_flag
@settings_flags(RoleSettings)
@column_flags
@json_flag
def learn(source: str, out: Path, settings: RoleSettings, answers: Answers, as_json: bool) -> None:
    """Learn roles for the model in SOURCE, and save both."""
    document = open_source(source, answers)
    model = document.pair.network
    settings = _over(RoleSettings().but(model.task.role_defaults), settings)
    check_writable(out)
    with kept_until_saved():
        pair = with_progress(jobs.learn_roles(model, settings))
        _save(out, document.with_pair(pair), role_settings=settings)
    scores = pair.learned().record.scores.model_dump()
    table = _table([{"scheme": mode, **score} for mode, score in scores.items()])
    judged = with_progress(compare.compare_one(pair, LEARNED, (), FitSettings()))
    lines = [f"{out}, on the test part:", *table, about_schemes(judged).full_text]
    print_result({**scores, "order_share": judged.baselines.order_share}, "\n".join(lines), as_json)


@command.command(cls=Refusing)
@click.argument("source")
@click.option("--scheme", metavar="NAME", help="One scheme, such as ltr or learned. Default: all.")
@settings_flags(FitSettings)
@column_flags
@json_flag
def fit(
    source: str, scheme: str | None, settings: FitSettings, answers: Answers, as_json: bool
) -> None:
    """Fit a role scheme to the encodings in SOURCE, and score it on held-out sequences."""
    document = open_source(source, answers)
    pair, own = document.pair, document.schemes
    if scheme is not None:
        check_scheme(scheme, pair, own)
    with about(source):
        if scheme == LEARNED and pair.roles is None:
            chosen = document.role_settings.but(settings.model_dump(include={"seed", "device"}))
            pair = with_progress(jobs.learn_roles(pair.network, chosen))
        if scheme:
            result = with_progress(compare.compare_one(pair, scheme, own, settings))
        else:
            result = with_progress(compare.compare(pair, own, settings))
    header, *lines = _table(records := of_schemes(result))
    if not as_json:
        click.echo(header)
    for record, text in zip(records, lines, strict=True):
        text += f"  ({in_words(record['only'])} only)" if record["only"] else ""
        print_result(record, text, as_json)
    for each in () if as_json else result.fits:
        if each.note:
            click.echo(f"{each.scheme:10}  {each.note}")
    if not as_json:
        click.echo(about_schemes(result).full_text)


@command.command(cls=Refusing)
@click.argument("source")
@column_flags
@json_flag
def search(source: str, answers: Answers, as_json: bool) -> None:
    """Find role schemes of a few plain features, from the fewest roles to the best score."""
    pair = open_source(source, answers).pair
    with about(source):
        front = with_progress(search_schemes(pair))
    records = front.records()
    header, *lines = _table([{**it, "scheme": counted(it["roles"], "role")} for it in records])
    if not as_json:
        click.echo(header)
    for record, text in zip(records, lines, strict=True):
        print_result(record, f"{text}  {record['sentence']}", as_json)
    if not as_json:
        click.echo(about_front(front).full_text)


@command.command(cls=Refusing)
@click.argument("source", metavar="MODEL")
@click.argument("template")
@settings_flags(PatchSettings)
@json_flag
def patch(source: str, template: str, settings: PatchSettings, as_json: bool) -> None:
    """Edit bindings inside a language model, and score that on held-out sentences.

    TEMPLATE is a JSON file, or one of translation, questions, copying and sentences.
    """
    given = read_template(template)
    model = with_progress(fetch_and_load(source_of(source, OpenSettings(tower="text"))))
    found = with_progress(patch_roles(model, given, settings))
    lines = [f"{model.name} at {found.layer}, with the scheme {found.scheme}:"]
    for name, title in (EDITS | CONTROLS).items():
        if (rate := found.rates[name]).tried:
            lines.append(f"  {title:28}{rate.share:7.1%} of {rate.tried}")
    if found.left_out:
        lines.append(found.left_out)
    lines += [it.full_text for it in about_table(found)]
    print_result(found.record(), "\n".join(lines), as_json)


@command.command(cls=Refusing)
@click.argument("sentences", required=False, type=click.Path(path_type=Path))
@out_flag
@settings_flags(SentenceSettings)
@json_flag
def encode(sentences: Path | None, out: Path, settings: SentenceSettings, as_json: bool) -> None:
    """Encode SENTENCES, or generated ones, with a Hugging Face model, to use as a SOURCE."""
    check_writable(out)
    pair = with_progress(jobs.encode_sentences(sentences, settings))
    _save(out, RolesDocument().with_pair(pair), sentence_settings=settings)
    count, width = len(pair.network.task.outputs), pair.network.width
    text = f"{out}: {count:,} sentences in {width} dimensions"
    print_result({"sentences": count, "width": width}, text, as_json)


@command.command(cls=Refusing)
@click.argument("source")
@click.argument("commands", nargs=-1, metavar="[ORIGINAL EDITED]")
@click.option("--edits", metavar="FILE", help="Many edits, one tab-separated pair a line.")
@click.option("--hold-roles", is_flag=True, help="Keep the original's roles; do not reassign them.")
@click.option("--scheme", default=LEARNED, metavar="NAME", help="Such as ltr. Default: ROLE's.")
@json_flag
def surgery(
    source: str,
    commands: tuple[str, ...],
    edits: str | None,
    hold_roles: bool,
    scheme: str,
    as_json: bool,
) -> int:
    """Turn the encoding of ORIGINAL into one of EDITED, binding by binding, and decode it."""
    if len(commands) != (0 if edits else 2):
        raise InputError("Give either two commands, each in quotes, or --edits FILE.")
    document = open_source(source)
    pair, own = document.pair, document.schemes
    check_scheme(scheme, pair, own)
    if pair.roles is None and scheme == LEARNED:
        raise InputError(
            f"{source}: this model has no roles yet. Give it to “roles learn” first, "
            "or name a --scheme"
        )
    task = pair.network.task
    lines: list[Edit | InputError]
    lines = read_edits(Path(edits), task) if edits else [parse_edit(task, *commands)]
    for index, line in enumerate(lines if edits else ()):
        if isinstance(line, Edit) and not pair.network.knows(line.original):
            lines[index] = InputError(f"{source} holds no encoding of “{' '.join(line.original)}”")
    sound = [line for line in lines if isinstance(line, Edit)]
    with about(source):
        results = with_progress(jobs.operate(pair, sound, hold_roles, scheme, own))
    remaining = iter(results)
    for line in lines:
        if isinstance(line, InputError):
            print_refusal(str(edits), line, as_json)
        else:
            _print_surgery(next(remaining), as_json)
    if edits and not as_json:
        right = sum(bool(result.works) for result in results)
        click.echo(f"{right:,} of {len(results):,} as expected")
    return 0 if len(sound) == len(lines) else BAD_INPUT


def _save(out: Path, document: RolesDocument, **used: Any) -> None:
    """Save a run into a project. `used` gives the run's settings, by the document's field."""
    try:
        old = read_document(out)
    except InputError:  # a new file, or one without this workspace
        write_document(out, replace(document, **used))
        return
    write_document(out, merged := replace(document.keeping(old), **used))
    if lost := old.chains_lost_in(merged):
        click.echo(
            f"{out}: dropped {counted(lost, 'chain')} that the model cannot follow", err=True
        )


def _task(name: str, answers: Answers) -> TaskChoice:
    if name in registry().tasks or not (Path(name).suffix or Path(name).exists()):
        return TaskChoice(name=name)
    if isinstance(content := files.read(Path(name), answers, "pairs"), TaskChoice):
        return content
    raise InputError(f"{name}: expected pairs, as “IN: … OUT: …” or in two columns")


def _over(usual: S, flags: S) -> S:
    """The task's usual settings, but for the flags that were given."""
    return usual.but(flags.model_dump(exclude_unset=True))


def _table(records: list[dict[str, Any]]) -> list[str]:
    """A header and a line for each record, without the columns that none of them fills."""
    lines = [f"{name:10}" for name in ("", *(record["scheme"] for record in records))]
    for key, (title, form) in _COLUMNS.items():
        cells = ["–" if it.get(key) is None else format(it[key], form) for it in records]
        if set(cells) - {"–"}:
            width = 2 + max(map(len, (title, *cells)))
            lines = [a + b.rjust(width) for a, b in zip(lines, (title, *cells), strict=True)]
    return lines


def _print_surgery(result: Surgery, as_json: bool) -> None:
    record = of_surgery(result)
    outcome = {True: "as expected", False: "NOT as expected", None: "nothing to compare with"}
    lines = [f"{record['original']} → {record['edited']}: {outcome[result.works]}"]
    lines += [f"  {key:10}{' '.join(record[key]) or 'nothing'}" for key in ("removed", "added")]
    if result.unseen:
        lines.append(f"  unseen    {' '.join(record['unseen'])}")
    lines += [f"  {key:10}{record[key]}" for key in ("output", "expected") if record[key]]
    if found := result.retrieval:
        lines += [f"  rank      {found.rank} of {found.candidates}; unedited {found.unedited_rank}"]
    print_result(record, "\n".join(lines), as_json)
