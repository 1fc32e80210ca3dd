"""The runs that make a model and its roles, and the models that they have made."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from explorer.core.jobs import Job, as_job
from explorer.core.runner import Lane
from explorer.core.text import counted
from explorer.roles import jobs
from explorer.roles.document import RolesDocument
from explorer.roles.models import ModelAndRoles
from explorer.roles.own.model import OwnModel
from explorer.roles.own.sentences import Sentences
from explorer.roles.schemes.choice import LEARNED, OwnSchemes
from explorer.roles.tasks.pairs import TaskChoice
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.models import OpenModel


class Training:
    def __init__(self, context: Context[RolesDocument]) -> None:
        self._context = context
        self.finished: list[ModelAndRoles] = []
        """What each run made. It stays on offer whatever is undone."""

    @property
    def running(self) -> bool:
        return self._context.jobs.running("training")

    def require_roles(self, advice: str = "") -> ModelAndRoles:
        """Return the model with its roles, or have the page offer to learn them."""
        if (studied := self._context.document.pair).roles:
            return studied
        if self.running:
            raise NoResult("Training is under way. This view fills in once the roles are learned.")
        raise NoResult(f"This model has no roles yet.{advice}", "Learn its roles", self.learn_roles)

    def require_scheme(self) -> tuple[str, OwnSchemes]:
        """Return the scheme for surgery, and the user's own schemes. ROLE's must be learned."""
        document = self._context.document
        if document.scheme_in_use != LEARNED:
            return document.scheme_in_use, document.schemes
        self.require_roles(" Learn them, or choose another scheme on the left.")
        return LEARNED, ()

    def use(self, text: str, studied: ModelAndRoles) -> None:
        context, old = self._context, self._context.document
        context.commit(text, old.with_pair(studied))
        if lost := old.chains_lost_in(context.document):
            context.notice.inform(
                f"Dropped {counted(lost, 'chain')} of edits that this model cannot follow.",
                {"Undo": partial(self._bring_back, old)},
            )

    def _bring_back(self, old: RolesDocument) -> None:
        schemes = self._context.document.schemes
        self._context.commit("Bring Back the Model", replace(old, schemes=schemes))

    def choose_task(self, choice: TaskChoice, then: Callable[[], object] = lambda: None) -> None:
        context = self._context

        def take(_: object) -> None:
            context.commit("Choose Task", context.document.with_task(choice))
            then()

        # Generating a task takes long enough to be felt.
        context.jobs.start(
            Lane.QUICK, as_job, lambda: choice.task, key="task", done=take, ended=context.redraw
        )

    def train_network(self) -> None:
        """Train a network, and then learn its roles."""
        if not (self.running or self._context.jobs.running("task")):
            document = self._context.document
            arguments = document.task, document.network_settings
            self.run("Network", jobs.train_network, *arguments, then=self.learn_roles)

    def learn_roles(self) -> None:
        document = self._context.document
        self.run("ROLE", jobs.learn_roles, document.pair.network, document.role_settings)

    def encode_sentences(self, given: Sentences | Path | None, model: OpenModel | None) -> None:
        """Encode with an open model at its selected layer, or else with the one that is named."""

        def finished() -> None:
            encoded = context.document.pair.network
            if not model and isinstance(encoded, OwnModel) and encoded.record.source:
                context.models.open(encoded.record.source)  # it is loaded, so it can be closed
            context.show_page("compare")

        context = self._context
        settings = context.document.sentence_settings
        if model and model.description:
            if not context.models.require(model, context.notice):
                return
            blocks = model.description.input_layers
            number = blocks.index(model.description.block_of(model.layer)) + 1
            layer = -1 if number == len(blocks) else number
            settings = settings.but({"model": model.source.location, "layer": layer})
        arguments = given, settings, model and model.source
        self.run("Sentence encoder", jobs.encode_sentences, *arguments, then=finished)

    def run(
        self,
        title: str,
        function: Callable[..., Job[ModelAndRoles]],
        *arguments: object,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Start a training. Its model always goes into the document, where it is saved."""

        def finished(studied: ModelAndRoles) -> None:
            meanwhile = context.document
            self.finished.append(studied)
            self.use(f"Finish “{title}”", studied)
            then()
            if not meanwhile.pair.is_same(before):
                context.notice.inform(
                    f"The run “{title}” has finished, and replaces the model that you had opened.",
                    {"Bring that one back": partial(self._bring_back, meanwhile)},
                )

        context = self._context
        before = context.document.pair
        context.notice.withdraw_refusal()
        context.jobs.start(
            Lane.TRAINING,
            function,
            *arguments,
            key="training",
            title=title,
            done=finished,
            ended=context.redraw,
        )
        context.redraw()
