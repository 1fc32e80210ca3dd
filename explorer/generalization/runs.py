"""A run: train an autoencoder on one side of a split, freeze it, and judge it on the other.

Importing this loads neither torch nor scikit-learn. The jobs belong in the training lane.
"""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import PurePath
from typing import TypeVar

import numpy as np

from explorer.core import limits
from explorer.core.errors import ExplorerError, InputError, about
from explorer.core.jobs import Job, Progress, within
from explorer.core.settings import Record
from explorer.core.worker import Workers
from explorer.generalization.data.dataset import DataSet, Images
from explorer.generalization.data.source import Source
from explorer.generalization.evaluation.results import (
    Metrics,
    MetricSettings,
    Readouts,
    ReadoutSettings,
    ScoredFactor,
)
from explorer.generalization.model import Relapse, Taps, TrainedModel, overlap
from explorer.generalization.provenance import KeptSplit, fingerprint
from explorer.generalization.settings import ModelSettings, SplitSettings
from explorer.generalization.splits import ImageSplit, make_split, region_of
from explorer.training import checkpoints
from explorer.training.device import load_torch

T = TypeVar("T")

_MEASURED = 5000  # training images whose codes the metrics see
RECONSTRUCTED = 500
_FEWEST = 6  # training images that an evaluation takes


class Recipe(Record):
    """The settings of a run. With a data `Source`, they determine its result."""

    split: SplitSettings = SplitSettings()
    model: ModelSettings = ModelSettings()
    readouts: ReadoutSettings = ReadoutSettings()
    metrics: MetricSettings = MetricSettings()


class Evaluation(Record):
    readouts: Readouts
    """At the taps "pre", "latent" and "post", trained and untrained, and at "pixels"."""
    metrics: Metrics
    overlap: float
    """The intersection over union of unseen images and their reconstructions."""
    chance_overlap: float | None = None
    """The same, where each image is paired with the reconstruction of another."""
    relapse: Relapse | None = None
    training_images: int
    test_images: int


@dataclass(frozen=True, eq=False)
class AutoencoderRun:
    source: Source
    recipe: Recipe
    model: TrainedModel
    evaluation: Evaluation | None = None
    split: KeptSplit | None = None
    """None for a run that was saved by the first release."""

    @property
    def digest(self) -> str:
        return self.split.digest if self.split else ""

    @property
    def title(self) -> str:
        step = self.model.record.taken_at
        return self.recipe.model.title + (f", at step {step:,}" if step else "")

    def at_best(self) -> "AutoencoderRun":
        """After a relapse, return the run with its best checkpoint, not yet evaluated."""
        return replace(self, model=self.model.best, evaluation=None) if self.model.best else self


def prepare(source: Source, settings: SplitSettings) -> Job[tuple[DataSet, ImageSplit]]:
    """Open the data and split it, without loading torch."""
    data = yield from source.open()
    return data, make_split(data, settings)


def split_of(
    source: Source, settings: SplitSettings, kept: KeptSplit | None
) -> Job[tuple[DataSet, ImageSplit]]:
    """Open a run's data with the split that it was trained on, or refuse if they have changed."""
    if kept is None:
        return (yield from prepare(source, settings))
    data = yield from source.open()
    if (found := (yield from fingerprint(data))).digest != kept.digest:
        raise InputError(_changed(source))
    return data, kept.on(found, region_of(data.factors, settings))


def _changed(source: Source) -> str:
    return (
        f"The images or factors of {source.name} have changed since this run was trained. "
        "Its scores belong to the earlier ones."
    )


def check_data(source: Source, kept: KeptSplit | None) -> Job[str]:
    """Say what is wrong with a run's data as they are now, or nothing if they are unchanged."""
    yield Progress()
    if source.is_missing:
        return f"{source.name} is no longer in {PurePath(source.path).parent}."
    if kept is None:
        return (
            "This run was saved without a digest, so its data cannot be checked. If they were "
            "changed or sorted, its unseen images may have been trained on."
        )
    try:
        found = yield from fingerprint((yield from source.open()))
    except ExplorerError as error:
        return str(error)
    return "" if found.digest == kept.digest else _changed(source)


def train(source: Source, recipe: Recipe) -> Job[AutoencoderRun]:
    """Train a model without evaluating it. The job's partial results are `Preview`s."""
    recipe.model.check_model()
    data, split = yield from prepare(source, recipe.split)
    if len(split.train) < _FEWEST:
        raise InputError(
            f"only {len(split.train)} of {len(data):,} images would be trained on, and it takes "
            f"{_FEWEST}; raise the training fraction"
        )
    for factor in data.factors:
        if factor.kind == "categorical":
            with about(factor.name):
                limits.CLASSES.check(len(factor.values))
    kept = KeptSplit.of(split, (yield from fingerprint(data)))
    yield from load_torch()
    from explorer.generalization import fitting

    model = yield from fitting.fit(data, split, recipe.model, _identity(source, recipe))
    return AutoencoderRun(source, recipe, model, split=kept)


def has_checkpoint(source: Source, recipe: Recipe) -> bool:
    return checkpoints.exists(_identity(source, recipe))


def _identity(source: Source, recipe: Recipe) -> str:
    model = recipe.model.model_dump_json(exclude={"device", "threads"})
    return f"{source.name} {recipe.split.model_dump_json()} {model}"


def evaluate(run: AutoencoderRun) -> Job[AutoencoderRun]:
    """The same run with an evaluation, by the read-out and metric settings of its recipe."""
    data, split = yield from split_of(run.source, run.recipe.split, run.split)
    yield from load_torch()
    from explorer.generalization import fitting

    model, wanted = run.model, run.recipe.readouts
    labelled = wanted.counts[-1]
    rows = split.train[: max(labelled, _MEASURED)], split.test[: wanted.test_items]
    blank, sides = fitting.untrained(model), []
    for these, count in zip(rows, (labelled, wanted.test_items), strict=True):
        images = yield from fitting.gather(data, these, model.side)
        yield Progress("Encoding the images")
        taps = yield from fitting.encode_all(model, images)
        baseline = yield from fitting.encode_all(blank, images[:count])
        trained = Taps({name: tap[:count] for name, tap in taps.items()})
        sides.append(_Side(data.targets(these), taps.latent, images[:count], trained, baseline))
    unseen = sides[1].images[:RECONSTRUCTED]
    redrawn = np.concatenate((yield from fitting.in_pieces(model.reconstruct, unseen)))
    factors = [
        ScoredFactor.checked({"name": each.name, "kind": each.kind}) for each in data.factors
    ]
    readouts, metrics = yield from _aside(_judge, *sides, factors, run.recipe)
    if data.units is not None:
        readouts = readouts.model_copy(update={"sources": len(set(data.units[rows[1]]))})
    evaluation = Evaluation(
        readouts=readouts,
        metrics=metrics,
        overlap=overlap(unseen, redrawn),
        chance_overlap=overlap(unseen, np.roll(redrawn, 1, axis=0)),
        relapse=model.relapse,
        training_images=len(split.train),
        test_images=len(split.test),
    )
    return replace(run, evaluation=evaluation)


def train_and_evaluate(source: Source, recipe: Recipe) -> Job[AutoencoderRun]:
    run = yield from within(0, 0.5, train(source, recipe))
    return (yield from within(0.5, 1, evaluate(run)))


@dataclass(frozen=True, eq=False)
class _Side:
    """One side of a split. Metrics use all its rows, and read-outs only those with images."""

    targets: np.ndarray
    codes: np.ndarray
    images: Images
    trained: Taps
    untrained: Taps


def _judge(
    seen: _Side, unseen: _Side, factors: list[ScoredFactor], recipe: Recipe
) -> Job[tuple[Readouts, Metrics]]:
    from explorer.generalization.evaluation.metrics import measure
    from explorer.generalization.evaluation.readouts import Features, read_out

    has_messages = recipe.model.model == "language"
    features = [
        Features(source, tap, train, getattr(unseen, source)[tap], has_messages and tap == "latent")
        for source in ("trained", "untrained")
        for tap, train in getattr(seen, source).items()
    ]
    pixels = [side.images.reshape(len(side.images), -1) for side in (seen, unseen)]
    features.append(Features("pixels", "pixels", pixels[0], pixels[1]))
    labels = seen.targets[: len(seen.images)]
    reading = read_out(features, labels, unseen.targets, factors, recipe.readouts)
    readouts = yield from within(0, 0.5, reading)
    measuring = measure(
        seen.targets,
        recipe.metrics,
        codes=None if has_messages else seen.codes,
        messages=seen.codes if has_messages else None,
        test=None if has_messages else (unseen.targets, unseen.codes),
        names=[factor.name for factor in factors],
        kinds=[factor.kind for factor in factors],
    )
    return readouts, (yield from within(0.5, 1, measuring))


def _aside(function: Callable[..., Job[T]], *arguments: object) -> Job[T]:
    """Run a job in a process when called off the main thread.

    scikit-learn holds the GIL, which would stall the window.
    """
    if threading.current_thread() is threading.main_thread():
        return (yield from function(*arguments))
    with closing(Workers()) as workers:
        # Start the worker first: sending large arguments blocks and cannot be cancelled.
        yield from workers.run(_start)
        return (yield from workers.run(function, *arguments))


def _start() -> Job[None]:
    yield Progress("Loading scikit-learn")
    import_module("explorer.generalization.evaluation.metrics")
