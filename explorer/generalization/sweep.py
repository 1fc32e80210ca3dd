"""Many runs over a grid of settings, as the rows of a table.

A finished row is also kept in the cache, so a sweep that stopped for any reason goes on from there.
"""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import Field

from explorer import __version__
from explorer.core.atomic import write_text
from explorer.core.errors import InputError
from explorer.core.folders import cache_folder, prune
from explorer.core.jobs import Job, Progress, relayed
from explorer.core.settings import Settings, naming
from explorer.core.tables import write_rows
from explorer.core.text import read_json
from explorer.generalization import runs
from explorer.generalization.data.source import Source
from explorer.generalization.provenance import digest_of
from explorer.generalization.runs import Recipe
from explorer.generalization.settings import BUILT_IN
from explorer.generalization.sweep_rows import SweepRow, key_of, run_row
from explorer.training.device import choose_device, load_torch

_MOST_RUNS = 10_000
_LISTS = {
    "seed": "seeds",
    "training_fraction": "training_fractions",
    "model": "models",
    "beta": "betas",
    "message_length": "message_lengths",
    "vocabulary": "vocabularies",
}


class SweepSettings(Settings):
    """The values to sweep, as lists with commas. An empty list keeps the single run's value."""

    models: str = Field(
        default="vae, language",
        description="Which models to train: any of vae, tcvae, language and your own.",
    )
    betas: str = Field(default="0, 4", title="β", description="The values of β, for vae and tcvae.")
    message_lengths: str = Field(
        default="", description="The message lengths for language, such as 4, 10."
    )
    vocabularies: str = Field(
        default="", description="The vocabulary sizes for language, such as 8, 64."
    )
    training_fractions: str = Field(
        default="",
        title="Train fractions",
        description="The shares of the images to train on, such as 0.05, 0.1.",
    )
    seeds: str = Field(
        default="0, 1, 2", description="Each seed decides a split and a training run."
    )


def recipes(base: Recipe, sweep: SweepSettings) -> list[Recipe]:
    """List the runs seed by seed, so that an unfinished sweep already covers every setting."""
    model, split = base.model, base.split
    usual = dict(model) | dict(split)
    seeds, fractions, models, betas, lengths, vocabularies = (
        re.findall(r"[^,;\s]+", getattr(sweep, many).lower()) or [usual[one]]
        for one, many in _LISTS.items()
    )
    sizes = list(product(lengths, vocabularies))
    kinds = sum(len(sizes if name == "language" else betas) for name in models)
    if (count := len(seeds) * len(fractions) * kinds) > _MOST_RUNS:
        raise InputError(f"{count:,} runs is over the limit of {_MOST_RUNS:,}")
    found = []
    for seed, fraction, name in product(seeds, fractions, models):
        spoken = [{"message_length": n, "vocabulary": v} for n, v in sizes]
        varied = spoken if name == "language" else [{"beta": beta} for beta in betas]
        for own in varied if name in BUILT_IN else [{}]:
            with naming(_LISTS):
                model.but({"model": name}).check_model()
                changes = {
                    "model": model.but({"model": name, **own, "seed": seed}),
                    "split": split.but({"training_fraction": fraction, "split_seed": seed}),
                }
            found.append(base.model_copy(update=changes))
    return list(dict.fromkeys(found))


def sweep(
    source: Source, wanted: Sequence[Recipe], known: Iterable[SweepRow] = (), scheduler: str = ""
) -> Job[list[SweepRow]]:
    """A row for each recipe, from `known` and the cache where possible. Each is a partial result.

    With the address of a Dask scheduler the runs go to its workers, and otherwise they run here.
    """
    by_key = {key_of(source, recipe): recipe for recipe in wanted}
    # A row's key covers any data but a table's or a plugin's images.
    digest = (yield from digest_of(source)) if source.kind in ("named", "table") else ""

    def holds(row: SweepRow) -> bool:
        """A table's row without a digest may be of images that were overwritten since."""
        unchecked = not digest or (not row.digest and source.kind != "table")
        return bool(row.evaluation) and (unchecked or row.digest == digest)

    rows = {row.key: row for row in known if row.key in by_key and holds(row)}
    folder = cache_folder() / "sweeps" / f"{__version__}-{digest}"
    for key in by_key:
        if key not in rows and (row := _recall(folder / key)) and holds(row):
            rows[key] = row
            yield Progress(partial=row)
    left = [recipe for key, recipe in by_key.items() if key not in rows]
    if left and scheduler:
        from explorer.generalization.cluster import on_cluster

        work = on_cluster(source, left, scheduler)
    else:
        work = _here(source, left, len(rows))
    yield Progress(fraction=len(rows) / len(by_key))
    with contextlib.closing(work):
        for progress in work:
            if isinstance(row := progress.partial, SweepRow):
                rows[row.key] = row
                _remember(folder / row.key, row)
            if (share := 0 if row else progress.fraction) is not None:  # of the run under way
                progress = replace(progress, fraction=(len(rows) + share) / len(by_key))
            yield progress
    return [rows[key] for key in by_key]


def _here(source: Source, left: Sequence[Recipe], before: int) -> Job[None]:
    if left:  # what would fail every run ends the sweep instead
        yield from runs.prepare(source, left[0].split)
        yield from load_torch()
        choose_device(left[0].model.device)
    for number, recipe in enumerate(left, before + 1):
        told = partial(_prefixed, f"Run {number} of {before + len(left)}: ")
        yield Progress(partial=(yield from relayed(run_row(source, recipe), told)))


def _prefixed(prefix: str, news: Progress) -> Progress:
    return Progress(news.message and prefix + news.message, news.fraction, news.device)


def _recall(path: Path) -> SweepRow | None:
    with contextlib.suppress(InputError):
        return SweepRow.checked(read_json(path))
    return None


def _remember(path: Path, row: SweepRow) -> None:
    if row.evaluation:
        with contextlib.suppress(OSError, InputError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, row.model_dump_json())
            prune(path.parent, _MOST_RUNS)


def merged(old: Iterable[SweepRow], new: Iterable[SweepRow]) -> tuple[SweepRow, ...]:
    """Combine rows. A new row replaces an old one of the same run."""
    return tuple({row.key: row for row in (*old, *new)}.values())


def write_table(path: Path, rows: Iterable[SweepRow]) -> None:
    """Write the rows as CSV, with every column of `SweepRow.cells`."""
    cells: list[Mapping[str, Any]] = [row.cells() for row in rows]
    columns = list(dict.fromkeys(name for each in cells for name in each))
    body = (["" if each.get(name) is None else each[name] for name in columns] for each in cells)
    write_rows(path, [columns, *body])
