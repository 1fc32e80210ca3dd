"""What a run can be told: how to split the data, and which autoencoder to train."""

from typing import Annotated, Any, Final, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from explorer.core.plugins import registry
from explorer.core.registry import AutoencoderEntry
from explorer.core.settings import FieldError, Offered, Settings
from explorer.training.settings import BatchSize, Device, Seed, Threads

BUILT_IN = ("vae", "tcvae", "language")
Preset = Literal["quick", "paper"]
VERSION: Final = 2
"""Of the networks that are trained now. A saved model keeps its own, and so its codes."""


def model_names() -> tuple[str, ...]:
    return *BUILT_IN, *registry().autoencoders.entries


class NetworkShape(NamedTuple):
    side: int
    channels: tuple[int, ...]
    """Of the convolutions, each of which halves the side."""
    widths: tuple[int, ...]
    """Of a VAE's hidden layers."""
    hidden: int
    """Of the speaker and the listener."""


ARCHITECTURES = {
    "quick": NetworkShape(32, (16, 32, 32), (256,), 64),
    "paper": NetworkShape(64, (64, 64, 128, 128), (512, 1024, 1024, 512), 512),
}
_USUAL = {
    "quick": {"vocabulary": 16, "steps": 3000, "learning_rate": 1e-3, "batch_size": 32},
    "paper": {"vocabulary": 512, "steps": 500_000, "learning_rate": 1e-4, "batch_size": 64},
}


class SplitSettings(Settings):
    split: Literal["random", "region", "extrapolation"] = Field(
        default="random",
        description="Test on random unseen combinations, on a withheld region of combinations, "
        "or on the withheld end of one factor's range.",
    )
    training_fraction: float = Field(
        default=0.1,
        gt=0,
        le=1,
        title="Train fraction",
        description="The share of the images to train on, of those that are not withheld.",
    )
    withhold: str = Field(
        default="",
        description="For example “shape=heart, x=33..42”. A name alone means the last third of "
        "its values. If empty, factors are chosen for you.",
    )
    split_seed: Seed = Field(default=0, description="Decides which images are trained on.")


class ModelSettings(Settings):
    """Which autoencoder to train, and how. Fields that are not given follow the preset."""

    model: Annotated[str, Offered(model_names)] = Field(
        default="vae",
        description="One of vae, tcvae and language, which are a β-VAE, a β-TCVAE, and a speaker "
        "with a listener, or the name of your own autoencoder.",
    )
    preset: Preset = Field(
        default="quick",
        description="Quick takes a minute or two on a CPU. Paper is the full size, for a GPU, and "
        "has its own vocabulary, steps, rate and batch size.",
    )
    beta: float = Field(
        default=1,
        ge=0,
        le=1000,
        title="β",
        description="The weight of the KL term, or in a TCVAE of the total correlation.",
    )
    latents: int = Field(default=10, ge=1, le=256, description="Dimensions of a VAE's code.")
    message_length: int = Field(
        default=10, ge=1, le=64, description="The most tokens in a message."
    )
    vocabulary: int = Field(
        default=16, ge=2, le=4096, description="How many tokens there are. Token 0 ends a message."
    )
    fixed_length: bool = Field(default=False, description="Make every message use all its tokens.")
    steps: int = Field(
        default=3000, ge=1, le=100_000_000, description="How many batches to train on."
    )
    learning_rate: float = Field(
        default=1e-3,
        gt=0,
        le=10,
        description="Adam's learning rate. For a quick language it is the peak of one cycle, and "
        "beyond 16,000 steps it is lowered in proportion.",
    )
    batch_size: BatchSize = 32
    seed: Seed = Field(default=0, description="Decides the first weights, the batches and noise.")
    device: Device = "auto"
    threads: Threads = 1

    def check_model(self) -> None:
        """Refuse an unknown model. A saved run's may be unknown, and still opens."""
        if self.model not in (known := model_names()):
            raise FieldError(f"model: must be one of {', '.join(known)}, and not {self.model!r}")

    @property
    def own(self) -> AutoencoderEntry | None:
        """The user's autoencoder, if the model is not one of ours."""
        return None if self.model in BUILT_IN else registry().autoencoders[self.model]

    @property
    def side(self) -> int:
        return (self.own or self.architecture).side

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return _USUAL.get(str(given.get("preset", "quick")), {}) | given

    def switched(self, model: str | None = None, preset: str | None = None) -> Self:
        """Change the model or the preset. Fields that had the old default take the new one."""
        other = self.but({"model": model or self.model, "preset": preset or self.preset})
        old, new = _USUAL[self.preset], _USUAL[other.preset]
        return other.but({name: new[name] for name in new if getattr(self, name) == old[name]})

    @property
    def architecture(self) -> NetworkShape:
        return ARCHITECTURES[self.preset]

    @property
    def idle_fields(self) -> tuple[str, ...]:
        """The fields that this kind of model does not use."""
        language = "message_length", "vocabulary", "fixed_length"
        if self.model not in BUILT_IN:
            return "beta", "latents", *language
        return ("beta", "latents") if self.model == "language" else language

    @property
    def title(self) -> str:
        if self.model == "language":
            return f"Language, {self.message_length} of {self.vocabulary} tokens"
        return f"{self.model.upper()}, β = {self.beta:g}" if self.model in BUILT_IN else self.model
