"""The one training loop: AdamW on a one-cycle schedule, for any model that a `Plan` describes.

The data goes to the device once and each epoch's order once. The host waits for the device only
when it reads the curves, and that is also when a loss that is no longer finite is noticed.
"""

import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from explorer.core.errors import ExplorerError
from explorer.core.jobs import Job, Progress
from explorer.core.project import Tensors
from explorer.training.batches import Dealer, Rows
from explorer.training.device import choose_device
from explorer.training.settings import TrainingSettings

M = TypeVar("M", bound=nn.Module)
Curves = dict[str, list[tuple[float, float]]]
"""For each name, its (epoch, value) points."""

_STEPS_PER_READING = 25
_SECONDS_PER_REPORT = 0.03


class Batch(NamedTuple):
    data: Mapping[str, Tensor]
    """These rows of each of the plan's arrays, on the device."""
    rows: Rows
    """On the host, to look up a length without waiting for the device."""
    done: float
    """The share of the run that is over, for schedules."""


@dataclass(frozen=True)
class Plan(Generic[M]):
    title: str
    build: Callable[[], M]
    """Called after seeding. It and `loss` may draw from torch's global generator."""
    data: Tensors
    """Arrays with one row per example."""
    deal: Dealer
    loss: Callable[[M, Batch], tuple[Tensor, Mapping[str, Tensor]]]
    """The number to minimise, and the numbers to draw as curves."""
    validate: Callable[[M], Job[Mapping[str, float]]]
    """Further points for curves, after each epoch."""
    warm_up: float = 0.1
    weight_decay: float = 0.0
    clip: float = 1.0


def train(plan: Plan[M], settings: TrainingSettings) -> Job[tuple[M, Curves]]:
    """The trained model, on the CPU, and its curves. There the seed decides every bit of both."""
    device = choose_device(settings.device)
    yield Progress(plan.title, 0.0, device.type.upper())
    curves: Curves = {}
    with _cpu_tuned(settings.threads), _advice_on_memory(device):
        torch.manual_seed(settings.seed)
        model = plan.build().to(device)
        for progress in _epochs(plan, model, settings, device):
            for name, value in progress.curves.items():
                curves.setdefault(name, []).append((round(progress.step, 3), float(f"{value:.5g}")))
            yield progress
    return model.cpu().eval().requires_grad_(False), curves


def one_cycle(done: float, warm_up: float) -> float:
    """The share of the peak learning rate: half a cosine up from 1/25, and half down to 0."""
    if done < warm_up:
        return 1 - 0.96 * (1 + math.cos(math.pi * done / warm_up)) / 2
    return (1 + math.cos(math.pi * (done - warm_up) / (1 - warm_up))) / 2


def _epochs(plan: Plan[M], model: M, settings: TrainingSettings, device: torch.device) -> Job[None]:
    random = np.random.default_rng(settings.seed)
    data = {name: torch.tensor(array, device=device) for name, array in plan.data.items()}
    weights = list(model.parameters())
    optimiser = torch.optim.AdamW(
        weights, betas=(0.9, 0.98), weight_decay=plan.weight_decay, fused=device.type == "cpu"
    )
    reported = time.monotonic()
    for epoch in range(settings.epochs):
        model.train()
        batches = plan.deal(settings.batch_size, random)
        dealt = torch.tensor(np.concatenate(batches), device=device)
        order = torch.split(dealt, list(map(len, batches)))
        per_reading = math.ceil(len(batches) / math.ceil(len(batches) / _STEPS_PER_READING))
        unread = []
        for count, (rows, index) in enumerate(zip(batches, order, strict=True), 1):
            done = (epoch + (count - 1) / len(batches)) / settings.epochs
            batch = Batch({name: array[index] for name, array in data.items()}, rows, done)
            loss, terms = plan.loss(model, batch)
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            slope = nn.utils.clip_grad_norm_(weights, plan.clip)
            optimiser.param_groups[0]["lr"] = settings.learning_rate * one_cycle(done, plan.warm_up)
            optimiser.step()
            unread.append(torch.stack([loss + slope, *terms.values()]).detach())

            step, points = epoch + count / len(batches), {}
            if len(unread) == per_reading or count == len(batches):
                health, *means = torch.stack(unread).mean(0).tolist()
                if not math.isfinite(health):
                    raise ExplorerError(
                        f"The loss became NaN or infinite in epoch {epoch + 1}. "
                        f"Try a learning rate below {settings.learning_rate:g}."
                    )
                unread, points = [], dict(zip(terms, means, strict=True))
            if points or time.monotonic() - reported > _SECONDS_PER_REPORT:
                message = f"{plan.title}: epoch {epoch + 1} of {settings.epochs}"
                yield Progress(message, step / settings.epochs, step=step, curves=points)
                reported = time.monotonic()
        yield Progress(step=epoch + 1, curves=(yield from plan.validate(model.eval())))


@contextmanager
def _cpu_tuned(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # saturated gates and softmaxes make them, and they are slow
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


@contextmanager
def _advice_on_memory(device: torch.device) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only CUDA has an error class for it; the CPU's and MPS's allocators just say so.
        said = any(words in str(error) for words in ("out of memory", "DefaultCPUAllocator"))
        if not (said or isinstance(error, MemoryError | torch.OutOfMemoryError)):
            raise
        raise ExplorerError(
            f"Out of memory on the {device.type.upper()} device. "
            "Try a smaller batch size or a smaller model."
        ) from error
