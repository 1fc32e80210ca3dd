"""The jobs that the window, commands and scripts run. Importing this loads no torch."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from explorer.core.jobs import Job, Progress
from explorer.core.runner import beside_the_models
from explorer.models import opening
from explorer.models.source import Source
from explorer.roles import surgery
from explorer.roles.chain import Chain
from explorer.roles.evidence import SurgeryEvidence
from explorer.roles.models import Model, ModelAndRoles
from explorer.roles.own import hub
from explorer.roles.own.model import UNTRAINED, own_model
from explorer.roles.own.sentences import Sentences
from explorer.roles.schemes.binder import binder
from explorer.roles.schemes.choice import LEARNED, OwnSchemes
from explorer.roles.settings import NetworkSettings, RoleSettings, SentenceSettings
from explorer.roles.task import Edit
from explorer.roles.tasks.pairs import TaskChoice
from explorer.roles.vocabulary import in_chunks
from explorer.training.device import choose_device, load_torch


class FollowedChain(NamedTuple):
    history: list[surgery.Surgery]
    """The unedited encoding, and then each step of the chain."""
    findings: SurgeryEvidence


def train_network(task: TaskChoice, settings: NetworkSettings) -> Job[ModelAndRoles]:
    yield from load_torch()
    from explorer.roles import network_training

    return ModelAndRoles((yield from network_training.train_network(task, settings)))


def encode_sentences(
    given: Sentences | Path | None, settings: SentenceSettings, source: Source | None = None
) -> Job[ModelAndRoles]:
    """Encode sentences, or generated ones, with an open model or else the one `settings` names."""
    source = source or (yield from beside_the_models(hub.find_encoder, settings))
    sentences, vectors, layers, untrained = yield from beside_the_models(
        opening.with_model, source, hub.encode_sentences, given, settings
    )
    name = f"{source.name} on {sentences.name}"
    trees = {"tree": sentences.trees} if sentences.trees else {}
    others = {**layers, UNTRAINED: untrained}
    model = own_model(name, sentences.sequences, vectors, trees, others, settings, source)
    return ModelAndRoles(model)


def learn_roles(network: Model, settings: RoleSettings) -> Job[ModelAndRoles]:
    yield from load_torch()
    from explorer.roles import role_training

    choose_device(settings.device)  # refuse an absent one before any work
    yield Progress("Encoding the sequences")
    training, *held_out = yield from network.parts()
    repeats = enumerate(map(network.task.repeats, training.sequences))
    epoch = [row for row, times in repeats for _ in range(times)]
    if len(epoch) > len(training.sequences):
        training = training.take(epoch)
    learned = yield from role_training.learn_roles([training, *held_out], network.decode, settings)
    return ModelAndRoles(network, learned)


def operate(
    pair: ModelAndRoles,
    edits: Sequence[Edit],
    hold: bool = False,
    scheme: str = LEARNED,
    own: OwnSchemes = (),
) -> Job[list[surgery.Surgery]]:
    fitted = yield from binder(pair, scheme, own)
    parts = yield from in_chunks(
        lambda rows: surgery.operate(pair.network, fitted, edits[rows], hold), len(edits)
    )
    return list(chain.from_iterable(parts))


def follow_chain(
    pair: ModelAndRoles,
    edits: Chain,
    step: int = -1,
    share: float = 1,
    scheme: str = LEARNED,
    own: OwnSchemes = (),
) -> Job[FollowedChain]:
    """Apply a chain of edits, and gather evidence for `step` with `share` of it applied."""
    fitted = yield from binder(pair, scheme, own)
    if scheme != LEARNED:  # a role that the user chose is one of ROLE's
        edits = Chain.through(*edits.sequences, hold=edits.hold)
    *history, shown = surgery.follow(pair.network, fitted, edits, step, share)
    return FollowedChain(history, SurgeryEvidence.of(pair.network.task, fitted, shown))
