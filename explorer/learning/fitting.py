"""The training loop, as the small models of this subject use it."""

import math
from collections.abc import Callable, Mapping

import numpy as np
from torch import Tensor

from explorer.core.jobs import Job, Progress, relayed
from explorer.core.tensors import Tensors
from explorer.training.batches import by_equal_length
from explorer.training.loop import Batch, M, Plan, train
from explorer.training.settings import TrainingSettings


def fit(
    title: str,
    build: Callable[[], M],
    loss: Callable[[M, Batch], Tensor],
    data: Tensors,
    settings: TrainingSettings,
    span: tuple[float, float] = (0, 1),
    clip: float = 1.0,
) -> Job[M]:
    """Train on shuffled rows.

    `span` is the share of the whole job that this run takes; the job's curve is plotted against
    percent done.
    """
    rows = len(next(iter(data.values())))

    def terms(model: M, batch: Batch) -> tuple[Tensor, Mapping[str, Tensor]]:
        value = loss(model, batch)
        return value, {"Training loss": value}

    def in_span(news: Progress) -> Progress:
        share = span[0] + news.step / settings.epochs * (span[1] - span[0])
        message = news.message.partition(": epoch")[0]
        return Progress(message, share, news.device, 100 * share, news.curves)

    deal = by_equal_length(np.zeros(rows, np.int64))
    run = train(Plan(title, build, data, deal, terms, clip=clip), settings)
    return (yield from relayed(run, in_span))[0]


def fit_whole(
    title: str,
    build: Callable[[], M],
    loss: Callable[[M], Tensor],
    steps: int,
    settings: TrainingSettings,
    span: tuple[float, float],
) -> Job[M]:
    """Train a model that holds its own data, and sees all of it at every step.

    Such a model is many independent runs side by side, so their gradients are not clipped as one.
    """
    settings = settings.but({"epochs": 1, "batch_size": 1})
    data = {"step": np.arange(steps)}
    return fit(title, build, lambda model, _: loss(model), data, settings, span, math.inf)
