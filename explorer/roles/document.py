"""What the Roles workspace holds, and its section of a project file."""

from dataclasses import dataclass, field, replace
from functools import cache
from importlib import resources
from pathlib import Path
from tempfile import TemporaryFile

from explorer.core.errors import InputError, about
from explorer.core.project import Section, read_project, write_project
from explorer.core.settings import Record
from explorer.roles.examples import EXAMPLES
from explorer.roles.models import Network, NetworkRecord, Pair, Roles, RolesRecord
from explorer.roles.settings import NetworkSettings, RoleSettings
from explorer.roles.task import Edit, Tokens

SECTION = "roles"
SHIPPED = "scan"
"""The name of the pair that comes with the program, wherever a project file may stand."""


@cache
def shipped_pair() -> Pair:
    with resources.as_file(resources.files("explorer.resources") / "models/scan.cexp") as path:
        return read_document(path).pair


class _Saved(Record):
    edit: tuple[Tokens, Tokens]
    network_settings: NetworkSettings
    role_settings: RoleSettings
    network: NetworkRecord
    roles: RolesRecord | None


@dataclass(frozen=True)
class Document:
    pair: Pair = field(default_factory=shipped_pair)
    edit: Edit = EXAMPLES["roles-verb"].edit
    network_settings: NetworkSettings = field(default_factory=NetworkSettings)
    """For the next run. A trained model's own settings are in its record."""
    role_settings: RoleSettings = field(default_factory=RoleSettings)

    def with_pair(self, pair: Pair) -> "Document":
        """The same edit on other models, or a blank one if they are of another task."""
        known = all(sequence in pair.network.task.outputs for sequence in self.edit)
        edit = self.edit if known else Edit(*[pair.network.split.test[0]] * 2)
        return replace(self, pair=pair, edit=edit)

    def to_section(self) -> Section:
        """The shipped models are saved too, since a later release may ship others."""
        network, roles = self.pair.network, self.pair.roles
        saved = _Saved(
            edit=self.edit,
            network_settings=self.network_settings,
            role_settings=self.role_settings,
            network=network.record,
            roles=roles.record if roles else None,
        )
        tensors = {"network": network.weights} | ({"roles": roles.weights} if roles else {})
        return Section(saved.model_dump(mode="json"), tensors)

    @classmethod
    def from_section(cls, section: Section) -> "Document":
        saved = _Saved.checked(section.data)
        for name in ("network", "roles") if saved.roles else ("network",):
            if name not in section.tensors:
                raise InputError(f"the weights of the {name} are missing")
        if saved.roles and saved.roles.width != saved.network.settings.hidden_size:
            raise InputError("the roles were learned from another network")
        network = Network(saved.network, section.tensors["network"])
        roles = Roles(saved.roles, section.tensors["roles"]) if saved.roles else None
        edit = Edit(*(network.task.parse(" ".join(words)) for words in saved.edit))
        return cls(Pair(network, roles), edit, saved.network_settings, saved.role_settings)


def read_document(path: Path) -> Document:
    sections = read_project(path)
    with about(path):
        if SECTION not in sections:
            raise InputError("this project holds no network. Make one with “roles train”")
        return Document.from_section(sections[SECTION])


def write_document(path: Path, document: Document) -> None:
    """If `path` is a project already, its other workspaces stay as they are."""
    others = read_project(path) if path.exists() and path.stat().st_size else {}
    write_project(path, {**others, SECTION: document.to_section()})


def check_writable(path: Path) -> None:
    """Refuse now what `write_document` would refuse after minutes of training."""
    with about(path):
        if path.exists() and path.stat().st_size:
            read_project(path)
        TemporaryFile(dir=path.resolve().parent).close()
