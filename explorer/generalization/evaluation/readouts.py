"""Read-outs: how well a few labels recover each factor from frozen features, on unseen items.

The protocol is that of Xu, Niethammer and Raffel (2022).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import get_args

import numpy as np

from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress
from explorer.core.text import counted
from explorer.generalization.evaluation import heads
from explorer.generalization.evaluation.results import (
    ONE_HOT,
    FeatureSource,
    Head,
    Readout,
    Readouts,
    ReadoutSettings,
    ScoredFactor,
    mean_of,
)
from explorer.generalization.evaluation.samples import (
    MANY_CLASSES,
    Matrix,
    check_classes,
    checked,
    ended,
    one_hot,
    some,
)

_FEWEST = 5


@dataclass(frozen=True, eq=False)
class Features:
    """The features at one tap (a place in the network), for the training and the test items."""

    source: FeatureSource
    tap: str
    train: Matrix
    test: Matrix
    tokens: bool = False
    """Whether these are messages, which are read as numbers and again as `ONE_HOT`."""


@dataclass(frozen=True, eq=False)
class Target:
    """A factor as heads predict it: [items] classes, or [items, 1 or 2] numbers."""

    train: Matrix
    test: Matrix

    @classmethod
    def of(cls, factor: ScoredFactor, train: Matrix, test: Matrix) -> "Target":
        values = np.concatenate([train, test]).astype(float)
        distinct, classes = np.unique(values, return_inverse=True)
        coded: Matrix = values[:, None] - distinct[0]
        if factor.kind == "categorical":
            check_classes(factor.name, values)
            coded = classes
        elif factor.kind == "cyclic" and len(distinct) > 1:
            turn = 2 * np.pi * coded / (np.ptp(distinct) + np.diff(distinct).min())
            coded = np.hstack([np.cos(turn), np.sin(turn)])
        elif len(distinct) > 1:
            coded = coded / np.ptp(distinct)
        return cls(coded[: len(train)], coded[len(train) :])

    @property
    def categorical(self) -> bool:
        return self.train.ndim == 1

    @property
    def many_classes(self) -> bool:
        return self.categorical and len(np.unique(np.append(self.train, self.test))) > MANY_CLASSES

    @property
    def constant(self) -> bool:
        return not _varies(np.concatenate([self.train, self.test]))

    def score(self, predicted: Matrix) -> float:
        if self.categorical:
            return float(np.mean(predicted == self.test))
        spread = self.test if _varies(self.test) else np.concatenate([self.train, self.test])
        error = np.mean((predicted - self.test) ** 2, axis=0).sum()
        return float(1 - error / spread.var(axis=0).sum())

    def guess(self) -> Matrix:
        """Return the commonest or the mean training value."""
        return np.asarray(
            np.bincount(self.train).argmax() if self.categorical else self.train.mean(0)
        )

    def losses(self, predicted: Matrix) -> Matrix:
        """Return each test item's miss, or its squared error over the variance of all items."""
        if self.categorical:
            return np.asarray(predicted != self.test, float)
        variance = np.concatenate([self.train, self.test]).var(axis=0).sum()
        return np.asarray(((predicted - self.test) ** 2).sum(axis=1) / variance)


def _varies(target: Matrix) -> bool:
    return bool(target.var(axis=0).sum() > 1e-24)  # targets span at most 2


def read_out(
    features: Sequence[Features],
    train_factors: Matrix,
    test_factors: Matrix,
    factors: Sequence[ScoredFactor],
    settings: ReadoutSettings,
) -> Job[Readouts]:
    """Fit a read-out for every tap, head and number of labels, all on the same items.

    It is enough to pass `max(settings.counts)` training and `settings.test_items` test items.
    """
    yield Progress("Reading out", 0)
    train_factors = checked("the factors", train_factors)
    test_factors = checked("the test factors", test_factors)
    if (available := len(train_factors)) < _FEWEST:
        raise InputError(
            f"{counted(available, 'labelled item')} cannot fit a head; it takes {_FEWEST} or more"
        )
    counts = sorted({min(count, available) for count in settings.counts})
    labelled = np.random.default_rng(settings.seed).permutation(available)[: counts[-1]]
    tested = some(len(test_factors), settings.test_items, settings.seed)
    targets = [
        Target.of(factor, train[labelled], test[tested])
        for factor, train, test in zip(factors, train_factors.T, test_factors.T, strict=True)
    ]
    notes = list(_notes(factors, targets))
    if available < settings.counts[-1]:
        notes.append(f"There are only {available:,} items to label, so no head gets more.")

    taps = []
    for each in features:
        name = f"the {each.source} features at {each.tap}"
        train = checked(name, each.train, available)[labelled]
        test = checked(name, each.test, len(test_factors))[tested]
        if train.shape[1] != test.shape[1]:
            raise InputError(f"{name} have other columns for the test items than for training")
        if each.tokens:
            train, test = ended(train), ended(test)
        taps.append(replace(each, train=train, test=test))
        if each.tokens:
            taps.append(Features(each.source, ONE_HOT, *one_hot(train, test)))
        if each.source == "trained" and (train == train[0]).all():
            notes.append(f"At {each.tap} every item looks the same, so heads can only guess.")

    wanted = [head for head in get_args(Head) if settings.heads in ("both", head)]
    rows, work = [], list(product(taps, wanted, counts))
    for done, (tap, head, count) in enumerate(work):
        yield Progress(f"Reading out: {tap.tap}, {head}, {count:,} labels", done / len(work))
        said = yield from predictions(tap.train[:count], tap.test, targets, head, settings.seed)
        scores = [it if it is None else of.score(it) for it, of in zip(said, targets, strict=True)]
        means = {
            measure: mean_of(
                s for s, f in zip(scores, factors, strict=True) if f.measure == measure
            )
            for measure in ("accuracy", "r2")
        }
        where = {"source": tap.source, "tap": tap.tap, "head": head, "labels": count}
        rows.append(Readout.checked({**where, "scores": scores, **means}))
    chance = tuple(None if target.constant else target.score(target.guess()) for target in targets)
    found = {"factors": factors, "rows": rows, "chance": chance, "notes": notes}
    return Readouts.checked(found | {"tested": len(taps[0].test)})


def _notes(factors: Sequence[ScoredFactor], targets: Sequence[Target]) -> Iterator[str]:
    for factor, target in zip(factors, targets, strict=True):
        if target.many_classes:
            yield f"Only linear heads read {factor.name}: boosting grows a tree for every class."
        if target.constant:
            yield f"There is nothing to read out of {factor.name}, which has one value."
        elif target.categorical and not np.isin(target.test, target.train).all():
            yield f"Some test values of {factor.name} have no label, so no head can give them."
        elif not target.categorical and not _varies(target.test):
            yield f"With one test value of {factor.name}, its R² uses the variance of all items."
        elif not target.categorical and target.test.var(0).sum() < target.train.var(0).sum() / 2:
            yield f"The R² of {factor.name} is harsh, since it varies little among the test items."


def predictions(
    train: Matrix, test: Matrix, targets: Sequence[Target], head: Head, seed: int
) -> Job[list[Matrix | None]]:
    """Fit a head for each factor on the rows of `train`, and return what it says of the test items.

    It is None for a factor that this kind of head cannot read.
    """
    found: list[Matrix | None] = []
    if head == "linear":
        axes = heads.Axes(train, test)
    else:
        useful = (train != train[0]).any(axis=0)
        useful[0] |= not useful.any()
        train, test = (np.asarray(it[:, useful], np.float32, order="C") for it in (train, test))
    for target in targets:
        yield Progress()
        labels = target.train[: len(train)]
        if target.constant or (head == "boosted" and target.many_classes):
            found.append(None)
        elif head == "boosted":
            columns = []
            for y in labels.reshape(len(train), -1).T:
                columns.append((yield from heads.boosted(train, y, test, target.categorical, seed)))
            found.append(np.column_stack(columns).reshape(len(test), *labels.shape[1:]))
        elif target.categorical:
            found.append((yield from heads.logistic(axes, labels)))
        else:
            found.append(heads.ridge(axes, labels))
    return found
