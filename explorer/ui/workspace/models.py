"""The project's open models, and the model and layer that are selected in every workspace."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import QObject, Signal

from explorer.core.errors import ExplorerError, explain
from explorer.core.formats import formats
from explorer.core.jobs import Job, Progress
from explorer.core.runner import Lane
from explorer.core.text import as_sentence
from explorer.models import hub, images, opening
from explorer.models.document import SavedModel
from explorer.models.inspection import Description, describe
from explorer.models.source import CODE, Source, has_weights, kind_of, source_of
from explorer.ui.widgets.jobs import Jobs, Ticket
from explorer.ui.widgets.notice import Notice

WORKSPACE = "Model"
"""The name of the Model workspace and its section. No plugin can take one with a capital."""

_MODEL_FILES = ".py", ".safetensors", ".bin", ".pt", ".pth"

State = Literal["unloaded", "moved", "changed", "download", "busy", "failed", "ready"]


@dataclass(eq=False)
class OpenModel:
    source: Source
    description: Description | None = None
    """None until it has been loaded once."""
    layer: str = ""
    state: State = "unloaded"
    message: str = ""
    """What it is busy with, why it failed, or the size of its download."""
    ticket: Ticket | None = None
    stale: bool = False
    """Whether its files have changed since `source` was noted."""

    @property
    def identity(self) -> str:
        """What a result of this model is stored under. It is empty until the model has loaded."""
        return self.description.identity(self.source) if self.description else ""

    def can(self, ability: str) -> bool:
        return self.description is not None and ability in self.description.can


class Obstacle(NamedTuple):
    """Why a model cannot run now, with the button that changes that."""

    message: str
    action: str
    act: Callable[[], object]


class ProjectModels(QObject):
    changed = Signal()
    """The list, the selection or a model's state has changed."""
    edited = Signal()
    """Something that the project saves has changed."""
    faulted = Signal(BaseException)

    def __init__(self, jobs: Jobs, choose_place: Callable[[Source], Path | None]) -> None:
        """`choose_place` asks the user where a model has gone."""
        super().__init__()
        self._jobs, self._choose_place = jobs, choose_place
        self.all: list[OpenModel] = []
        self.selected: OpenModel | None = None

    def open(self, source: Source, *, download: bool = False) -> None:
        """Add a model and select it. Unless `download` allows it, a download waits for a click."""
        for unopened in [it for it in self.all if not it.description and it.state != "busy"]:
            self.all.remove(unopened)
        same = (it for it in self.all if _same_but_for_revision(it.source, source))
        if (model := next(same, None)) is None:
            self.all.append(model := OpenModel(source))
        self.selected = model
        self.load(model, source, download=download)

    def select(self, model: OpenModel) -> None:
        if model is not self.selected:
            self.selected = model
            self.changed.emit()

    def select_layer(self, layer: str) -> None:
        if self.selected and layer != self.selected.layer:
            self.selected.layer = layer
            self.changed.emit()

    def select_block(self, layer: str) -> None:
        """Select a layer that a chart names, unless it is no block, as the output is not."""
        model = self.selected
        if model and model.description and layer in model.description.layers:
            self.select_layer(layer)

    def close(self, model: OpenModel) -> None:
        self._stop(model)
        self.all.remove(model)
        self._release(model.source)
        if model is self.selected:
            self.selected = self.all[-1] if self.all else None
        self.changed.emit()
        self.edited.emit()

    def close_all(self) -> None:
        self.blockSignals(True)
        for model in [it for it in self.all if it.state == "ready"]:
            self.close(model)

    def wake(self, model: OpenModel | None) -> None:
        """Load a model of a reopened project, if that neither runs code nor downloads."""
        if model and model.state == "unloaded" and not model.source.runs_code:
            self.load(model)

    def has_changed(self, source: Source) -> bool:
        """Tell whether the model that a result came from is known to be another by now."""
        here = [it for it in self.all if it.source.path and it.source.location == source.location]
        return any(it.stale or it.source.revision != source.revision for it in here)

    def require(self, model: OpenModel, notice: Notice) -> bool:
        """Tell whether a job may go to a model now. If not, the notice offers what it takes."""
        self.wake(model)
        obstacle = self.obstacle(model)
        if obstacle is None or (model.state == "busy" and model.description and not model.stale):
            return True
        notice.inform(obstacle.message, {obstacle.action: obstacle.act})
        return False

    def obstacle(self, model: OpenModel) -> Obstacle | None:
        name, load = model.source.name, partial(self.load, model)
        match model.state:
            case "unloaded" if model.source.runs_code:
                return Obstacle(f"Loading {name} runs {model.source.location}.", "Run It", load)
            case "unloaded":
                return Obstacle(f"{name} is not loaded.", "Load", load)
            case "moved":
                gone = f"{name} is no longer at {model.source.path}."
                return Obstacle(gone, "Locate…", partial(self._locate, model))
            case "changed":
                stale = f"{name} has changed, so the results that were computed from it are stale."
                return Obstacle(stale, "Run It" if model.source.runs_code else "Load It", load)
            case "download":
                absent = f"{model.source.location} is not on this computer yet."
                return Obstacle(absent, f"Download {model.message}", partial(load, download=True))
            case "busy":
                return Obstacle(f"{model.message}…", "Cancel", partial(self._stop, model))
            case "failed":
                return Obstacle(as_sentence(model.message), "Try Again", load)
        return None

    # Loading has three steps: find the files, download what is missing, and load them.

    def load(self, model: OpenModel, source: Source | None = None, download: bool = False) -> None:
        def found(result: tuple[Source, hub.Download | None]) -> None:
            pinned, missing = result
            if not (missing and missing.missing):
                start(pinned)
            elif download or not missing.size:
                job = hub.download, wanted, missing
                self._run(model, Lane.PROCESS, *job, done=lambda _: start(pinned), listed=True)
            else:
                self._set(model, "download", hub.in_units(missing.size))

        def start(pinned: Source) -> None:
            if model.description and (pinned.runs_code or pinned.identity != model.source.identity):
                self._release(model.source)
            job = opening.with_model, pinned, describe, pinned.runs_code
            self._run(model, Lane.MODEL, *job, done=partial(loaded, pinned))

        def loaded(pinned: Source, description: Description) -> None:
            is_new = (pinned, description) != (model.source, model.description)
            model.source, model.description, model.stale = pinned, description, False
            if model.layer not in {it.path for it in description.modules} - {""}:
                model.layer = _first_layer(description)
            self._set(model, "ready")
            if is_new:
                self.edited.emit()

        wanted = source or model.source
        self._run(model, Lane.PROCESS, opening.find, wanted, done=found)

    def _run(
        self,
        model: OpenModel,
        lane: Lane,
        function: Callable[..., Job[Any]],
        *arguments: object,
        done: Callable[[Any], object],
        listed: bool = False,
    ) -> None:
        def progressed(progress: Progress) -> None:
            if progress.message:
                self._set(model, "busy", progress.message)

        def failed(error: BaseException) -> None:
            self._set(model, "failed", explain(error))
            if not isinstance(error, ExplorerError):
                self.faulted.emit(error)

        def ended() -> None:
            if ticket.state == "cancelled":
                self._set(model, "changed" if model.stale else "unloaded")

        self._stop(model)
        title = f"Downloading {model.source.name}" if listed else ""
        model.ticket = ticket = self._jobs.start(
            lane,
            function,
            *arguments,
            title=title,
            done=done,
            failed=failed,
            progressed=progressed,
            ended=ended,
        )
        self._set(model, "busy", f"Opening {model.source.name}")

    def _set(self, model: OpenModel, state: State, message: str = "") -> None:
        if (state, message) != (model.state, model.message) or state == "busy":
            model.state, model.message = state, message
            self.changed.emit()

    def _stop(self, model: OpenModel) -> None:
        if model.ticket:
            self._jobs.cancel(model.ticket)

    def _release(self, source: Source) -> None:
        if not any(
            it.source.identity == source.identity and it.state == "ready" for it in self.all
        ):
            report = self.faulted.emit
            self._jobs.start(Lane.MODEL, opening.release, source, title="", done=id, failed=report)

    def _locate(self, model: OpenModel) -> None:
        if place := self._choose_place(model.source):
            suffix = f":{model.source.name}" if model.source.kind == CODE else ""
            try:
                location = source_of(f"{place}{suffix}").location
            except ExplorerError as error:
                self.faulted.emit(error)
                return
            model.source = model.source.but({"location": location})
            self._check(model)
            self.edited.emit()

    # In the project

    def saved(self) -> tuple[list[SavedModel], int]:
        """Return the models that have been opened, and the place of the selected one among them."""
        kept = {it: it.description for it in self.all if it.description}
        models = [SavedModel(source=it.source, description=kept[it], layer=it.layer) for it in kept]
        return models, next((at for at, it in enumerate(kept) if it is self.selected), 0)

    def restore(self, models: Sequence[SavedModel], selected: int) -> None:
        """Take up saved models. Their files are looked at, but nothing is run or downloaded."""
        self.all = [OpenModel(it.source, it.description, it.layer) for it in models]
        self.selected = self.all[selected] if self.all else None
        for model in self.all:
            self._check(model)
        self.changed.emit()

    def _check(self, model: OpenModel) -> None:
        def done(now: Source) -> None:
            model.stale = now != model.source
            self._set(model, "changed" if model.stale else "unloaded")

        def failed(error: BaseException) -> None:
            self._set(model, "moved")

        if model.source.path:
            job = opening.pinned, model.source
            model.ticket = self._jobs.start(Lane.QUICK, *job, title="", done=done, failed=failed)


def is_for_models(path: Path, in_view: bool) -> bool:
    """Tell whether a file that the window was given is a model, or an image to run one on."""
    name = path.name.lower()
    if in_view and name.endswith((".onnx", *images.SUFFIXES)):
        return True
    if name == "config.json" or path.is_dir():
        return in_view or has_weights(path if path.is_dir() else path.parent)
    weights = name.endswith(_MODEL_FILES) and (in_view or path.with_name("config.json").exists())
    # Files of torch and safetensors hold codes too, which the built-in formats read.
    claims = (it for it in formats() if not (weights and it.kinds))
    unclaimed = not any(name.endswith(it.suffixes) for it in claims)
    return unclaimed and (name.endswith(_MODEL_FILES) or bool(kind_of(str(path))))


def _same_but_for_revision(one: Source, other: Source) -> bool:
    """Tell whether `other` reopens `one`. Another revision named on the hub is another model."""
    may_replace = other.path is not None or other.revision in ("", one.revision)
    return may_replace and one.but({"revision": ""}) == other.but({"revision": ""})


def _first_layer(model: Description) -> str:
    """Choose the middle block, whose states are neither the input nor yet the output."""
    blocks = model.input_layers
    return blocks[len(blocks) // 2] if blocks else ""
