"""Data sets of known factors, autoencoders, read-outs, disentanglement metrics and sweeps."""

from explorer.core.registry import Registry

_FILES = {
    "dSprites or MPI3D": ([".npz"], ["imgs.npy", "latents_classes.npy", "images.npy"]),
    "3D Shapes": ([".h5", ".hdf5"], []),
    "Table of images and factors": (
        [".csv", ".tsv", ".txt"],
        [
            case(f".{suffix}")
            for suffix in ("png", "jpg", "jpeg", "bmp", "gif", "tif", "webp", "pgm")
            for case in (str.lower, str.upper)
        ],
    ),
}


def register(registry: Registry) -> None:
    registry.add_data_set("sprites", f"{__name__}.data.sprites:large")
    registry.add_data_set("sprites-true-size", f"{__name__}.data.sprites:true_size")
    for name, (suffixes, keywords) in _FILES.items():
        registry.add_file_format(
            name,
            workspace="generalization",
            suffixes=suffixes,
            read=f"{__name__}.data.source:read",
            keywords=keywords,
        )
