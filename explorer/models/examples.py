"""A small pretrained model of each kind, which the window offers when the user has opened none."""

from typing import NamedTuple


class ExampleModel(NamedTuple):
    location: str
    megabytes: int
    """The size of its download."""

    @property
    def name(self) -> str:
        return self.location.rpartition("/")[2]


CAUSAL = ExampleModel("distilbert/distilgpt2", 356)
ENCODER_DECODER = ExampleModel("google-t5/t5-small", 244)
TEXT_ENCODER = ExampleModel("sentence-transformers/all-MiniLM-L6-v2", 92)
VISION = ExampleModel("facebook/dinov2-small", 88)
