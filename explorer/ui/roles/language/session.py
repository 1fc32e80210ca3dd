"""The open language model with the document's template, and the jobs that pages run on the two."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from explorer.core.jobs import Job
from explorer.core.runner import Lane
from explorer.examine.findings import Finding
from explorer.models.examples import ENCODER_DECODER
from explorer.models.opening import with_model
from explorer.roles.chain import Chain
from explorer.roles.document import RolesDocument
from explorer.roles.language.document import digest
from explorer.roles.language.study import ALL, in_kept_study
from explorer.roles.language.template import Template, usual_template
from explorer.roles.settings import PatchSettings
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.model_pages import ModelNeed
from explorer.ui.workspace.models import OpenModel

T = TypeVar("T")

NEED = ModelNeed(
    ("text",),
    "Edit who did what inside a language model.",
    "Open one in the Model workspace, or start with an example.",
    ENCODER_DECODER,
)


class Session:
    def __init__(self, context: Context[RolesDocument]) -> None:
        self._context = context
        self._wanted = "", ""
        """The key and the inputs of a job that starts without its offer."""

    def require_model(self) -> OpenModel:
        """Return the selected model, or have the page offer one that reads text."""
        return NEED.selected(self._context.models)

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
        model = self.require_model()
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
        context, model = self._context, self.require_model()
        inputs, given = self._question(layer, *arguments)
        stored = context.results.find(key, inputs)
        if stored and stored.state == "finished":
            return cast(T, stored.value)
        if obstacle := context.models.obstacle(model):
            raise NoResult(*obstacle)
        call = model.source, in_kept_study, job, *given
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
        model, document = self.require_model(), self._context.document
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
