"""Trained models as plain data: a record and weights. Only `.model` needs torch."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import Field

from explorer.core.plugins import registry
from explorer.core.project import Tensors
from explorer.core.settings import Record
from explorer.roles.scores import Score
from explorer.roles.settings import NetworkSettings, RoleSettings
from explorer.roles.task import Split, Task, Tokens

if TYPE_CHECKING:
    from explorer.roles.role import RoleLearner
    from explorer.roles.seq2seq import Seq2Seq


class NetworkRecord(Record):
    task: str
    settings: NetworkSettings
    words: Tokens
    actions: Tokens
    longest: int = Field(ge=1, le=100_000)
    accuracy: float
    """Exact match on the test part."""
    curves: dict[str, list[tuple[float, float]]]


class Modes(Record):
    continuous: Score
    """With ROLE's soft attention."""
    snapped: Score
    """With each token's likeliest role."""
    discrete: Score
    """With those roles, and the vectors fitted afresh."""


class RolesRecord(Record):
    settings: RoleSettings
    words: Tokens
    width: int = Field(ge=1, le=1_000_000)
    scores: Modes
    """On the test part."""
    curves: dict[str, list[tuple[float, float]]]


@dataclass(frozen=True, eq=False)
class Network:
    record: NetworkRecord
    weights: Tensors

    @cached_property
    def task(self) -> Task:
        return task_named(self.record.task)

    @cached_property
    def split(self) -> Split:
        return self.task.split(self.record.settings.split_seed)

    @cached_property
    def trained_on(self) -> frozenset[Tokens]:
        return frozenset(self.split.train)

    @cached_property
    def model(self) -> "Seq2Seq":
        from explorer.roles.seq2seq import Seq2Seq
        from explorer.training.weights import restore

        it = self.record
        return restore(lambda: Seq2Seq(it.words, it.actions, it.longest, it.settings), self.weights)


@dataclass(frozen=True, eq=False)
class Roles:
    record: RolesRecord
    weights: Tensors

    @cached_property
    def model(self) -> "RoleLearner":
        from explorer.roles.role import RoleLearner
        from explorer.training.weights import restore

        it = self.record
        return restore(lambda: RoleLearner(it.words, it.width, it.settings), self.weights)


@dataclass(frozen=True)
class Pair:
    """A network, and the roles learned from its encodings once there are any."""

    network: Network
    roles: Roles | None = None

    def is_same(self, other: "Pair") -> bool:
        """Whether both came from the same two runs, as one that was saved and opened does."""
        mine, theirs = ((it.network.record, it.roles and it.roles.record) for it in (self, other))
        return mine == theirs

    def curves(self) -> dict[str, tuple[list[float], list[float]]]:
        """The epochs and values of each curve of both runs."""
        runs = {"Network": self.network, "ROLE": self.roles}
        return {
            f"{run} {name.split()[-1].lower()}": ([x for x, _ in points], [y for _, y in points])
            for run, model in runs.items()
            if isinstance(model, Network | Roles)
            for name, points in model.record.curves.items()
        }


def task_named(name: str) -> Task:
    task: Task = registry().tasks[name]()
    return task
