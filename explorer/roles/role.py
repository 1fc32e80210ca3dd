"""ROLE (Soulos, McCoy, Linzen and Smolensky, 2020): learning the roles that explain encodings.

An LSTM gives each token an attention a over role vectors, and the encoding is approximated by
W·vec(Σ filler ⊗ role) + b. Three penalties push the attention towards one role a token:
R1 = Σ a(1 − a), R2 = −Σ a², and R3 = Σ (s(1 − s))², where s is a role's total in the sequence.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from explorer.core.jobs import Job, Progress
from explorer.roles.models import Modes, Roles, RolesRecord
from explorer.roles.scores import Decode, Encodings, Score, centre_and_scale, score
from explorer.roles.settings import RoleSettings
from explorer.roles.task import Tokens, vocabulary
from explorer.roles.tpr import Bindings, Factors, bind, fit_table, flat
from explorer.roles.vocabulary import Vectors, in_chunks, numbered
from explorer.training.batches import by_equal_length
from explorer.training.loop import Batch, Plan, train
from explorer.training.weights import weights_of

_EMBEDDING = 16
_PENALTY_RISES = (0.1, 0.5)  # at full strength from the start, it freezes roles picked at random
_SNAPS_FROM = 0.5


class RoleLearner(nn.Module):
    """It works on standardised encodings, so that one penalty suits encoders of any scale."""

    mean: Tensor
    scale: Tensor

    def __init__(self, words: Tokens, width: int, settings: RoleSettings) -> None:
        super().__init__()
        self.words = words
        self.word_vectors = nn.Embedding(len(words) + 1, _EMBEDDING)
        self.reader = nn.LSTM(
            _EMBEDDING, settings.hidden_size, 2, batch_first=True, bidirectional=True
        )
        self.chooser = nn.Linear(2 * settings.hidden_size, settings.roles)
        self.fillers = nn.Embedding(len(words) + 1, settings.filler_size)
        self.roles = nn.Embedding(settings.roles, settings.role_size)
        self.projection = nn.Linear(settings.filler_size * settings.role_size, width)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(()))

    def attend(self, ids: Tensor, noise: float = 0) -> Tensor:
        """Attention (B, T, roles) for unpadded ids (B, T)."""
        states = self.reader(self.word_vectors(ids))[0]
        logits: Tensor = self.chooser(
            states + noise * torch.randn_like(states) if noise else states
        )
        return logits.softmax(2)

    def compose(self, ids: Tensor, attention: Tensor) -> Tensor:
        """Standardised encodings (B, width). Padding needs an attention of 0."""
        roles = attention @ nn.functional.normalize(self.roles.weight)  # (B, T, role)
        products = self.fillers(ids).mT @ roles  # (B, filler, role), summed over the tokens
        encodings: Tensor = self.projection(products.flatten(1))
        return encodings

    @torch.no_grad()
    def attention(self, sequences: Sequence[Tokens]) -> Tensor:
        """(N, longest, roles), 0 at padding. Each length is read apart, so none is seen."""
        ids, lengths = numbered(sequences, self.words)
        result = self.mean.new_zeros((*ids.shape, self.roles.num_embeddings))
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            alike = torch.tensor(ids[rows, :length], device=result.device)
            result[rows, :length] = self.attend(alike)
        return result

    def assign(self, sequences: Sequence[Tokens]) -> list[Bindings]:
        """Each token with its likeliest role."""
        best = self.attention(sequences).argmax(2).tolist()
        return [bind(each, roles[: len(each)]) for each, roles in zip(sequences, best, strict=True)]

    def continuous(self, sequences: Sequence[Tokens]) -> Vectors:
        return self._encode(sequences, self.attention(sequences))

    def snapped(self, sequences: Sequence[Tokens]) -> Vectors:
        return self.encode(self.assign(sequences))

    def encode(self, sequences: Sequence[Bindings]) -> Vectors:
        """The tensor product representation of any bindings, on the target's scale."""
        shape = (len(sequences), max(map(len, sequences)), self.roles.num_embeddings)
        attention = np.zeros(shape, np.float32)
        for row, bindings in zip(attention, sequences, strict=True):
            row[range(len(bindings)), np.array([binding.role for binding in bindings], int)] = 1
        fillers = [tuple(binding.filler for binding in bindings) for bindings in sequences]
        return self._encode(fillers, torch.tensor(attention, device=self.mean.device))

    def vectors(self, bindings: Bindings) -> Vectors:
        """What each binding adds to an encoding."""
        nothing: Vectors = (self.projection.bias * self.scale + self.mean).cpu().numpy()
        return self.encode([(binding,) for binding in bindings]) - nothing

    def factors(self) -> Factors:
        """On the target's scale."""
        return Factors(
            dict(zip(self.words, self.fillers.weight.numpy()[1:], strict=True)),
            dict(enumerate(nn.functional.normalize(self.roles.weight).numpy())),
            (self.projection.weight * self.scale).numpy(),
            (self.projection.bias * self.scale + self.mean).numpy(),
        )

    @torch.no_grad()
    def _encode(self, sequences: Sequence[Tokens], attention: Tensor) -> Vectors:
        ids = torch.tensor(numbered(sequences, self.words)[0], device=attention.device)
        return (self.compose(ids, attention) * self.scale + self.mean).cpu().numpy()


def penalties(attention: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """R1, R2 and R3, each summed over a sequence and averaged over the batch."""
    totals = attention.sum(1)
    return (
        (attention * (1 - attention)).sum() / len(attention),
        -attention.square().sum() / len(attention),
        (totals * (1 - totals)).square().sum() / len(attention),
    )


def learn_roles(
    parts: Sequence[Encodings], decode: Decode | None, settings: RoleSettings
) -> Job[Roles]:
    """From training, validation and test encodings. The decoder only scores; it never teaches."""
    training, validation, test = parts
    words = vocabulary(chain.from_iterable(part.sequences for part in parts))
    ids, lengths = numbered(training.sequences, words)
    mean, scale = centre_and_scale(training.vectors)

    def build() -> RoleLearner:
        model = RoleLearner(words, len(mean), settings)
        model.mean.copy_(torch.tensor(mean))
        model.scale.fill_(scale)
        return model

    def loss(model: RoleLearner, batch: Batch) -> tuple[Tensor, Mapping[str, Tensor]]:
        tokens = batch.data["ids"][:, : lengths[batch.rows[0]]]
        attention = model.attend(tokens, settings.noise)
        r1, r2, r3 = penalties(attention)
        if batch.done >= _SNAPS_FROM:  # one role forwards, the soft attention's gradient backwards
            best = torch.zeros_like(attention).scatter(2, attention.argmax(2, keepdim=True), 1)
            attention = attention + (best - attention).detach()
        error = nn.functional.mse_loss(model.compose(tokens, attention), batch.data["encodings"])
        strength = float(np.interp(batch.done, _PENALTY_RISES, (0, settings.penalty)))
        terms = {"Loss": error, "R1": r1, "R2": r2, "R3": r3}
        return error + strength * (r1 + r2 + settings.unique_roles * r3), terms

    def validate(model: RoleLearner) -> Job[Mapping[str, float]]:
        snapped = yield from score_mode(model, validation, decode, snap=True)
        if snapped.substitution_accuracy is None:
            return {"Validation R²": snapped.r2}
        return {"Validation accuracy": snapped.substitution_accuracy}

    data = {"ids": ids, "encodings": (training.vectors - mean) / scale}
    plan = Plan("Learning roles", build, data, by_equal_length(lengths), loss, validate, 0.05)
    model, curves = yield from train(plan, settings)
    yield Progress("Testing the roles")
    seen = yield from assign_all(model, training.sequences)
    table = yield from fit_table(seen, training.vectors)
    refitted = table.encode((yield from assign_all(model, test.sequences)))
    scores = Modes(
        continuous=(yield from score_mode(model, test, decode, snap=False)),
        snapped=(yield from score_mode(model, test, decode, snap=True)),
        discrete=(yield from score(refitted, test, decode)),
    )
    fillers: dict[int, set[str]] = {}
    for filler, role in set(flat(seen)):
        fillers.setdefault(cast(int, role), set()).add(filler)
    record = RolesRecord(
        settings=settings,
        words=words,
        width=len(mean),
        scores=scores,
        curves=curves,
        fillers={role: tuple(sorted(fillers[role])) for role in sorted(fillers)},
    )
    return Roles(record, weights_of(model))


def score_mode(
    model: RoleLearner, truth: Encodings, decode: Decode | None, *, snap: bool
) -> Job[Score]:
    mode = model.snapped if snap else model.continuous
    parts = yield from in_chunks(lambda rows: mode(truth.sequences[rows]), len(truth.sequences))
    return (yield from score(np.concatenate(parts), truth, decode))


def assign_all(model: RoleLearner, sequences: Sequence[Tokens]) -> Job[list[Bindings]]:
    parts = yield from in_chunks(lambda rows: model.assign(sequences[rows]), len(sequences))
    return list(chain.from_iterable(parts))
