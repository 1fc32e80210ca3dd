"""The open language model with the document's template, and the jobs that pages run on the two."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from PySide6.QtWidgets import QCheckBox

from explorer.core.jobs import Job
from explorer.core.runner import Lane
from explorer.examine.findings import Finding
from explorer.models.opening import with_model
from explorer.models.source import source_of
from explorer.roles.chain import Chain
from explorer.roles.document import RolesDocument
from explorer.roles.examples import LANGUAGE_MODEL
from explorer.roles.language.document import digest
from explorer.roles.language.study import ALL, SLOTS, in_kept_study
from explorer.roles.language.template import Template, usual_template
from explorer.roles.schemes.choice import LEARNED, scheme_names
from explorer.roles.settings import PatchSettings
from explorer.ui.widgets.controls import button, label, narrow_choice, row, tip
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.inputs import InputPanel
from explorer.ui.workspace.model_choice import ModelChoice
from explorer.ui.workspace.models import WORKSPACE, OpenModel

T = TypeVar("T")


class Session:
    def __init__(self, context: Context[RolesDocument]) -> None:
        self._context = context
        self._wanted = "", ""
        """The key and the inputs of a job that starts without its offer."""

    @property
    def model(self) -> OpenModel:
        """The selected model. If it is none that reads text, the page offers one."""
        models = self._context.models
        model = models.selected
        if model and model.can("text"):
            return model
        if model and not model.description and (obstacle := models.obstacle(model)):
            raise NoResult(*obstacle)
        if other := next((it for it in models.all if it.can("text")), None):
            use = f"Use {other.source.name}", partial(models.select, other)
            raise NoResult("The selected model reads no text.", *use)
        raise NoResult(
            "Open a language model in the Model workspace, to edit who did what inside it.",
            "Try t5-small (244 MB)",
            self.open_example_model,
        )

    def open_example_model(self) -> None:
        self._context.models.open(source_of(LANGUAGE_MODEL), download=True)

    @property
    def template(self) -> Template:
        model = self._context.models.selected
        kind = model.description.kind if model and model.description else "encoder-decoder"
        return self._context.document.language.template or usual_template(kind)

    @property
    def chains(self) -> list[Chain]:
        return self._context.document.language.chains(self.template)

    @property
    def layer(self) -> str:
        """The block that holds the selected layer, unless every layer is patched."""
        model = self.model
        assert model.description
        every = self._context.document.language.every_layer
        return ALL if every else model.description.block_of(model.layer)

    def take_up(self, text: str, chain: Chain, keep: bool = True, **others: object) -> None:
        """Commit a chain, and with it the template that it is made of."""
        language = self._context.document.language.with_chain(chain, keep)
        changes = {"template": self.template, **others}
        self._context.change(text, language=language.model_copy(update=changes))

    def ask(
        self,
        key: str,
        job: Callable[..., Job[T]],
        *arguments: object,
        layer: str = ALL,
        title: str = "",
        offer: tuple[str, str] | None = None,
    ) -> T:
        """Return the result of `job(study, *arguments)`, which may be a partial one.

        A stored result is returned even if the model is not loaded. With an `offer`, which is a
        sentence and a button's text, the job waits for a click on that button.
        """
        context = self._context
        inputs, given = self._question(layer, *arguments)
        stored = context.results.find(key, inputs)
        if stored and stored.state == "finished":
            return cast(T, stored.value)
        if obstacle := context.models.obstacle(self.model):
            raise NoResult(*obstacle)
        call = self.model.source, in_kept_study, job, *given
        how: dict[str, Any] = {"inputs": inputs, "lane": Lane.MODEL, "title": title}

        def start() -> None:
            context.results.start(key, with_model, *call, **how)
            context.redraw()

        if offer and not stored and (key, inputs) != self._wanted:
            raise NoResult(*offer, start)
        running = context.jobs.running(key)
        return cast(T, context.ask(key, with_model, *call, **how, partial_results=running))

    def _question(self, layer: str, *arguments: object) -> tuple[str, tuple[object, ...]]:
        """Return the digest of all that a job depends on, and its arguments."""
        model, document = self.model, self._context.document
        assert model.description
        settings = document.language.settings.but({"layer": layer})
        own = tuple(it for it in document.schemes if it.name == settings.scheme)
        given = self.template, settings, own, *arguments
        return digest(model.source.identity, model.description.weights, *given), given

    def open_finding(self, key: str, finding: Finding) -> None:
        """Take Examine's template and settings, so that asking for `key` gives its finding."""
        settings = PatchSettings.checked(finding.settings)
        changes = {"template": None, "settings": settings, "every_layer": True, "token": None}
        language = self._context.document.language.model_copy(update=changes)
        self._context.change("Open Finding", language=language)
        self._wanted = key, self._question(ALL)[0]
        self._context.results.supply(*self._wanted, finding.result, self._context.redraw)


class LanguagePanel(InputPanel[RolesDocument]):
    def __init__(self, context: Context[RolesDocument]) -> None:
        super().__init__(
            context,
            "Language model",
            "The model and the layer are those that are selected in the Model workspace. Every "
            "token's state is fitted as a sum of bindings, whose roles are the template's slots "
            "or those of another scheme.",
        )
        self.choice = ModelChoice(context.models, "text", "", with_layer=True)
        self.every_layer = QCheckBox("Patch every layer")
        self.every_layer.setToolTip(tip("In an encoder, that comes to patching its output."))
        self.every_layer.clicked.connect(self.patch_every_layer)
        self.choice.layers.activated.connect(lambda: self.patch_every_layer(False))
        self.scheme = narrow_choice("Role scheme")
        self.scheme.textActivated.connect(
            lambda name: context.change("Choose Scheme", **{"language.settings.scheme": name})
        )
        another = button("Open a model…", lambda: context.host.open_in(WORKSPACE, ""))
        another.setFlat(True)
        self.stale = label("The model has changed, so these results are stale.", "fault")
        roles = row(label("Roles", wrap=False), self.scheme)
        roles.setStretch(1, 1)
        self.add(self.choice, self.stale, self.every_layer, roles, another)

    def patch_every_layer(self, every: bool) -> None:
        self.context.change(
            "Choose Layer", **{"language.every_layer": every, "language.token": None}
        )

    def draw(self) -> None:
        document, model = self.document, self.context.models.selected
        self.every_layer.setChecked(document.language.every_layer)
        self.stale.setVisible(bool(model and model.stale))
        names = [it for it in scheme_names(document.pair, document.schemes) if it != LEARNED]
        self.scheme.clear()
        self.scheme.addItems([SLOTS, *names])
        self.scheme.setCurrentText(document.language.settings.scheme)
