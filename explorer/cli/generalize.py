"""`generalize`: train autoencoders, and see which of their codes generalise."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from explorer.cli import generalize_metrics, generalize_probe
from explorer.cli.flags import settings_flags, table_flags
from explorer.cli.main import BAD_INPUT
from explorer.cli.report import Refusing, aligned, json_flag, print_result
from explorer.core.atomic import check_replaceable
from explorer.core.errors import InputError, about
from explorer.core.progress import with_progress
from explorer.core.project import SUFFIX
from explorer.core.tables import Answers
from explorer.core.text import counted
from explorer.generalization import records, runs, statements, sweep, sweep_scores
from explorer.generalization.flags import RunFlags, SweepFlags
from explorer.generalization.study import Study, add_run, change_study, read_study
from explorer.generalization.sweep_rows import SweepRow, row_of
from explorer.training.checkpoints import kept_until_saved

data_argument = click.argument("data", required=False)
column_flags = table_flags("image=file or factor=shape,size")
out_flag = click.option(
    "--out",
    "outs",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="A project (.cexp) to add to, or a table (.csv) to write. May be given twice.",
)


@click.group()
def command() -> None:
    """Train autoencoders, and see which of their codes generalise.

    DATA is a data set's name, the file of dSprites, MPI3D or 3D Shapes, or a table of your own
    images. Without it, the built-in sprites are used.
    """


command.add_command(generalize_metrics.command)
command.add_command(generalize_probe.command)


@command.command(cls=Refusing)
@data_argument
@out_flag
@click.option("--best", is_flag=True, help="If training diverges, evaluate its best checkpoint.")
@settings_flags(RunFlags)
@column_flags
@json_flag
def run(
    data: str | None,
    outs: Sequence[Path],
    best: bool,
    settings: RunFlags,
    answers: Answers,
    as_json: bool,
) -> None:
    """Train one model on DATA, and evaluate it on unseen combinations."""
    source, recipe = settings.source(data, answers), settings.recipe()
    _check(outs)
    with kept_until_saved():
        trained = with_progress(runs.train(source, recipe))
        trained = trained.at_best() if best else trained
        for out in filter(_is_project, outs):  # so that a failed evaluation loses no training
            add_run(out, trained)
        result = with_progress(runs.evaluate(trained))
        for out in filter(_is_project, outs):
            add_run(out, result)
        row = row_of(result)
        for out in outs:
            if not _is_project(out):
                sweep.write_table(out, [row])
    found = row.evaluation
    assert found
    lines = [
        f"{result.title}, trained on {found.training_images:,} images of {source.name}",
        *(it.full_text for it in statements.about_training(found)),
        *generalize_metrics.metric_lines(found.metrics),
        *aligned(records.readout_table(found.readouts)),
        *found.readouts.notes,
        *found.metrics.notes,
    ]
    print_result(_record(row), "\n".join(lines), as_json)
    if found.relapse:
        click.echo(statements.about_relapse(found.relapse).text, err=True)
    if result.model.best:
        click.echo("Add --best for that checkpoint. A project from --out holds it too.", err=True)


@command.command("sweep", cls=Refusing)
@data_argument
@out_flag
@click.option("--scheduler", default="", metavar="ADDRESS", help="Run on this Dask cluster.")
@settings_flags(SweepFlags)
@column_flags
@json_flag
def run_sweep(
    data: str | None,
    outs: Sequence[Path],
    scheduler: str,
    settings: SweepFlags,
    answers: Answers,
    as_json: bool,
) -> int:
    """Train and evaluate every combination of the listed settings. Run it again to resume."""
    source, recipe, lists = settings.source(data, answers), settings.recipe(), settings.lists()
    wanted, plan = sweep.recipes(recipe, lists), Study(source, recipe, sweep=lists)
    _check(outs)
    rows = tuple(row for out in filter(_is_project, outs) for row in read_study(out).rows)
    finished: list[SweepRow] = []

    def keep(row: object) -> None:
        if isinstance(row, SweepRow):
            finished.append(row)
            _save_rows(outs, finished, plan)

    finished = with_progress(sweep.sweep(source, wanted, rows, scheduler), keep)
    _save_rows(outs, finished, plan)
    if as_json:
        for row in finished:
            print_result(_record(row), "", as_json)
    else:
        click.echo("\n".join(_summary(finished)))
    failed = [row for row in finished if row.error]
    for row in failed:
        click.echo(f"{row.recipe.model.title}, seed {row.recipe.model.seed}: {row.error}", err=True)
    for row in finished:
        if relapse := row.evaluation and row.evaluation.relapse:
            run = f"{row.recipe.model.title}, seed {row.recipe.model.seed}"
            click.echo(f"{run}: {statements.about_relapse(relapse).text}", err=True)
    return BAD_INPUT if failed else 0


def _is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def _check(outs: Sequence[Path]) -> None:
    """Refuse now what would be refused after the training."""
    for out in outs:
        with about(out):
            if _is_project(out):
                read_study(out)
            elif out.suffix.lower() != ".csv":
                raise InputError(f"--out takes a project ({SUFFIX}) or a table (.csv)")
            check_replaceable(out)


def _save_rows(outs: Sequence[Path], rows: Sequence[SweepRow], plan: Study) -> None:
    """A project takes the plan's data and settings too, so that the window can go on."""
    for out in outs:
        if _is_project(out):
            change_study(
                out, lambda it: replace(plan, runs=it.runs, rows=sweep.merged(it.rows, rows))
            )
        else:
            sweep.write_table(out, rows)


def _record(row: SweepRow) -> dict[str, Any]:
    cells = row.cells()
    return {"file": cells.pop("data"), **{k: v for k, v in cells.items() if v or k != "error"}}


def _summary(rows: Sequence[SweepRow]) -> list[str]:
    if not (found := next((row.evaluation.readouts for row in rows if row.evaluation), None)):
        return ["No run finished."]
    labels = 500 if 500 in found.counts else found.counts[-1]
    reading = sweep_scores.Reading(labels=labels, head=found.heads[0])
    columns = [(tap, "trained") for tap in ("pre", "latent", "post")]
    columns += [("post", "untrained"), ("pixels", "pixels")]
    table = [["", "pre", "latent", "post", "untrained post", "pixels"]]
    for title, its in sweep_scores.by_setting(rows).items():
        table.append([f"{title} ({counted(len(its), 'run')})"])
        for tap, source in columns:
            score = sweep_scores.spread(reading._replace(tap=tap).of(row, source) for row in its)
            form = "{:.2f} ({:.2f} to {:.2f})" if len(its) > 1 else "{:.2f}"
            table[-1].append(form.format(*score) if score else "–")
    heading = f"Mean score over the factors, with {reading.head} heads and {labels:,} labels"
    return [heading, *aligned(table)]
