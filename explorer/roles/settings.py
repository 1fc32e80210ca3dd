"""The settings of the target network and of ROLE."""

from pydantic import Field

from explorer.training.settings import Epochs, LearningRate, Seed, TrainingSettings


class NetworkSettings(TrainingSettings):
    epochs: Epochs = 20
    hidden_size: int = Field(default=100, ge=2, le=4096, description="The width of the encoding.")
    embedding_size: int = Field(
        default=32, ge=1, le=4096, description="The width of a word's vector."
    )
    noise: float = Field(
        default=0.2,
        ge=0,
        le=10,
        description="The standard deviation of the noise on the encoding while training. "
        "It teaches the decoder to bear small errors.",
    )
    split_seed: Seed = Field(default=0, description="Decides which sequences are held out.")


class RoleSettings(TrainingSettings):
    epochs: Epochs = 16
    learning_rate: LearningRate = 0.02
    roles: int = Field(default=50, ge=1, le=1024, description="How many roles ROLE may use.")
    role_size: int = Field(default=50, ge=1, le=1024, description="The width of a role's vector.")
    filler_size: int = Field(
        default=14, ge=1, le=1024, description="The width of a filler's vector."
    )
    hidden_size: int = Field(
        default=32, ge=1, le=1024, description="The width of the LSTM that assigns roles."
    )
    penalty: float = Field(
        default=0.008,
        ge=0,
        le=100,
        description="λ: how hard each word is pushed towards a single role.",
    )
    unique_roles: bool = Field(
        default=False, description="Also penalise a role that is used twice in a sequence (R3)."
    )
