"""What is known of torch's operators: their work, what they write into, and what they ignore."""

from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.utils.flop_counter import flop_registry

from explorer.models.tape import all_of

_BATCH_NORMS = {"native_batch_norm", "cudnn_batch_norm", "miopen_batch_norm"}
_ROW_BY_ROW = {  # each with the place of its argument `dim`
    "_softmax": 1,
    "_log_softmax": 1,
    "_softmax_backward_data": 2,
    "_log_softmax_backward_data": 2,
}
_LOOK_UPS = {"embedding", "index", "index_select", "gather"}


def name_of(operator: Any) -> str:
    return str(operator.overloadpacket.__name__)


def reads_only_shape(operator: Any) -> bool:
    """Tell whether it is like `empty_like` or `new_zeros`, which ignore their first argument."""
    name = name_of(operator)
    return operator.namespace == "aten" and (name.endswith("_like") or name.startswith("new_"))


def draws_random(operator: Any) -> bool:
    return torch.Tag.nondeterministic_seeded in operator.tags


def written(operator: Any, arguments: Any, keywords: Any) -> list[Tensor]:
    """List the arguments that it writes into."""
    if name_of(operator) in _BATCH_NORMS:  # their schemas do not admit to the running statistics
        return all_of(Tensor, arguments[3:5]) if arguments[5] else []
    if not operator._schema.is_mutable:
        return []
    given = [
        arguments[place] if place < len(arguments) else keywords.get(each.name)
        for place, each in enumerate(operator._schema.arguments)
        if each.alias_info and each.alias_info.is_write
    ]
    return all_of(Tensor, given)


def overwriting(operator: Any, arguments: Any) -> tuple[Any, str] | None:
    """Return its variant that can put the result over the first argument, and the keyword."""
    if (place := _ROW_BY_ROW.get(name_of(operator))) is not None:
        first = arguments[0]
        safe = first.is_cpu and first.is_contiguous() and arguments[place] in (-1, first.ndim - 1)
    else:
        safe = torch.Tag.pointwise in operator.tags
    return _with_out(operator) if safe else None


@cache
def _with_out(operator: Any) -> tuple[Any, str] | None:
    def signature(arguments: Any) -> list[tuple[str, str]]:
        return [(each.name, str(each.type)) for each in arguments]

    for name in operator.overloadpacket.overloads():
        other = getattr(operator.overloadpacket, name)
        *usual, last = other._schema.arguments or [None]
        if last and last.is_out and signature(usual) == signature(operator._schema.arguments):
            # A generated variant computes the result elsewhere, and then copies it.
            return None if torch.Tag.generated in other.tags else (other, last.name)
    return None


def operations(operator: Any, arguments: Any, keywords: Any, out: Any) -> int:
    """Count two for each multiply-add of a product, and otherwise one for each element."""
    name = name_of(operator)
    if operator.overloadpacket in flop_registry:
        return int(flop_registry[operator.overloadpacket](*arguments, **keywords, out_val=out))
    backward = name.endswith("_backward")
    if name.startswith("_scaled_dot_product"):
        query, key, value = arguments[backward : backward + 3]
        pairs = query.numel() // query.shape[-1] * key.shape[-2]
        # The backward pass forms the scores again.
        by_key, by_value = (3, 2) if backward else (1, 1)
        return int(2 * pairs * (by_key * key.shape[-1] + by_value * value.shape[-1]))
    if name.startswith(("mkldnn_rnn_layer", "_cudnn_rnn")):
        steps = arguments[0].numel() // arguments[0].shape[-1]
        weights = arguments[1:3] if name.startswith("mkldnn") else arguments[1]
        return int(
            (4 if backward else 2) * steps * sum(it.numel() for it in weights if it.ndim > 1)
        )
    touched = all_of(Tensor, out if name in _LOOK_UPS else (arguments, out))
    return max((each.numel() for each in touched), default=0)
