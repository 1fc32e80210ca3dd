"""What scripts and plugins import. Importing it loads neither Qt nor torch."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from explorer.core.errors import InputError
from explorer.core.formats import read_file, write_file
from explorer.core.jobs import Job, Progress, finish
from explorer.core.plugins import API_VERSION
from explorer.core.registry import Registry
from explorer.graphs.dag import Dag, Drawing, Node
from explorer.roles.own import study
from explorer.roles.schemes.features import word_features

if TYPE_CHECKING:
    import torch

__all__ = [
    "API_VERSION",
    "Dag",
    "InputError",
    "Job",
    "Node",
    "Progress",
    "Registry",
    "RoleStudy",
    "finish",
    "read_graph",
    "trace",
    "word_features",
    "write_graph",
]


def read_graph(path: str | PathLike[str]) -> Dag:
    """The graph in a file of any known format."""
    drawing: Drawing = finish(read_file(Path(path), "graphs"))
    return drawing.dag


def write_graph(dag: Dag, path: str | PathLike[str]) -> None:
    """Save a graph in the format that the file's name asks for."""
    finish(write_file(Drawing(dag, name=Path(path).stem), Path(path), "graphs"))


def trace(module: "torch.nn.Module", *inputs: object, backward: bool = False) -> Dag:
    """The operators that `module(*inputs)` runs, each with its bytes and a count of operations.

    With `backward`, those of a whole training step. The module is left as it was.
    """
    from explorer.graphs import tracing

    return tracing.trace(module, inputs, backward=backward)


class RoleStudy(study.RoleStudy):
    __doc__ = study.RoleStudy.__doc__

    def show(self) -> None:
        """Open the window on this model, with its functions, and return when it is closed."""
        from explorer.ui.shell.application import show

        show("roles", self._document.pair)
