"""What an evaluation is asked and what it finds. `model_dump(mode="json")` gives the JSON form."""

import re
from collections.abc import Iterable
from statistics import fmean
from typing import Annotated, Literal

from pydantic import Field, field_validator

from explorer.core.settings import Record, Settings

FactorKind = Literal["categorical", "ordered", "cyclic"]
Head = Literal["linear", "boosted"]
FeatureSource = Literal["trained", "untrained", "pixels"]
Measure = Literal["accuracy", "r2"]

MOST_LABELS = 5000
ONE_HOT = "one-hot"
"""The tap under which a message is read a second time, with a column per token and position."""

METRICS = {
    "mig": "MIG",
    "sap_continuous": "SAP, continuous",
    "sap_discrete": "SAP, discrete",
    "dci_disentanglement": "DCI disentanglement",
    "dci_completeness": "DCI completeness",
    "dci_informativeness_train": "DCI informativeness, seen",
    "dci_informativeness_test": "DCI informativeness, unseen",
    "irs": "IRS",
    "hamming_edit": "Topographic similarity",
    "hamming_normedit": "Topographic, relative edits",
    "cosine_normedit": "Topographic, cosine",
}

SampledRows = Annotated[
    int,
    Field(
        ge=20,
        le=10**9,
        description="DCI and discrete SAP fit classifiers on at most so many rows. Published "
        "scores use 10,000, which takes minutes; fewer tend to score lower.",
    ),
]


class ReadoutSettings(Settings):
    labels: str = Field(
        default="100, 500, 1000", description="How many labelled items the heads are fitted on."
    )
    heads: Literal["both", "linear", "boosted"] = Field(
        default="both", description="Ridge or logistic regression, gradient-boosted trees, or both."
    )
    test_items: int = Field(
        default=2000, ge=10, le=100_000, description="Heads are scored on at most so many items."
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Chooses the labelled items.")

    @field_validator("labels")
    @classmethod
    def _are_counts(cls, text: str) -> str:
        if not re.fullmatch(r"[0-9]{1,9}([ ,;]+[0-9]{1,9})*", text.strip(" ,;")):
            raise ValueError("write whole numbers with commas between, such as 100, 500")
        if not all(5 <= int(count) <= MOST_LABELS for count in re.findall(r"\d+", text)):
            raise ValueError(f"a head takes from 5 to {MOST_LABELS} labels")
        if len(re.findall(r"\d+", text)) > 6:
            raise ValueError("give at most 6 numbers of labels")
        return text

    @property
    def counts(self) -> list[int]:
        return sorted({int(count) for count in re.findall(r"\d+", self.labels)})


class MetricSettings(Settings):
    rows: SampledRows = 1000
    trees: int = Field(
        default=100, ge=10, le=1000, description="Rounds of boosting for DCI; 100 is standard."
    )
    pairs: int = Field(
        default=500_000,
        ge=100,
        le=20_000_000,
        description="Topographic similarity compares a sample of at most so many pairs.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Chooses the samples.")


class CodesSettings(MetricSettings, ReadoutSettings):
    """The settings for a command or a script, whose scores should compare with published ones."""

    rows: SampledRows = 10_000  # as disentanglement_lib draws
    keep_zeros: bool = Field(
        default=False, description="Take 0 as a symbol like any other, and not as a message's end."
    )


class ScoredFactor(Record):
    name: str
    kind: FactorKind

    @property
    def measure(self) -> Measure:
        return "accuracy" if self.kind == "categorical" else "r2"


class Readout(Record):
    """One head for each factor, fitted at one tap and scored on unseen items."""

    source: FeatureSource
    tap: str
    head: Head
    labels: int
    scores: tuple[float | None, ...]
    """By factor: its `measure`, or None where that is undefined."""
    accuracy: float | None
    """The mean over the categorical factors."""
    r2: float | None
    """The mean over the other factors."""

    @property
    def mean(self) -> float | None:
        return overall(self.scores)


class Readouts(Record):
    factors: tuple[ScoredFactor, ...]
    rows: tuple[Readout, ...]
    chance: tuple[float | None, ...]
    """By factor: the score of always giving the commonest, or the mean, training value."""
    notes: tuple[str, ...] = ()
    tested: int | None = None
    """How many unseen items were scored. The first release did not save that."""
    sources: int | None = None
    """How many sources the unseen items come from, if rows share them."""

    def find(
        self, tap: str, labels: int, head: str = "linear", source: str = "trained"
    ) -> Readout | None:
        key = (tap, labels, head, source)
        return next((r for r in self.rows if (r.tap, r.labels, r.head, r.source) == key), None)

    @property
    def counts(self) -> list[int]:
        return sorted({row.labels for row in self.rows})

    @property
    def heads(self) -> list[Head]:
        return list(dict.fromkeys(row.head for row in self.rows))

    @property
    def taps(self) -> list[str]:
        return list(dict.fromkeys(row.tap for row in self.rows if row.source == "trained"))


class MetricMatrix(Record):
    """The matrix behind a metric."""

    title: str
    meaning: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: tuple[tuple[float, ...], ...]


class Metrics(Record):
    scores: dict[str, float | None]
    """By the keys of `METRICS`; None where a metric is undefined, and then a note says why."""
    tables: dict[str, MetricMatrix] = Field(default_factory=dict)
    plugins: dict[str, float | None] = Field(default_factory=dict)
    """None where the plugin failed, and then a note has its error."""
    shuffled: dict[str, float | None] = Field(default_factory=dict)
    """The control: every score and plugin's score again, with the factors' rows shuffled."""
    rows: int | None = None
    notes: tuple[str, ...] = ()


def overall(scores: Iterable[float | None]) -> float | None:
    """Average scores over factors.

    A negative R² counts as 0, since it could outweigh all others.
    """
    return mean_of(max(score, 0) for score in scores if score is not None)


def mean_of(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None
