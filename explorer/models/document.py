"""The Model workspace's document, and how a project holds it with its models and results."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explorer.core.errors import InputError
from explorer.core.project import Section
from explorer.core.settings import Record
from explorer.models.inspection import Description, Given, Output, States
from explorer.models.source import OpenSettings, Source

_TEXTS = {
    "causal": "The dog chased the cat, and then the",
    "encoder-decoder": "translate English to German: The dog chased the cat.",
}
_ARRAYS = "values", "lengths", "colours", "seen"


@dataclass(frozen=True)
class ModelDocument:
    text: str | None = None
    """Until the user types one, each kind of model gets an example."""
    image: bytes | None = None
    image_name: str = ""
    opening: OpenSettings = OpenSettings()  # noqa: RUF009
    """How the next model is opened."""

    def input_for(self, model: Description) -> Given:
        if "text" not in model.can:
            return self.image
        example = _TEXTS.get(model.kind, "The dog chased the cat, and the cat ran up a tree.")
        return example if self.text is None else self.text

    def question(self, source: Source, model: Description, layer: str = "") -> "Question":
        given = self.input_for(model)
        named = f"text {given}" if isinstance(given, str) else f"image {self._image_checksum}"
        return Question(model.identity(source), named, layer)

    @cached_property
    def _image_checksum(self) -> int:
        return zlib.crc32(self.image or b"")


class Question(NamedTuple):
    """All that a result depends on. It does not say where the model is, which may change."""

    model: str
    input: str
    layer: str
    """Empty for the model's output."""

    @property
    def key(self) -> str:
        """The key under which its result is stored, beside those for other inputs."""
        return f"{self.model} {self.layer}"


class SavedModel(Record):
    source: Source
    description: Description
    layer: str


class _SavedStates(Record):
    shape: tuple[int, ...]
    names: tuple[str, ...]


class _Saved(Record):
    text: str | None
    image_name: str
    opening: OpenSettings
    models: tuple[SavedModel, ...]
    selected: int
    outputs: tuple[tuple[Question, Output], ...]
    states: tuple[tuple[Question, _SavedStates], ...]


class Contents(NamedTuple):
    document: ModelDocument
    models: Sequence[SavedModel]
    selected: int
    results: Sequence[tuple[Question, Output | States]]


def to_section(contents: Contents) -> Section:
    document, models, selected, results = contents
    states = [(question, it) for question, it in results if isinstance(it, States)]
    saved = _Saved(
        text=document.text,
        image_name=document.image_name,
        opening=document.opening,
        models=tuple(models),
        selected=selected,
        outputs=tuple((question, it) for question, it in results if isinstance(it, Output)),
        states=tuple((at, _SavedStates(shape=it.shape, names=it.names)) for at, it in states),
    )
    tensors = {
        f"states {number}": {
            name: its for name in _ARRAYS if (its := getattr(it, name)) is not None
        }
        for number, (_, it) in enumerate(states)
    }
    if document.image:
        tensors["image"] = {"file": np.frombuffer(document.image, np.uint8)}
    return Section(saved.model_dump(mode="json"), tensors)


def from_section(section: Section) -> Contents:
    saved = _Saved.checked(section.data)
    image = section.tensors["image"]["file"].tobytes() if "image" in section.tensors else None
    results: list[tuple[Question, Output | States]] = list(saved.outputs)
    for number, (question, it) in enumerate(saved.states):
        states = States(it.shape, it.names, **section.tensors[f"states {number}"])
        patches = 0 if states.colours is None else states.colours[..., 0].size
        if not len(states.values) == len(states.lengths) == len(it.names) + patches:
            raise InputError(f"the saved states of {question.layer} do not fit their tokens")
        results.append((question, states))
    document = ModelDocument(saved.text, image, saved.image_name, saved.opening)
    return Contents(document, saved.models, saved.selected, results)
