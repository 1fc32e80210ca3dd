"""A vision model of transformers, which prepares images as its own configuration says."""

from typing import Any

import numpy as np
import torch
from torch import nn

from explorer.core.errors import InputError
from explorer.models.images import pictures
from explorer.models.model import Array
from explorer.models.torch_model import Batch, TorchModel


class VisionModel(TorchModel):
    def __init__(self, module: nn.Module, name: str, processor: Any, private: bool = False) -> None:
        super().__init__(module, name)
        self.kind, self._processor, self._private = "vision", processor, private
        config = getattr(module, "config", None)
        self._channels = getattr(config, "num_channels", 3)
        if isinstance(patch := getattr(config, "patch_size", None), int):
            self.patch_size = patch
        if self._pretrained:
            self._describe_pretrained()
        if processor is not None:
            self.example = np.full((1, 224, 224, self._channels), 128, np.uint8)
        else:
            size = np.broadcast_to(getattr(config, "image_size", 224), 2)
            self.example = np.zeros((1, self._channels, *size), np.float32)
        if private and processor is None:
            self.can = tuple(each for each in self.can if each != "images")
        self._run_example()

    def pixels(self, images: Any, resize: bool = True) -> Array:
        if "images" not in self.can:
            raise InputError(
                f"{self.name} has no preprocessor_config.json, so nothing says how its images are "
                "prepared. Save the image processor into the same folder, with save_pretrained"
            )
        if self._processor is None:  # a script's own module, which gets what a plain one does
            return super().pixels(images)
        cropped = {"do_center_crop": False} if getattr(self._processor, "crop_size", None) else {}
        prepared = self._processor(
            pictures(images, self._channels),
            input_data_format="channels_last",
            return_tensors="pt",
            **({} if resize else {"do_resize": False, **cropped}),
        )
        pixels: Array = prepared["pixel_values"].numpy()
        return pixels

    def _batch(self, inputs: Any) -> Batch:
        batch = super()._batch(inputs)
        if "interpolate_pos_encoding" in self._keywords and batch.arguments:
            usual = getattr(self._module.config, "image_size", 0)
            if (np.array(batch.arguments[0].shape[-2:]) != usual).any():
                batch.keywords["interpolate_pos_encoding"] = True
        if "noise" in self._keywords and batch.arguments:  # by which MAE would shuffle its patches
            pixels = batch.arguments[0]
            count = pixels[0, 0].numel() // self._module.config.patch_size**2
            batch.keywords["noise"] = torch.arange(count).to(pixels.device).expand(len(pixels), -1)
        return batch
