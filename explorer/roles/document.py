"""What the Roles workspace holds, and its section of a project file."""

from dataclasses import dataclass, field, fields, replace
from functools import cache
from importlib import resources
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import create_model

from explorer.core.atomic import check_replaceable
from explorer.core.errors import InputError, about
from explorer.core.project import SUFFIX, Section, read_project, updating
from explorer.core.settings import Record
from explorer.core.tables import Answers
from explorer.core.tensors import Tensors
from explorer.core.trees import Tree
from explorer.roles.chain import Chain
from explorer.roles.examples import EXAMPLES
from explorer.roles.language.document import LanguageDocument
from explorer.roles.language.study import SLOTS
from explorer.roles.models import Model, ModelAndRoles, Network, NetworkRecord, Roles, RolesRecord
from explorer.roles.own import files as own_files
from explorer.roles.own.files import tokenised
from explorer.roles.own.model import GIVEN, OwnModel, OwnRecord, checked_model
from explorer.roles.schemes.choice import LEARNED, OwnScheme, scheme_names
from explorer.roles.schemes.trees import TOGETHER, TreeScheme
from explorer.roles.settings import (
    FitSettings,
    NetworkSettings,
    RoleSettings,
    SentenceSettings,
    SurgerySweepSettings,
)
from explorer.roles.task import Task, check_words
from explorer.roles.tasks.pairs import TaskChoice

SECTION = "roles"
SHIPPED = "scan"
"""The name of the pair that comes with the program, wherever a project file may stand."""
_KEPT = {"seed", "device", "threads"}


@cache
def shipped_pair() -> ModelAndRoles:
    with resources.as_file(resources.files("explorer.resources") / "models/scan.cexp") as path:
        return read_document(path).pair


class _Models(Record):
    network: NetworkRecord | None = None
    own: OwnRecord | None = None
    roles: RolesRecord | None


@dataclass(frozen=True)
class RolesDocument:
    pair: ModelAndRoles = field(default_factory=shipped_pair)
    chain: Chain = EXAMPLES["roles-verb"].chain
    earlier: tuple[Chain, ...] = ()
    """Other chains on this model, the latest first."""
    task: TaskChoice = field(default_factory=TaskChoice)
    """For the next run, as are the settings. A trained model's own are in its record."""
    schemes: tuple[OwnScheme, ...] = ()
    scheme: str = LEARNED
    """The one that surgery uses."""
    network_settings: NetworkSettings = field(default_factory=NetworkSettings)
    role_settings: RoleSettings = field(default_factory=RoleSettings)
    fit_settings: FitSettings = field(default_factory=FitSettings)
    sweep_settings: SurgerySweepSettings = field(default_factory=SurgerySweepSettings)
    sentence_settings: SentenceSettings = field(default_factory=SentenceSettings)
    language: LanguageDocument = field(default_factory=LanguageDocument)

    def with_pair(self, pair: ModelAndRoles) -> "RolesDocument":
        """Return it with other models, and with those chains that they can follow."""
        model, document = pair.network, self
        chains = [chain for chain in (self.chain, *self.earlier) if _suits(chain, pair)]
        first, *rest = chains or [Chain(model.split.test[0])]
        if isinstance(model, Network):
            if model is not self.pair.network and model.choice != self.task:
                document = self.with_task(model.choice)
        elif model is not self.pair.network:
            document = replace(self, role_settings=self._role_settings_for(model.task))
        return replace(document, pair=pair, chain=first, earlier=tuple(rest))

    def chains_lost_in(self, other: "RolesDocument") -> int:
        """How many of the user's chains `other` lacks."""
        return len(set(self._own_chains) - {other.chain, *other.earlier})

    @property
    def _own_chains(self) -> list[Chain]:
        examples = [example.chain for example in EXAMPLES.values()]
        return [it for it in (self.chain, *self.earlier) if it.steps and it not in examples]

    def keeping(self, old: "RolesDocument") -> "RolesDocument":
        """Put these models into the document that they replace, with the chains that apply."""
        names = {scheme.name for scheme in old.schemes}
        schemes = (*old.schemes, *(it for it in self.schemes if it.name not in names))
        first, *rest = dict.fromkeys([old.chain, *old.earlier, *self._own_chains])
        if old.pair.network.record == self.pair.network.record:  # no cause for other settings
            old = replace(old, pair=self.pair)
        return replace(old, schemes=schemes, chain=first, earlier=tuple(rest)).with_pair(self.pair)

    def with_task(self, choice: TaskChoice) -> "RolesDocument":
        """Return it with a task and that task's usual settings. The seed and the device stay."""
        kept = self.network_settings.model_dump(include={*_KEPT, "architecture"})
        task = None if choice.pairs else choice.task  # pairs have none, and are slow to build
        settings = NetworkSettings().but({**(task.network_defaults if task else {}), **kept})
        roles = self._role_settings_for(task)
        return replace(self, task=choice, network_settings=settings, role_settings=roles)

    def _role_settings_for(self, task: Task | None) -> RoleSettings:
        kept = self.role_settings.model_dump(include=_KEPT)
        return RoleSettings().but({**(task.role_defaults if task else {}), **kept})

    def with_chain(self, chain: Chain) -> "RolesDocument":
        """Make another chain the current one. The present one is kept, if it has any steps."""
        kept = [each for each in (self.chain, *self.earlier) if each.steps and each != chain]
        return replace(self, chain=chain, earlier=tuple(kept))

    @property
    def scheme_in_use(self) -> str:
        """`scheme`, unless that has been removed or was another model's."""
        return self.scheme if self.scheme in scheme_names(self.pair, self.schemes) else LEARNED

    def is_taken(self, name: str) -> bool:
        return name in (GIVEN, TOGETHER, SLOTS, *scheme_names(self.pair, self.schemes))

    def with_tree(self, tree: Tree) -> tuple["RolesDocument", str]:
        """Return it with a tree among its schemes, and the tree's name there."""
        lengths = sorted(set(map(len, self.pair.network.task.outputs)))
        if len(tree.leaves) not in lengths:
            near = min(lengths, key=lambda length: abs(length - len(tree.leaves)))
            raise InputError(
                f"{tree.name} has {len(tree.leaves)} leaves, and none of this model's sequences "
                f"has as many words. The nearest length is {near}."
            )
        stem = " ".join(tree.name.split())[:34] or "Tree"
        for number in count(1):
            name = stem if number == 1 else f"{stem} {number}"
            if (scheme := TreeScheme.of(tree, name)) in self.schemes:
                return self, name
            if not self.is_taken(name):
                break
        return replace(self, schemes=(*self.schemes, scheme)), name

    def to_section(self) -> Section:
        """The shipped models are saved too, since a later release may ship others."""
        model, roles = self.pair.network, self.pair.roles
        kind, tensors = (
            ("network", model.weights) if isinstance(model, Network) else ("own", _packed(model))
        )
        values = {name: getattr(self, name) for name in _CHOICES}
        saved = _Saved.checked({**values, kind: model.record, "roles": roles and roles.record})
        weights = {kind: tensors} | ({"roles": roles.weights} if roles else {})
        return Section(saved.model_dump(mode="json"), weights)

    @classmethod
    def from_section(cls, section: Section) -> "RolesDocument":
        saved = _Saved.checked(section.data)
        for name, record in (("network", saved.network), ("roles", saved.roles)):
            if record and name not in section.tensors:
                raise InputError(f"the weights of the {name} are missing")
        model: Model
        if saved.network:
            model = Network(saved.network, section.tensors["network"])
        elif saved.own:
            model = _unpacked(saved.own, section.tensors.get("own", {}))
        else:
            raise InputError("it holds no model")
        if saved.roles and saved.roles.width != model.width:
            raise InputError("the roles were learned from another network")
        pair = ModelAndRoles(
            model, Roles(saved.roles, section.tensors["roles"]) if saved.roles else None
        )
        document = cls(pair, **{name: getattr(saved, name) for name in _CHOICES})
        for chain in (document.chain, *document.earlier):
            _check_chain(chain, pair)
        return document


_CHOICES: dict[str, Any] = {
    it.name: (it.type, it.default_factory() if callable(it.default_factory) else it.default)
    for it in fields(RolesDocument)
    if it.name != "pair"
}
_Saved = create_model("_Saved", __base__=_Models, **_CHOICES)
"""The section's JSON: the models' records, and the document's other fields as they are."""


def _check_chain(chain: Chain, pair: ModelAndRoles) -> None:
    for words in chain.sequences:
        check_words(words, pair.network.task.words)
    if not all(chain.sequences):
        raise InputError("a chain of edits has an empty sequence")
    roles = range(pair.roles.record.settings.roles if pair.roles else 0)
    for words, pin in chain.steps:
        if pin and (pin[0] not in range(len(words)) or pin[1] not in roles):
            raise InputError("a chain of edits moves a filler to a role that does not exist")


def _suits(chain: Chain, pair: ModelAndRoles) -> bool:
    try:
        _check_chain(chain, pair)
    except InputError:
        return False
    return pair.network.knows(chain.original)


def _packed(model: OwnModel) -> Tensors:
    """Sequences and roles go as UTF-8 text, one a line."""
    texts = {"sequences": model.rows.sequences}
    texts |= {f"given {name}": roles for name, roles in model.rows.given.items()}
    return {
        "encodings": model.rows.vectors,
        **{f"other {name}": vectors for name, vectors in model.others.items()},
        **{
            name: np.frombuffer("\n".join(map(" ".join, rows)).encode(errors="replace"), np.uint8)
            for name, rows in texts.items()
        },
    }


def _unpacked(record: OwnRecord, tensors: Tensors) -> OwnModel:
    if not {"sequences", "encodings"} <= set(tensors):
        raise InputError("the encodings or their sequences are missing")
    texts = {
        name.removeprefix("given "): tokenised(array.tobytes().decode(errors="replace").split("\n"))
        for name, array in tensors.items()
        if name == "sequences" or name.startswith("given ")
    }
    others = {name[6:]: array for name, array in tensors.items() if name.startswith("other ")}
    sequences = texts.pop("sequences")
    return checked_model(record, sequences, tensors["encodings"], texts, others)


def read_document(path: Path) -> RolesDocument:
    sections = read_project(path)
    with about(path):
        if SECTION not in sections:
            raise InputError("this project holds no network. Make one with “roles train”")
        return RolesDocument.from_section(sections[SECTION])


def open_source(source: str | PathLike[str], answers: Answers = Answers()) -> RolesDocument:
    """The shipped models, a project, or a file of encodings."""
    if source == SHIPPED:
        return RolesDocument()
    if (path := Path(source)).suffix.lower() == SUFFIX:
        return read_document(path)
    if isinstance(content := own_files.read(path, answers, "encodings"), OwnModel):
        return RolesDocument().with_pair(ModelAndRoles(content))
    step = "train" if isinstance(content, TaskChoice) else "encode"
    raise InputError(f"{path}: this file holds no encodings. Give it to “roles {step}” first")


def write_document(path: Path, document: RolesDocument) -> None:
    """If `path` is a project already, its other workspaces and its saved results stay."""
    with updating(path) as sections:
        old, new = sections.get(SECTION, Section({})), document.to_section()
        results = {key: old.data[key] for key in old.data.keys() & {"results"}}
        sections[SECTION] = Section({**new.data, **results}, new.tensors)


def check_writable(path: Path) -> None:
    """Refuse now what `write_document` would refuse after minutes of training."""
    with about(path):
        if path.exists() and path.stat().st_size:
            read_project(path)
        check_replaceable(path)
