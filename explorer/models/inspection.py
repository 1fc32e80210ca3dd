"""Looking inside a model on one input: what it is, what it outputs, and one layer's states."""

import io
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from explorer.core.errors import InputError, refusing
from explorer.core.jobs import Job, Progress
from explorer.core.settings import Record
from explorer.models.images import Picture, example_photographs, picture
from explorer.models.model import Array, Model, ModuleInfo, input_layers
from explorer.models.source import Source

Given = str | bytes | None
"""A text, the bytes of an image file, or None for an example."""

_LIKELIEST, _GENERATED = 6, 20
_MOST_NUMBERS = 2_000_000  # of one state that are kept to be shown
_MOST_EXTRA_TOKENS = 8  # before an image's patches: a class token, and registers


class Description(Record):
    """What the window knows of a model without loading it."""

    kind: str
    can: tuple[str, ...]
    layers: tuple[str, ...]
    parameters: int
    device: str
    modules: tuple[ModuleInfo, ...]
    weights: str = ""
    """Their checksum, for a model that code builds from files that nobody else knows of."""

    def identity(self, source: Source) -> str:
        """Return a text that changes whenever the model's results may."""
        return f"{source.identity} {self.weights}"

    @property
    def input_layers(self) -> list[str]:
        return input_layers(self.kind, self.layers)

    def block_of(self, path: str) -> str:
        """Return the one of `input_layers` that holds a module, or else the last."""
        holding = (it for it in self.input_layers if f"{path}.".startswith(f"{it}."))
        return next(holding, "".join(self.input_layers[-1:]))


class Output(Record):
    shape: tuple[int, ...]
    shapes: Mapping[str, tuple[int, ...]]
    """Of each module's state on this input."""
    generated: str | None = None
    likeliest: tuple[tuple[str, float], ...] = ()
    """The likeliest classes or next tokens, with their probabilities."""
    account: str = ""
    """What the output is, where the above do not say it."""
    vector: tuple[float, ...] = ()


class States(NamedTuple):
    shape: tuple[int, ...]
    """As the module returned it."""
    names: tuple[str, ...]
    """Of the rows that are not patches, which come first."""
    values: Array
    """A row for each token or patch. Of a very large state, only the first channels are kept."""
    lengths: Array
    """The length of each whole row."""
    colours: Picture | None = None
    """Rows × columns × 3: the first three principal components of the patches."""
    seen: Picture | None = None
    """The image as the model's own preparation has resized and cropped it."""

    def similarities(self, rows: int | slice) -> Array:
        """Return the cosines between these rows and every row."""
        norms = np.sqrt(np.einsum("ij,ij->i", self.values, self.values)) + 1e-12
        cosines: Array = self.values[rows] @ self.values.T / norms / norms[rows, None]
        return cosines


def describe(model: Model, with_weights: bool) -> Job[Description]:
    yield Progress("Listing the layers")
    return Description(
        kind=model.kind,
        can=model.can,
        layers=tuple(model.layers),
        parameters=model.parameters,
        device=model.device,
        modules=tuple(model.modules()),
        weights=model.checksum() if with_weights else "",
    )


def output_of(model: Model, given: Given) -> Job[Output]:
    yield Progress(f"Running {model.name}")
    inputs = _inputs(model, given)
    run = model.run(inputs)
    output = next(arrays_in(run.output), np.zeros(0))
    found: dict[str, Any] = {"shape": output.shape}
    found["shapes"] = {it.path: it.shape for it in model.modules(inputs) if it.shape is not None}
    if "generate" in model.can:
        ids, chances = _likeliest(output[0, -1])
        found["likeliest"] = tuple(zip(model.decode(ids), chances, strict=True))
        yield Progress("Generating")
        try:
            found["generated"] = model.generate(inputs, tokens=_GENERATED)[0]
        except InputError as error:  # the text fits, but leaves no room to go on
            found["account"] = f"Nothing was generated: {error}."
    elif len(model.labels) > 1 and output.ndim == 2:
        ids, chances = _likeliest(output[0])
        found["likeliest"] = tuple(zip((model.labels[it] for it in ids), chances, strict=True))
    elif model.labels and output.ndim == 3 and isinstance(given, str):
        tagged = zip(model.tokens(given), output[0].argmax(1), strict=True)
        found["account"] = "\n".join(f"{it.text}: {model.labels[at]}" for it, at in tagged)
    elif run.embedding is not None:
        found |= _as_vector("The model's own embedding", run.embedding[0])
    else:
        found |= _as_vector("The output", output[0] if output.shape[:1] == (1,) else output)
    return Output(**found)


def states_of(model: Model, given: Given, layer: str) -> Job[States]:
    yield Progress(f"Running {model.name}")
    inputs = _inputs(model, given)
    whole = model.run(inputs, capture=layer).states[layer]
    state = np.nan_to_num(np.atleast_2d(whole)[0].astype(np.float32))
    if isinstance(given, str):
        names = [token.text for token in model.tokens(given)]
        if state.ndim > 1 and len(state) == len(names):
            return _states(whole.shape, names, state)
        if state.ndim > 1 and len(state) == 1 and model.kind == "encoder-decoder":
            return _states(whole.shape, ["first output token"], state)
    elif getattr(inputs, "ndim", 0) == 4 and (patches := _patches(state, inputs.shape[2:])):
        rows, grid = patches
        extra = [f"token {at}" for at in range(len(rows) - math.prod(grid))]
        colours = _principal_colours(rows[len(extra) :]).reshape(*grid, 3)
        states = _states(whole.shape, extra, rows)
        return states._replace(colours=colours, seen=_as_seen(model, np.asarray(inputs[0])))
    if state.ndim == 1 or state.size == len(state):
        return _states(whole.shape, ["all"], state.reshape(1, -1))
    return _states(whole.shape, [str(at) for at in range(len(state))], state)


def _inputs(model: Model, given: Given) -> Any:
    if isinstance(given, str):
        return [given]
    if given is None and model.kind != "vision":
        if model.example is None:
            raise InputError(
                f"{model.name} came without example inputs. Drop an image here, return inputs "
                "with the module, or open it with an input shape (under More settings)"
            )
        return model.example
    with refusing("not an image, or a damaged one"):
        image = picture(Image.open(io.BytesIO(given) if given else example_photographs()[0]))
    shape: tuple[int, ...] = getattr(model.example, "shape", ())
    if model.kind == "vision" or not shape:
        return model.pixels([image])
    if len(shape) != 4:
        return model.example
    return model.pixels([Image.fromarray(picture(image, 3)).resize((shape[3], shape[2]))])


def arrays_in(output: Any) -> Iterator[Array]:
    """Yield the arrays of an output, which may be a tuple or a dict of them."""
    if isinstance(output, np.ndarray):
        yield output
    elif isinstance(output, Mapping | tuple | list):
        for part in output.values() if isinstance(output, Mapping) else output:
            yield from arrays_in(part)


def _likeliest(logits: Array) -> tuple[list[int], list[float]]:
    if not np.isfinite(logits.max()):
        raise InputError("the model's output is not finite. Try opening it in float32")
    chances = np.exp(logits.astype(np.float64) - logits.max())
    best = np.argsort(-chances, kind="stable")[:_LIKELIEST]
    return best.tolist(), (chances[best] / chances.sum()).tolist()


def _as_vector(name: str, array: Array) -> dict[str, Any]:
    first = np.nan_to_num(np.atleast_1d(array)[(0,) * (array.ndim - 1)].astype(np.float64))
    size = " × ".join(map(str, array.shape)) or "1"
    if array.size <= _LIKELIEST * 2:
        return {"account": f"{name}: {', '.join(f'{it:.4g}' for it in array.flat)}"}
    more = "Their first row:" if array.ndim > 1 else f"Its length is {np.linalg.norm(first):.4g}."
    return {"account": f"{name} has {size} numbers. {more}", "vector": first[:4096].tolist()}


def _states(shape: tuple[int, ...], names: list[str], state: Array) -> States:
    rows = state.reshape(len(state), -1)
    kept = np.ascontiguousarray(rows[:, : max(1, _MOST_NUMBERS // len(rows))])
    return States(shape, tuple(names), kept, np.linalg.norm(rows, axis=1))


def _patches(state: Array, size: tuple[int, int]) -> tuple[Array, tuple[int, int]] | None:
    """Lay a state out as a row for each patch, after any other tokens, and give their grid."""
    if state.ndim == 3:  # a feature map, whose two sides have the image's proportions
        first, middle, last = state.shape
        ratio = size[0] / size[1]
        if abs(first - middle * ratio) >= abs(middle - last * ratio):
            state = state.transpose(1, 2, 0)
        grid = state.shape[0], state.shape[1]
        return (state.reshape(-1, state.shape[2]), grid) if math.prod(grid) > 1 else None
    for patch in range(1, min(size) // 2 + 1) if state.ndim == 2 else ():
        grid = size[0] // patch, size[1] // patch
        if 0 <= len(state) - math.prod(grid) <= _MOST_EXTRA_TOKENS:
            return state, grid
    return None


def _principal_colours(rows: Array) -> Picture:
    centred = rows - rows.mean(0)
    sample = centred[np.random.default_rng(0).permutation(len(rows))[:512]]
    axes = np.linalg.svd(sample, full_matrices=False)[2][:3]
    scores = np.zeros((len(rows), 3))
    scores[:, : len(axes)] = centred @ axes.T
    scores *= np.where((scores**3).sum(0) < 0, -1, 1)  # an axis has no sign of its own
    low, high = np.percentile(scores, (2, 98), axis=0)
    colours: Picture = (255 * ((scores - low) / (high - low + 1e-12)).clip(0, 1)).astype(np.uint8)
    return colours


def _as_seen(model: Model, pixels: Array) -> Picture:
    """Undo the normalising, which is known from what it makes of black and of white."""
    if len(pixels) not in (1, 3):
        return np.zeros((*pixels.shape[1:], 3), np.uint8)
    extremes = [np.full((32, 32, len(pixels)), it, np.uint8) for it in (0, 255)]
    black, white = model.pixels(extremes)[:, :, :1, :1]
    shares = ((pixels - black) / (white - black + 1e-12)).clip(0, 1)
    return picture((255 * shares).round().astype(np.uint8).transpose(1, 2, 0), 3)
