"""The weights at a run's lowest loss, for when it ends well above that."""

import math
from statistics import median
from typing import Any

from torch import Tensor, nn

from explorer.training.settings import WELL_ABOVE

_READINGS = 5  # The loss is the median of so many, so that a spike is soon forgotten.
_BETTER = 0.01  # the share by which the loss must fall for the weights to be copied again


class BestWeights:
    def __init__(self) -> None:
        self.step, self.best = 0, math.inf
        self.recent: list[float] = []
        self.weights: dict[str, Tensor] = {}
        self.restored = False
        """Whether the run's own weights were lost to a NaN, and these have taken their place."""

    @property
    def last(self) -> float:
        return median(self.recent)

    def observe(self, model: nn.Module, step: int, loss: float) -> None:
        self.recent = [*self.recent, loss][-_READINGS:]
        level = max(self.last, loss)  # the median is still low when a collapse has just begun
        if level + _BETTER * abs(level) < self.best:
            self.step, self.best = step, level
            self.weights = {name: each.clone() for name, each in model.state_dict().items()}

    def restore(self, model: nn.Module) -> bool:
        """Put the best weights back, unless the run failed too early to have learnt anything."""
        if len(self.recent) == _READINGS:
            model.load_state_dict(self.weights)
            self.restored = True
        return self.restored

    def record(self) -> list[Any]:
        return [self.step, self.best, *self.recent]

    @property
    def relapsed(self) -> bool:
        return self.last > self.best + WELL_ABOVE * abs(self.best)
