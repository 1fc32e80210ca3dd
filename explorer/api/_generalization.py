"""Generalization for scripts. Images are a data set's name, a file, or an `ImageSet`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack, cast

from explorer.api._inputs import Data, File, codes_of, plain
from explorer.api._keywords import CodesKeywords, ProbeKeywords, RunKeywords, SweepKeywords
from explorer.api._models import AnyModel, open_model
from explorer.api._results import ResultDict, ResultList
from explorer.api._signatures import with_keywords
from explorer.core.atomic import check_replaceable
from explorer.core.charts import ChartData
from explorer.core.codes_file import holds_codes
from explorer.core.images import ImageSet
from explorer.core.notes import note
from explorer.core.plugins import registry
from explorer.core.progress import with_progress
from explorer.core.tables import Answers, Columns


@with_keywords
def score_codes(
    codes: Data,
    *,
    readouts: bool = False,
    columns: Columns | None = None,
    header_line: int | None = None,
    **settings: Unpack[CodesKeywords],
) -> ResultDict:
    """Measure any model's codes or messages, as `generalize metrics` does.

    With `readouts`, also fit heads that read each factor from a few labels.
    """
    from explorer.generalization import records, statements
    from explorer.generalization.evaluation import codes_file
    from explorer.generalization.evaluation.results import CodesSettings

    chosen = CodesSettings.checked(_listed(settings))
    given = codes_of(codes, Answers.of(columns, header_line)).with_zeros(chosen.keep_zeros)
    metrics = with_progress(codes_file.measure_codes(given, chosen))
    found = with_progress(codes_file.read_out_codes(given, chosen)) if readouts else None
    verdicts = statements.about_metrics(metrics)
    if found:
        verdicts += statements.about_readouts(found, found.rows[0].head, max(found.counts))
    chart = ChartData.of_bars("score", {it[0]: it[1] for it in records.metric_table(metrics)}, 1)
    return ResultDict(records.of_codes(metrics, found), verdicts, chart)


@with_keywords
def train_autoencoder(
    images: File | ImageSet | None = None,
    *,
    out: File | None = None,
    best: bool = False,
    columns: Columns | None = None,
    header_line: int | None = None,
    **settings: Unpack[RunKeywords],
) -> ResultDict:
    """Train and evaluate one model, as `generalize run` does. `out` is a project to add it to.

    With `best`, a run whose loss ends well above its lowest is evaluated at that checkpoint.
    """
    from explorer.generalization import plots, runs, statements, study
    from explorer.generalization.flags import RunFlags
    from explorer.generalization.sweep_rows import row_of
    from explorer.training.checkpoints import kept_until_saved

    if out:  # refuse a bad one before training
        study.read_study(Path(out))
        check_replaceable(Path(out))
    flags = RunFlags.checked(_listed(settings))
    source = flags.source(images, Answers.of(columns, header_line))
    with kept_until_saved():
        run = with_progress(runs.train(source, flags.recipe()))
        run = with_progress(runs.evaluate(run.at_best() if best else run))
        if out:
            study.add_run(Path(out), run)
    assert run.evaluation is not None
    found = run.evaluation.readouts
    head = found.rows[0].head
    if relapse := run.evaluation.relapse:
        offer = " Pass best=True for the best ones." if run.model.best else ""
        note(statements.about_relapse(relapse).text + offer)
    verdicts = statements.about_training(run.evaluation)
    verdicts += statements.about_readouts(found, head, max(found.counts))
    verdicts += statements.about_metrics(run.evaluation.metrics)
    return ResultDict(row_of(run).cells(), verdicts, plots.against_labels(found, head, None))


@with_keywords
def sweep(
    images: File | ImageSet | None = None,
    *,
    scheduler: str = "",
    columns: Columns | None = None,
    header_line: int | None = None,
    **settings: Unpack[SweepKeywords],
) -> ResultList:
    """Train and evaluate a grid of models, as `generalize sweep` does, and return their rows.

    What is varied is a list, as in `betas=[0, 4]`. `scheduler` is the address of a Dask cluster.
    """
    from explorer.generalization import plots
    from explorer.generalization import sweep as sweeps
    from explorer.generalization.flags import SweepFlags
    from explorer.generalization.sweep_scores import Reading

    flags = SweepFlags.checked(_listed(settings, *sweeps.SweepSettings.model_fields))
    job = sweeps.sweep(
        flags.source(images, Answers.of(columns, header_line)),
        sweeps.recipes(flags.recipe(), flags.lists()),
        (),
        scheduler,
    )
    rows = with_progress(job)
    cells = [row.cells() for row in rows]
    reading = Reading(head="boosted" if flags.heads == "boosted" else "linear")
    answer = plots.model_against(rows, reading, "labels")
    return ResultList(cells, [answer[1]], answer[0]) if answer else ResultList(cells)


@with_keywords
def probe(
    model: "AnyModel | Mapping[str, Any]",
    images: File | ImageSet | None = None,
    layers: Sequence[str] | None = None,
    *,
    columns: Columns | None = None,
    header_line: int | None = None,
    **settings: Unpack[ProbeKeywords],
) -> ResultDict:
    """Read each factor out of every layer, on seen and withheld combinations: `generalize probe`.

    By default the images are the built-in coloured shapes, and the layers are the model's blocks.
    Its output always comes last. In place of a model, give a codes file or its arrays.
    """
    from explorer.generalization.data.source import source_named
    from explorer.generalization.probe import jobs, statements
    from explorer.generalization.probe.results import ProbeSettings

    chosen, answers = ProbeSettings.checked(_listed(settings)), Answers.of(columns, header_line)
    if isinstance(model, Mapping) or (images is None and holds_codes(model)):
        job = jobs.probe_codes("Your codes", codes_of(cast(Data, model), answers), chosen)
    else:
        source = source_named("coloured-shapes" if images is None else images, answers)
        named = [layers] if isinstance(layers, str) else layers
        job = jobs.probe_model(open_model(model), source, named, chosen)
    found = with_progress(job).findings
    note(*found.notes)
    return ResultDict(
        statements.record(found), statements.statements(found), statements.chart(found)
    )


def add_autoencoder(
    name: str, build: Callable[[int], Any], *, taps: Mapping[str, str], side: int = 32
) -> None:
    """Offer your own autoencoder as `model=name`, for training, sweeps and the window.

    The arguments are those of `Registry.add_autoencoder`. A second call replaces the first.
    """
    registry().autoencoders.entries.pop(name, None)
    registry().add_autoencoder(name, build, taps=taps, side=side)


def _listed(settings: Mapping[str, Any], *names: str) -> dict[str, Any]:
    """Where a flag takes a list with commas, a script may give one value, a list or an array."""
    given = {name: plain(settings[name]) for name in settings.keys() & {"labels", *names}}
    lists = {name: its if isinstance(its, list) else [its] for name, its in given.items()}
    return dict(settings) | {name: ", ".join(map(str, its)) for name, its in lists.items()}
