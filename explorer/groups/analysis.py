"""All the conditions for a group file or a scene, as one job."""

from dataclasses import dataclass

from pydantic import Field

from explorer.core.jobs import Job
from explorer.core.settings import Settings
from explorer.groups.actions import (
    Action,
    Outcome,
    equivariant,
    equivariant_from,
    orbits_meet_once,
)
from explorer.groups.budget import Budget
from explorer.groups.conditions import Conditions, Decomposition, check
from explorer.groups.group_file import GroupFile
from explorer.groups.scene import Stage


class GroupSettings(Settings):
    timeout: float = Field(
        default=30,
        gt=0,
        description="Seconds of search for each file, after which what is open stays undecided.",
    )


@dataclass(frozen=True, eq=False)
class Analysis:
    decomposition: Decomposition
    action: Action
    conditions: Conditions
    b1: Outcome
    b2: Outcome | None
    """None for a file without φ."""


def analyse(subject: GroupFile | Stage, settings: GroupSettings) -> Job[Analysis]:
    budget = Budget(settings.timeout)
    conditions = yield from check(subject.decomposition, budget)
    if isinstance(subject, Stage):
        action = subject.action
        mapping: Job[Outcome] | None = equivariant_from(action, 0)
    else:
        action, phi = Action(subject.decomposition.subgroups), subject.coordinates()
        mapping = None if phi is None else equivariant(action, phi)
    b1 = (yield from budget.attempt(orbits_meet_once(action), "Comparing orbits")) or Outcome(None)
    b2 = None
    if mapping:
        b2 = (yield from budget.attempt(mapping, "Checking φ")) or Outcome(None)
    return Analysis(subject.decomposition, action, conditions, b1, b2)
