"""Any torch module as a `Model`. Its subclasses only say how their inputs become tensors."""

import copy
import inspect
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map, tree_map_only

from explorer.core.dag import Dag, Drawing
from explorer.core.errors import ExplorerError, InputError
from explorer.models import tracing
from explorer.models.hooks import Layout, as_numpy, hooked, state_of
from explorer.models.images import are_images, pictures
from explorer.models.model import Ability, Array, Borrowed, Model, ModuleInfo, Patches, Run
from explorer.models.structure import blocks, count_parameters, is_pretrained, left_unchanged
from explorer.models.twin import untrained_copy
from explorer.training.device import advice_on_memory, own_torch_state


class Batch(NamedTuple):
    """Inputs that are ready for the module, on its device."""

    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    layout: Layout = Layout()
    mask: Tensor | None = None


class TorchModel(Model):
    def __init__(self, module: nn.Module, name: str, example: Any = None) -> None:
        if any(map(nn.parameter.is_lazy, module.parameters())):
            raise InputError(f"{name} has lazy layers without weights. Run it once, then open it")
        self._module: Any = module
        self.example, self._pretrained = example, is_pretrained(module)
        self._private = False  # whether nobody else holds the module, so that it may change
        self._scripted = isinstance(module, torch.jit.ScriptModule)  # which takes no hooks
        self.name, self.kind = name, "module"
        self.can: tuple[Ability, ...] = "run", "images", "twin", "graph"
        self.layers = [] if self._scripted else blocks(module)
        self.parameters = count_parameters(module)
        self.device = self._device.type
        self._ordered = False
        if example is not None:
            self._run_example()

    def run(
        self, inputs: Any, capture: str | Iterable[str] = (), patch: Patches | None = None
    ) -> Run:
        paths = [capture] if isinstance(capture, str) else list(capture)
        with self._running():
            batch = self._batch(inputs)
            with (
                self._noting_order(),
                hooked(self._module, batch.layout, paths, patch or {}) as got,
            ):
                output = self._module(*batch.arguments, **batch.keywords)
            return self._result(batch, output, {path: got[path] for path in paths})

    def pixels(self, images: Any, resize: bool = True) -> Array:
        first = next((it for it in self._module.modules() if hasattr(it, "weight")), None)
        arrays = pictures(images, first.in_channels if isinstance(first, nn.Conv2d) else None)
        if len({each.shape for each in arrays}) > 1:
            raise InputError(f"{self.name} takes images at their own size, so give it one size")
        return np.stack(arrays).transpose(0, 3, 1, 2).astype(np.float32, order="C") / 255

    def attention(self, inputs: Any) -> dict[str, Array]:
        if "attention" not in self.can:
            return super().attention(inputs)
        with self._running(), ExitStack() as undo:
            batch = self._batch(inputs)
            usual = self._module.config._attn_implementation
            undo.callback(self._module.set_attn_implementation, usual)
            self._module.set_attn_implementation("eager")  # fused kernels never form the weights
            output = self._module(*batch.arguments, **batch.keywords, output_attentions=True)
        kinds = "attentions", "encoder_attentions", "decoder_attentions"
        maps = [as_numpy(each) for kind in kinds for each in output.get(kind, ())]
        names = self.layers if len(maps) == len(self.layers) else map(str, range(len(maps)))
        return dict(zip(names, maps, strict=True))

    def hidden_states(self, inputs: Any) -> Run:
        if not self._pretrained:
            return super().hidden_states(inputs)
        two_parts = self.kind == "encoder-decoder"
        encoder = self._module.get_encoder() if two_parts else self._module.base_model
        with self._running():
            batch = self._batch(inputs)
            keywords = {k: v for k, v in batch.keywords.items() if not k.startswith("decoder_")}
            output = encoder(*batch.arguments, **keywords, output_hidden_states=True)
            states = {str(number): it for number, it in enumerate(output.hidden_states)}
            return self._result(batch, output, states)

    def modules(self, inputs: Any = None) -> list[ModuleInfo]:
        shapes: dict[str, tuple[int, ...]] = {}
        inputs = self.example if inputs is None else inputs

        def note(path: str, module: nn.Module, arguments: object, output: object) -> None:
            if path not in shapes and (state := state_of(output)) is not None:
                shapes[path] = tuple(batch.layout.shown(state).shape)

        if inputs is not None and not self._scripted:
            with self._running(), ExitStack() as hooks:
                batch = self._batch(inputs)
                for path, part in self._module.named_modules():
                    hooks.enter_context(part.register_forward_hook(partial(note, path)))
                self._module(*batch.arguments, **batch.keywords)
        return [
            ModuleInfo(
                path=path,
                type=type(part).__name__,
                parameters=count_parameters(part),
                shape=shapes.get(path),
            )
            for path, part in self._module.named_modules()
        ]

    def graph(self, inputs: Any = None, backward: bool = False) -> Drawing:
        with self._explaining():
            batch = self._batch(self._or_example(inputs))
            loss = tracing.own_loss if backward else None
            tape = tracing.trace(tracing.Pass(self._module, batch.arguments, batch.keywords, loss))
        return Drawing(Dag(tape.nodes), name=self.name)

    @contextmanager
    def untrained(self, seed: int = 0) -> Iterator[Model]:
        device, twin = self._device, copy.copy(self)
        twin.name, twin._private = f"untrained {self.name}", True
        with own_torch_state(), advice_on_memory(device):
            self._module.cpu()
        try:
            with own_torch_state(seed), advice_on_memory(device):
                twin._untrain()
                twin._module.to(device)
            yield twin
        finally:
            with own_torch_state():
                twin._module.cpu()
                self._module.to(device)

    @contextmanager
    def borrow(self, inputs: Any = None) -> Iterator[Borrowed]:
        with own_torch_state(), left_unchanged(self._module), advice_on_memory(self._device):
            batch = self._batch(self._or_example(inputs))
            yield Borrowed(self._module.eval(), batch.arguments, batch.keywords)

    def checksum(self) -> str:
        total = 0
        for weight in self._module.parameters():
            total = zlib.crc32(np.ascontiguousarray(as_numpy(weight)).data, total)
        return f"{total:08x}"

    def _untrain(self) -> None:
        self._module = untrained_copy(self._module)

    def _batch(self, inputs: Any) -> Batch:
        """A tuple holds the module's arguments, and a dict its keywords."""
        if are_images(inputs):
            inputs = self.pixels(inputs)
        if isinstance(inputs, list):
            stacked = inputs and isinstance(inputs[0], Tensor)
            inputs = torch.stack(inputs) if stacked else np.array(inputs)
        if isinstance(inputs, Mapping):
            return Batch((), tree_map(self._sent, dict(inputs)))
        return Batch(tree_map(self._sent, inputs if isinstance(inputs, tuple) else (inputs,)), {})

    def _sent(self, value: Any) -> Any:
        """Copy an array to the device, so that a module that works in place cannot change it."""
        if isinstance(value, np.ndarray):
            value = torch.from_numpy(np.array(value, order="C"))
        if not isinstance(value, Tensor):
            return value
        floats = (it.dtype for it in self._module.parameters() if it.is_floating_point())
        dtype = next(floats, torch.float32) if value.is_floating_point() else value.dtype
        return value.detach().to(self._device, dtype, copy=True)

    def _result(self, batch: Batch, output: Any, states: Mapping[str, Tensor]) -> Run:
        main = self._main(output)
        embedding = self._embedding(batch, output)
        return Run(
            tree_map_only(Tensor, as_numpy, main),
            {path: as_numpy(state) for path, state in states.items()},
            None if batch.mask is None else as_numpy(batch.mask),
            None if embedding is None else as_numpy(embedding),
        )

    def _main(self, output: Any) -> Any:
        if not (self._pretrained and isinstance(output, Mapping)):
            return output
        if "start_logits" in output:  # where an answer starts and where it ends
            return torch.stack([output["start_logits"], output["end_logits"]], -1)
        return output.get("logits", output.get("last_hidden_state", state_of(output)))

    def _embedding(self, batch: Batch, output: Any) -> Tensor | None:
        projected = (getattr(output, name, None) for name in ("text_embeds", "image_embeds"))
        return next((it for it in projected if it is not None), None)

    def _run_example(self) -> None:
        """Run the example, to learn the order of the layers."""
        self.run(self.example)

    def _describe_pretrained(self) -> None:
        config, name = self._module.config, type(self._module).__name__
        attends = any("Attention" in type(part).__name__ for part in self._module.modules())
        self.can += ("hidden_states", "attention") if attends else ("hidden_states",)
        self.can += ("embed",) if name.endswith("WithProjection") else ()
        if "Classification" in name:
            self.labels = [str(config.id2label.get(it, it)) for it in range(config.num_labels)]

    @contextmanager
    def _noting_order(self) -> Iterator[None]:
        """At the first run, put the layers in the order of their calls, without those unused."""
        order: dict[str, None] = {}
        with ExitStack() as hooks:
            for path in () if self._ordered else self.layers:
                part = self._module.get_submodule(path)
                if not isinstance(part, torch.jit.ScriptModule):
                    hook = part.register_forward_hook(lambda *_, it=path: order.setdefault(it))
                    hooks.enter_context(hook)
            yield
        self.layers, self._ordered = list(order) or self.layers, True

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Evaluate the same way whatever state the caller and the module are in, and restore it."""
        guard = nullcontext() if self._private else left_unchanged(self._module)
        with self._explaining(), own_torch_state(0, self._device), torch.no_grad(), guard:
            if not self._private:
                self._module.eval()
            yield

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            with advice_on_memory(self._device):
                yield
        except ExplorerError:
            raise
        except Exception as error:  # the model's own code, which may raise anything
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"{self.name} failed on these inputs ({cause[:400]})") from error

    def _or_example(self, inputs: Any) -> Any:
        if inputs is None and self.example is None:
            raise InputError(
                "give an input shape such as 8,3,224,224, or return example inputs too"
            )
        return self.example if inputs is None else inputs

    @property
    def _device(self) -> torch.device:
        first = next(chain(self._module.parameters(), self._module.buffers()), None)
        return torch.device("cpu") if first is None else first.device

    @cached_property
    def _keywords(self) -> set[str]:
        """The names of the arguments that the module takes."""
        return set() if self._scripted else set(inspect.signature(self._module.forward).parameters)
