"""What the pages that work on an open model share. Each function here may raise `NoResult`.

Such a page names what it needs once, as a `ModelNeed`, and draws like this:

    model = NEED.selected(context.models)
    result = ask_model(context, model, key, job, text, inputs=(model.identity, text))
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast

from explorer.core.jobs import Job
from explorer.core.runner import Lane
from explorer.models.examples import ExampleModel
from explorer.models.opening import with_model
from explorer.models.source import OpenSettings, source_of
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.models import OpenModel, ProjectModels
from explorer.ui.workspace.results import Result

T = TypeVar("T")


class ModelNeed(NamedTuple):
    """What a model must be able to do for a page, and what the page offers if none can."""

    abilities: tuple[str, ...]
    purpose: str
    """What the page is for. It is shown whenever the selected model does not suit."""
    advice: str
    """It follows the purpose when no open model suits."""
    example: ExampleModel

    def selected(self, models: ProjectModels, settings: OpenSettings | None = None) -> OpenModel:
        """Return the selected model if it suits. Otherwise offer another, or else the example."""
        model = models.selected
        if model and not model.description and (obstacle := models.obstacle(model)):
            raise NoResult(*obstacle)
        suited = [it for it in models.all if it.description and all(map(it.can, self.abilities))]
        if model and model in suited:
            return model
        if suited:
            other = suited[0]
            raise NoResult(self.purpose, f"Use {other.source.name}", partial(models.select, other))
        raise NoResult(
            f"{self.purpose}\n{self.advice}",
            f"Try {self.example.name} ({self.example.megabytes} MB)",
            partial(self.open_example, models, settings),
        )

    def open_example(self, models: ProjectModels, settings: OpenSettings | None = None) -> None:
        models.open(source_of(self.example.location, settings), download=True)


def refuse_stale(models: ProjectModels, model: OpenModel) -> None:
    """Offer to load a model again if its files have changed, in place of its old results."""
    if model.stale and (obstacle := models.obstacle(model)):
        raise NoResult(*obstacle)


def ask_model(
    context: Context[Any],
    model: OpenModel,
    key: str,
    job: Callable[..., Job[T]],
    *arguments: object,
    inputs: object,
) -> T:
    """Ask for `job(model, *arguments)`. A stored result serves even if the model is not loaded."""
    if obstacle := context.models.obstacle(model):
        stored = context.results.find(key, inputs)
        if not stored or stored.state != "finished":
            raise NoResult(*obstacle)
        return cast(T, stored.value)
    call = model.source, job, *arguments
    return cast(T, context.ask(key, with_model, *call, inputs=inputs, lane=Lane.MODEL))


def best_so_far(
    result: Result[T] | None, offer: NoResult, check: Callable[[T], None]
) -> tuple[T, str]:
    """Return the value of a job that the user starts, and a remark if the job has not finished.

    `offer` is raised if it was never started. Once it has ended, `check` may refuse its value.
    """
    if result is None:
        raise offer
    if result.state == "running":
        if result.value is None:
            raise NoResult(result.message)
        return result.value, result.message
    if result.value is None or result.state == "failed":
        raise NoResult(result.message, offer.action, offer.act)
    check(result.value)
    return result.value, "Stopped early." if result.state == "cancelled" else ""
