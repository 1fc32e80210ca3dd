"""A code that keeps its factors apart, and is as noisy as a given layer.

Heads on a noisy code fall back on the labels' means and correlations, which a withheld region
lacks. So even this code loses there, and a layer is blamed only for what it loses beyond that.
"""

from collections.abc import Sequence

import numpy as np

from explorer.core.codes import Matrix
from explorer.generalization.evaluation.readouts import Target
from explorer.generalization.probe.results import Scores

DRAWS = 8  # of the noise on each scored item, so that the control adds little chance of its own


def noisy_code(targets: Sequence[Target], scores: Scores, seed: int) -> Matrix:
    """Return a row for each labelled item, and then all the scored items `DRAWS` times."""
    random = np.random.default_rng(seed)
    signals = [_signal(it, score or 0, random) for it, score in zip(targets, scores, strict=True)]
    code = np.hstack(signals)
    return np.asarray(code + random.normal(size=code.shape))


def _signal(target: Target, score: float, random: np.random.Generator) -> Matrix:
    """Code one factor so strongly that, under noise of variance 1, a head gets this score."""
    values = np.concatenate([target.train, *[target.test] * DRAWS])
    score = min(max(score, 0), 0.999)
    if target.constant or target.many_classes:
        return np.zeros((len(values), 1))
    if target.categorical:
        classes = np.arange(values.max() + 1)
        noise = random.normal(size=(2000, len(classes)))
        strength = np.quantile(noise[:, 1:].max(axis=1) - noise[:, 0], score)
        return np.asarray((values[:, None] == classes) * max(strength, 0))
    every = np.concatenate([target.train, target.test])
    return np.asarray(values * np.sqrt(score / (1 - score) / every.var(axis=0).mean()))
