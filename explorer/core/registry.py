"""The one registry of what the subjects, the workspaces and plugins contribute.

A contribution is given as a callable, or as a `"module:name"` string that is imported on first
use. That keeps every `register(registry)` light.
"""

import hashlib
import inspect
import pkgutil
import re
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from explorer.core.errors import InputError
from explorer.core.reserved import RESERVED

T = TypeVar("T")
Target = Callable[..., Any] | str


@dataclass(frozen=True)
class Lazy:
    """A callable whose module is imported when it is first called."""

    target: Target

    def __post_init__(self) -> None:
        if not callable(self.target) and not (isinstance(self.target, str) and ":" in self.target):
            raise InputError(f'{self.target!r} is neither a function nor a "module:name"')

    def load(self) -> Callable[..., Any]:
        return pkgutil.resolve_name(self.target) if isinstance(self.target, str) else self.target

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.load()(*arguments, **keywords)


@dataclass(frozen=True)
class FileFormat:
    name: str
    workspace: str
    suffixes: tuple[str, ...]
    read: Lazy
    write: Lazy | None
    keywords: tuple[str, ...]
    kinds: tuple[str, ...] = ()
    """The kinds of data that a built-in format is known by. Its reader takes `Answers` too."""


@dataclass(frozen=True)
class Transformation:
    symbol: str
    move: Lazy


@dataclass(frozen=True)
class Metric:
    title: str
    score: Lazy
    reads: Literal["codes", "messages", "either"] = "either"
    is_job: bool = False
    """Whether `score` is a job that gives several scores and their matrices, as built-ins are."""


@dataclass(frozen=True)
class AutoencoderEntry:
    build: Lazy
    taps: Mapping[str, str]
    side: int

    @cached_property
    def digest(self) -> str:
        """A hash of the file that defines the model. Without such a file it is random."""
        try:
            source = inspect.getsource(inspect.getmodule(self.build.load()))  # type: ignore[arg-type]
        except (OSError, TypeError):
            source = uuid.uuid4().hex
        return hashlib.sha256(f"{source} {self.taps} {self.side}".encode()).hexdigest()


@dataclass(frozen=True)
class ModelKind:
    accepts: Lazy
    load: Lazy


@dataclass(frozen=True)
class WorkspaceEntry:
    name: str
    title: str
    icon: str
    build: Lazy

    @property
    def is_built_in(self) -> bool:
        return str(self.build.target).startswith("explorer.ui.")


@dataclass(frozen=True)
class ExampleEntry:
    name: str
    workspace: str
    title: str
    summary: str
    thumbnail: Lazy


class Catalogue(Generic[T]):
    """The contributions of one kind, by name, in the order they were added."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.entries: dict[str, T] = {}
        self.built_in: set[str] = set()
        """The names that came with the program. Unless reserved, they give way to a plugin's."""

    def add(self, name: str, entry: T) -> None:
        if not isinstance(name, str) or not name.strip():
            raise InputError(f"a {self.kind} needs a name, and {name!r} is none")
        if name in self.entries and name not in self.built_in - RESERVED.get(self.kind, set()):
            raise InputError(f"there already is a {self.kind} named {name!r}")
        self.built_in.discard(name)
        self.entries.pop(name, None)
        self.entries[name] = entry

    def __getitem__(self, name: str) -> T:
        if name not in self.entries:
            known = ", ".join(self.entries)
            advice = f"choose from {known}, or enable" if known else "enable"
            raise InputError(f"there is no {self.kind} named {name!r}; {advice} its plugin")
        return self.entries[name]

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def __iter__(self) -> Iterator[T]:
        return iter(self.entries.values())


class Registry:
    """What a plugin's `register` is given. Only its `add_…` methods are for plugins."""

    def __init__(self) -> None:
        self.graph_families = Catalogue[Lazy]("graph family")
        self.file_formats = Catalogue[FileFormat]("file format")
        self.transformations = Catalogue[Transformation]("transformation")
        self.tasks = Catalogue[Lazy]("task")
        self.role_schemes = Catalogue[Lazy]("role scheme")
        self.function_libraries = Catalogue[Lazy]("function library")
        self.data_sets = Catalogue[Lazy]("data set")
        self.autoencoders = Catalogue[AutoencoderEntry]("kind of autoencoder")
        self.metrics = Catalogue[Metric]("metric")
        self.model_kinds = Catalogue[ModelKind]("kind of model")
        self.workspaces = Catalogue[WorkspaceEntry]("workspace")
        self.examples = Catalogue[ExampleEntry]("example")

    def add_graph_family(self, name: str, build: Target) -> None:
        """`build()` returns a `Dag`. Its parameters, each with a default, become a form."""
        self.graph_families.add(name, Lazy(build))

    def add_file_format(
        self,
        name: str,
        *,
        workspace: str,
        suffixes: Sequence[str],
        read: Target,
        write: Target | None = None,
        keywords: Sequence[str] = (),
    ) -> None:
        """`read(path)` returns what `workspace` opens, and `write(content, path)` saves it.

        For "graphs" that is a `Drawing`, and for "generalization" an `ImageSet`.
        Where formats share a suffix, a file belongs to the one whose `keywords` it contains.
        """
        if isinstance(suffixes, str) or isinstance(keywords, str):
            raise InputError('`suffixes` and `keywords` are lists, such as [".abc"]')
        lowered = tuple(suffix.lower() for suffix in suffixes)
        writer = Lazy(write) if write else None
        entry = FileFormat(name, workspace, lowered, Lazy(read), writer, tuple(keywords))
        self.file_formats.add(name, entry)

    def add_transformation(self, name: str, move: Target, *, symbol: str) -> None:
        """`move(x, y)` returns where a drawing's pixel goes, and `symbol` is its letter in words.

        Coordinates run from −3 to 3, with y upwards, and wrap around. No two pixels may meet.
        """
        self.transformations.add(name, Transformation(str(symbol), Lazy(move)))

    def add_task(self, name: str, build: Target) -> None:
        """`build()` returns a mapping from inputs to outputs, with spaces between their tokens."""
        self.tasks.add(name, Lazy(build))

    def add_role_scheme(self, name: str, assign: Target) -> None:
        """`assign(tokens)` returns one role for each token: a number, a string or a tuple."""
        self.role_schemes.add(name, Lazy(assign))

    def add_function_library(self, name: str, build: Target) -> None:
        """`build()` returns by name Python functions, or tables over 0 … k−1 nested by argument.

        If it has a parameter `values` with a default, the user can choose k.
        """
        self.function_libraries.add(name, Lazy(build))

    def add_data_set(self, name: str, build: Target) -> None:
        """`build()` returns an `ImageSet`."""
        self.data_sets.add(name, Lazy(build))

    def add_autoencoder(
        self, name: str, build: Target, *, taps: Mapping[str, str], side: int = 32
    ) -> None:
        """`build(channels)` returns a torch module for images of `side` × `side` pixels.

        The module takes N × channels × side × side floats from 0 to 1, and returns a logit for
        each, or the logits and a penalty to add to the loss. `taps` names the modules whose outputs
        are read out, as in {"pre": "encoder", "latent": "to_code"}. One must be "latent".
        """
        if not re.fullmatch("[a-z][a-z0-9_-]*", name) or name in ("vae", "tcvae", "language"):
            raise InputError(f"an autoencoder needs a new name in small letters, unlike {name!r}")
        if not isinstance(taps, Mapping) or "latent" not in taps or {"pixels", "one-hot"} & {*taps}:
            raise InputError('`taps` gives each tap a module, as in {"latent": "to_code"}')
        if not (isinstance(side, int) and 4 <= side <= 256):
            raise InputError("`side` is a whole number from 4 to 256")
        self.autoencoders.add(name, AutoencoderEntry(Lazy(build), dict(taps), side))

    def add_metric(self, name: str, score: Target) -> None:
        """`score(factors, codes)` takes two arrays with a row per sample, and returns a number."""
        self.metrics.add(name, Metric(name, Lazy(score)))

    def add_model_kind(self, name: str, *, accepts: Target, load: Target) -> None:
        """`accepts(location)` tells, without loading it, whether a typed name or path is yours.

        `load(source)` reads `source.location`. It returns a torch module, the module and its
        example inputs, or a model from `open_model`.
        """
        self.model_kinds.add(name, ModelKind(Lazy(accepts), Lazy(load)))

    def add_workspace(self, name: str, *, title: str, build: Target, icon: str = "plugins") -> None:
        """`build(host)` returns an `explorer.ui.kit.Workspace`, when it is first shown.

        `name` is also that of its section in a project. `icon` may be the path of an SVG file.
        """
        if not re.fullmatch("[a-z][a-z0-9_-]*", name):
            raise InputError(f"a workspace is named in small letters and digits, unlike {name!r}")
        self.workspaces.add(name, WorkspaceEntry(name, str(title), str(icon), Lazy(build)))

    def add_example(
        self, name: str, *, workspace: str, title: str, summary: str, thumbnail: Target
    ) -> None:
        """A card on the start page, which calls `open_example(name)` of your own workspace.

        `thumbnail(name, painter, rect)` paints its picture.
        """
        self.examples.add(
            name, ExampleEntry(name, workspace, str(title), str(summary), Lazy(thumbnail))
        )

    def workspace_called(self, word: str) -> WorkspaceEntry:
        """Find a workspace by what a user typed. A plugin's "model" comes before our "Model"."""
        spellings = (it for it in (word.lower(), word.capitalize()) if it in self.workspaces)
        return self.workspaces[word if word in self.workspaces else next(spellings, word)]

    def _mark_built_in(self) -> None:
        """Note that whatever was added so far came with the program."""
        for each in vars(self).values():
            each.built_in = set(each.entries)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[dict[str, list[str]]]:
        """Undo a plugin's additions if it fails. Otherwise the dict then lists them, by kind."""
        before = {each: (dict(each.entries), set(each.built_in)) for each in vars(self).values()}
        added: dict[str, list[str]] = {}
        try:
            yield added
            for each, (entries, _) in before.items():
                if names := [
                    name for name, it in each.entries.items() if it is not entries.get(name)
                ]:
                    added[each.kind] = names
            for name in added.get("file format", ()):
                if self.file_formats[name].workspace not in self.workspaces:
                    raise InputError(f"the file format {name!r} is for no known workspace")
            for name in added.get("example", ()):
                if self.examples[name].workspace not in added.get("workspace", ()):
                    raise InputError(f"the example {name!r} is not for a workspace of this plugin")
        except BaseException:
            for each, state in before.items():
                each.entries, each.built_in = state
            raise


def add_reader(registry: Registry, name: str, *, kinds: Sequence[str], **rest: Any) -> None:
    """Add a built-in file format, which is known by the `kinds` of data that it reads."""
    registry.add_file_format(name, **rest)
    registry.file_formats.entries[name] = replace(registry.file_formats[name], kinds=tuple(kinds))
