"""The user's model, opened once and shared by every subject.

| File | Holds |
|---|---|
| `model` | The `Model` protocol, which is all that a subject knows, and its results |
| `source` | Where a model is and how to open it, as the data that a project saves |
| `opening` | Turning a source into a model, and keeping the models of a process loaded |
| `hub`, `pretrained` | Downloading from Hugging Face, and loading a folder or refusing it |
| `user_code`, `onnx_graph`, `onnx_shapes` | `file.py:callable`, and an ONNX file as a graph |
| `torch_model`, `wrapping` | Running any torch module; `text` and `vision` add their inputs |
| `structure`, `twin` | A module's blocks, and its untrained twin |
| `tracing`, `recorder`, `tape`, `operators` | Recording its operators, to draw and to run again |
| `grouping` | Nesting those operators by their modules |
| `hooks`, `shortcuts` | Capturing and patching states, and skipping what a patch makes needless |
| `inspection`, `document` | What the Model workspace shows, and what a project saves of it |
| `tokenizer`, `sentence_head`, `images` | What comes before and after the network |
| `image_codes` | One vector for each image at each layer |
| `examples` | The small pretrained models that the window offers |

Only `model`, `source`, `opening`, `hub`, `images`, `image_codes`, `inspection`, `document` and
`examples` load no torch.
"""

from explorer.core.registry import Registry

# The last kind that accepts a location opens it, so a folder comes before a name like its own.
_KINDS = (
    ("Hugging Face name", "is_name", "pretrained:load"),
    ("Python callable", "is_callable", "user_code:load"),
    ("ONNX file", "is_onnx", "onnx_graph:OnnxModel"),
    ("Hugging Face folder", "is_folder", "pretrained:load"),
)


def register(registry: Registry) -> None:
    for name, accepts, load in _KINDS:
        registry.add_model_kind(
            name, accepts=f"{__name__}.source:{accepts}", load=f"{__name__}.{load}"
        )
