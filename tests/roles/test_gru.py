import pytest
import torch
from torch import nn

from explorer.roles.gru import unrolled


@pytest.mark.parametrize("lengths", [[5, 1, 3, 5, 2], [0, 4, 0], [1]])
def test_states_and_gradients_are_torchs(lengths):
    torch.manual_seed(0)
    layer, lengths = nn.GRU(3, 4).double(), torch.tensor(lengths)
    inputs = torch.randn(5, len(lengths), 3, dtype=torch.double, requires_grad=True)
    start = torch.randn(len(lengths), 4, dtype=torch.double, requires_grad=True)
    ours = unrolled(layer, inputs, start, lengths)
    theirs = layer(inputs, start[None])[0] * (torch.arange(5)[:, None] < lengths)[..., None]
    torch.testing.assert_close(ours, theirs)
    slope, leaves = torch.randn_like(ours), [inputs, start, *layer.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(it, leaves, slope) for it in (ours, theirs)))
