"""The Model workspace: open a model, run it, and look inside it."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, cast

from explorer.core.project import Section
from explorer.core.settings import Record
from explorer.examine.findings import Examination
from explorer.models.document import Contents, ModelDocument, Question, from_section, to_section
from explorer.models.images import SUFFIXES
from explorer.ui.model.examples import EXAMPLES
from explorer.ui.model.inputs import InputBar, LayersPanel, ModelsPanel
from explorer.ui.widgets.controls import button
from explorer.ui.workspace.host import Host
from explorer.ui.workspace.paged import PagedWorkspace


class ModelWorkspace(PagedWorkspace[ModelDocument]):
    pages: ClassVar = {
        "states": ("States", ".pages.states:StatesPage"),
        "findings": ("Findings", ".pages.examine:ExaminePage"),
    }

    def __init__(self, host: Host) -> None:
        super().__init__(host, ModelDocument())
        context = self.context
        self.models_panel, self.layers_panel = ModelsPanel(context), LayersPanel(context)
        self.input_bar = InputBar(context)
        panels = {"models": self.models_panel, "layers": self.layers_panel}
        self.examine_button = button("Examine", self.examine, icon="play", primary=True)
        self.examine_button.setToolTip("Run every analysis that suits the selected model")
        self.furnish(inputs=panels, tools=[self.examine_button], toolbar=self.input_bar)
        host.models.changed.connect(self.redraw)
        host.models.edited.connect(self._follow_models)
        context.results.stored.connect(lambda key: self.edited.emit())
        add = self.add_action
        add("Open a Model by &Name", self.models_panel.name.setFocus, "Ctrl+L")
        add("Open a Model's &Folder…", self.models_panel.choose_folder, icon="open")
        add("Open a Model's F&ile…", self.models_panel.choose_file)
        add("Open an I&mage…", self.input_bar.choose_image)
        self._examine = add("&Examine the Model", self.examine, "Ctrl+R", icon="play")
        self._close = add("&Close the Model", self.layers_panel.close_model, icon="close")

    def draw(self) -> None:
        model = self.host.models.selected
        self._close.setEnabled(model is not None)
        for control in (self._examine, self.examine_button):
            control.setEnabled(bool(model and model.description))
        self.input_bar.setVisible(self.context.page == "states")

    def examine(self) -> None:
        self.show_page("findings").examine()

    def open_example(self, name: str) -> None:
        self.models_panel.open(EXAMPLES[name].model.location, download=True)
        self.redraw()

    def open_content(self, content: str | Path) -> None:
        """Open what the user typed, or a model's or an image's path."""
        if content == "":
            self.models_panel.name.setFocus()
        elif isinstance(content, str):
            self.models_panel.open(content)
        elif content.suffix.lower() in SUFFIXES:
            self.input_bar.open_image(content)
        else:
            self.attempt(partial(self.models_panel.open_path, content))
        self.redraw()

    @staticmethod
    def parse(section: Section) -> tuple[Contents, "_Examinations"]:
        return from_section(section), _Examinations.checked(section.data)

    def restore(self, section: Section) -> None:
        (document, models, selected, results), examined = section.parsed(self.parse)
        for question, result in (*results, *examined.examinations):
            self.context.results.put(question.key, question, result)
        self.host.models.restore(models, selected)
        self.history.reset(document)

    def save(self) -> Section:
        return self.save_later()()

    def save_later(self) -> Callable[[], Section]:
        finished = (result for _, result in self.context.results.finished())
        results = [(cast(Question, it.inputs), cast(Any, it.value)) for it in finished]
        return partial(_to_section, Contents(self.document, *self.host.models.saved(), results))

    def _follow_models(self) -> None:
        """Drop the results of models that have been closed or replaced."""
        kept = {it.identity for it in self.host.models.all}
        for key, result in self.context.results.finished():
            if cast(Question, result.inputs).model not in kept:
                self.context.results.forget(key)
        self.edited.emit()


class _Examinations(Record):
    examinations: tuple[tuple[Question, Examination], ...] = ()


def _to_section(contents: Contents) -> Section:
    section = to_section(contents)
    results: Sequence[tuple[Question, object]] = contents.results
    examined = tuple((question, it) for question, it in results if isinstance(it, Examination))
    added = _Examinations(examinations=examined).model_dump(mode="json")
    return Section({**section.data, **added}, section.tensors)
