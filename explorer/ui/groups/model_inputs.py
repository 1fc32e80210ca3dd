"""The model that is tested under the scene's group, its images and its settings."""

from explorer.core.runner import Lane
from explorer.groups.document import GroupsDocument
from explorer.groups.scenes.scene import Scene
from explorer.groups.vision import pixel_moves
from explorer.groups.vision.document import Question, Setup
from explorer.groups.vision.study import study_model
from explorer.models.opening import with_model
from explorer.ui.widgets.controls import OneLine, icon_button, row, tip
from explorer.ui.widgets.form import FoldedForm
from explorer.ui.widgets.history import History
from explorer.ui.widgets.panels import Panel
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import RunButton
from explorer.ui.workspace.model_choice import PageModelChoice

KEY = "model"
"""The key under which the workspace's results hold the studies."""


class ModelInputs(Panel):
    def __init__(self, context: Context[GroupsDocument], setup: History[Setup]) -> None:
        self._context, self._setup = context, setup
        self.models = PageModelChoice(context.host, "images")
        self.folder = OneLine()
        self.choose = icon_button("open", "Choose a folder of images", self._choose_folder)
        self.reset = icon_button(
            "close", "Use the example photographs", lambda: self._change(folder="")
        )
        self.form = FoldedForm(setup.value.settings, ("samples", "size"))
        self.form.editor("size").setSpecialValueText("Auto")
        self.run_button = RunButton(context, KEY, "Test the model", self.run)
        super().__init__(
            "Model",
            "The scene's moves are done to the pixels of each image, and every layer's code is "
            "measured. The object, which is chosen in the other views, only decides which moves "
            "are offered. Choose a folder of your own images, or "
            "keep the crops of two photographs by danielbuechele (CC BY 2.0).",
            self.models,
            row(self.folder, self.reset, self.choose, spacing=2),
            self.form,
            self.run_button,
        )
        self.form.changed.connect(lambda settings: self._change(settings=settings))

    def show_setup(self) -> None:
        folder = self._setup.value.folder
        self.folder.setText(folder.replace("\\", "/").rpartition("/")[2] or "Example photographs")
        self.folder.setToolTip(tip(folder))
        self.reset.setVisible(bool(folder))
        self.form.show_settings(self._setup.value.settings)
        self.run_button.setEnabled(bool(self.models.chosen) or self._context.jobs.running(KEY))

    def question(self) -> Question | None:
        model, scene = self.models.chosen, self._context.document
        if not (model and isinstance(scene, Scene)):
            return None
        return Question(
            model=model.identity,
            moves=scene.model_dump_json(include={"components", "others"}),
            setup=self._setup.value,
        )

    def run(self) -> None:
        context, model, scene = self._context, self.models.chosen, self._context.document
        if not (model and isinstance(scene, Scene) and self.form.accept()):
            return
        if context.models.require(model, context.notice):
            setup, subgroups = self._setup.value, pixel_moves.of_scene(scene)
            context.notice.hide()
            context.results.start(
                KEY,
                with_model,
                *(model.source, study_model, setup.folder or None, subgroups, None, setup.settings),
                inputs=self.question(),
                lane=Lane.MODEL,
                title=f"{model.source.name} under the group",
            )
            context.redraw()

    def _change(self, **changes: object) -> None:
        if (setup := self._setup.value.model_copy(update=changes)) != self._setup.value:
            self._setup.commit("Change the Model's Test", setup)

    def _choose_folder(self) -> None:
        if folder := self._context.host.choose_folder():
            self._change(folder=str(folder.absolute()))
