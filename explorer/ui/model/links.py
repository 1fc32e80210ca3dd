"""What the Model workspace and its pages share: the way to Graphs, and an examination's key."""

from dataclasses import replace
from functools import partial

from explorer.core.runner import Lane
from explorer.examine.findings import Finding
from explorer.graphs.settings import Origin, TraceSettings
from explorer.models.document import ModelDocument, Question
from explorer.models.opening import with_model
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.models import OpenModel


def examination_of(model: OpenModel) -> Question:
    """Return what a model's examination is stored under. No layer is named "(all)"."""
    return Question(model.identity, "", "(all)")


def draw_in_graphs(
    context: Context[ModelDocument], model: OpenModel, finding: Finding | None = None
) -> None:
    """Open the model's forward pass, or the graph and the plan of a finding on its memory."""
    from explorer.graphs.model_graph import trace_model

    settings = TraceSettings(backward=bool(finding) and model.can("run"))
    if finding and finding.result and not model.stale:
        origin = Origin(source=model.source, settings=settings).model_dump()
        context.host.open_in("graphs", replace(finding.result[0], origin=origin))
        context.host.open_in("graphs", finding)
    elif context.models.require(model, context.notice):
        context.jobs.start(
            Lane.MODEL,
            with_model,
            model.source,
            trace_model,
            settings,
            model.source,
            key="graph",
            title=f"Tracing {model.source.name}",
            done=partial(context.host.open_in, "graphs"),
        )
