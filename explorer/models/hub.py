"""Finding a model on the Hugging Face hub, and downloading only the files that it runs from."""

import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from explorer.core.errors import ExplorerError, InputError
from explorer.core.jobs import Job, Progress
from explorer.models.source import Source, is_part

_CONFIG = "config.json"
_WEIGHTS = [  # the better format first
    re.compile(r"model(-\d+-of-\d+)?\.safetensors"),
    re.compile(r"pytorch_model(-\d+-of-\d+)?\.bin"),
]


class Download(NamedTuple):
    commit: str
    missing: dict[str, int]
    """The bytes of each file that is not on this computer yet."""

    @property
    def size(self) -> int:
        return sum(self.missing.values())


def in_units(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def cached_folder(source: Source) -> Path | None:
    """Return this computer's copy, if it has one with weights. The network is not used."""
    from huggingface_hub import try_to_load_from_cache

    with _explained(source):
        config = try_to_load_from_cache(source.location, _CONFIG, revision=source.revision or None)
    if not isinstance(config, str):
        return None
    folder = Path(config).parent
    return folder if _weights([it.name for it in folder.iterdir()]) else None


def look_up(source: Source) -> Download:
    """Ask the hub what is left to download. If it does not answer, this computer's copy serves."""
    import huggingface_hub as hub

    try:
        with _explained(source):
            info = hub.model_info(source.location, revision=source.revision or None, timeout=15)
            names = _needed(source, [it.rfilename for it in info.siblings])
            missing = {}
            for name in names:
                file = hub.hf_hub_download(source.location, name, revision=info.sha, dry_run=True)
                if file.will_download or not Path(file.local_path).exists():
                    missing[name] = file.file_size if file.will_download else 0
            return Download(info.sha, missing)
    except InputError:
        if folder := cached_folder(source):
            return Download(folder.name, {})
        raise


def download(source: Source, wanted: Download) -> Job[None]:
    """Fetch the missing files into the cache that all Hugging Face libraries share."""
    import huggingface_hub as hub

    received, cancelled = 0, threading.Event()

    class Counter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(disable=True)

        def update(self, n: int = 1) -> None:
            nonlocal received
            received += n
            if cancelled.is_set():
                raise ExplorerError("cancelled")

    def fetch() -> None:
        for name in wanted.missing:
            hub.hf_hub_download(source.location, name, revision=wanted.commit, tqdm_class=Counter)
        if wanted.missing:  # this notes in the cache which commit the plain name stands for
            hub.hf_hub_download(
                source.location, _CONFIG, revision=source.revision or None, tqdm_class=Counter
            )

    with _explained(source), ThreadPoolExecutor(1) as thread:
        fetching = thread.submit(fetch)
        try:
            while wait([fetching], 0.1).not_done:
                share = min(received / max(wanted.size, 1), 1)
                yield Progress(f"Downloading {in_units(wanted.size)}", share)
        finally:
            cancelled.set()
        fetching.result()


def _weights(names: list[str]) -> list[str]:
    return next(filter(None, (list(filter(form.fullmatch, names)) for form in _WEIGHTS)), [])


def _needed(source: Source, names: list[str]) -> list[str]:
    """List the files to fetch. The configuration is last, so a cut download never looks whole."""
    if _CONFIG not in names or not _weights(names):
        lacking = "PyTorch weights" if _CONFIG in names else _CONFIG
        raise InputError(f"{source.location} is no model for transformers: it has no {lacking}")
    needed = []
    for folder in {name.rpartition("/")[0] for name in names}:
        if re.fullmatch(r"(\d+_\w+)?", folder):
            inside = [Path(name).name for name in names if name.rpartition("/")[0] == folder]
            small = [it for it in inside if is_part(it) and not it.endswith((".bin", "tensors"))]
            needed += [f"{folder}/{it}".lstrip("/") for it in (*small, *_weights(inside))]
    return sorted(needed, key=lambda name: (name == _CONFIG, name))


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    from huggingface_hub import errors

    name = source.location
    causes = {
        errors.GatedRepoError: f"{name} is gated. Accept its terms on huggingface.co, and sign in "
        "with “hf auth login”",
        errors.RevisionNotFoundError: f"{name} has no revision {source.revision}",
        errors.RepositoryNotFoundError: f"There is no folder {name}, and the hub has no such model "
        "or keeps it private. Check the name, or sign in with “hf auth login”",
    }
    try:
        yield
    except ExplorerError:
        raise
    except Exception as error:  # the hub and its HTTP client share no base class
        if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
            raise  # such as a full disk
        for kind, cause in causes.items():
            if isinstance(error, kind) or isinstance(error.__cause__, kind):
                raise InputError(cause) from error
        said = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"The model {name} cannot be reached. Check its name and the connection, or choose a "
            f"local folder. ({said})"
        ) from error
