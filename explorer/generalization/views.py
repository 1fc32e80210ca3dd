"""The jobs behind the workspace's pictures."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explorer.core.codes import Codes
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, within
from explorer.generalization.data.dataset import DataSet, Images
from explorer.generalization.data.source import Source
from explorer.generalization.document import CodesEvaluation, CodesFile
from explorer.generalization.model import TrainedModel
from explorer.generalization.provenance import KeptSplit
from explorer.generalization.runs import AutoencoderRun, split_of
from explorer.generalization.settings import SplitSettings
from explorer.training.batches import Rows
from explorer.training.device import load_torch

_SAMPLES = 14
_MOST_FOR_GROUPS = 50_000  # images
_MOST_NUMBERS = 10_000_000  # in their codes


class Samples(NamedTuple):
    originals: Images
    reconstructions: Images
    latents: NDArray[Any]
    descriptions: list[str]


def redrawn_samples(
    source: Source, settings: SplitSettings, kept: KeptSplit | None, model: TrainedModel
) -> Job[list[Samples]]:
    """Run a model on some test images and some training images."""
    data, split = yield from split_of(source, settings, kept)
    yield from load_torch()
    found = []
    for rows in (split.test[:_SAMPLES], split.train[:_SAMPLES]):
        yield Progress()
        images = data.images(rows, model.side)
        latents = model.encode(images).latent
        found.append(
            Samples(images, model.reconstruct(images), latents, [*map(data.describe, rows)])
        )
    return found


def vary(
    model: TrainedModel, latent: NDArray[Any], values: NDArray[Any]
) -> Job[tuple[Images, Images | None]]:
    """Decode `latent`, and then its variants with each place set to each of its `values`.

    The first image is also reported as a partial result.
    """
    decoded, strips = model.decode(latent), []
    yield Progress(partial=(decoded, None))
    for place, tried in enumerate(values):
        moved = np.tile(latent, (len(tried), 1))
        moved[:, place] = tried
        strips.append(model.decode(moved))
        yield Progress()
    return decoded, np.array(strips)


def codes_on_grid(run: AutoencoderRun) -> Job[Codes]:
    """The codes of all images, or of an evenly thinned grid of them. A message's are one-hot."""
    data, _ = yield from split_of(run.source, run.recipe.split, run.split)
    model = run.model
    whole = math.prod(len(factor.values) for factor in data.factors)
    if 2 * (held := _combinations(data, whole)) < whole:
        raise InputError(
            f"The test in Groups needs half of the factors' combinations, and {run.source.name} "
            f"has {held:,} of {whole:,}."
        )
    yield from load_torch()
    settings = model.settings
    width = model.width * (settings.vocabulary if model.has_messages else 1)
    rows = _thinned(data, min(_MOST_FOR_GROUPS, _MOST_NUMBERS // width))
    parts = []
    for start in range(0, len(rows), 128):
        yield Progress("Encoding the images", start / len(rows))
        parts.append(model.encode(data.images(rows[start : start + 128])).latent)
    codes = np.concatenate(parts)
    if model.has_messages:
        codes = (codes[..., None] == np.arange(settings.vocabulary)).reshape(len(rows), -1)
        codes = codes[:, codes.any(axis=0)].astype(np.uint8)
    return Codes(data.targets(rows), codes, None, None, None, data.factor_names, data.factor_kinds)


def _combinations(data: DataSet, whole: int) -> int:
    if whole > len(data):
        return len(np.unique(data.indices, axis=0))
    sizes = [len(factor.values) for factor in data.factors]  # as numbers, they sort far faster
    return len(np.unique(np.ravel_multi_index(tuple(data.indices.T), sizes)))


def _thinned(data: DataSet, most: int) -> Rows:
    """Thin the grid by keeping every second value of its longest factors, repeatedly.

    A cyclic factor is thinned only where its values divide evenly.
    """
    sizes, steps = [len(factor.values) for factor in data.factors], [1] * len(data.factors)
    while len(data) / math.prod(steps) > most:
        able = [
            at
            for at, (size, kind) in enumerate(zip(sizes, data.factor_kinds, strict=True))
            if size >= 4 and (kind != "cyclic" or size % 2 == 0)
        ]
        if not able:
            break
        longest = max(able, key=sizes.__getitem__)
        sizes[longest], steps[longest] = -(-sizes[longest] // 2), 2 * steps[longest]
    return np.flatnonzero(~(data.indices % steps).any(axis=1))


def judge_file(file: CodesFile) -> Job[CodesFile]:
    from explorer.generalization.evaluation import codes_file  # which imports scikit-learn

    codes, recipe = file.codes, file.recipe
    metrics = yield from within(0, 0.8, codes_file.measure_codes(codes, recipe.metrics))
    readouts = yield from within(0.8, 1, codes_file.read_out_codes(codes, recipe.readouts))
    return replace(file, evaluation=CodesEvaluation(readouts=readouts, metrics=metrics))
