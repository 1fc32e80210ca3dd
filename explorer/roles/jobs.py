"""What the window, the command line and scripts run. Importing this loads no torch."""

from collections.abc import Sequence
from itertools import chain

from explorer.core.jobs import Job, Progress
from explorer.roles import surgery
from explorer.roles.findings import Findings
from explorer.roles.models import Network, Pair, task_named
from explorer.roles.scores import encode_all
from explorer.roles.settings import NetworkSettings, RoleSettings
from explorer.roles.task import Edit
from explorer.roles.vocabulary import in_chunks
from explorer.training.device import choose_device, load_torch


def train_network(task: str, settings: NetworkSettings) -> Job[Pair]:
    chosen = task_named(task)
    yield from load_torch()
    from explorer.roles import seq2seq

    return Pair((yield from seq2seq.train_network(task, chosen, settings)))


def learn_roles(network: Network, settings: RoleSettings) -> Job[Pair]:
    yield from load_torch()
    from explorer.roles import role

    choose_device(settings.device)  # refuse an absent one before any work
    yield Progress("Encoding the sequences")
    parts = []
    training, *held_out = network.split
    for sequences in (network.task.epoch(training), *held_out):
        parts.append((yield from encode_all(network.model, network.task, sequences)))
    return Pair(network, (yield from role.learn_roles(parts, network.model.decode, settings)))


def operate(pair: Pair, edits: Sequence[Edit]) -> Job[list[surgery.Surgery]]:
    yield from load_torch()
    parts = yield from in_chunks(lambda rows: surgery.operate(pair, edits[rows]), len(edits))
    return list(chain.from_iterable(parts))


def examine(pair: Pair, edit: Edit) -> Job[Findings]:
    yield from load_torch()
    return Findings.of(pair, edit)
