"""Encoding sentences with a Hugging Face model. No code that comes with a model is ever run."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from explorer.core import limits
from explorer.core.errors import ExplorerError, InputError
from explorer.core.jobs import Job, Progress, finish
from explorer.roles.own.sentences import Sentences, as_text, generated, read_sentences
from explorer.roles.settings import SentenceSettings
from explorer.roles.task import Tokens
from explorer.roles.vocabulary import Vectors
from explorer.training.batches import by_equal_length
from explorer.training.device import choose_device, load_torch

_BATCH = 32
_POOLS: dict[str, Any] = {  # from (B, T, width), which holds no padding
    "mean": lambda states: states.mean(1),
    "first": lambda states: states[:, 0],
    "last": lambda states: states[:, -1],
    "max": lambda states: states.amax(1),
}


def encode_sentences(
    source: Sentences | Path | None, settings: SentenceSettings
) -> Job[tuple[Sentences, Vectors, dict[str, Vectors], Vectors]]:
    """The sentences, their encodings, those of each layer, and those of an untrained twin."""
    sentences = read_sentences(source) if isinstance(source, Path) else source or generated()
    yield from load_torch()
    import torch

    device = choose_device(settings.device)
    yield Progress(f"Loading {settings.model}", device=device.type.upper())
    tokenizer, model = _load(settings.model, download=True)
    sequences = sentences.sequences
    count, width = finish(_run(tokenizer, model, sequences[:1], settings, None)).shape[::2]
    if not -count <= settings.layer < count:
        raise InputError(f"{settings.model} has layers 0 to {count - 1}, and no {settings.layer}")
    layer = settings.layer % count
    kept = list(range(count)) if settings.every_layer else [layer]
    limits.ARRAY_BYTES.check(4 * width * len(sequences) * (len(kept) + 2))
    layers = yield from _run(tokenizer, model.to(device), sequences, settings, kept, 0.0)
    torch.manual_seed(0)
    twin = type(model)(model.config).eval().to(device)
    (untrained,) = yield from _run(tokenizer, twin, sequences, settings, [layer], 0.5)
    every = dict(zip(map(str, kept), layers, strict=True))
    return sentences, every[str(layer)], every if len(every) > 1 else {}, untrained


class LazyEncoder:
    """Encodes further sentences, from this computer's copy of the model alone."""

    def __init__(self, settings: SentenceSettings) -> None:
        self._settings = settings

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return _load(self._settings.model, download=False)

    def __call__(self, sequences: Sequence[Tokens]) -> Vectors:
        job = _run(*self._loaded, sequences, self._settings, [self._settings.layer])
        vectors: Vectors = finish(job)[0]
        return vectors


def _load(name: str, *, download: bool) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError as error:
        raise ExplorerError(
            "Hugging Face models need their package: pip install transformers"
        ) from error
    folder = Path(name.strip()).expanduser()
    local = bool(name.strip()) and folder.is_dir()
    if local and not (folder / "config.json").is_file():
        raise InputError(f"{folder}: this folder holds no model, since it has no config.json")
    if not local and not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name.strip()):
        raise InputError(f"“{name}” is neither a folder on this computer nor a model's name")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    place = str(folder) if local else name.strip()
    how = {"trust_remote_code": False, "local_files_only": not download}
    try:
        model = transformers.AutoModel.from_pretrained(place, **how)
        tokenizer = transformers.AutoTokenizer.from_pretrained(place, **how)
    except Exception as error:  # the hub, its HTTP client and the loaders share no base class
        advice = "" if local else " Check its name and the connection, or choose a local folder."
        cause = str(error).strip().split("\n")[0][:240]
        verb = "loaded" if local or isinstance(error, ValueError) else "reached"
        raise InputError(f"The model {name} cannot be {verb}.{advice} ({cause})") from error
    return tokenizer, model.float().eval()


def _run(
    tokenizer: Any,
    model: Any,
    sequences: Sequence[Tokens],
    settings: SentenceSettings,
    layers: list[int] | None,
    done: float = 0,
) -> Job[Vectors]:
    """(layers, N, width). Each batch has sentences of one length, so none is padded."""
    import torch

    most = min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 4096))
    ids = tokenizer(list(map(as_text, sequences)), truncation=True, max_length=most)["input_ids"]
    batches = by_equal_length(np.array(list(map(len, ids))))(_BATCH, np.random.default_rng(0))
    encoder = model.get_encoder() if getattr(model.config, "is_encoder_decoder", False) else model
    result = np.empty(0, np.float32)
    for index, rows in enumerate(batches):
        what = "Encoding with an untrained twin" if done else "Encoding the sentences"
        yield Progress(what, done + index / len(batches) / 2)
        batch = torch.tensor([ids[row] for row in rows], device=model.device)
        with torch.no_grad():
            states = encoder(input_ids=batch, output_hidden_states=True).hidden_states
            pooled = [_POOLS[settings.pooling](states[i]) for i in layers or range(len(states))]
        if not index:
            result = np.empty((len(pooled), len(ids), pooled[0].shape[1]), np.float32)
        result[:, rows] = torch.stack(pooled).cpu().numpy()
    return result
