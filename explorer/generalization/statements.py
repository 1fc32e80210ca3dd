"""Read-outs and metrics in plain sentences."""

import math
from collections.abc import Iterator

import numpy as np

from explorer.core.statement import Statement
from explorer.core.text import listed
from explorer.generalization.evaluation.results import (
    METRICS,
    ONE_HOT,
    MetricMatrix,
    Metrics,
    Readout,
    Readouts,
    overall,
)
from explorer.generalization.model import Relapse
from explorer.generalization.runs import RECONSTRUCTED, Evaluation

_CLEAR = 0.02  # a smaller difference between mean scores is taken as a tie
_NEAR_CHANCE = 0.1
_RAISED_BY_NOISE = ("dci_disentanglement", "dci_completeness", "irs")
_LOOKS: tuple[tuple[float, bool | None, str, str], ...] = (
    (0.91, True, "with their shapes", "Outlines can be told apart."),
    (0.75, None, "as blurs", "Place and size are right, but corners and outlines are lost."),
    (0.5, False, "only roughly", "Little more than the place is right."),
    (0, False, "poorly", "They hardly resemble their images."),
)


def figure(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2) + 0:.2f}".replace("-", "−")


def title_of(row: Readout) -> str:
    return {"trained": row.tap, "untrained": f"{row.tap}, untrained", "pixels": "pixels"}[
        row.source
    ]


def about_readouts(found: Readouts, head: str, labels: int) -> list[Statement]:
    """Judge one kind of head with so many labels. Scores are means over the factors."""
    rows = [row for row in found.rows if (row.head, row.labels) == (head, labels)]
    means = {row: mean for row in rows if (mean := row.mean) is not None}
    trained = {row: mean for row, mean in means.items() if row.source == "trained"}
    if not trained:
        return [Statement(None, "Nothing to read out", "No factor has more than one value.")]
    best = max(trained, key=trained.__getitem__)
    statements = [_against_baselines(found, best, means)._replace(samples=found.tested)]
    statements += _bottleneck(means)
    scored = [(s, f) for s, f in zip(best.scores, found.factors, strict=True) if s is not None]
    if np.ptp([score for score, _ in scored]) > _CLEAR:
        score, factor = min(scored, key=lambda pair: pair[0])
        measure = "accuracy" if factor.measure == "accuracy" else "R²"
        sentence = f"At {best.tap}, its {measure} is {figure(score)}."
        statements.append(Statement(None, f"Weakest factor: {factor.name}", sentence, factor.name))
    return statements


def _against_baselines(found: Readouts, best: Readout, means: dict[Readout, float]) -> Statement:
    score, chance = means[best], overall(found.chance) or 0
    start = f"With {best.labels:,} labels, unseen items score {figure(score)} at {best.tap}"
    baselines = {row: mean for row, mean in means.items() if row.source != "trained"}
    if score < chance + 5 * _CLEAR:
        sentence = f"{start}, where guessing scores {figure(chance)}."
        return Statement(False, "The factors are not read out", sentence, best.tap)
    count = min(filter(None, [found.sources, found.tested]), default=math.inf)
    doubt = 1 / math.sqrt(count)  # two standard errors of an accuracy, at most
    too_few = f"Too few {'sources' if found.sources else 'items'} to tell"
    luck = f"With only {count:,}, the difference may be chance."
    guessing = f"{start}; guessing scores {figure(chance)}."
    if score < chance + doubt:
        return Statement(None, too_few, f"{guessing} {luck}", best.tap)
    if not baselines:
        sentence = f"{guessing} Baselines would need the images."
        return Statement(True if score >= 0.9 else None, "Better than guessing", sentence, best.tap)
    rival = max(baselines, key=baselines.__getitem__)
    name = "raw pixels" if rival.source == "pixels" else f"untrained {rival.tap}"
    sentence = f"{start}. The best baseline, {name}, scores {figure(baselines[rival])}."
    ahead = score > baselines[rival] + _CLEAR
    if ahead and score < baselines[rival] + doubt / 2:
        return Statement(None, too_few, f"{sentence} {luck}", best.tap)
    headline = "Training helps" if ahead else "No better than a baseline"
    return Statement(ahead, headline, sentence, best.tap)


def _bottleneck(means: dict[Readout, float]) -> Iterator[Statement]:
    def taps(source: str) -> list[float]:
        at = {row.tap: mean for row, mean in means.items() if row.source == source}
        return [at[tap] for tap in ("pre", "latent", "post", ONE_HOT) if tap in at]

    if len(taps("trained")) < 3:
        return
    pre, latent, post, *one_hot = taps("trained")
    worst = latent < min(pre, post) - _CLEAR
    sentence = f"It scores {figure(latent)}, against {figure(pre)} before and {figure(post)} after."
    if one_hot:
        sentence += f" With one-hot tokens it scores {figure(one_hot[0])}."
    if worst and len(fresh := taps("untrained")) >= 3 and fresh[1] < min(fresh[0], fresh[2]):
        sentence += " The untrained network's is worst too."
    headline = "The bottleneck holds its own"
    if latent < max(pre, post) - _CLEAR:
        side = "before" if pre > post else "after"
        headline = f"The bottleneck reads out {'worst' if worst else f'worse than {side} it'}"
    yield Statement(None, headline, sentence, "latent")


def about_metrics(found: Metrics) -> list[Statement]:
    statements = []
    if (mig := found.scores.get("mig")) is not None:
        holds, headline = _graded(_above_chance(found, "mig"), 0.5, 0.15, "disentangled")
        sentence = f"MIG is {figure(mig)}. {_clearest(found.tables['mig'])}"
        statements.append(Statement(holds, headline, sentence, "mig", *_basis(found, "mig")))
    keys = [key for key in _RAISED_BY_NOISE if found.shuffled.get(key) is not None]
    if empty := [METRICS[key] for key in keys if _above_chance(found, key) < _NEAR_CHANCE]:
        sentence = f"Shuffled factors score about as high on {listed(empty)}."
        statements.append(Statement(False, "At the level of chance", sentence, "dci", found.rows))
    if "hamming_edit" in found.scores:
        if (rho := found.scores["hamming_edit"]) is None:
            sentence = "Messages, or factors, are all equally far apart."
            statements.append(Statement(None, "Topography is undefined", sentence, "pairs"))
        else:
            holds, headline = _graded(_above_chance(found, "hamming_edit"), 0.7, 0.2, "topographic")
            sentence = (
                "The number of factors in which two items differ and the edits between their "
                f"messages have a rank correlation of {figure(rho)}. "
                + _clearest(found.tables["tokens"])
            )
            basis = _basis(found, "hamming_edit")
            statements.append(Statement(holds, headline, sentence, "pairs", *basis))
    return statements


def _above_chance(found: Metrics, key: str) -> float:
    """Return how much of the way from the shuffled score to 1 a score has come."""
    chance = max(found.shuffled.get(key) or 0, 0)
    return ((found.scores[key] or 0) - chance) / max(1 - chance, 1e-9)


def _basis(found: Metrics, key: str) -> tuple[int | None, str]:
    chance = found.shuffled.get(key)
    return found.rows, "" if chance is None else f"Shuffled factors give {figure(chance)}."


def about_training(found: Evaluation) -> list[Statement]:
    """Word the reconstructions by what a person sees in them, after any relapse."""
    _, holds, how, seen = next(each for each in _LOOKS if found.overlap >= each[0])
    sentence = f"{seen} They overlap with the originals by {figure(found.overlap)}."
    chance = found.chance_overlap
    control = "" if chance is None else f"Another image's reconstruction gets {figure(chance)}."
    headline = f"Unseen images are redrawn {how}"
    if chance is not None and found.overlap < chance + _NEAR_CHANCE:
        sentence = f"They overlap by {figure(found.overlap)}."
        if found.overlap < 0.5:
            holds, headline = False, "Unseen images are redrawn all alike"
        else:  # any reconstruction fits any image, as when all are dim
            holds, headline = None, "Overlap cannot tell these images apart"
    count = min(found.test_images, RECONSTRUCTED)
    redrawn = Statement(holds, headline, sentence, "", count, control)
    return [*map(about_relapse, filter(None, [found.relapse])), redrawn]


def about_relapse(relapse: Relapse) -> Statement:
    best = f"{relapse.best:.3g} near step {relapse.step:,}"
    sentence = (
        f"The loss became NaN or infinite, after {best}. These results are of that checkpoint."
        if relapse.last is None
        else f"The smoothed loss ended at {relapse.last:.3g}, after {best}. "
        "These results are of the worse, last weights."
    )
    return Statement(False, "Training diverged", sentence)


def _graded(score: float, high: float, low: float, quality: str) -> tuple[bool | None, str]:
    if score >= high:
        return True, f"Largely {quality}"
    return (None, f"Partly {quality}") if score >= low else (False, f"Hardly {quality}")


def _clearest(table: MetricMatrix) -> str:
    values = np.array(table.values)
    row, column = np.unravel_index(values.argmax(), values.shape)
    if values.max() < 0.005:
        return "Nothing in the code tells any factor."
    return (
        f"The closest match is {table.rows[row]} to {table.columns[column]}, "
        f"with {values.max():.0%} of its entropy."
    )
