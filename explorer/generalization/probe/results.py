"""What a probe is told, and what it finds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from explorer.core.errors import InputError
from explorer.core.project import Section
from explorer.core.settings import Record
from explorer.generalization.data.dataset import Images
from explorer.generalization.evaluation.results import ReadoutSettings, ScoredFactor, overall
from explorer.generalization.settings import SplitSettings

Scores = tuple[float | None, ...]
"""By factor: accuracy, or R² against the factor's variance over all images. None if undefined."""


class ProbeSettings(ReadoutSettings, SplitSettings):
    split: Literal["random", "region", "extrapolation"] = Field(
        default="region",
        description="Withhold a region of combinations, the end of one factor's range, or a "
        "random fifth of the combinations.",
    )
    training_fraction: float = Field(
        default=0.6,
        gt=0,
        lt=1,
        title="Train fraction",
        description="The share of the images outside the region from which the labels are drawn.",
    )
    labels: str = Field(
        default="500", description="How many labelled images the heads are fitted on."
    )
    heads: Literal["both", "linear", "boosted"] = Field(
        default="linear", description="Ridge or logistic regression, or gradient-boosted trees."
    )
    test_items: int = Field(
        default=300, ge=10, le=10_000, description="The most images to score on, on each side."
    )
    size: int = Field(
        default=0,
        ge=0,
        le=1024,
        title="Pixels",
        description="The side of the images, in whole patches. With 0 it is about their own.",
    )
    twin: bool = Field(
        default=True,
        title="Untrained twin",
        description="Probe the same architecture with random weights too. It doubles the time.",
    )


class LayerScores(Record):
    layer: str
    seen: Scores
    """On new images of the combinations that the heads were fitted on."""
    unseen: Scores
    """On images of the withheld ones."""
    gap_errors: Scores = ()
    """The standard error of their difference."""
    noise_gaps: tuple[float, ...] = ()
    """That difference for a code that keeps its factors apart, and is as noisy."""

    @property
    def means(self) -> tuple[float, float]:
        return overall(self.seen) or 0, overall(self.unseen) or 0


class Findings(Record):
    """The numbers of a probe, as far as it has come."""

    subject: str
    data: str
    digest: str = ""
    """Of a file's images and factors, as they were when they were probed."""
    factors: tuple[ScoredFactor, ...]
    values: tuple[tuple[str, ...], ...]
    """The names of each factor's values."""
    region: dict[int, tuple[int, int]]
    withheld: str
    """The region in words. Empty if random combinations are withheld."""
    counts: tuple[int, int, int]
    """Of the labelled images, and of the seen and the unseen ones that are scored."""
    sources: int | None = None
    """How many sources the seen images come from, if rows share them."""
    chance: LayerScores
    pixels: LayerScores | None = None
    layers: tuple[LayerScores, ...] = ()
    twin: tuple[LayerScores, ...] = ()
    notes: tuple[str, ...] = ()
    is_preview: bool = False
    """Whether these are first results, from fewer images."""


@dataclass(frozen=True, eq=False)
class Probe:
    findings: Findings
    indices: NDArray[np.int64]
    """(images, factors): the values of the scored images, the seen ones first."""
    errors: NDArray[np.float16]
    """(layers, images, factors): 1 for a miss, or the error in standard deviations."""
    guesses: NDArray[np.int32]
    """Likewise, the value nearest to what the head said."""
    thumbnails: Images | None = None

    def to_section(self) -> Section:
        arrays = {name: it for name, it in vars(self).items() if isinstance(it, np.ndarray)}
        return Section(self.findings.model_dump(mode="json"), {"arrays": arrays})

    @classmethod
    def from_section(cls, section: Section) -> "Probe":
        found, arrays = Findings.checked(section.data), section.tensors.get("arrays", {})
        shape = len(found.layers), sum(found.counts[1:]), len(found.factors)
        wanted = {"indices": shape[1:], "errors": shape, "guesses": shape}
        if any(name not in arrays or arrays[name].shape != its for name, its in wanted.items()):
            raise InputError("a probe's arrays do not fit its findings")
        return cls(
            found, arrays["indices"], arrays["errors"], arrays["guesses"], arrays.get("thumbnails")
        )
