"""Running a pebbling: a placement calls an operator, and a removal frees its result.

The gradients, the running statistics and the random state come out as an ordinary step's do.
A call that draws random numbers is repeated from the generator's state at its first run. What
the model writes into its buffers goes to copies, and reaches the buffers only at the end.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor

from explorer.graphs.pebbling.game import PebbleMove
from explorer.models.tape import Call, Strides, Tape, Use, all_of, each_of

Watch = Callable[[str], AbstractContextManager[object]]


def replay(
    tape: Tape,
    moves: Iterable[PebbleMove],
    inputs: Sequence[Tensor],
    *,
    commit: bool = True,
    watch: Watch = lambda name: nullcontext(),
) -> Tensor | None:
    """Run the moves, and return the loss. Without `commit`, gradients and buffers are left alone.

    Each call is made inside `watch(node)`.
    """
    # Nothing here requires a gradient, but some kernels keep what their backward needs only in
    # this mode. The tape already holds whatever autocast did.
    with torch.enable_grad(), torch._C._DisableAutocast():
        return _Replay(tape, inputs, commit, watch).run(moves)


class _Replay:
    def __init__(self, tape: Tape, inputs: Sequence[Tensor], commit: bool, watch: Watch) -> None:
        self.tape, self.commit, self.watch = tape, commit, watch
        self.given = {name: fetch() for name, fetch in tape.constants.items()}
        self.given.update(zip(tape.inputs, inputs, strict=True))
        self.held = {name: each.detach() for name, each in self.given.items()}
        self.first_states: dict[int, Tensor] = {}
        self.upstream: list[tuple[Tensor, Tensor]] = []

    def run(self, moves: Iterable[PebbleMove]) -> Tensor | None:
        tape, held = self.tape, self.held
        made: dict[str, Tensor] = {}  # by the last call, and not placed yet
        for move in moves:
            name, lifted = move[-1], "" if move[0] == "place" else move[1]
            if move[0] != "remove" and name in tape.gradients:
                self._deliver(name, steal=bool(lifted))
            elif move[0] != "remove" and name in tape.calls:
                if name not in made:
                    made.clear()
                    with self.watch(name):
                        made = self._call(tape.calls[name], lifted)
                held[name] = made.pop(name)
            if lifted not in self.given:
                held.pop(lifted, None)
        for constant, value in tape.updates.items() if self.commit else ():
            held[constant].copy_(held[value])
        if self.upstream:
            inputs, gradients = zip(*self.upstream, strict=True)
            torch.autograd.backward(inputs, gradients)
        return tape.loss and self._tensor(tape.loss)

    def _tensor(self, use: Use) -> Tensor:
        whole = self.held[use.value]
        return whole if use.view is None else use.view.view(whole)

    def _call(self, call: Call, spent: str) -> dict[str, Tensor]:
        """Run a call, which may overwrite the value `spent`."""
        held = self.held
        kept = {old: held[old] for old in call.writes.values() if old != spent}
        for old, whole in kept.items():
            held[old] = _copy(whole)
        made = {new: held[old] for new, old in call.writes.items()}
        arguments, keywords = each_of(Use, self._tensor, (call.arguments, call.keywords))
        held.update(kept)
        if arguments and type(call.arguments[0]) is Strides:
            arguments[0] = call.arguments[0].empty("meta")
        operator = call.operator
        if spent and call.into:
            operator, keywords[call.into[1]] = call.into[0], arguments[0]
        out = (
            self._draw(call, arguments, keywords)
            if call.draws_on
            else operator(*arguments, **keywords)
        )
        returned = all_of(Tensor, out)
        for name, (place, strides) in call.results.items():
            if place < len(returned):
                made[name] = _laid_as(returned[place], strides)
        return made

    def _draw(self, call: Call, arguments: Any, keywords: Any) -> Any:
        device = call.draws_on
        assert device
        if generator := keywords.get("generator"):
            read, write = generator.get_state, generator.set_state
        elif device.type == "cpu":
            read, write = torch.get_rng_state, torch.set_rng_state
        else:
            backend = torch.get_device_module(device)
            read = partial(backend.get_rng_state, device)
            write = partial(backend.set_rng_state, device=device)
        now = read()
        first = self.first_states.setdefault(id(call), now)
        write(first)
        try:
            return call.operator(*arguments, **keywords)
        finally:
            if first is not now or (generator and not self.commit):
                write(now)

    def _deliver(self, name: str, steal: bool) -> None:
        use, owner = self.tape.gradients[name]
        gradient, weight = self._tensor(use), self.given[owner]
        if self.commit and weight.is_leaf and weight.grad is not None:
            weight.grad += gradient
            return
        if not (steal and _same_order(gradient, weight.stride())):
            gradient = torch.empty_like(weight).copy_(gradient)
        if not self.commit:
            self.held[name] = gradient
        elif weight.is_leaf:
            weight.grad = gradient
        else:
            self.upstream.append((weight, gradient))


def _same_order(tensor: Tensor, stride: Sequence[int]) -> bool:
    pairs = zip(tensor.shape, tensor.stride(), stride, strict=True)
    return all(size < 2 or one == other for size, one, other in pairs)


def _copy(whole: Tensor) -> Tensor:
    return Strides.of(whole).empty(whole.device).copy_(whole)


def _laid_as(tensor: Tensor, strides: Strides) -> Tensor:
    """Make a result lie as it did in the trace, since later views count on that."""
    if tensor.shape != strides.shape or _same_order(tensor, strides.stride):
        return tensor  # a kernel's own workspace has a size that the trace could not know
    return strides.empty(tensor.device).copy_(tensor)
