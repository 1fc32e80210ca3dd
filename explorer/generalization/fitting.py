"""Training an autoencoder without labels, and running it over many images."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import torch

from explorer.core.folders import cache_folder
from explorer.core.jobs import Job, Progress
from explorer.core.tensors import Tensors
from explorer.generalization.data.dataset import DataSet, Images
from explorer.generalization.model import ModelRecord, Preview, Relapse, Taps, TrainedModel
from explorer.generalization.networks import Autoencoder, Network, Terms, as_images
from explorer.generalization.own_network import OwnNetwork
from explorer.generalization.settings import VERSION, ModelSettings
from explorer.generalization.splits import ImageSplit
from explorer.training.batches import Rows, in_full_batches
from explorer.training.best import BestWeights
from explorer.training.device import choose_device, own_torch_state
from explorer.training.loop import Batch, Plan, train
from explorer.training.settings import TrainingSettings
from explorer.training.weights import weights_of

T = TypeVar("T")

_IN_MEMORY = 500_000_000  # bytes of images; more go to a temporary file
_CURVE_POINTS = 200
_PREVIEWED = 8
_FULL_RATE_STEPS = 16_000  # A longer language takes smaller steps, so that it goes no further.


def fit(
    data: DataSet, split: ImageSplit, settings: ModelSettings, identity: str
) -> Job[TrainedModel]:
    choose_device(settings.device)  # refuse an absent one before any work
    images = yield from gather(data, split.train, settings.side)
    shown, best = data.images(split.test[:_PREVIEWED], settings.side), BestWeights()
    floors = np.concatenate((yield from in_pieces(_least_error, images)))
    plan = replace(_plan(images, floors, shown, settings), identity=identity, best=best)
    how = TrainingSettings(**settings.model_dump(include=set(TrainingSettings.model_fields)))
    if _is_fragile(settings) and settings.steps > _FULL_RATE_STEPS:
        how = how.but({"learning_rate": how.learning_rate * _FULL_RATE_STEPS / settings.steps})
    record: dict[str, object] = {"settings": settings, "colours": images.shape[3]}
    record["version"] = VERSION
    if settings.own:  # refuse a tap that does not work now, and not after the training
        _first_model(ModelRecord.checked(record)).encode(shown)
    network, curves = yield from train(plan, how)
    for name, points in curves.items():
        curves[name] = points[:: -(1 + len(points) // _CURVE_POINTS)][::-1]
    record["curves"] = curves
    floor = float(floors.mean())
    if best.restored:
        relapse = Relapse(step=best.step, best=best.best + floor, last=None)
        record |= {"relapse": relapse, "taken_at": best.step}
    if best.restored or not best.relapsed:
        return (yield from _model(record, weights_of(network), images))
    relapse = Relapse(step=best.step, best=best.best + floor, last=best.last + floor)
    last = yield from _model(record | {"relapse": relapse}, weights_of(network), images)
    network.load_state_dict(best.weights)
    earlier = yield from _model(record | {"taken_at": best.step}, weights_of(network), images)
    return replace(last, best=earlier)


def _model(record: dict[str, object], weights: Tensors, images: Images) -> Job[TrainedModel]:
    model = TrainedModel(ModelRecord.checked(record), weights)
    if model.has_messages:
        return model
    codes = (yield from encode_all(model, images[:1000]))["latent"]
    usual = {"centres": tuple(codes.mean(0).tolist()), "spreads": tuple(codes.std(0).tolist())}
    return TrainedModel(model.record.model_copy(update=usual), weights)


def _network(settings: ModelSettings, colours: int, version: int = VERSION) -> Network:
    if own := settings.own:
        return OwnNetwork(settings.model, own, colours)
    return Autoencoder(settings, colours, version)


def _is_fragile(settings: ModelSettings) -> bool:
    """At the quick preset's rate, large or late steps in the speaker can ruin a language."""
    return (settings.model, settings.preset) == ("language", "quick")


def _least_error(images: Images) -> np.ndarray:
    """Return each image's cross-entropy with itself, which no reconstruction can go below."""
    grey = torch.arange(256) / 255
    entropies = torch.nn.functional.binary_cross_entropy(grey, grey, reduction="none").numpy()
    return np.asarray(entropies[images].sum((1, 2, 3)))


def _plan(
    images: Images, floors: np.ndarray, shown: Images, settings: ModelSettings
) -> Plan[Network]:
    def loss(network: Network, batch: Batch) -> tuple[torch.Tensor, Terms]:
        """The floor is left out. On photographs it is so high that it would hide a collapse."""
        whole, terms = network.loss(batch.data["images"])
        return whole - batch.data["floors"].mean(), terms

    def preview(network: Network) -> Preview:
        device = next(network.parameters()).device
        with torch.random.fork_rng([]):  # a user's network may draw noise, or count batches
            logits = network.eval().redraw(torch.tensor(shown, device=device))
        network.train()
        return Preview(shown, as_images(logits).cpu().numpy())

    careful = _is_fragile(settings)
    return Plan(
        settings.title,
        partial(_network, settings, images.shape[3]),
        {"images": images, "floors": floors},
        in_full_batches(len(images)),
        loss,
        warm_up=0.02 if careful else None,
        clip=1 if careful else np.inf,
        betas=(0.9, 0.999),
        steps=settings.steps,
        preview=preview,
    )


def untrained(model: TrainedModel) -> TrainedModel:
    """The same network as it was before its first step."""
    return _first_model(model.record)


def _first_model(record: ModelRecord) -> TrainedModel:
    with own_torch_state(record.settings.seed):
        network = _network(record.settings, record.colours, record.version)
    return TrainedModel(record, weights_of(network))


def gather(data: DataSet, rows: Rows, side: int) -> Job[Images]:
    shape = len(rows), *data.images(rows[:1], side).shape[1:]
    images: Images = np.empty(shape, np.uint8) if np.prod(shape) <= _IN_MEMORY else _on_disk(shape)
    for start in range(0, len(rows), 128):
        yield Progress(f"Preparing the images: {start:,} of {len(rows):,}")
        images[start : start + 128] = data.images(rows[start : start + 128], side)
    return images


def _on_disk(shape: tuple[int, ...]) -> Images:
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=cache_folder()) as file:
        return np.memmap(file, np.uint8, "w+", shape=shape)


def encode_all(model: TrainedModel, images: Images) -> Job[Taps]:
    parts = yield from in_pieces(model.encode, images)
    return Taps({tap: np.concatenate([each[tap] for each in parts]) for tap in parts[0]})


def in_pieces(function: Callable[[Images], T], images: Images) -> Job[list[T]]:
    step, parts = 16 if images.shape[1] > 32 else 256, []
    for start in range(0, len(images), step):
        yield Progress()
        parts.append(function(images[start : start + step]))
    return parts
