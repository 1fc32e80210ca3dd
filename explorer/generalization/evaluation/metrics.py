"""Running the registered metrics, the built-in ones and plugins', on codes or messages."""

import math
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from explorer.core.errors import InputError, explain
from explorer.core.jobs import Job, Progress, within
from explorer.core.plugins import registry
from explorer.core.registry import Metric
from explorer.core.text import counted
from explorer.generalization.evaluation import samples
from explorer.generalization.evaluation.builtin_metrics import (
    Sample,
)
from explorer.generalization.evaluation.results import (
    METRICS,
    Metrics,
    MetricSettings,
)
from explorer.generalization.evaluation.samples import Matrix, checked

_FEWEST = 6
_FEW = 30  # rows, below which chance alone gives high scores


def measure(
    factors: Matrix,
    settings: MetricSettings,
    *,
    codes: Matrix | None = None,
    messages: Matrix | None = None,
    test: tuple[Matrix, Matrix] | None = None,
    names: Sequence[str] = (),
    kinds: Sequence[str] = (),
    sources: Matrix | None = None,
) -> Job[Metrics]:
    """Run every registered metric that applies to `codes` or to `messages`.

    `test` is the factors and codes of unseen items. Without it, classifiers are scored on a third
    of the rows that they are not fitted on. With `sources`, the control shuffles whole sources.
    """
    yield Progress("Measuring", 0)
    factors = checked("the factors", factors)
    if len(factors) < _FEWEST:
        raise InputError(f"metrics need at least {_FEWEST} rows, and there are {len(factors)}")
    names = samples.named(names, factors.shape[1])
    varies = factors.max(axis=0) > factors.min(axis=0)
    if not varies.any():
        raise InputError("every factor has one value, so there is nothing to measure")
    notes = []
    kinds = kinds or [""] * len(names)
    for name, kind, values, kept in zip(names, kinds, factors.T, varies, strict=True):
        if kind == "categorical":
            samples.check_classes(name, values)
        if not kept:
            notes.append(f"{name} has one value, and is left out.")
        elif samples.is_continuous(values, kind):
            notes.append(f"{name} is continuous, and is cut into {samples.BINS} bins.")
        elif samples.is_nominal(values, kind):
            notes.append(
                f"{name} has {len(np.unique(values)):,} classes in no order, so continuous SAP "
                "uses the share of a code's variance that they explain."
            )
    names, kinds = list(compress(names, varies)), list(compress(kinds, varies))

    if codes is not None:
        codes = checked("the codes", codes, len(factors))
        if test is not None:
            unseen = checked("the test factors", test[0])[:, varies]
            test = unseen, checked("the test codes", test[1], len(unseen))
    if messages is not None:
        messages = samples.ended(checked("the messages", messages, len(factors)))
    if codes is None and messages is None:
        raise InputError("there are neither codes nor messages to measure")
    if len(factors) < _FEW:
        notes.append(f"On only {len(factors)} rows, the metrics are largely chance.")
    elif sources is not None and (count := len(set(sources))) < _FEW:
        notes.append(f"With only {counted(count, 'source')}, a code may match a factor by chance.")
    if codes is not None and (constant := int(np.sum(codes.max(axis=0) == codes.min(axis=0)))):
        width = counted(codes.shape[1], "code")
        notes.append(f"{constant:,} of {width} never change{'s' * (constant == 1)}.")

    given = {"codes": codes, "messages": messages, "either": messages if codes is None else codes}
    random = np.random.default_rng(settings.seed)
    shuffle = random.permutation(len(factors))
    if sources is not None:  # few sources resemble their labels by chance more than many rows do
        reordered = random.permutation(sources.max() + 1)[sources]
        shuffle[np.argsort(sources)] = np.lexsort((shuffle, reordered))

    def run(
        metrics: Iterable[Metric], factors: Matrix, test: tuple[Matrix, Matrix] | None
    ) -> Job[list[tuple[Metric, Metrics]]]:
        parts = []
        for metric in metrics:
            if (values := given[metric.reads]) is not None:
                yield Progress(metric.title)
                if metric.is_job:
                    varied = factors[:, varies]
                    sample = Sample(varied, values, test, names, kinds, settings, shuffle)
                    parts.append((metric, (yield from metric.score(sample))))
                else:
                    parts.append((metric, _of_function(metric, factors, values)))
        return parts

    real = yield from within(0, 0.5, run(registry().metrics, factors, test))
    without_control = [metric for metric, part in real if not part.shuffled]
    shuffled_test = test and (random.permutation(test[0]), test[1])
    controls = yield from within(0.5, 1, run(without_control, factors[shuffle], shuffled_test))
    parts, chance = [part for _, part in real], [part for _, part in controls]
    return Metrics(
        scores=_in_order(part.scores for part in parts),
        tables={key: table for part in parts for key, table in part.tables.items()},
        plugins={key: score for part in parts for key, score in part.plugins.items()},
        shuffled=_in_order([*(it.shuffled for it in parts), *(it.scores for it in chance)])
        | {key: score for part in chance for key, score in part.plugins.items()},
        rows=len(factors),
        notes=(*notes, *(note for part in parts for note in part.notes)),
    )


def _in_order(scores: Iterable[dict[str, float | None]]) -> dict[str, float | None]:
    """Merge the built-in metrics' scores, in the order of `METRICS`."""
    found = {key: score for part in scores for key, score in part.items()}
    return {key: found[key] for key in METRICS if key in found}


def _of_function(metric: Metric, factors: Matrix, codes: Matrix) -> Metrics:
    """Call a plugin's function. If it fails, it gets a note and the other metrics go on."""
    try:
        if not math.isfinite(value := float(metric.score(factors.copy(), codes.copy()))):
            raise InputError(f"it gave {value}")
    except (Exception, SystemExit) as error:
        note = f"The metric {metric.title} failed: {explain(error).rstrip('.')}."
        return Metrics(scores={}, plugins={metric.title: None}, notes=(note,))
    return Metrics(scores={}, plugins={metric.title: value})
