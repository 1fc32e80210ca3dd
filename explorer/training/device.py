"""Loading torch when it is first needed, and choosing where it computes."""

import sys
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress
from explorer.training.settings import Device

if TYPE_CHECKING:
    import torch

_importing = threading.Lock()


def load_torch() -> Job[None]:
    """Import torch, saying so first. A job begins with this, then imports what needs torch."""
    if "torch" not in sys.modules or _importing.locked():
        yield Progress("Loading PyTorch")
    with _importing:
        if "torch" not in sys.modules:  # a script that imported it keeps its own thread count
            import torch

            # Sharing a tiny decode among cores costs more than it saves, most of all on busy ones.
            torch.set_num_threads(1)


def choose_device(wanted: Device) -> "torch.device":
    import torch

    present: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
        "cpu": lambda: True,
    }
    if wanted == "auto":
        return torch.device(next(name for name, found in present.items() if found()))
    if not present[wanted]():
        raise InputError(
            f"PyTorch finds no {wanted.upper()} device on this computer. Choose auto or cpu."
        )
    return torch.device(wanted)
