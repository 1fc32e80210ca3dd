"""The left column: the result in view, and the data and the model of the next run."""

from typing import TypeVar

from PySide6.QtCore import Qt

from explorer.core.plugins import registry
from explorer.generalization.data.source import Source
from explorer.generalization.document import CodesFile, GeneralizationDocument, about
from explorer.generalization.runs import AutoencoderRun, has_checkpoint
from explorer.generalization.settings import ModelSettings, SplitSettings
from explorer.generalization.statements import about_relapse
from explorer.ui.generalization.runs import Runs
from explorer.ui.widgets.controls import (
    Segmented,
    button,
    icon_button,
    label,
    narrow_choice,
    row,
    tip,
)
from explorer.ui.widgets.form import FoldedForm
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import InputPanel, RunButton

S = TypeVar("S", bound=SplitSettings)


class FileOrImages(Segmented):
    """While a codes file is the result in view, it switches a page between that and images."""

    def __init__(self, context: Context[GeneralizationDocument], runs: Runs, other: str) -> None:
        super().__init__({"file": "The codes file", "images": other})
        self._context, self._runs = context, runs
        self.chosen.connect(self._switch)
        context.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        self.setVisible(isinstance(self._runs.result, CodesFile))
        self.set_value("file" if self._runs.showing_file else "images")

    def _switch(self, value: str) -> None:
        self._runs.showing_file = value == "file"
        self._context.redraw()


def split_form(settings: S, *usual: str) -> FoldedForm[S]:
    """Make a form that begins with the split and its region."""
    form = FoldedForm(settings, ("split", "withhold", *usual))
    form.widen("withhold")
    form.editor("withhold").setPlaceholderText("Withhold: chosen for you")
    return form


def resplit(old: S, new: S) -> S:
    """Return the new settings, without their region if that was for another kind of split."""
    return new if new.split == old.split else new.but({"withhold": ""})


class ResultPanel(InputPanel[GeneralizationDocument]):
    def __init__(self, context: Context[GeneralizationDocument], runs: Runs) -> None:
        super().__init__(
            context,
            "Result in view",
            "Every finished run and every codes file is kept here, and saved with the project. "
            "A codes file holds factors, with the codes or messages of any model.",
        )
        self._runs = runs
        self.choice, self.about = narrow_choice("Result in view"), label(look="muted")
        self.choice.activated.connect(lambda: runs.choose(self.choice.currentData()))
        self.remove_button = icon_button("delete", "Remove this result", runs.remove)
        self.doubt, self.locate_button = label(look="fault"), button("Locate…", runs.locate)
        self.add(row(self.choice, self.remove_button, spacing=2), self.about)
        self.relapse = label(look="fault")
        self.best_button = button("Take its best checkpoint", runs.take_best)
        self.add(self.doubt, self.locate_button, self.relapse, self.best_button)

    def draw(self) -> None:
        runs, choice, results = self._runs, self.choice, self._runs.results
        titles = [f"{number}. {each.title}" for number, each in enumerate(results.values(), 1)]
        listed = [(choice.itemText(n), choice.itemData(n)) for n in range(choice.count())]
        if listed != [*zip(titles, results, strict=True)]:
            choice.clear()
            for index, (place, result) in enumerate(results.items()):
                choice.addItem(titles[index], place)
                choice.setItemData(index, tip(about(result)), Qt.ItemDataRole.ToolTipRole)
        choice.setCurrentIndex(choice.findData(runs.place))
        self.about.setText(about(runs.result) if runs.result else "None yet.")
        self.remove_button.setEnabled(bool(results))
        self.doubt.setText(runs.doubt())
        self.doubt.setVisible(bool(self.doubt.text()))
        model = runs.result.model if isinstance(runs.result, AutoencoderRun) else None
        relapse = model.relapse if model else None
        self.relapse.setText(about_relapse(relapse).text if relapse else "")
        self.relapse.setVisible(relapse is not None)
        self.best_button.setVisible(bool(model and model.best))
        shown = runs.result if isinstance(runs.result, AutoencoderRun) else self.document
        self.locate_button.setVisible(shown.source.is_missing)


class DataPanel(InputPanel[GeneralizationDocument]):
    def __init__(self, context: Context[GeneralizationDocument], runs: Runs) -> None:
        super().__init__(
            context,
            "Data",
            "Open or drop the official file of dSprites, MPI3D-real or 3D Shapes, or a CSV "
            "table with a column of your image files and one for each factor. A random split "
            "tests interpolation only; the other two withhold whole regions.",
        )
        self._runs = runs
        self._sources = [Source(name) for name in registry().data_sets.entries]
        self.choice = narrow_choice("Data set")
        self.choice.activated.connect(lambda index: self.choose(self._sources[index]))
        self.open_button = icon_button("open", "Open a data set or a codes file", self.open_file)
        self.form = split_form(context.document.recipe.split, "training_fraction")
        self.form.changed.connect(self._change_split)
        self.add(row(self.choice, self.open_button, spacing=2), self.form)

    def draw(self) -> None:
        source, split = self.document.source, self.document.recipe.split
        used = (it.source for it in self._runs.results.values() if isinstance(it, AutoencoderRun))
        self._sources = list(dict.fromkeys([*self._sources, source, *used]))
        self.choice.addItems([each.name for each in self._sources[self.choice.count() :]])
        self.choice.setCurrentIndex(self._sources.index(source))
        self.form.show_settings(split)
        self.form.leave_out({"withhold"} if split.split == "random" else ())

    def open_file(self) -> None:
        self.context.host.choose_file("generalization")

    def choose(self, source: Source) -> None:
        split, self._runs.showing_file = self.document.recipe.split, False
        if source != self.document.source:  # whose factors may have other names
            split = split.but({"withhold": ""})
            if source.given and source.given.units is not None:  # too few for a small share
                split = split.but({"training_fraction": 0.8})
        self.context.change("Choose Data", source=source, **{"recipe.split": split})
        self.context.show_page("data")

    def _change_split(self, split: SplitSettings) -> None:
        self._runs.showing_file = False
        split = resplit(self.document.recipe.split, split)
        self.context.change("Change Settings", **{"recipe.split": split})
        self.context.show_page("data")


class AutoencoderPanel(InputPanel[GeneralizationDocument]):
    def __init__(
        self, context: Context[GeneralizationDocument], runs: Runs, data: DataPanel
    ) -> None:
        super().__init__(
            context,
            "Model to train",
            "An autoencoder is trained without labels, frozen, and then evaluated. A run that "
            "was stopped, also by a crash, goes on from its checkpoint when you train again "
            "with the same settings.",
        )
        self._runs, self._data = runs, data
        usual = "model", "preset", "beta", "message_length", "vocabulary", "steps", "seed"
        self.form = FoldedForm(context.document.recipe.model, usual)
        self.form.changed.connect(self._change_model)
        self.train_button = RunButton(context, "training", "Train", self._train)
        self.add(self.form, self.train_button)

    def draw(self) -> None:
        run = self.document.source, self.document.recipe
        self.form.show_settings(model := self.document.recipe.model)
        self.form.leave_out(model.idle_fields)
        # A cancelled run takes a step to write its checkpoint.
        stopped = self._runs.unfinished == run or has_checkpoint(*run)
        self.train_button.set_idle_text("Resume" if stopped else "Train")

    def accept(self) -> bool:
        """Commit the settings of the next run, or show what is wrong with them."""
        return self._data.accept_form(self._data.form) and self.accept_form(self.form)

    def _train(self) -> None:
        if self.accept():
            self._runs.train()

    def _change_model(self, new: ModelSettings) -> None:
        old = self.document.recipe.model
        as_before = new.but({"model": old.model, "preset": old.preset})
        model = as_before.switched(new.model, new.preset)
        self.context.change("Change Settings", **{"recipe.model": model})
