"""Tracing a torch module, forwards or for a whole training step.

The one tape serves twice: its nodes are the graph that is drawn and planned, and its calls are
what a plan runs. A node's size is the bytes of one result, and its cost a count of operations.
"""

import logging
import random
import sysconfig
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_leaves, tree_map_only

from explorer.core.dag import Dag, Node
from explorer.core.errors import InputError
from explorer.models.grouping import nested
from explorer.models.recorder import Recorder, shape_text
from explorer.models.structure import left_unchanged
from explorer.models.tape import Tape
from explorer.training.device import own_torch_state

Loss = Callable[..., Tensor]


class Pass(NamedTuple):
    """A module with its inputs. With a loss it is a training step, and otherwise a forward pass."""

    module: nn.Module
    inputs: Sequence[Any]
    keywords: Mapping[str, Any]
    loss: Loss | None = None
    """It is called as `loss(module, *inputs, **keywords)`."""

    @property
    def tensors(self) -> list[Tensor]:
        return tensors_in((tuple(self.inputs), dict(self.keywords)))

    @property
    def device(self) -> torch.device:
        first = next(self.module.parameters(), next(iter(self.tensors), None))
        return torch.device("cpu") if first is None else first.device

    def forward(self) -> Any:
        run = partial(self.loss, self.module) if self.loss else self.module
        return run(*self.inputs, **self.keywords)


def own_loss(module: nn.Module, *inputs: Any, **keywords: Any) -> Tensor:
    """Return the loss that the module itself reports, or else the mean of its results."""
    output = module(*inputs, **keywords)
    reported = output.get("loss") if isinstance(output, Mapping) else None
    if isinstance(reported, Tensor):
        return reported
    means = [each.mean() for each in tensors_in(output) if each.requires_grad]
    return sum(means[1:], means[0]) if means else torch.zeros(())


def tensors_in(nest: object) -> list[Tensor]:
    return [leaf for leaf in tree_leaves(nest) if isinstance(leaf, Tensor)]


def trace(work: Pass, *, runnable: bool = False) -> Tape:
    """Record a pass without computing it, and leave the module as it was.

    A module that reads its data has to be run. Its tape then holds for these inputs only, and is
    refused if it must be `runnable`.
    """
    try:
        tape = _record(work, fake=True)
    except InputError:
        raise
    except Exception as error:  # the model's own code, which may raise anything
        obstacle = _obstacle(error)
        if runnable:
            raise InputError(obstacle) from error
        tape = _record(work, fake=False)
        tape.obstacle = obstacle
    if runnable and tape.obstacle:
        raise InputError(tape.obstacle)
    return tape


def _obstacle(error: Exception) -> str:
    """Name the last line of the model or the loss that was reached."""
    ours = str(Path(torch.__file__).parent), str(Path(__file__).parents[1])
    standard = Path(sysconfig.get_path("stdlib"))
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        it
        for it in frames
        if not it.filename.startswith(ours) and Path(it.filename).parent != standard
    ]
    frame = (theirs or [it for it in frames if it.name == "forward"] or frames)[-1]
    cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
    if "DataDependent" in cause or "DynamicOutputShape" in cause:
        cause = "what runs next depends on the values in a tensor, and a plan is fixed beforehand"
    code = f" ({frame.line})" if frame.line else ""
    return f"{frame.filename}, line {frame.lineno}{code}, cannot be traced: {cause}"


def plain_attributes(module: nn.Module) -> dict[str, object]:
    """Collect the numbers and switches that a trace takes as fixed, such as `training`."""
    return {
        f"{path}.{name}".lstrip("."): value
        for path, part in module.named_modules()
        for name, value in vars(part).items()
        if type(value) in (bool, int, float)
    }


def _record(work: Pass, fake: bool) -> Tape:
    module, recorder = work.module, Recorder(fake)
    tape = recorder.tape

    def stand_in(label: str, given: Any) -> Any:
        return tree_map_only(Tensor, partial(recorder.input, label), given)

    with own_torch_state(0, work.device), left_unchanged(module), _undisturbed(work, tape):
        first = getattr(module, "main_input_name", "")  # transformers' models have one
        inputs = [stand_in("" if at else first, it) for at, it in enumerate(work.inputs)]
        keywords = {name: stand_in(name, it) for name, it in work.keywords.items()}
        work = work._replace(inputs=inputs, keywords=keywords)
        buffers = dict(module.named_buffers())
        with _following(module, recorder), torch.set_grad_enabled(bool(work.loss)), recorder:
            results = work.forward()
            if work.loss:
                _differentiate(work, results, buffers, recorder)
    for path, buffer in buffers.items():  # these were copies, and a run must take the module's own
        if met := recorder.met.get(id(buffer)):
            tape.constants[met[2]] = partial(module.get_buffer, path)
    outputs = {recorder.use(each).value for each in tensors_in(results)} & tape.nodes.keys()
    if not outputs:
        raise InputError("the module returned no tensor")
    if work.loss:
        outputs |= {*tape.gradients, *tape.updates.values()}
    tape.nodes = nested(_needed(tape, outputs, bool(work.loss)), recorder.mirrors)
    return tape


@contextmanager
def _undisturbed(work: Pass, tape: Tape) -> Iterator[None]:
    """Keep torch's short cuts and logs out of the trace, and note what Python changed meanwhile."""

    def generators() -> tuple[Any, bytes, int]:
        state: Any = np.random.get_state()
        return random.getstate(), state[1].tobytes(), state[2]

    log = logging.getLogger("torch._subclasses.fake_tensor")
    attributes, before = plain_attributes(work.module), generators()
    with ExitStack() as undo:
        undo.callback(setattr, log, "disabled", log.disabled)
        undo.callback(
            torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled()
        )
        undo.callback(torch.clear_autocast_cache)
        log.disabled = True
        torch.backends.mha.set_fastpath_enabled(False)
        torch.clear_autocast_cache()
        yield
    after = plain_attributes(work.module)
    if changed := [name for name, value in attributes.items() if after.get(name) != value]:
        tape.obstacle = f"the model changes its own {changed[0]}, which a plan would leave as it is"
    if generators() != before:
        tape.obstacle = "the model draws from Python's or numpy's generator, which a plan would not"


@contextmanager
def _following(module: nn.Module, recorder: Recorder) -> Iterator[None]:
    """Tell the recorder which module is running. Each call of a module is a group of its own."""
    outer: list[tuple[tuple[str, ...], str]] = []
    calls: Counter[tuple[str, ...]] = Counter()

    def enter(path: str, *_: object) -> None:
        groups, layer = recorder.place if outer else ((), "")
        outer.append((groups, layer))
        name = path.removeprefix(f"{layer}.")
        calls[*groups, name] += 1
        name += f" ({calls[*groups, name]})" * (calls[*groups, name] > 1)
        recorder.place = (*groups, name) if path else groups, path

    def leave(*_: object) -> None:
        place = outer.pop()
        recorder.place = place if outer else (("loss",), "")

    with ExitStack() as hooks:
        for path, part in module.named_modules():
            if not isinstance(part, torch.jit.ScriptModule):
                entering = partial(enter, path)
                hooks.enter_context(part.register_forward_pre_hook(entering, prepend=True))
                hooks.enter_context(part.register_forward_hook(leave, always_call=True))
        yield


def _differentiate(work: Pass, loss: Any, buffers: dict[str, Tensor], recorder: Recorder) -> None:
    tape = recorder.tape
    if not isinstance(loss, Tensor) or loss.numel() != 1:
        given = f"the shape {shape_text(loss)}" if isinstance(loss, Tensor) else type(loss).__name__
        raise InputError(f"the loss must be a tensor of one number, and it has {given}")
    with torch.no_grad():
        for path, now in work.module.named_buffers():
            old = buffers.get(path, now)
            if now is not old and now.shape == old.shape:  # it was assigned, not written into
                old.copy_(now)
    trained = {name: it for it, _, name in recorder.met.values() if it.requires_grad}
    trained |= {k: it for k, it in zip(tape.inputs, work.tensors, strict=True) if it.requires_grad}
    if not (trained and loss.requires_grad):
        raise InputError("there is no backward pass: no result depends on a trainable parameter")
    paths = {id(it): path for path, it in work.module.named_parameters()}
    gradients = torch.autograd.grad(loss, list(trained.values()), allow_unused=True)
    for (owner, weight), gradient in zip(trained.items(), gradients, strict=True):
        if gradient is not None:
            use = recorder.use(gradient)
            maker, name = tape.nodes[use.value], f"∇{paths.get(id(weight), owner)}"
            tape.gradients[name] = use, owner
            tape.nodes[name] = Node(
                (use.value,),
                function="gradient",
                size=weight.nbytes,
                cost=0,
                groups=maker.groups,
                layer=maker.layer,
                shape=shape_text(weight),
                backward=True,
                overwrites="always" if maker.size == weight.nbytes else "",
            )
            recorder.mirrors[name] = recorder.mirrors.get(use.value, "")
    tape.loss = recorder.use(loss)
    for tensor, _, name in recorder.met.values():
        if (last := recorder.use(tensor).value) != name:
            tape.updates[name] = last


def _needed(tape: Tape, outputs: set[str], training: bool) -> dict[str, Node]:
    """Keep what the outputs depend on. Each gradient follows the call that makes it."""
    whole = Dag(tape.nodes)
    needed = whole.ancestors(outputs)
    if training:  # a draw that nothing uses still moves the generator on
        drawn = {id(tape.calls[name]) for name in needed if name in tape.calls}
        idle = {k for k, call in tape.calls.items() if call.draws_on and id(call) not in drawn}
        outputs, needed = outputs | idle, whole.ancestors(outputs | idle)
    by_call: dict[object, list[str]] = {}
    for name, node in tape.nodes.items():
        if name in needed:
            maker = node.arguments[0] if name in tape.gradients else name
            call = id(tape.calls[maker]) if maker in tape.calls else maker
            by_call.setdefault(call, []).append(name)
    if training:  # like the weights, the batch is there before the step
        tape.nodes |= {name: tape.nodes[name]._replace(size=0) for name in tape.inputs}
    nodes = {}
    for first, *others in by_call.values():
        nodes[first] = tape.nodes[first]
        for name in others:
            its = tape.nodes[name]
            further = name not in tape.gradients
            nodes[name] = its._replace(by_product=True, cost=0, parameters=0) if further else its
    return {name: node._replace(output=name in outputs) for name, node in nodes.items()}
