"""What is measured on a model: a plan's memory and time, and the influence of tokens.

A project saves these, since they cannot be computed again without the model.
"""

from itertools import chain
from typing import Self

from pydantic import Field, model_validator

from explorer.core.settings import Record


class Measured(Record):
    peak: int
    """In bytes, by the allocator's own count."""
    seconds: float = Field(gt=0)


class Measurement(Record):
    """A plan as it was predicted, and as it ran beside its rivals."""

    predicted_peak: float
    predicted_base_peak: float = Field(gt=0)
    predicted_slowdown: float
    ordinary: Measured
    planned: Measured
    checkpointed: Measured | None = None
    blocks: int
    rounds: int
    device: str

    @property
    def slowdown(self) -> float:
        return self.planned.seconds / self.ordinary.seconds


class TokenInfluence(Record):
    tokens: tuple[str, ...] = Field(min_length=1)
    position: int = Field(ge=0)
    parents: tuple[tuple[tuple[int, ...], ...], ...]
    """For each layer and token, the tokens of the layer before that it reads."""
    measured: tuple[float, ...]
    visible: int
    """How many tokens the output can depend on. A causal model does not see the later ones."""
    target: str
    """What the gradient was taken of, in words."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        count = len(self.tokens)
        places = (self.position, self.visible - 1, *chain(*chain(*self.parents)))
        lengths = {len(self.measured), *map(len, self.parents)}
        if lengths != {count} or not all(0 <= it < count for it in places):
            raise ValueError("its numbers do not fit its tokens")
        return self
