"""The Generalization workspace."""

from explorer.core import codes
from explorer.core.registry import Registry

_CARDS = {
    "traversal": ("Walk through a β-VAE", "Slide each latent, and see which factors it moves."),
    "message": ("Edit a message", "Change a token of an emergent language, and see the image."),
    "withheld": ("Withhold combinations", "Keep large hearts from a model, and test it on them."),
}


def register(registry: Registry) -> None:
    registry.add_workspace(
        "generalization",
        title="Generalization",
        icon="generalization",
        build=f"{__name__}.workspace:GeneralizationWorkspace",
    )
    registry.add_file_format(
        "Codes or messages",
        workspace="generalization",
        suffixes=[".npz"],
        read="explorer.generalization.document:read_codes_file",
        keywords=codes.KEYWORDS,
    )
    for name, (title, summary) in _CARDS.items():
        registry.add_example(
            name,
            workspace="generalization",
            title=title,
            summary=summary,
            thumbnail=f"{__name__}.thumbnails:paint",
        )
