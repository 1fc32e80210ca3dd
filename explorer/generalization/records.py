"""Results as plain data: what a command prints as JSON, and a script is given."""

from typing import Any

from explorer.generalization.evaluation.results import METRICS, Metrics, Readouts


def of_codes(metrics: Metrics, readouts: Readouts | None) -> dict[str, Any]:
    read = readouts and readouts.model_dump(mode="json", exclude={"sources"})
    more = {"plugins": metrics.plugins, "readouts": read, "shuffled": metrics.shuffled}
    return {**metrics.scores, **{key: value for key, value in more.items() if value}}


def readout_table(found: Readouts) -> list[list[object]]:
    """A header, and then a row for each read-out."""
    names = [f"{factor.name} ({factor.measure})" for factor in found.factors]
    table: list[list[object]] = [["source", "tap", "head", "labels", *names]]
    return table + [[row.source, row.tap, row.head, row.labels, *row.scores] for row in found.rows]


def metric_table(found: Metrics) -> list[tuple[str, float | None, float | None]]:
    """List each metric's name, its score, and its score on shuffled factors."""
    named = [(METRICS[key], key, it) for key, it in found.scores.items()]
    named += [(key, key, it) for key, it in found.plugins.items()]
    return [(name, score, found.shuffled.get(key)) for name, key, score in named]
