"""AdamW through torch's fused kernel.

The classes of `torch.optim` import the compiler on first use, which takes seconds and stalls a
window. They also spend longer on hooks and bookkeeping than a small model's update takes.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class AdamW:
    def __init__(
        self, weights: Iterable[Tensor], betas: tuple[float, float], decay: float, clip: float
    ) -> None:
        self.weights = [weight for weight in weights if weight.requires_grad]
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.counts = [torch.zeros((), device=weight.device) for weight in self.weights]
        self.betas, self.decay, self.clip = betas, decay, clip

    def state(self) -> dict[str, Tensor]:
        parts = {"mean": self.means, "square": self.squares, "count": self.counts}
        return {f"{name} {at}": each for name in parts for at, each in enumerate(parts[name])}

    def step(self, loss: Tensor, rate: float) -> None:
        torch.autograd.backward(loss)
        with torch.no_grad():
            rows = zip(self.weights, self.means, self.squares, self.counts, strict=True)
            used = [(w, w.grad, *rest) for w, *rest in rows if w.grad is not None]
            weights, slopes, means, squares, counts = map(list, zip(*used, strict=True))
            if math.isfinite(self.clip):
                norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(slopes)))
                torch._foreach_mul_(slopes, (self.clip / (norm + 1e-6)).clamp_(max=1))
            adamw(
                weights, slopes, means, squares, [], counts,
                fused=True, amsgrad=False, maximize=False, eps=1e-8,
                beta1=self.betas[0], beta2=self.betas[1], lr=rate, weight_decay=self.decay,
            )  # fmt: skip
        for weight in weights:
            weight.grad = None
