"""Six sequence architectures' influence against length: computed, beside the published entries.

The entries and the table of properties are those of the talk "How compositional is a model?".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from explorer.core.dag import Dag
from explorer.core.jobs import Job, Progress
from explorer.core.settings import Settings
from explorer.graphs import families
from explorer.graphs.influence import Amount, influence, log10


class ArchitectureSizes(Settings):
    length: int = Field(default=32, ge=4, le=128, title="Length L")
    layers: int = Field(default=2, ge=1, le=8, title="Layers M")
    top: int = Field(default=2, ge=1, le=8, title="Top K")
    width: int = Field(default=2, ge=1, le=4, title="Width w")
    pool: int = Field(default=2, ge=2, le=4, title="Pool p")


class SequenceArchitecture(NamedTuple):
    name: str
    delta: str
    beta: str
    any_length: bool
    input_dependent: str
    remark: str


ARCHITECTURES = (
    SequenceArchitecture(
        "Unidirectional",
        "c^(L−1)",
        "1/2",
        True,
        "no",
        "δ is exact. β nears 1/2 only for large c; at c = 2 it tends to 1/3.",
    ),
    SequenceArchitecture(
        "Bidirectional",
        "c^(L−1)",
        "1/4",
        True,
        "no",
        "The entries are leading terms: δ is c^(L−1) + c², and β passes 1/4 on short inputs.",
    ),
    SequenceArchitecture(
        "Tree",
        "c^log L",
        "1/L",
        True,
        "no",
        "Both are exact when L is a power of two.",
    ),
    SequenceArchitecture(
        "Convolution",
        "c^log L",
        "2/(L+L/p)",
        True,
        "if max",
        "Overlapping windows multiply the paths, so the entries are neither exact nor bounds "
        "here. Only max pooling makes the graph depend on the input.",
    ),
    SequenceArchitecture(
        "Fully connected",
        "(Lc)^M",
        "1/L",
        False,
        "no",
        "Both are exact.",
    ),
    SequenceArchitecture(
        "Top-K attention",
        "L(Kc)^M",
        "1/K",
        False,
        "yes",
        "Computed for the worst input, on which every node attends to the same K. "
        "The entry for δ is the sum over all tokens, which is K times the largest.",
    ),
)


def _claims(n: int, log_c: float, s: ArchitectureSizes) -> list[tuple[float, float]]:
    """Each architecture's published log₁₀ δ and β at length n."""
    return [
        ((n - 1) * log_c, 1 / 2),
        ((n - 1) * log_c, 1 / 4),
        (math.log2(n) * log_c, 1 / n),
        (math.log(n, s.pool) * log_c, 2 / (n + n / s.pool)),
        (s.layers * (math.log10(n) + log_c), 1 / n),
        (math.log10(n) + s.layers * (math.log10(s.top) + log_c), 1 / s.top),
    ]


class InfluenceMeasure(NamedTuple):
    """The influence of one graph's strongest source."""

    length: int
    delta: Amount
    beta: float


@dataclass(frozen=True)
class InfluenceSeries:
    architecture: SequenceArchitecture
    measures: Sequence[InfluenceMeasure]
    claims: Sequence[tuple[float, float]]


@dataclass(frozen=True)
class ArchitectureComparison:
    series: Sequence[InfluenceSeries]
    own: InfluenceMeasure | None
    c: float

    def borders(self, length: int) -> tuple[float, float]:
        """Return the log₁₀ δ and the β above which we call them large. The talk gives none.

        Ours are √L times a balanced tree's δ, and four times an even share of β.
        """
        tree = math.log2(length) * math.log10(max(self.c, 1))
        return tree + math.log10(length) / 2, min(4 / length, 0.45)

    def regime(self, found: InfluenceMeasure) -> str:
        large_delta, large_beta = self.borders(found.length)
        if log10(found.delta) <= large_delta:
            return "simple"
        return "few dominate" if found.beta > large_beta else "very complex"


def measure(dag: Dag, c: float) -> InfluenceMeasure:
    found = influence(dag, c)
    strongest = found.strongest
    return InfluenceMeasure(len(dag.inputs), found.absolute[strongest], found.relative[strongest])


def compare(c: float, shapes: ArchitectureSizes, own: Dag) -> Job[ArchitectureComparison]:
    lengths = sorted({round(2 + (shapes.length - 2) * step / 10) for step in range(11)})
    convolutions = [families.convolution(1, shapes.width, shapes.pool)]
    while len(convolutions[-1].sources) * shapes.pool + shapes.width - 1 <= shapes.length:
        convolutions.append(families.convolution(len(convolutions) + 1, shapes.width, shapes.pool))
    graphs = (
        map(families.unidirectional, lengths),
        map(families.bidirectional, lengths),
        map(families.balanced_tree, lengths),
        convolutions,
        (families.fully_connected(each, shapes.layers) for each in lengths),
        (families.attention(each, shapes.layers, shapes.top, "hub") for each in lengths),
    )
    compared = []
    for index, dags in enumerate(graphs):
        measures = [measure(dag, c) for dag in dags]
        yield Progress()
        claims = [_claims(each.length, math.log10(c), shapes)[index] for each in measures]
        compared.append(InfluenceSeries(ARCHITECTURES[index], measures, claims))
    return ArchitectureComparison(compared, measure(own, c) if own.nodes else None, c)
