"""The smallest plan: fitting a line, with noise so that the random generator matters."""

import numpy as np
import torch
from torch import nn

from explorer.core.jobs import as_job
from explorer.training.batches import by_equal_length
from explorer.training.loop import Plan
from explorer.training.settings import TrainingSettings

X = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
SETTINGS = TrainingSettings(epochs=6, learning_rate=0.2, batch_size=10, device="cpu")


def noisy_error(model, batch):
    x = batch.data["x"]
    error = (model(x + 0.01 * torch.randn_like(x))[:, 0] - batch.data["y"]).square().mean()
    return error, {"Loss": error}


LINE = Plan(
    "Fitting a line",
    lambda: nn.Linear(3, 1),
    {"x": X, "y": X @ np.array([1, -2, 3], np.float32)},
    by_equal_length(np.ones(200, np.int64)),
    noisy_error,
    lambda model: as_job(lambda: {"Bias": model.bias.item()}),
)
