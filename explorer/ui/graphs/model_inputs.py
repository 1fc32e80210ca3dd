"""Choosing a model to trace, and tracing the one in view again with other settings."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from explorer.core.dag import Drawing
from explorer.core.errors import InputError
from explorer.core.runner import Lane
from explorer.graphs import folding
from explorer.graphs.document import GraphsDocument, OpenGraph
from explorer.graphs.model_graph import trace_model, trace_named
from explorer.graphs.settings import Origin, TraceSettings
from explorer.models.opening import with_model
from explorer.models.source import ONNX, Source
from explorer.ui.widgets.controls import OneLine, box, button, column, label, row
from explorer.ui.widgets.form import FoldedForm, SettingsForm
from explorer.ui.widgets.notice import Notice
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import InputPanel, RunButton
from explorer.ui.workspace.model_choice import ModelChoice
from explorer.ui.workspace.models import OpenModel

_FOR_TORCH = "backward", "timed", "input_shape", "keywords", "loss"


class Tracer(QObject):
    """Ties the graph in view to the model that it came from."""

    def __init__(self, context: Context[GraphsDocument]) -> None:
        super().__init__(context)
        self._context = context
        self.agreed = {""}
        """The losses that were typed in this window. One from a project file needs a click."""

    @property
    def origin(self) -> Origin | None:
        data = self._context.document.graph.drawing.origin
        return Origin.checked(data) if data else None

    @property
    def model(self) -> OpenModel | None:
        """The open model that the graph in view shows."""
        if (origin := self.origin) is None:
            return None
        wanted = origin.source
        here = [it for it in self._context.models.all if it.source.location == wanted.location]
        exact = [it for it in here if it.source.identity == wanted.identity]
        return next(iter(exact or here), None)

    def with_source(self, settings: TraceSettings, act: Callable[[Source], object]) -> None:
        """Act once the model may be run. Until then, the notice offers what that takes."""
        origin, model, notice = self.origin, self.model, self._context.notice

        def agree() -> None:
            self.agreed.add(settings.loss)
            self.with_source(settings, act)

        if origin is None:
            return
        if model is None:
            runs = f" Opening it runs {origin.source.location}." * origin.source.runs_code
            offer = {"Open It": partial(self._context.models.open, origin.source)}
            notice.inform(f"{origin.source.name} is not open in the Model workspace.{runs}", offer)
        elif settings.loss not in self.agreed:
            notice.inform(f"This runs the code of {settings.loss}.", {"Run It": agree})
        elif self._context.models.require(model, notice):
            notice.hide()
            act(model.source)

    def trace_again(self, settings: TraceSettings) -> None:
        context, before = self._context, self._context.document.graph.drawing.origin

        def arrive(drawing: Drawing) -> None:
            document, graph = context.document, OpenGraph(drawing)
            in_view = document.graph.drawing.origin == before
            context.commit(
                "Trace Again", (document.with_graph if in_view else document.opening)(graph)
            )
            if drawing.assumption:
                context.notice.inform(drawing.assumption)

        start = partial(context.jobs.start, key="trace", title="Tracing a model", done=arrive)
        if (origin := self.origin) and origin.source.kind == ONNX:
            start(Lane.PROCESS, trace_named, origin.source.location, settings)
        else:
            self.with_source(
                settings, lambda it: start(Lane.MODEL, with_model, it, trace_model, settings, it)
            )

    def select_layer(self, ids: list[str]) -> None:
        """Select, for every workspace, the innermost module that ran all of these operators."""
        model, dag = self.model, self._context.document.graph.drawing.dag
        if not (ids and model and model.description and folding.common_group(dag, ids)):
            return
        paths = [it.split(".") for it in dict.fromkeys(dag.nodes[name].layer for name in ids)]
        first, last = min(paths), max(paths)
        shared = max(n for n in range(len(first) + 1) if first[:n] == last[:n])
        ran = {it.path for it in model.description.modules if it.path and it.shape is not None}
        deeper = (".".join(paths[0][:depth]) for depth in range(shared, len(paths[0]) + 1))
        if layer := next(filter(ran.__contains__, deeper), ""):  # of a stack, its first block
            self._context.models.select(model)
            self._context.models.select_layer(layer)


class ModelPanel(InputPanel[GraphsDocument]):
    """The settings of the trace, shown beside a graph that came from a model."""

    def __init__(self, context: Context[GraphsDocument], tracer: Tracer) -> None:
        super().__init__(
            context,
            "Model",
            "How this graph was traced. Change a setting, and trace again. Double-click a box to "
            "unfold it, and the title of a frame to fold it.",
        )
        self._tracer, self._drawn = tracer, object()
        self._settings = TraceSettings()
        self.name = OneLine()
        self.form = FoldedForm(self._settings, ("batch", "length", "dimensions", "backward"))
        self.form.changed.connect(self._keep)
        for name in ("batch", "length"):
            self.form.editor(name).setSpecialValueText("usual")
        self.button = RunButton(context, "trace", "Trace Again", self._trace)
        self.add(self.name, self.form, self.button)
        self.hide()

    def draw(self) -> None:
        origin = self._tracer.origin
        self.setVisible(origin is not None and self.context.page not in ("tokens", "architectures"))
        if origin and origin != self._drawn:
            self._drawn, self._settings = origin, origin.settings
            is_onnx = origin.source.kind == ONNX
            self.name.setText(origin.source.name)
            self.form.show_settings(origin.settings)
            described = (model := self._tracer.model) and model.description
            lengthless = ("length",) if described and described.kind == "vision" else ()
            self.form.leave_out(_FOR_TORCH if is_onnx else ("dimensions", *lengthless))
            self.form.more.setHidden(is_onnx)

    def _keep(self, settings: TraceSettings) -> None:
        if settings.loss != self._settings.loss:
            self._tracer.agreed.add(settings.loss)
        self._settings = settings
        self.form.show_settings(settings)

    def _trace(self) -> None:
        if self.accept_form(self.form):
            self._tracer.trace_again(self._settings)


class TraceDialog(QDialog):
    """Asks for a model to trace. It stays open on a refusal, so nothing has to be typed again."""

    traced = Signal(object)

    def __init__(self, parent: QWidget, context: Context[GraphsDocument], tracer: Tracer) -> None:
        super().__init__(parent)
        self._jobs, self._models, self._tracer = context.jobs, context.models, tracer
        self.choice = ModelChoice(context.models, "graph", "Another model, by name")
        self.name = QLineEdit(placeholderText="distilbert/distilgpt2   or   models/net.py:build")
        self.name.setAccessibleName("Model")
        self.name.setMinimumWidth(450)
        fields = [name for name in TraceSettings.model_fields if name != "dimensions"]
        self.form = SettingsForm(TraceSettings(), fields)
        self.form.editor("input_shape").setProperty("placeholderText", "8, 3, 224, 224")
        self.form.editor("loss").setProperty("placeholderText", "train.py:loss")
        for name in ("batch", "length"):
            self.form.editor(name).setProperty("specialValueText", "usual")
        self.notice = Notice()
        self.go = button("Trace", self._trace, primary=True)
        close = button("Close", self.reject)
        close.setAutoDefault(False)
        self.go.setDefault(True)
        about = label(
            "Name a model, or a function that returns a torch module and perhaps its example "
            "inputs. A function's code is run, in a process of its own.",
            "muted",
        )
        self._by_name = box(column(about, self.name, spacing=10))
        self.choice.setMinimumWidth(450)
        self.choice.changed.connect(self._follow_choice)
        self._follow_choice()
        parts = self.choice, self._by_name, self.form, self.notice, row(None, close, self.go)
        self.setLayout(layout := column(*parts, spacing=10, margin=14))
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)  # to grow with the notice
        self.setWindowTitle("Trace a Model")
        self.rejected.connect(lambda: context.jobs.cancel("trace"))

    def _follow_choice(self) -> None:
        self._by_name.setHidden(self.choice.chosen is not None)

    def _trace(self) -> None:
        model = self.choice.chosen
        if model and not self._models.require(model, self.notice):
            return
        try:
            settings = self.form.value()
        except InputError as error:
            self.notice.report(error)
            return
        self._tracer.agreed.add(settings.loss)
        self.notice.inform("Tracing…" if model else "Loading PyTorch and tracing…")
        start = partial(
            self._jobs.start,
            key="trace",
            title="Tracing a model",
            done=self._open,
            failed=self.notice.report,
        )
        if model:
            start(Lane.MODEL, with_model, model.source, trace_model, settings, model.source)
        else:
            start(Lane.PROCESS, trace_named, self.name.text(), settings)

    def _open(self, drawing: Drawing) -> None:
        self.notice.hide()
        self.accept()
        self.traced.emit(drawing)
