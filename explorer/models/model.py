"""What every kind of model offers, and what it returns. Subjects know nothing else of a model."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from explorer.core.dag import Drawing
from explorer.core.errors import InputError
from explorer.core.settings import Record

if TYPE_CHECKING:
    import torch

Array = NDArray[Any]
TokenRows = Sequence[Sequence[int]]
"""Rows of token ids."""
Patches = Mapping[str, ArrayLike | Callable[[Array], ArrayLike]]
Ability = Literal[
    "run", "text", "images", "generate", "attention", "hidden_states", "embed", "twin", "graph"
]


class Token(NamedTuple):
    text: str
    id: int
    start: int
    end: int
    """`typed[start:end]` is what the token stands for. It is empty for one the tokenizer added."""


class ModuleInfo(Record):
    """One module of a model's tree."""

    path: str
    type: str
    parameters: int
    """Of the module and all that it holds."""
    shape: tuple[int, ...] | None = None
    """Of its state, or None if it did not run."""


@dataclass(frozen=True, repr=False, eq=False)
class Run:
    """What a model computed on a batch. Arrays over tokens are padded on the right."""

    output: Any
    """Logits, an encoder's last states, or what a plain module returns, as numpy."""
    states: dict[str, Array]
    """The output of each captured module, by its path."""
    mask: NDArray[np.bool_] | None = None
    """For texts, N × tokens: true at a token, and false at padding."""
    embedding: Array | None = None
    """N × width, from the pooling that the model itself defines, if it does."""

    def _shapes(self) -> dict[str, Any]:
        arrays = {"output": self.output, "embedding": self.embedding, **self.states}
        return {
            name: getattr(it, "shape", type(it).__name__)
            for name, it in arrays.items()
            if it is not None
        }

    def __repr__(self) -> str:
        return f"Run({', '.join(f'{name}: {shape}' for name, shape in self._shapes().items())})"

    def _repr_html_(self) -> str:
        return _html_table(self._shapes())


class Scores(NamedTuple):
    log_probability: Array
    """For each text, that of its whole output."""
    likeliest: NDArray[np.bool_]
    """For each text, whether every token of its output is the model's first choice."""


class Written(NamedTuple):
    text: str
    ids: tuple[int, ...]


class Prompts(Protocol):
    """Runs many prompts that begin alike, and skips the work that they share.

    A prompt is a row of token ids, and the rows of one call are equally long. States and patches
    are N × tokens × width, and leave out the first `start` tokens.
    """

    start: int

    def states(self, rows: TokenRows, layers: Sequence[str]) -> dict[str, Array]:
        """Capture these states, and run no further."""

    def write(self, rows: TokenRows, patch: Mapping[str, Array], tokens: int) -> list[Written]:
        """Continue each prompt as `Model.generate` does."""

    def would_write(
        self, rows: TokenRows, patch: Mapping[str, Array], outputs: TokenRows, tokens: int
    ) -> list[bool]:
        """Tell for each prompt whether `write` gives that output, in one pass if possible."""

    def score_each(
        self, row: Sequence[int], output: Sequence[int], patches: Mapping[str, Array]
    ) -> Iterator[Array]:
        """Layer by layer, yield how much each of N states raises the output's log-probability."""


class Borrowed(NamedTuple):
    """`module(*arguments, **keywords)` runs the model on the inputs that were given."""

    module: "torch.nn.Module"
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


@runtime_checkable
class Model(Protocol):
    """An open model. What is not in its `can` is refused with an `InputError`.

    A layer has one name everywhere, which is its module's path. Its state is the first tensor
    that the module returns, from its first call if it has several in one pass.
    """

    name: str
    kind: str
    """One of "causal", "encoder-decoder", "text encoder", "vision", "module" and "graph"."""
    can: tuple[Ability, ...]
    layers: list[str]
    """The module paths of its blocks, in the order in which they run."""
    parameters: int
    labels: Sequence[str] = ()
    """A classifier's names for its logits."""
    device: str = "cpu"
    patch_size: int = 1
    """The side of a vision transformer's patches. It ignores pixels beyond the last whole one."""
    example: Any = None
    """Inputs that it can run on, if any are known."""

    def run(
        self, inputs: Any, capture: str | Iterable[str] = (), patch: Patches | None = None
    ) -> Run:
        """Run a batch of strings, images or tensors, and keep the states named in `capture`.

        `patch` replaces a module's state with an array, or with what a function makes of the
        state, and the model runs on from there. If the output then follows the patch, the model
        uses what that state holds. This is activation patching (https://arxiv.org/abs/2202.05262).
        """
        raise self._cannot("be run")

    def generate(
        self, inputs: Sequence[str], patch: Patches | None = None, tokens: int = 20
    ) -> list[str]:
        """Continue each text greedily for at most `tokens` tokens, and return only the new text.

        An array in `patch` replaces the states of the prompt. A function is called at each step
        with the states of the whole sequence so far.
        """
        raise self._cannot("generate text")

    def score(
        self, inputs: Sequence[str], outputs: Sequence[str], patch: Patches | None = None
    ) -> Scores:
        """Measure in one pass how likely each output is after its input. Patches are as above."""
        raise self._cannot("generate text")

    def prompts(self, prefix: Sequence[int] = ()) -> Prompts:
        """Prepare for many prompts that all begin with these token ids."""
        raise self._cannot("read text")

    def encoder_output(self) -> str:
        """Return the path of an encoder-decoder's encoder, and otherwise that of the last block."""
        return self.layers[-1]

    def tokens(self, text: str) -> list[Token]:
        """Split a text into the tokens that `run` gives states for."""
        raise self._cannot("read text")

    def decode(self, ids: Iterable[int]) -> list[str]:
        """Return the text of each token of the vocabulary that `ids` names."""
        raise self._cannot("read text")

    def pixels(self, images: Any, resize: bool = True) -> Array:
        """Prepare images as the model takes them, N × channels × height × width, for `run`.

        Without `resize` they are only normalised, and keep their own size.
        """
        raise self._cannot("read images")

    def attention(self, inputs: Any) -> dict[str, Array]:
        """Return each layer's self-attention, as N × heads × queries × keys."""
        raise self._cannot("show its attention")

    def hidden_states(self, inputs: Any) -> Run:
        """Run only the encoder, and return its states as transformers numbers them: "0", "1", ….

        The first is that of the embeddings, and the last may have passed a final norm.
        """
        raise self._cannot("number its hidden states")

    def modules(self, inputs: Any = None) -> list[ModuleInfo]:
        """List every module, parents first, with its state's shape on these or example inputs."""
        return []

    def graph(self, inputs: Any = None, backward: bool = False) -> Drawing:
        """Trace the operators that run on these or example inputs, or those of a training step."""
        raise self._cannot("be drawn")

    def untrained(self, seed: int = 0) -> AbstractContextManager["Model"]:
        """Lend the same architecture with new random weights, as a control, in a `with` block.

        The model itself leaves the device meanwhile, so the two never need room together.
        """
        raise self._cannot("make an untrained twin")

    def borrow(self, inputs: Any = None) -> AbstractContextManager[Borrowed]:
        """Lend the torch module in a `with` block, with these or example inputs prepared for it."""
        raise self._cannot("lend a torch module")

    def checksum(self) -> str:
        """Hash the weights, to tell whether they are those of an earlier opening."""
        return ""

    def _cannot(self, do: str) -> InputError:
        return InputError(
            f"{self.name} cannot {do}, since it is opened as a model of the kind “{self.kind}”"
        )

    def __repr__(self) -> str:
        return (
            f"<{self.name}: {self.kind}, {len(self.layers)} layers, {self.parameters:,} parameters>"
        )

    def _repr_html_(self) -> str:
        facts = {"kind": self.kind, "parameters": f"{self.parameters:,}"}
        lists = {"can": ", ".join(self.can), "layers": ", ".join(self.layers)}
        return _html_table({"model": self.name, **facts, **lists})


def _html_table(rows: Mapping[str, object]) -> str:
    cells = (f"<tr><th>{escape(k)}</th><td>{escape(str(v))}</td></tr>" for k, v in rows.items())
    return f"<table>{''.join(cells)}</table>"


def input_layers(kind: str, layers: Sequence[str]) -> list[str]:
    """Return the blocks that read the input, which in an encoder-decoder are the encoder's."""
    return [it for it in layers if kind != "encoder-decoder" or "decoder" not in it]


def short_names(layers: Sequence[str]) -> tuple[str, ...]:
    """Keep the numbers of each path, as "2.1" of "stages.2.layers.1", if they tell them apart."""
    numbers = (filter(str.isdecimal, re.split("[._]", it)) for it in layers)
    short = tuple(".".join(its) or it[-12:] for it, its in zip(layers, numbers, strict=True))
    return short if len(set(short)) == len(short) else tuple(layers)
