"""An open model with the inputs and the loss that a trace's settings ask for."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.utils._pytree import tree_map_only

from explorer.core.errors import ExplorerError, InputError
from explorer.core.text import parse_json
from explorer.graphs.settings import TraceSettings
from explorer.models import user_code
from explorer.models.hooks import state_of
from explorer.models.model import Model
from explorer.models.source import parse_shape
from explorer.models.tracing import Loss, Pass, own_loss

_USUAL_BATCH, _USUAL_LENGTH = 8, 128


@contextmanager
def pass_of(model: Model, settings: TraceSettings) -> Iterator[Pass]:
    """Lend the model's module, in training mode if the settings ask for the backward pass."""
    reads_text, given = "text" in model.can, None
    batch, length = settings.batch, settings.length
    if settings.input_shape.strip():
        zero = np.zeros((), np.int64 if reads_text else np.float32)
        given = np.broadcast_to(zero, parse_shape(settings.input_shape))
    elif model.kind != "module" and settings.backward:
        batch = batch or _USUAL_BATCH
    with model.borrow(given) as (module, inputs, keywords):
        if reads_text and given is None:
            most = getattr(getattr(module, "config", None), "max_position_embeddings", -1)
            if 0 < most < length:
                raise InputError(f"{model.name} reads at most {most:,} tokens, not {length:,}")
            length = length or (min(_USUAL_LENGTH, most) if most > 0 else _USUAL_LENGTH)
        elif length and model.kind == "vision":
            raise InputError(f"{model.name} reads images, which have no length")
        inputs, keywords = tree_map_only(
            Tensor, lambda it: _resized(it, batch, length), (inputs, keywords)
        )
        work = Pass(module.train(settings.backward), inputs, keywords)
        keywords |= _keywords(settings.keywords, work)
        try:
            yield work._replace(
                loss=_loss(model, settings, keywords) if settings.backward else None
            )
        except ExplorerError:
            raise
        except Exception as error:  # the model's own code, which may raise anything
            cause = f"{type(error).__name__}: {error}"[:400]
            floats = given is not None and re.search("Long|dtype", cause)
            advice = " A shape stands for floats; return example inputs instead." * bool(floats)
            raise InputError(f"{model.name} failed on these inputs ({cause}){advice}") from error


def _resized(tensor: Tensor, batch: int, length: int) -> Tensor:
    """Repeat or cut the first two axes."""
    for axis, size in enumerate((batch, length)):
        if size and axis < tensor.ndim:
            places = torch.arange(size, device=tensor.device) % tensor.shape[axis]
            tensor = tensor.index_select(axis, places)
    return tensor


def _keywords(text: str, work: Pass) -> dict[str, Any]:
    given = parse_json(text) if text.strip() else {}
    if not isinstance(given, dict):
        raise InputError('keywords: write them as JSON, such as {"labels": "$input"}')

    def value(name: str, written: Any) -> Any:
        if written == "$input":
            return work.tensors[0]
        try:
            return (
                torch.tensor(written, device=work.device) if isinstance(written, list) else written
            )
        except (TypeError, ValueError, RuntimeError) as error:
            raise InputError(f"keywords: {name} is no array of numbers") from error

    return {name: value(name, written) for name, written in given.items()}


def _loss(model: Model, settings: TraceSettings, keywords: Mapping[str, Any]) -> Loss:
    if settings.loss.strip():
        loss: Loss = user_code.find(settings.loss.strip())
        return loss
    predicts = model.labels or "generate" in model.can
    return _cross_entropy if predicts and "labels" not in keywords else own_loss


def _cross_entropy(module: nn.Module, *inputs: Any, **keywords: Any) -> Tensor:
    """Score the logits against class 0. Memory and time are the same for any targets."""
    logits = state_of(module(*inputs, **keywords))
    assert logits is not None
    rows = logits.flatten(0, -2)
    del logits
    return cross_entropy(rows, torch.zeros(len(rows), dtype=torch.long, device=rows.device))
