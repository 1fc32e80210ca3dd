"""Sensitivity: perturb one token's encoding, and compare the change at the outputs with its δ."""

import math

import numpy as np
import torch
from torch import nn

from explorer.core.charts import Series
from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress
from explorer.core.limits import Limit
from explorer.core.text import counted
from explorer.graphs.influence import influence, log10
from explorer.learning.dag_model import DagModel, LinearSpan, TanhSpan, Wiring, widest
from explorer.learning.records import ExperimentResult
from explorer.learning.settings import SensitivitySettings

_WIDTH, _NUDGE, _SCALE = 8, 0.01, 0.1
_MOST_TOKENS, _MOST_LISTED = 64, 8
_MOST_DIGITS = 100
_ROUNDING = 1e-9
_WORK = Limit(4_000_000, "arguments in all trials (try fewer trials, or a smaller graph)")


def gains(dag: Dag, g: nn.Module, base: torch.Tensor, token: int, nudge: torch.Tensor) -> float:
    """Measure the outputs' summed change per unit change of one token: the most over trials."""
    model, trials = DagModel(nn.Identity(), g, nn.Identity()), len(base)
    moved = base.clone()
    moved[:, token] += nudge
    wirings = [Wiring.of(dag, widest(dag))] * (2 * trials)
    before, after = model.outputs(torch.cat([base, moved]), wirings).view(2, trials, -1, _WIDTH)
    return float(((after - before).norm(dim=-1).sum(-1) / nudge.norm(dim=-1)).max())


def measure(dag: Dag, settings: SensitivitySettings) -> Job[ExperimentResult]:
    _WORK.check(len(dag) * widest(dag) * settings.trials)
    absolute = influence(dag, settings.c).absolute
    deltas = [absolute.get(name, 0) for name in dag.sources]  # a model's constants have none
    tokens = [token for token, delta in enumerate(deltas) if delta]
    if max(abs(log10(deltas[token])) for token in tokens) > _MOST_DIGITS:
        raise InputError("δ is too far from 1 to measure on this graph. Try a c nearer to 1.")
    step = math.ceil(len(tokens) / _MOST_TOKENS)
    sampled = f", one in {step} of the graph's" if step > 1 else ""
    tokens = sorted(tokens, key=deltas.__getitem__)[::step]
    random = np.random.default_rng(settings.seed)
    bent = TanhSpan(settings.c, widest(dag), _WIDTH, random)
    base = torch.tensor(random.normal(0, _SCALE, (settings.trials, len(deltas), _WIDTH)))
    linear, nonlinear = [], []
    for done, token in enumerate(tokens):
        yield Progress("Perturbing tokens", done / len(tokens), "CPU")
        nudge = torch.tensor(random.normal(0, _NUDGE, (settings.trials, _WIDTH)))
        # A linear g changes alike at every input, and at zero the change is not lost in rounding.
        linear.append(gains(dag, LinearSpan(settings.c), 0 * base, token, nudge))
        nonlinear.append(gains(dag, bent, base, token, nudge))
    bounds = np.array([float(deltas[token]) for token in tokens])
    ratios, off = nonlinear / bounds, float(np.abs(linear / bounds - 1).max())
    holds = bool(ratios.max() <= 1 + _ROUNDING and off <= _ROUNDING)
    moved = ratios > 0  # a saturated tanh may not move at all, which a log axis cannot show
    bent_gains = tuple(filter(None, nonlinear))
    ends = (bounds[0] / 1.5, bounds[-1] * 1.5)
    rows = zip(tokens, bounds, linear, nonlinear, strict=True)
    strongest = sorted(rows, key=lambda row: -row[1])[:_MOST_LISTED]
    return ExperimentResult(
        holds=holds,
        headline="No change exceeds δ" if holds else "A change exceeds δ",
        sentence=(
            f"Over {counted(len(tokens), 'token')}{sampled}, a linear g meets δ to within "
            f"{max(off, 1e-16):.0e} of it. A tanh g reaches at most {ratios.max():.0%} of δ "
            f"in {counted(settings.trials, 'trial')} each."
        ),
        x_title="Influence δ of the token",
        y_title="Change at the outputs per unit of perturbation",
        log_x=True,
        log_y=True,
        series=(
            Series(name="Linear g", x=bounds.tolist(), y=tuple(linear), look="points"),
            Series(name="Tanh g", x=bounds[moved].tolist(), y=bent_gains, look="points"),
            Series(name="The bound", x=ends, y=ends, look="guide"),
        ),
        table=(
            ("Token", "δ", "Linear", "Tanh"),
            *(
                (dag.name(dag.sources[token]), *(f"{value:.3g}" for value in values))
                for token, *values in strongest
            ),
        ),
        settings=settings.model_dump(),
    )
