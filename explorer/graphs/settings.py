"""The settings of a model's trace, and of the influence of a text's tokens."""

from pydantic import Field

from explorer.core.settings import FieldError, Record, Settings
from explorer.graphs.influence import InfluenceSettings
from explorer.models.source import Source

EXAMPLE_TEXT = "The keys to the old cabinet in the hall are on the"


class TraceSettings(Settings):
    batch: int = Field(
        default=0,
        ge=0,
        le=65_536,
        description="How many inputs. 0 keeps the example's, or takes 8 for a training step on "
        "text or images.",
    )
    length: int = Field(
        default=0, ge=0, le=1_048_576, description="Tokens in each text. 0 takes up to 128."
    )
    backward: bool = Field(
        default=False, title="With the backward pass", description="Trace a whole training step."
    )
    timed: bool = Field(
        default=False,
        title="Time the operators",
        description="Run the model, and take each operator's time on its device as its cost.",
    )
    input_shape: str = Field(
        default="",
        description="Such as 8,3,224,224. Not needed if the callable also returns example inputs.",
    )
    keywords: str = Field(
        default="",
        description='Keyword inputs as JSON, such as {"labels": "$input"}. A list is a tensor.',
    )
    loss: str = Field(
        default="",
        description="Your own loss as file.py:function, called with the model and its inputs.",
    )
    dimensions: str = Field(
        default="", description="Open dimensions of an ONNX file, such as height=224, width=224."
    )

    @property
    def sizes(self) -> dict[str, int]:
        """The sizes that are given for open dimensions, by name."""
        sizes = {k: it for k, it in (("batch", self.batch), ("length", self.length)) if it}
        for part in filter(str.strip, self.dimensions.split(",")):
            name, _, size = map(str.strip, part.rpartition("="))
            if not (name and size.isdecimal() and 0 < float(size) < 2**31):
                raise FieldError("dimensions: write them like height=224, width=224")
            sizes[name] = int(size)
        return sizes


class Origin(Record):
    """Where a model's graph came from."""

    source: Source
    settings: TraceSettings = TraceSettings()


class AttentionSettings(InfluenceSettings):
    top_k: int = Field(
        default=4, ge=1, title="Top K", description="How many tokens each node attends to."
    )


class TokenSettings(AttentionSettings):
    position: int = Field(
        default=-1, description="The token whose output is explained. -1 is the last."
    )
