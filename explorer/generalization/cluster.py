"""A sweep's runs on the workers of a Dask cluster. Dask gives a dead worker's run to another."""

import pickle
import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from explorer.core.errors import ExplorerError, explain, refusing
from explorer.core.jobs import Job, Progress, finish
from explorer.core.plugins import registry
from explorer.core.text import counted
from explorer.generalization.data.source import Source
from explorer.generalization.runs import Recipe
from explorer.generalization.sweep_rows import SweepRow, failed_row, run_row

_POLL = 0.05  # seconds
_PATIENCE = 10  # seconds for the scheduler to answer

_one_at_a_time = threading.Lock()  # a worker's threads share torch's random generator


def on_cluster(source: Source, recipes: Sequence[Recipe], address: str) -> Job[None]:
    """Run the recipes on a Dask cluster, reporting each row as a partial result.

    The workers need this package, and any data file at the same path.
    """
    client = yield from _connect(address)
    try:
        # One task holds the data for all, and unlike scattered data it survives its worker.
        shared = client.submit(_same, source, key=f"source-{uuid.uuid4().hex}")
        waiting = {
            client.submit(_work, shared, it, _packed(it), pure=False, priority=-order): it
            for order, it in enumerate(recipes)
        }
        counted_at = 0.0
        while waiting:
            time.sleep(_POLL)
            for future in [each for each in waiting if each.done()]:
                yield Progress(partial=_row(future, source, waiting.pop(future), address))
            if client.status != "running":
                raise _lost(address)
            if time.monotonic() - counted_at > 1:
                workers, counted_at = len(client.nthreads()), time.monotonic()
            left = f"{counted(len(waiting), 'run')} left"
            yield Progress(f"{left}, on {counted(workers, 'worker')}", device="Dask")
    except OSError as error:
        raise _lost(address) from error
    finally:
        client.close()  # which also cancels what is left


def _connect(address: str) -> Job[Any]:
    yield Progress(f"Connecting to {address}")
    try:
        from distributed import Client
    except ImportError as error:
        raise ExplorerError("Sweeps on a cluster need Dask: pip install distributed") from error
    threads = ThreadPoolExecutor(1)  # so that the wait can be cancelled
    attempt = threads.submit(Client, address.strip(), timeout=_PATIENCE, set_as_default=False)
    threads.shutdown(wait=False)
    try:
        while not wait([attempt], _POLL).done:
            yield Progress()
        return attempt.result()
    except (OSError, ValueError) as error:
        raise ExplorerError(
            f"No Dask scheduler answers at {address}. Start one with “dask scheduler”, "
            "and give the address that it prints."
        ) from error
    except GeneratorExit:
        attempt.add_done_callback(lambda late: late.exception() or late.result().close())
        raise


def _row(future: Any, source: Source, recipe: Recipe, address: str) -> SweepRow:
    if future.cancelled():
        raise _lost(address)
    try:
        row: SweepRow = future.result()
    except Exception as error:
        killer = type(error).__name__ == "KilledWorker"
        cause = "Each worker that tried this run died, perhaps for lack of memory."
        return failed_row(source, recipe, cause if killer else explain(error))
    # A file's copy on the worker may have another date, and so another key.
    return row.model_copy(update={"key": failed_row(source, recipe, "").key})


def _lost(address: str) -> ExplorerError:
    return ExplorerError(
        f"The scheduler at {address} is gone. Finished runs are kept; start the sweep again."
    )


def _same(source: Source) -> Source:
    return source


def _packed(recipe: Recipe) -> bytes:
    """Pickle a user's autoencoder, so that the scheduler passes it on without importing it."""
    from distributed.protocol.pickle import dumps

    return bytes(dumps(own)) if (own := recipe.model.own) else b""


def _work(source: Source, recipe: Recipe, own: bytes) -> SweepRow:
    from distributed import get_worker

    worker = get_worker()
    key = worker.get_current_task()

    def watch(progress: Progress) -> None:
        # Dask cannot interrupt a thread, and a run may take days.
        if worker.state.tasks[key].state == "cancelled":
            raise ExplorerError("cancelled")

    with _one_at_a_time:
        if own:
            known = registry().autoencoders.entries  # loads the plugins, which it may come from
            with refusing(f"The worker lacks the plugin or module of {recipe.model.model}"):
                known[recipe.model.model] = pickle.loads(own)
        return finish(run_row(source, recipe), watch)
