"""Generalization for scripts. Images are a data set's name, a file, or an `ImageSet`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from explorer.api._inputs import Data, File, Result, codes_of
from explorer.core.errors import InputError
from explorer.core.images import ImageSet
from explorer.core.jobs import finish
from explorer.core.plugins import registry

if TYPE_CHECKING:
    from explorer.generalization.data.source import Source
    from explorer.generalization.runs import Recipe


def score_codes(codes: Data, *, readouts: bool = False, **settings: Any) -> Result:
    """The metrics of any model's codes or messages, as in `generalize metrics`."""
    from explorer.generalization.evaluation import codes_file
    from explorer.generalization.evaluation.results import CodesSettings

    given, chosen = codes_of(codes), CodesSettings.checked(settings)
    metrics = finish(codes_file.measure_codes(given, chosen))
    found = finish(codes_file.read_out_codes(given, chosen)) if readouts else None
    return codes_file.record(metrics, found)


def train_autoencoder(
    images: File | ImageSet = "sprites", *, out: File | None = None, **settings: Any
) -> Result:
    """Train and evaluate one model, as `generalize run` does. `out` is a project to add it to."""
    from explorer.generalization import runs, study
    from explorer.generalization.sweep import row_of

    if out:
        study.read_study(Path(out))  # refuse a bad one before training
    run = finish(runs.train_and_evaluate(_source(images), _recipe(settings)))
    if out:
        study.write_study(Path(out), study.read_study(Path(out)).with_run(run))
    return row_of(run).cells()


def sweep(
    images: File | ImageSet = "sprites", *, scheduler: str = "", **settings: Any
) -> list[Result]:
    """A row for each run, as in `generalize sweep`. What is varied is a list: `betas=[0, 4]`."""
    from explorer.generalization import sweep as sweeps

    varied = {
        name: settings.pop(name) for name in {*sweeps.SweepSettings.model_fields} & {*settings}
    }
    texts = {
        name: ", ".join(map(str, its)) if isinstance(its, list | tuple | range) else str(its)
        for name, its in varied.items()
    }
    wanted = sweeps.recipes(_recipe(settings), sweeps.SweepSettings.checked(texts))
    return [row.cells() for row in finish(sweeps.sweep(_source(images), wanted, (), scheduler))]


def _source(images: File | ImageSet) -> "Source":
    from explorer.generalization.data import source

    if isinstance(images, ImageSet):
        return source.Source.holding(images)
    named = isinstance(images, str) and images in registry().data_sets
    return source.Source(str(images)) if named else source.read(Path(images))


def _recipe(settings: dict[str, Any]) -> "Recipe":
    from explorer.generalization.runs import Recipe

    parts = {name: type(part).model_fields for name, part in Recipe()}
    if unknown := [key for key in settings if not any(key in it for it in parts.values())]:
        raise InputError(f"there is no setting named {unknown[0]!r}")
    return Recipe.checked(
        {name: {k: v for k, v in settings.items() if k in its} for name, its in parts.items()}
    )
