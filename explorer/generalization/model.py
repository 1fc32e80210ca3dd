"""A trained autoencoder as a value, and what can be asked of it.

Importing this loads no torch, but the first question does: ask within a job, after `load_torch`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.core.errors import InputError
from explorer.core.project import Section
from explorer.core.settings import Record
from explorer.core.tensors import Tensors
from explorer.generalization.data.dataset import Images, resized
from explorer.generalization.settings import ModelSettings
from explorer.training.settings import WELL_ABOVE

if TYPE_CHECKING:
    from explorer.generalization.networks import Network


class Taps(dict[str, NDArray[Any]]):
    """The features of some images, by tap. Ours are before, at and after the bottleneck."""

    @property
    def latent(self) -> NDArray[Any]:
        """A VAE's means, or a language's messages: whole numbers, padded with 0."""
        return self["latent"]


class Relapse(Record):
    """A run's smoothed loss at its best step, and at its end, which is well above that."""

    step: int
    best: float
    last: float | None
    """None if it became NaN or infinite. The model then has the weights of the best step."""


class Preview(NamedTuple):
    """Some unseen images and their reconstructions, reported while a model trains."""

    originals: Images
    reconstructions: Images


class ModelRecord(Record):
    settings: ModelSettings
    colours: Literal[1, 3]
    version: Literal[1, 2] = 1
    curves: dict[str, list[tuple[float, float]]] = {}  # noqa: RUF012 (pydantic copies it)
    """For each name, its (step, value) points."""
    centres: tuple[float, ...] = ()
    """The mean of each of a VAE's latents over the training images."""
    spreads: tuple[float, ...] = ()
    """Their standard deviations. One near 0 marks a latent that is not used."""
    relapse: Relapse | None = None
    taken_at: int | None = None
    """If the weights are those of a run's best step and not of its last, that step."""


@dataclass(frozen=True, eq=False)
class TrainedModel:
    record: ModelRecord
    weights: Tensors
    best: "TrainedModel | None" = None
    """After a relapse, the model as it was at its best step."""

    @property
    def settings(self) -> ModelSettings:
        return self.record.settings

    @property
    def side(self) -> int:
        return self.settings.side

    @property
    def has_messages(self) -> bool:
        """Whether its latent is a message."""
        return self.settings.model == "language"

    @property
    def width(self) -> int:
        """How many numbers or tokens a code has."""
        if self.has_messages:
            return self.settings.message_length
        return len(self.record.centres) or self.settings.latents

    @property
    def relapse(self) -> Relapse | None:
        """A model from the first release has no record of one, but its curve shows it."""
        points = self.record.curves.get("Reconstruction", [])
        if self.record.version > 1 or len(points) < 16:
            return self.record.relapse
        means = np.convolve([loss for _, loss in points], np.ones(8) / 8, "valid")
        if means[-1] <= (1 + WELL_ABOVE) * means.min():
            return None
        return Relapse(step=int(points[means.argmin() + 4][0]), best=means.min(), last=means[-1])

    @cached_property
    def network(self) -> "Network":
        from explorer.generalization.networks import Autoencoder
        from explorer.generalization.own_network import OwnNetwork
        from explorer.training.weights import restore

        colours, settings = self.record.colours, self.settings
        if own := settings.own:  # it may hold tensors that are no weights, and so needs storage
            return restore(lambda: OwnNetwork(settings.model, own, colours), self.weights, "cpu")
        return restore(lambda: Autoencoder(settings, colours, self.record.version), self.weights)

    def encode(self, images: Images) -> Taps:
        """Encode images of any size."""
        import torch

        if images.shape[3] != self.record.colours:
            had, has = ("grey", "colour") if self.record.colours == 1 else ("colour", "grey")
            raise InputError(f"the model was trained on {had} images, and these are in {has}")
        taps = self.network.taps(torch.tensor(resized(images, self.side)))
        return Taps({name: tap.numpy() for name, tap in taps.items()})

    def decode(self, latents: ArrayLike) -> Images:
        """An image for each row: a VAE's code, or a message in which 0 is the end."""
        import torch

        from explorer.generalization.networks import as_images

        rows: NDArray[Any] = np.array(
            latents, np.int64 if self.has_messages else np.float32, ndmin=2
        )
        if self.has_messages:
            longest, tokens = self.settings.message_length, self.settings.vocabulary
            if rows.shape[1] > longest or ((rows < 0) | (rows >= tokens)).any():
                raise InputError(f"a message has up to {longest} tokens from 0 to {tokens - 1}")
            rows = np.pad(rows, ((0, 0), (0, longest - rows.shape[1])))
        elif rows.shape[1] != self.width:
            raise InputError(f"a code has {self.width} numbers, not {rows.shape[1]}")
        return as_images(self.network.decode(torch.tensor(rows))).numpy()

    def reconstruct(self, images: Images) -> Images:
        import torch

        from explorer.generalization.networks import as_images

        return as_images(self.network.redraw(torch.tensor(resized(images, self.side)))).numpy()

    def to_section(self) -> Section:
        data, tensors = self.record.model_dump(mode="json"), {"weights": self.weights}
        if self.best:
            data["best"], tensors["best"] = (
                self.best.record.model_dump(mode="json"),
                self.best.weights,
            )
        return Section(data, tensors)

    @classmethod
    def from_section(cls, section: Section) -> "TrainedModel":
        if "weights" not in section.tensors:
            raise InputError("the model's weights are missing")
        best = None
        if "best" in section.tensors:
            best = cls(ModelRecord.checked(section.data.get("best")), section.tensors["best"])
        return cls(ModelRecord.checked(section.data), section.tensors["weights"], best)


def overlap(originals: Images, reconstructions: Images) -> float:
    """The mean intersection over union of the figure in an image and in its reconstruction.

    In each channel that is the bright pixels, or the dark ones if the image's rim is mostly bright.
    """
    rim = np.concatenate([originals[:, [0, -1]], originals[:, :, [0, -1]].swapaxes(1, 2)], axis=2)
    ground = (rim > 127).mean(axis=(1, 2), keepdims=True) > 0.5
    ours, theirs = (
        ((each > 127) != ground).reshape(len(each), -1) for each in (originals, reconstructions)
    )
    either = (ours | theirs).sum(1)
    return float(np.where(either, (ours & theirs).sum(1) / np.maximum(either, 1), 1).mean())
