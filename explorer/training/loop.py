"""The one training loop: AdamW, for any model that a `Plan` describes, with checkpoints.

The data goes to the device once and each epoch's order once. The host waits for the device only
when it reads the curves, and that is also when a loss that is no longer finite is noticed.
"""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from explorer.core.errors import ExplorerError
from explorer.core.jobs import Job, Progress
from explorer.core.tensors import Tensors
from explorer.training.batches import Dealer, Rows
from explorer.training.best import BestWeights
from explorer.training.checkpoints import RESUMED, Checkpoint, State, digest_of
from explorer.training.device import (
    advice_on_memory,
    choose_device,
    cpu_tuned,
    hand_back_memory,
    label_of,
    own_torch_state,
    room_on,
    sent,
)
from explorer.training.optimiser import AdamW
from explorer.training.settings import TrainingSettings

M = TypeVar("M", bound=nn.Module)
Curves = dict[str, list[tuple[float, float]]]
"""For each name, its (epoch, value) points, or (step, value) if the plan counts steps."""

_STEPS_PER_READING, _TIMED_STEPS = 25, 5
_SECONDS_PER_REPORT = 0.03
_SECONDS_PER_PREVIEW = 0.5
_SECONDS_PER_CHECKPOINT = 20.0


class _NotFiniteError(ExplorerError):
    """The loss or the weights have become NaN or infinite."""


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
    """Called after seeding. It and `loss`, and nothing else, may draw from torch's generator."""
    data: Tensors
    """Arrays with one row per example. One too large for the device is sent a batch at a time."""
    deal: Dealer
    loss: Callable[[M, Batch], tuple[Tensor, Mapping[str, Tensor]]]
    """The number to minimise, and the numbers to draw as curves."""
    validate: Callable[[M], Job[Mapping[str, float]]] | None = None
    """Further points for curves, after each epoch."""
    warm_up: float | None = 0.1
    """Of a one-cycle schedule. None holds the rate constant."""
    weight_decay: float = 0.0
    clip: float = 1.0
    betas: tuple[float, float] = (0.9, 0.98)
    steps: int | None = None
    """If given, the run takes so many steps, whatever the settings' epochs."""
    preview: Callable[[M], object] | None = None
    """What to show of the model so far, as `Progress.partial`."""
    identity: str = ""
    """Whatever else decides the run, for telling its checkpoint from others."""
    best: BestWeights | None = None
    """If given, it keeps the weights of the lowest loss, and the run ends on those after a NaN."""


def train(plan: Plan[M], settings: TrainingSettings) -> Job[tuple[M, Curves]]:
    """Train a model, and return it on the CPU with its curves.

    Training on the CPU gives the same bits for the same seed.

    A run that was cancelled, killed or failed goes on from its last checkpoint.
    """
    device = choose_device(settings.device)
    if (settings.device, device.type) == ("auto", "mps"):  # small models are often slower there
        yield Progress("Timing the CPU against the GPU")
        device = min(device, torch.device("cpu"), key=lambda it: _seconds_on(it, plan, settings))
    yield Progress(plan.title, 0.0, label_of(str(device), settings.device))
    try:
        return (yield from _train_on(device, plan, settings))
    finally:
        hand_back_memory()


def _seconds_on(device: torch.device, plan: Plan[M], settings: TrainingSettings) -> float:
    """Time a few steps of a model of its own, after two that warm the device up."""
    rows = plan.deal(settings.batch_size, np.random.default_rng(0))[0]
    with cpu_tuned(settings.threads), own_torch_state(settings.seed, device):
        model = plan.build().to(device)
        batch = Batch({name: sent(it[rows], device) for name, it in plan.data.items()}, rows, 0)
        optimiser = AdamW(model.parameters(), plan.betas, 0, plan.clip)
        for steps in (2, _TIMED_STEPS):
            started = time.perf_counter()
            for _ in range(steps):
                optimiser.step(loss := plan.loss(model, batch)[0], 0)
            loss.detach().cpu()  # which waits for the device
        return time.perf_counter() - started


def _train_on(
    device: torch.device, plan: Plan[M], settings: TrainingSettings
) -> Job[tuple[M, Curves]]:
    with (
        cpu_tuned(settings.threads),
        advice_on_memory(device),
        own_torch_state(settings.seed, device),
    ):
        model = plan.build()
        checkpoint = Checkpoint(plan.identity, (yield from _digest(plan, model, settings)))
        run = _Run(plan, settings, model.to(device), device)
        if state := checkpoint.read():
            yield from run.resume(state)
        try:
            yield from _with_checkpoints(run, checkpoint)
        except _NotFiniteError:
            if not (plan.best and plan.best.restore(model)):
                raise
    return model.cpu().eval().requires_grad_(False), run.curves


def _with_checkpoints(run: "_Run[M]", checkpoint: Checkpoint) -> Job[None]:
    saved = time.monotonic()
    for progress in run.epochs():
        if time.monotonic() - saved > _SECONDS_PER_CHECKPOINT:
            run.save(checkpoint)
            saved = time.monotonic()
        try:
            yield progress
        except GeneratorExit:
            run.save(checkpoint)
            raise
    run.check_weights()
    checkpoint.finish(run.save)


def one_cycle(done: float, warm_up: float) -> float:
    """The share of the peak learning rate: half a cosine up from 1/25, and half down to 0."""
    if done < warm_up:
        return 1 - 0.96 * (1 + math.cos(math.pi * done / warm_up)) / 2
    return (1 + math.cos(math.pi * (done - warm_up) / (1 - warm_up))) / 2


def _digest(plan: Plan[M], model: M, settings: TrainingSettings) -> Job[str]:
    """Hash all that decides a run. The loss is a closure, so its value on a few rows stands in."""
    rows = plan.deal(settings.batch_size, np.random.default_rng(0))[0][:8]
    batch = Batch({name: torch.tensor(array[rows]) for name, array in plan.data.items()}, rows, 0)
    with torch.no_grad(), torch.random.fork_rng([]):
        probe = float(plan.loss(model, batch)[0])
    numbers = plan.warm_up, plan.weight_decay, plan.clip, plan.betas, plan.steps
    record = settings.model_dump_json(exclude={"device", "threads"})
    words = f"{plan.title} {numbers} {record} {probe:.5g}"
    weights = [weight.numpy() for weight in model.state_dict().values()]
    return digest_of(words, [*weights, *plan.data.values()])


class _Run(Generic[M]):
    """A run in progress. Whenever `epochs` yields, these fields are enough to resume it."""

    def __init__(
        self, plan: Plan[M], settings: TrainingSettings, model: M, device: torch.device
    ) -> None:
        self.plan, self.settings, self.model, self.device = plan, settings, model, device
        self.title = plan.title
        self.optimiser = AdamW(model.parameters(), plan.betas, plan.weight_decay, plan.clip)
        self.epoch = self.count = 0  # whole epochs, and further steps
        self.dealing = dict(np.random.default_rng(settings.seed).bit_generator.state)
        self.unread: list[Tensor] = []
        self.curves: Curves = {}
        self.reported = self.previewed = -math.inf

    def epochs(self) -> Job[None]:
        data: dict[str, Tensor | NDArray[Any]] = {}
        for name, array in self.plan.data.items():
            data[name] = sent(array, self.device) if array.nbytes < room_on(self.device) else array
            yield Progress()
        random = np.random.default_rng()
        random.bit_generator.state = self.dealing
        while True:
            batches = self.plan.deal(self.settings.batch_size, random)
            total = self.plan.steps or self.settings.epochs * len(batches)
            if self.epoch * len(batches) >= total:
                return
            yield from self._epoch(data, batches, total)
            points = {}
            if self.plan.validate:
                points = dict((yield from self.plan.validate(self.model.eval())))
            at = min((self.epoch + 1) * len(batches), total) if self.plan.steps else self.epoch + 1
            self.epoch, self.count = self.epoch + 1, 0
            self.dealing = dict(random.bit_generator.state)
            if points:
                yield Progress(step=at, curves=self._noted(at, points))

    def _epoch(self, data: Mapping[str, Any], batches: list[Rows], total: int) -> Job[None]:
        plan, before = self.plan, self.epoch * len(batches)
        dealt = sent(np.concatenate(batches), self.device)
        order = torch.split(dealt, list(map(len, batches)))
        last = min(len(batches), total - before)
        # Validating waits for the device anyway, so then the readings divide an epoch evenly.
        span = last if plan.validate else total
        per_reading = math.ceil(span / math.ceil(span / _STEPS_PER_READING))
        self.model.train()
        while self.count < last:
            rows, index = batches[self.count], order[self.count]
            done = (before + self.count) / total
            taken = {name: _take(each, rows, index) for name, each in data.items()}
            loss, terms = plan.loss(self.model, Batch(taken, rows, done))
            share = 1 if plan.warm_up is None else one_cycle(done, plan.warm_up)
            self.optimiser.step(loss, self.settings.learning_rate * share)
            self.unread.append(torch.stack([each.detach() for each in (loss, *terms.values())]))
            self.count += 1

            step, points, preview = before + self.count, {}, None
            at = step if plan.steps else step / len(batches)
            if len(self.unread) == per_reading or (self.count if plan.validate else step) == span:
                health, *means = torch.stack(self.unread).mean(0).tolist()
                if not math.isfinite(health):
                    raise self._diverged(f"at step {step:,}" if plan.steps else "")
                if plan.best:
                    plan.best.observe(self.model, step, health)
                self.unread, points = [], self._noted(at, dict(zip(terms, means, strict=True)))
                if plan.preview and time.monotonic() - self.previewed > _SECONDS_PER_PREVIEW:
                    with torch.no_grad():
                        preview, self.previewed = plan.preview(self.model), time.monotonic()
            if points or time.monotonic() - self.reported > _SECONDS_PER_REPORT:
                epochs = f"epoch {self.epoch + 1} of {self.settings.epochs}"
                message = f"{self.title}: {f'step {step:,} of {total:,}' if plan.steps else epochs}"
                yield Progress(message, step / total, step=at, curves=points, partial=preview)
                self.reported = time.monotonic()

    def _noted(self, at: float, points: dict[str, float]) -> dict[str, float]:
        for name, value in points.items():
            self.curves.setdefault(name, []).append((round(at, 3), float(f"{value:.5g}")))
        return points

    def _diverged(self, when: str) -> ExplorerError:
        return _NotFiniteError(
            f"The loss became NaN or infinite {when or f'in epoch {self.epoch + 1}'}. "
            f"Try a learning rate below {self.settings.learning_rate:g}."
        )

    def _sound(self) -> bool:
        weights = self.optimiser.weights
        return bool(torch.stack([weight.isfinite().all() for weight in weights]).all())

    def check_weights(self) -> None:
        if not self._sound():
            raise self._diverged("in the last step")

    def _tensors(self) -> dict[str, Tensor]:
        weights = {f"weight {name}": each for name, each in self.model.state_dict().items()}
        return weights | self.optimiser.state()

    def save(self, checkpoint: Checkpoint) -> None:
        """Write a checkpoint, unless it would be empty or put a bad state over a good one."""
        if not ((self.epoch or self.count) and self._sound()):
            return
        tensors = self._tensors() | {"noise cpu": torch.get_rng_state()}
        if (kind := self.device.type) != "cpu":
            tensors[f"noise {kind}"] = torch.get_device_module(kind).get_rng_state(self.device)
        record = {name: getattr(self, name) for name in ("epoch", "count", "dealing", "curves")}
        record["unread"] = [each.tolist() for each in self.unread]
        if best := self.plan.best:
            record["best"] = best.record()
            tensors |= {f"best {name}": each for name, each in best.weights.items()}
        checkpoint.write(State(record, {name: t.cpu().numpy() for name, t in tensors.items()}))

    def resume(self, state: State) -> Job[None]:
        """Take up a saved state, and report its curves again."""
        record, tensors = state.record, {k: torch.tensor(a) for k, a in state.tensors.items()}
        for name, tensor in self._tensors().items():
            tensor.copy_(tensors[name])
        torch.set_rng_state(tensors["noise cpu"])
        if (kind := self.device.type) != "cpu" and f"noise {kind}" in tensors:
            torch.get_device_module(kind).set_rng_state(tensors[f"noise {kind}"], self.device)
        self.epoch, self.count, self.dealing = record["epoch"], record["count"], record["dealing"]
        self.unread = [torch.tensor(each, device=self.device) for each in record["unread"]]
        self.curves = {name: list(map(tuple, its)) for name, its in record["curves"].items()}
        if (best := self.plan.best) and "best" in record:
            best.step, best.best, *best.recent = record["best"]
            best.weights = {k[5:]: each for k, each in tensors.items() if k.startswith("best ")}
        self.title = f"{self.plan.title} {RESUMED}"
        yield Progress(self.title)
        for name, points in self.curves.items():
            for at, value in points[:: 1 + len(points) // 200]:
                yield Progress(step=at, curves={name: value})


def _take(array: Tensor | NDArray[Any], rows: Rows, index: Tensor) -> Tensor:
    if isinstance(array, Tensor):
        return array.index_select(0, index)
    return sent(array[rows], index.device)
