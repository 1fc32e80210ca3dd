"""Small files in the layouts of the official data sets, and a small set of given images."""

import h5py
import numpy as np
from PIL import Image

from explorer.core.images import ImageSet
from explorer.generalization.data.dataset import full_grid
from explorer.generalization.evaluation.results import MetricSettings, ReadoutSettings
from explorer.generalization.runs import Recipe
from explorer.generalization.settings import ModelSettings, SplitSettings

TINY = Recipe(
    split=SplitSettings(training_fraction=0.5),
    model=ModelSettings(steps=3, batch_size=4, latents=2, message_length=3, device="cpu"),
    readouts=ReadoutSettings(labels="10, 20", heads="linear", test_items=20),
    metrics=MetricSettings(rows=20, trees=10, pairs=100),
)


def numbered_images(count, *shape):
    """Image n holds the bits of n in its first row."""
    images = np.zeros((count, *shape), np.uint8)
    images.reshape(count, shape[0], shape[1], -1)[:, 0, :16, 0] = (
        np.arange(count)[:, None] >> np.arange(16) & 1
    )
    return images


def numbers_of(images):
    return ((images[:, 0, :16, 0] > 0) @ (1 << np.arange(16))).tolist()


def dsprites(path, sizes=(1, 3, 2, 40, 4, 4)):
    classes = full_grid(sizes)
    np.savez_compressed(
        path,
        metadata=np.array({"author": "a pickle"}, object),
        imgs=numbered_images(len(classes), 64, 64),
        latents_classes=classes,
    )
    return classes


def shapes3d(path):
    labels = full_grid((2, 2, 3, 2, 2, 3)) * [0.5, 0.5, 0.3, 0.25, 1, 30] - [0, 0, 0, 0, 0, 30]
    with h5py.File(path, "w") as file:
        images = numbered_images(len(labels), 64, 64, 3)
        file.create_dataset("images", data=images, chunks=(50, 8, 8, 1), compression="gzip")
        file["labels"] = labels
    return labels


def bars(units=False):
    """A bar of three lengths in four places, upright or lying, twice each."""
    factors = full_grid((2, 3, 4)).repeat(2, 0)
    images = np.zeros((len(factors), 16, 16, 1), np.uint8)
    for image, (upright, length, place) in zip(images, factors, strict=True):
        (image.swapaxes(0, 1) if upright else image)[4 * place :, : 5 * length + 5][:3] = 255
    names, kinds = ("direction", "length", "place"), ("categorical", "ordered", "ordered")
    return ImageSet("Bars", images, factors, names, kinds, np.arange(48) // 2 if units else None)


def own_images(folder):
    """Not a full grid."""
    rows = ["file,shape,size"]
    given = [("disc", 0.5), ("disc", 2), ("box", 0.5), ("box", 10), ("star", 2)]
    for number, (shape, size) in enumerate(given):
        Image.new("L", (20, 30), 40 * number).save(folder / f"p{number}.png")
        rows.append(f"p{number}.png,{shape},{size}")
    (folder / "factors.csv").write_text("\n".join(rows) + "\n")
    return folder / "factors.csv"
