"""Measuring a step: the allocator's own peak, and the time. Nothing here changes the model."""

import os
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import accumulate

import torch
from torch.utils.checkpoint import checkpoint

from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress
from explorer.graphs.measurements import Measured
from explorer.graphs.pebbling.game import PebbleMove
from explorer.graphs.training.replay import replay
from explorer.models.structure import blocks, left_unchanged
from explorer.models.tape import Tape
from explorer.models.tracing import Pass
from explorer.training.device import advice_on_memory, own_torch_state

Step = Callable[[], object]


def peak_of(step: Step, device: torch.device) -> int:
    """Return the most bytes that a step holds at once, beyond what was allocated before it."""
    if torch.autograd.profiler._is_profiler_enabled:
        raise InputError(
            "a plan is checked with torch's profiler, so make it before starting yours"
        )
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or each start and stop is printed
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        step()
    events = [
        (event.start_ns(), event.nbytes())
        for event in profile.kineto_results.events()
        if event.name() == "[memory]" and event.device_type().name.lower() == device.type
    ]
    events.sort(key=lambda event: event[0])
    return max(accumulate(change for _, change in events), default=0)


def now(device: torch.device) -> float:
    """Read the clock once the device has done all that it was asked."""
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter()


@contextmanager
def rehearsal(work: Pass) -> Iterator[None]:
    """Run a trial step, and afterwards put the module and the random generators back."""
    with (
        own_torch_state(0, work.device),
        left_unchanged(work.module),
        advice_on_memory(work.device),
    ):
        yield


def ordinary(work: Pass) -> None:
    trained = [each for each in (*work.module.parameters(), *work.tensors) if each.requires_grad]
    torch.autograd.grad(work.forward(), trained, allow_unused=True)


def checkpointable(work: Pass, layers: Iterable[str]) -> list[str]:
    """List the model's blocks: the layers, or their members if they are stages of like blocks.

    A layer without parts is left out, since checkpointing a single operator saves nothing.
    """
    found = []
    for path in layers:
        layer = work.module.get_submodule(path)
        inner = blocks(layer)
        kinds = {type(layer.get_submodule(it)) for it in inner}
        is_stage = len(kinds) == 1 and all("." in it and it[-1].isdecimal() for it in inner)
        found += [f"{path}.{it}" for it in inner] if is_stage else [path] * bool(inner)
    return found


def checkpointed(work: Pass, paths: Iterable[str]) -> None:
    with checkpointing(work.module, paths):
        ordinary(work)


@contextmanager
def checkpointing(module: torch.nn.Module, paths: Iterable[str]) -> Iterator[None]:
    """Put `torch.utils.checkpoint` around each block."""
    with ExitStack() as undo:
        for block in map(module.get_submodule, paths):
            undo.callback(setattr, block, "forward", block.forward)
            block.forward = partial(checkpoint, block.forward, use_reentrant=False)
        yield


def compare(work: Pass, steps: Mapping[str, Step], rounds: int) -> Job[dict[str, Measured]]:
    """Measure each step's peak, and then its median time. The steps take turns."""
    peaks, times, total = {}, defaultdict(list), (rounds + 1) * len(steps)
    for done, (name, step) in enumerate([*steps.items()] * (rounds + 1)):
        yield Progress(f"Measuring the {name} step", done / total)
        with rehearsal(work):
            if name not in peaks:
                peaks[name] = peak_of(step, work.device)
            else:
                started = now(work.device)
                step()
                times[name].append(now(work.device) - started)
    return {k: Measured(peak=peaks[k], seconds=statistics.median(times[k])) for k in steps}


def timed(work: Pass, tape: Tape, moves: Iterable[PebbleMove]) -> tuple[Dag, int]:
    """Run a schedule, and give each node the median time of the calls that are like its own.

    Also return the peak of that run.
    """
    nodes, device = tape.nodes, work.device
    # The thread's own time leaves out what other programs took. Windows counts it too coarsely.
    clock = time.thread_time if device.type == "cpu" and os.name != "nt" else partial(now, device)
    times: dict[object, list[float]] = defaultdict(list)

    def kind(name: str) -> object:
        node = nodes[name]
        return node.function, node.shape, node.cost, *(nodes[it].shape for it in node.arguments)

    @contextmanager
    def watch(name: str) -> Iterator[None]:
        started = clock()
        yield
        times[kind(name)].append(clock() - started)

    with rehearsal(work):
        peak = peak_of(
            partial(replay, tape, moves, work.tensors, commit=False, watch=watch), device
        )
    medians = {key: statistics.median_low(its) for key, its in times.items()}
    seconds = {
        name: 0 if it.by_product else medians.get(kind(name), 0) for name, it in nodes.items()
    }
    return Dag({name: it._replace(seconds=seconds[name]) for name, it in nodes.items()}), peak
