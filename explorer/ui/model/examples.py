"""The start page's cards for the example models."""

from typing import NamedTuple

from explorer.models.examples import CAUSAL, ENCODER_DECODER, TEXT_ENCODER, VISION, ExampleModel


class ModelCard(NamedTuple):
    model: ExampleModel
    title: str
    summary: str


EXAMPLES = {
    "causal-model": ModelCard(CAUSAL, "A language model", "distilgpt2 continues a text."),
    "encoder-decoder-model": ModelCard(
        ENCODER_DECODER, "An encoder-decoder", "t5-small translates and answers."
    ),
    "text-encoder-model": ModelCard(TEXT_ENCODER, "A text encoder", "MiniLM embeds sentences."),
    "vision-model": ModelCard(VISION, "A vision model", "DINOv2 embeds patches."),
}
