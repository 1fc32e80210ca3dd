"""Loading a Hugging Face folder rightly, or refusing it. Code that comes with a model never runs.

transformers is lenient: it makes up the weights that it cannot match and an empty tokenizer where
there is none. Either would give confident results about nothing, so both are checked here.
"""

import re
from pathlib import Path
from typing import Any

import torch
import transformers

from explorer.core.errors import InputError, about, refusing
from explorer.core.text import counted, read_json
from explorer.models import hub
from explorer.models.model import Model
from explorer.models.sentence_head import read_head
from explorer.models.source import HUB, Source
from explorer.models.structure import quiet_transformers
from explorer.models.text import TextModel
from explorer.models.vision import VisionModel
from explorer.training.device import advice_on_memory, choose_device, own_torch_state

_LOCAL = {"local_files_only": True, "trust_remote_code": False}
_PRETRAINING = re.compile(r"For(MaskedLM|PreTraining|MaskedImageModeling)$|XLNetLMHead|XLMWithLM")
_WRAPPERS = {r"_orig_mod\.": "", r"^module\.": ""}  # of torch.compile, and of DataParallel


def load(source: Source) -> Model:
    folder = hub.cached_folder(source) if source.kind == HUB else Path(source.location)
    if folder is None:
        raise InputError(f"{source.location} is not on this computer. Open it again to download it")
    device = choose_device(source.device)
    with about(source.location), quiet_transformers(), own_torch_state(seed=0):
        config, kind = _configuration(folder, source.tower)
        reads_text = kind.main_input_name == "input_ids"
        preprocessor = _tokenizer(folder) if reads_text else _processor(folder)
        with refusing("its weights cannot be loaded"), advice_on_memory(device):
            module = _module(folder, config, kind, getattr(torch, source.precision, "auto"))
            module.to(device).eval()
        if reads_text:
            return TextModel(module, source.name, preprocessor, read_head(folder), private=True)
        return VisionModel(module, source.name, preprocessor, private=True)


def _configuration(folder: Path, tower: str) -> tuple[Any, Any]:
    """Return the configuration, and the class that the weights were saved from."""
    if not (folder / "config.json").is_file():
        folder.stat()
        raise InputError("this folder holds no model, since it has no config.json")
    with refusing("its config.json cannot be read"):
        written = read_json(folder / "config.json")
        if "pretrained_cfg" in written:
            raise InputError(
                "this is a model of the timm library. Write a function that returns "
                "timm.create_model(…), and open it as file.py:function"
            )
        if written.get("model_type") not in transformers.CONFIG_MAPPING:
            raise InputError(
                "it needs code that comes with the model, and such code is never run"
                if "auto_map" in written
                else f"transformers knows no model of the type {written.get('model_type')!r}"
            )
        config = transformers.AutoConfig.from_pretrained(folder, **_LOCAL)
        kind = _class_of(config)
        if hasattr(kind, "get_text_features") and hasattr(kind, "get_image_features"):
            config, kind = _tower(config, kind, tower)
    # These may name a kernel on the hub, which is code.
    config._attn_implementation = config._experts_implementation = None
    if config.model_type == "vit_mae":  # which would otherwise drop most patches at random
        config.mask_ratio = 0.0
    if kind.main_input_name not in ("input_ids", "pixel_values"):
        raise InputError(f"{kind.__name__} reads neither text nor images, but sound or other data")
    if "VisionEncoderDecoder" in kind.__name__:
        raise InputError("a model that writes text about images is not supported")
    return config, kind


def _class_of(config: Any) -> Any:
    for name in config.architectures or ():
        kind = getattr(transformers, name, None)
        if isinstance(kind, type) and issubclass(kind, transformers.PreTrainedModel):
            return kind
    two_parts = transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING
    kinds = (two_parts if type(config) in two_parts else transformers.MODEL_MAPPING)[type(config)]
    return kinds[0] if isinstance(kinds, tuple) else kinds


def _tower(config: Any, kind: Any, tower: str) -> tuple[Any, Any]:
    """Choose one half of a model like CLIP, with its projection where it has one."""
    half, inner = (
        ("Text", config.text_config) if tower == "text" else ("Vision", config.vision_config)
    )
    stem = kind.__name__.removesuffix("Model") + half
    for name in (f"{stem}ModelWithProjection", f"{stem}Model"):
        if hasattr(transformers, name):
            inner.projection_dim = getattr(config, "projection_dim", None)
            return inner, getattr(transformers, name)
    raise InputError(f"{kind.__name__} needs text and images together, which is not supported")


def _module(folder: Path, config: Any, kind: Any, dtype: Any) -> Any:
    for renaming in (None, _WRAPPERS):
        module, found = kind.from_pretrained(
            folder,
            config=config,
            dtype=dtype,
            key_mapping=renaming,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # so that they are listed, and refused below
            **_LOCAL,
        )
        if not any(re.search(it, key) for it in _WRAPPERS for key in found["unexpected_keys"]):
            break
    missing, extra = set(found["missing_keys"]), set(found["unexpected_keys"])
    if misfit := sorted(found["mismatched_keys"]):
        name, saved, wanted = misfit[0]
        raise InputError(
            f"its weights do not fit its config.json: {name} has the shape {tuple(saved)}, "
            f"and should have {tuple(wanted)}"
        )
    numbered = {re.sub(r"\d+", "N", name) for name in module.state_dict()}
    if left := sorted(key for key in extra if re.sub(r"\d+", "N", key) in numbered):
        raise InputError(f"its weights have more layers than its config.json, such as {left[0]}")
    if _PRETRAINING.search(kind.__name__):  # the encoder matters, and not what it was trained with
        prefix = f"{module.base_model_prefix}."
        missing = {key.removeprefix(prefix) for key in missing if key.startswith(prefix)}
        module = module.base_model
    if missing and all(key.startswith("pooler.") for key in missing):
        module.pooler, missing = None, set()  # no state passes through it
    if missing:
        held = f" The file has other names, such as {min(extra)}." if extra else ""
        raise InputError(
            f"its weights do not fit {kind.__name__}: {counted(len(missing), 'tensor')} would be "
            f"random, such as {min(missing)}.{held}"
        )
    return module


def _tokenizer(folder: Path) -> Any:
    absent = InputError(
        "it has no tokenizer, so every word would be unknown to it. "
        "Save the tokenizer into the same folder, with tokenizer.save_pretrained"
    )
    if not any(re.search("token|vocab|piece", file.name) for file in folder.iterdir()):
        raise absent
    with refusing("its tokenizer cannot be loaded"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **_LOCAL)
    if len(tokenizer) <= len(tokenizer.added_tokens_decoder) + 1:  # T5's empty one has a space
        raise absent
    return tokenizer


def _processor(folder: Path) -> Any:
    if not any(folder.glob("*processor_config.json")):
        return None
    with refusing("its image processor cannot be loaded"):
        return transformers.AutoImageProcessor.from_pretrained(folder, **_LOCAL)
