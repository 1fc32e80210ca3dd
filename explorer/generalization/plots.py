"""Read-outs and a sweep's three questions as charts, each with its answer."""

from collections.abc import Sequence
from typing import Literal

from explorer.core.charts import ChartData, Series, SeriesStyle
from explorer.core.statement import Statement
from explorer.core.text import counted
from explorer.generalization import sweep_scores
from explorer.generalization.evaluation.results import METRICS, Readouts
from explorer.generalization.statements import figure
from explorer.generalization.sweep_rows import SweepRow
from explorer.generalization.sweep_scores import Reading

MEASURES = {"mean": "mean score", "accuracy": "accuracy", "r2": "R²"}
Answer = tuple[ChartData, Statement] | None
"""None where no finished run has what it takes."""

_FEWEST_RUNS = 6  # to say anything of a correlation


def against_labels(found: Readouts, head: str, factor: int | None) -> ChartData:
    """Chart one factor's score, or the mean, against the number of labels.

    Of the untrained taps, only the best is shown.
    """

    def line(name: str, source: str, taps: Sequence[str]) -> Series:
        points: dict[int, float] = {}
        for row in found.rows:
            score = row.mean if factor is None else row.scores[factor]
            if (row.head, row.source) == (head, source) and row.tap in taps and score is not None:
                points[row.labels] = max(score, points.get(row.labels, score))
        return Series.through(name, points, "line" if source == "trained" else "guide")

    series = [line(tap, "trained", [tap]) for tap in found.taps]
    series += [
        line("pixels", "pixels", ["pixels"]),
        line("best untrained", "untrained", found.taps),
    ]
    it = None if factor is None else found.factors[factor]
    title = f"{it.name}, {MEASURES[it.measure]}" if it else MEASURES["mean"]
    scores = {score for each in series for score in each.y}
    return ChartData(
        x_title="labels",
        y_title=title,
        y_range=(min(0, *scores), 1) if scores and max(scores) - min(scores) < 0.02 else None,
        series=tuple(each for each in series if each.x),
    )


def _dots(name: str, pairs: Sequence[tuple[float | None, float | None]]) -> Series:
    """Make a series of points. An empty one is kept, so a setting has one colour in every plot."""
    known = [(x, y) for x, y in pairs if x is not None and y is not None]
    x, y = (tuple(pair[side] for pair in known) for side in (0, 1))
    return Series(name=name, x=x, y=y, look="points")


def tap_against_tap(rows: Sequence[SweepRow], reading: Reading, other: str) -> Answer:
    """Chart one tap's score against another's, with a point for each run."""
    across = reading._replace(tap=other)
    series = [
        _dots(title, [(across.of(run), reading.of(run)) for run in runs])
        for title, runs in sweep_scores.by_setting(rows).items()
    ]
    leads = [y - x for dots in series for x, y in zip(dots.x, dots.y, strict=True)]
    if not leads:
        return None
    blank = [(across.of(row, "untrained"), reading.of(row, "untrained")) for row in rows]
    untrained = _dots("Untrained", blank)
    values = [value for dots in (*series, untrained) for value in dots.x + dots.y]
    ends = min(values), max(values)
    chart = ChartData(
        x_title=f"{MEASURES[reading.measure]} at {other}",
        y_title=f"{MEASURES[reading.measure]} at {reading.tap}",
        series=(*series, untrained, Series(name="Equal", x=ends, y=ends, look="guide")),
    )
    ahead, behind = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
    headline = "Neither tap always wins"
    if len(leads) < 3:
        headline = "Too few runs to tell"
    elif len(leads) in (ahead, behind):
        headline = f"{(reading.tap if ahead else other).capitalize()} reads out better"
    sentence = (
        f"In {ahead} of {counted(len(leads), 'run')}, {reading.tap} is ahead of {other}. "
        f"The mean difference is {figure(sum(leads) / len(leads))}"
    )
    if count := len(untrained.x):
        sentence += f", and {figure((sum(untrained.y) - sum(untrained.x)) / count)} before training"
    return chart, Statement(None, headline, f"{sentence}.")


def metric_against_score(rows: Sequence[SweepRow], reading: Reading, metric: str) -> Answer:
    found, name = (
        sweep_scores.metric_against_score(rows, metric, reading),
        METRICS.get(metric, metric),
    )
    if not found.points:
        return None
    series = [
        _dots(title, [(it.metric, it.score) for it in found.points if it.title == title])
        for title in sweep_scores.by_setting(rows)
    ]
    score = f"{MEASURES[reading.measure]} at {reading.tap}"
    chart = ChartData(x_title=name, y_title=score, series=tuple(series))
    count, rho = len(found.points), found.rho
    sentence = (
        f"Its rank correlation with the {score} is {figure(rho)}, over {counted(count, 'run')}."
    )
    if rho is None or count < _FEWEST_RUNS:
        sentence = sentence if rho is not None else "It takes three runs that differ."
        return chart, Statement(None, "Too few runs to tell", sentence)
    if abs(rho) * (count - 1) ** 0.5 < 1.96:  # the usual approximation of a test at 5%
        sentence += " So few runs give as much by chance."
        return chart, Statement(None, f"No clear link to {name}", sentence)
    return chart, Statement(
        rho > 0, f"Higher {name}, {'higher' if rho > 0 else 'lower'} score", sentence
    )


def model_against(
    rows: Sequence[SweepRow], reading: Reading, axis: Literal["labels", "training_fraction"]
) -> Answer:
    lines = sweep_scores.model_against(rows, axis, reading)
    models = [line for line in lines if line.model not in ("pixels", "untrained")]
    if not models:
        return None
    series = []
    for line in lines:
        x, spreads = zip(*line.points, strict=True)
        y, low, high, _ = zip(*spreads, strict=True)
        look: SeriesStyle = "points" if len(x) == 1 else "line" if line in models else "guide"
        series.append(Series(name=line.title, x=x, y=y, low=low, high=high, look=look))
    score = f"{MEASURES[reading.measure]} at {reading.tap}"
    chart = ChartData(x_title=axis.replace("_", " "), y_title=score, series=tuple(series))
    least = min(line.points[0][0] for line in models)
    first = {line.title: line.points[0][1] for line in lines if line.points[0][0] == least}
    (title, best), *others = sorted(first.items(), key=lambda item: -item[1].mean)
    given = f"{least:g} labels" if axis == "labels" else f"{least:.3g} of the images to train on"
    sentence = f"With {given}, its {score} is {figure(best.mean)}"
    for rival, spread in others[:1]:
        sentence += f", against {figure(spread.mean)} for {rival}."
        if min(best.runs, spread.runs) == 1:
            sentence += " One seed cannot show whether that is chance."
        elif spread.high >= best.low:
            sentence += " Their ranges over seeds overlap."
    return chart, Statement(None, f"Ahead: {title}", sentence)
