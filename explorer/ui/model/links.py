"""What the Model workspace and its pages share: the way to Graphs, and an examination's key."""

from functools import partial

from explorer.core.runner import Lane
from explorer.graphs.settings import TraceSettings
from explorer.models.document import ModelDocument, Question
from explorer.models.opening import with_model
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.models import OpenModel


def examination_of(model: OpenModel) -> Question:
    """Return what a model's examination is stored under. No layer is named "(all)"."""
    return Question(model.identity, "", "(all)")


def draw_in_graphs(
    context: Context[ModelDocument], model: OpenModel, *, backward: bool = False
) -> None:
    from explorer.graphs.model_graph import trace_model

    if context.models.require(model, context.notice):
        context.jobs.start(
            Lane.MODEL,
            with_model,
            model.source,
            trace_model,
            TraceSettings(backward=backward),
            model.source,
            key="graph",
            title=f"Tracing {model.source.name}",
            done=partial(context.host.open_in, "graphs"),
        )
