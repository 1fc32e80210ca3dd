"""What is probed: an open model on some images, or the codes file in view."""

from collections.abc import Callable
from typing import Any

from explorer.core.jobs import Job
from explorer.core.plugins import registry
from explorer.core.registry import Lazy
from explorer.core.runner import Lane
from explorer.generalization.data.source import Source
from explorer.generalization.document import GeneralizationDocument
from explorer.generalization.probe.results import ProbeSettings
from explorer.models.opening import with_model
from explorer.ui.generalization.inputs import FileOrImages, resplit, split_form
from explorer.ui.generalization.runs import Runs
from explorer.ui.widgets.controls import icon_button, narrow_choice, row
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import InputPanel, RunButton
from explorer.ui.workspace.model_choice import PageModelChoice

KEY = "probe"
_JOBS = "explorer.generalization.probe.jobs"  # only a worker imports them, with scikit-learn


class ProbePanel(InputPanel[GeneralizationDocument]):
    def __init__(self, context: Context[GeneralizationDocument], runs: Runs) -> None:
        super().__init__(
            context,
            "Probe",
            "The model is frozen. At each layer, a head for each factor is fitted on images from "
            "outside the withheld region, and scored on other images from outside and inside it. "
            "Open a table of your own images, or a file with the codes of several layers.",
        )
        self._runs, self._sources = runs, list[Source]()
        self.subject = FileOrImages(context, runs, "A model")
        self.models = PageModelChoice(context.host, "images")
        self.data = narrow_choice("Images")
        self.data.activated.connect(lambda index: self.choose(self._sources[index]))
        self.open_button = icon_button("open", "Open images or codes", self._open_file)
        self.form = split_form(self.document.probe, "labels")
        self.form.changed.connect(self._change)
        self.run_button = RunButton(context, KEY, "Probe", self.run)
        self.add(self.subject, self.models, row(self.data, self.open_button, spacing=2))
        self.add(self.form, self.run_button)

    @property
    def settings(self) -> ProbeSettings:
        return self.document.file_probe if self._runs.file else self.document.probe

    def draw(self) -> None:
        document, of_file = self.document, self._runs.file is not None
        named = map(Source, registry().data_sets.entries)
        self._sources = list(
            dict.fromkeys([*named, *self._sources, document.source, document.probed])
        )
        self.data.addItems([each.name for each in self._sources[self.data.count() :]])
        self.data.setCurrentIndex(self._sources.index(document.probed))
        for widget in (self.models, self.data, self.open_button):
            widget.setHidden(of_file)
        self.form.show_settings(self.settings)
        idle = ["withhold"] * (self.settings.split == "random") + ["size", "twin"] * of_file
        self.form.leave_out(idle)
        running = self.context.jobs.running(KEY)
        self.run_button.setEnabled(of_file or running or self.models.chosen is not None)

    def question(self) -> str:
        """Return a text of all that the probe in view depends on."""
        if file := self._runs.file:
            subject = file.digest
        elif model := self.models.chosen:
            subject = f"{model.identity} {self.document.probed.known_as()}"
        else:
            return ""
        return f"{subject} {self.settings.model_dump_json()}"

    def run(self) -> None:
        context, file, model = self.context, self._runs.file, self.models.chosen
        if not self.accept_form(self.form):
            return
        job: Callable[..., Job[Any]]
        if file:
            job, lane, name = Lazy(f"{_JOBS}:probe_codes"), Lane.PROCESS, file.title
            arguments: tuple[object, ...] = name, file.codes, self.settings
        elif model and context.models.require(model, context.notice):
            job, lane, name = with_model, Lane.MODEL, model.source.name
            arguments = (
                model.source,
                Lazy(f"{_JOBS}:probe_model"),
                self.document.probed,
                None,
                self.settings,
            )
        else:
            return
        context.notice.hide()
        title, inputs = f"Probing {name}", self.question()
        context.results.start(KEY, job, *arguments, inputs=inputs, lane=lane, title=title)
        context.redraw()

    def choose(self, source: Source) -> None:
        """Another data set's factors may have other names, so the region is chosen anew."""
        self._runs.showing_file = False
        self.context.change("Choose Images", probed=source, **{"probe.withhold": ""})
        self.context.redraw()

    def _change(self, new: ProbeSettings) -> None:
        field = "file_probe" if self._runs.file else "probe"
        self.context.change("Change Settings", **{field: resplit(self.settings, new)})

    def _open_file(self) -> None:
        self.context.host.choose_file("generalization")
