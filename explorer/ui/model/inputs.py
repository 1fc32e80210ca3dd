"""The Model workspace's inputs: the open models, their layers, and the text or image to run."""

import ast
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit, QProgressBar, QWidget

from explorer.core import limits
from explorer.core.errors import about, refusing
from explorer.core.jobs import as_job
from explorer.core.runner import Lane
from explorer.models.document import ModelDocument
from explorer.models.images import SUFFIXES, picture
from explorer.models.inspection import Output
from explorer.models.source import source_of
from explorer.ui.model.examples import EXAMPLES
from explorer.ui.model.layer_tree import LayerTree
from explorer.ui.widgets.controls import (
    OneLine,
    box,
    button,
    column,
    icon_button,
    label,
    leave_undo_to_window,
    narrow_choice,
    row,
    set_items,
    tip,
)
from explorer.ui.widgets.notice import Notice
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import InputPanel

_FILES = {"Models": (".onnx", ".py", ".safetensors", ".bin", ".json")}


class ModelsPanel(InputPanel[ModelDocument]):
    def __init__(self, context: Context[ModelDocument]) -> None:
        super().__init__(
            context,
            "Open your model",
            "Type a Hugging Face name, a folder or file.py:function, or drop a folder or a file on "
            "the window. Code that comes with a downloaded model never runs. The model that is "
            "chosen here, and its layer, are offered in the other workspaces.",
        )
        self.name = QLineEdit(placeholderText="Name, folder or file.py:function")
        self.name.setAccessibleName("A model's name, folder or file.py:function")
        known = [*(it.model.location for it in EXAMPLES.values()), "microsoft/resnet-50"]
        self.name.setCompleter(completer := QCompleter(known, self))
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.name.returnPressed.connect(self.open_typed)
        self.open_button = button("Open", self.open_typed)
        self.folder_button = button("Folder…", self.choose_folder)
        self.file_button = button("File…", self.choose_file)
        self.form = context.form("opening")
        self.form.hide()
        self.more = button("More settings", lambda: self.form.setVisible(self.form.isHidden()))
        for link in (self.folder_button, self.file_button, self.more):
            link.setFlat(True)
        self.refusal = Notice()
        links = row(self.folder_button, self.file_button, None, self.more, spacing=2)
        self.add(row(self.name, self.open_button), links, self.form, self.refusal)

    def open_typed(self) -> None:
        self.open(self.name.text())

    def open(self, location: str, *, download: bool = False) -> None:
        def act() -> None:
            self.context.models.open(source_of(location, self.document.opening), download=download)
            self.name.clear()

        self.refusal.hide()
        self.name.setText(location)
        if self.form.accept():
            self.refusal.attempt(act)

    def open_path(self, path: Path) -> None:
        """A Python file is only proposed, since running it takes a click of its own."""
        if path.suffix != ".py":
            self.open(str(path))
            return
        self.name.setText(f"{path}:{_builder_in(path)}")
        self.name.setFocus()
        self.refusal.inform(f"Open runs {path.name}. Check the function's name after the colon.")

    def choose_folder(self) -> None:
        if folder := self.context.host.choose_folder():
            self.open_path(folder)

    def choose_file(self) -> None:
        if file := self.context.host.choose_source(_FILES):
            self.open_path(file)


def _builder_in(path: Path) -> str:
    """Guess, without running the file, the last function or class that needs no arguments."""
    with about(path), refusing("not a Python file"):
        body = ast.parse(path.read_bytes()).body
    functions = [it for it in body if isinstance(it, ast.FunctionDef) and it.name != "main"]
    plain = [it.name for it in functions if len(it.args.args) == len(it.args.defaults)]
    return (plain or [it.name for it in body if isinstance(it, ast.ClassDef)] or [""])[-1]


class LayersPanel(InputPanel[ModelDocument]):
    def __init__(self, context: Context[ModelDocument]) -> None:
        super().__init__(
            context,
            "Layers",
            "Every module of the model, with the shape of its state on this input and its number "
            "of parameters. The blocks are bold. Choose any module to see its state.",
        )
        models = context.models
        self.choice = narrow_choice("Open model")
        self.choice.activated.connect(lambda place: models.select(models.all[place]))
        self.close_button = icon_button("close", "Close this model", self.close_model)
        self.progress = QProgressBar(textVisible=False)
        self.tree = LayerTree()
        self.tree.chosen.connect(self._choose_layer)
        self.add(row(self.choice, self.close_button), self.progress, self.tree)
        policy = self.sizePolicy()
        policy.setVerticalStretch(255)
        self.setSizePolicy(policy)
        self.body.setStretchFactor(self.content, 1)
        self.body.addStretch()
        context.results.changed.connect(self.draw)

    def close_model(self) -> None:
        if model := self.context.models.selected:
            self.context.models.close(model)

    def _choose_layer(self, path: str) -> None:
        models = self.context.models
        models.select_layer(path)
        models.wake(models.selected)

    def draw(self) -> None:
        models = self.context.models
        self.setVisible(models.selected is not None)
        if not (model := models.selected):
            return
        set_items(self.choice, [it.source.name for it in models.all])
        self.choice.setCurrentIndex(models.all.index(model))
        self.choice.setToolTip(tip(model.source.location))
        fraction = model.ticket and model.ticket.fraction
        self.progress.setVisible(model.state == "busy")
        self.progress.setRange(0, 0 if fraction is None else 1000)
        self.progress.setValue(round(1000 * (fraction or 0)))
        shapes = {}
        if described := model.description:
            question = self.document.question(model.source, described)
            found = self.context.results.find(question.key, question)
            if found and isinstance(found.value, Output):
                shapes = dict(found.value.shapes)
        self.tree.show_model(described, model.layer, shapes)


class InputBar(QWidget):
    """The text or the image that the selected model runs on."""

    def __init__(self, context: Context[ModelDocument]) -> None:
        super().__init__()
        self._context, self._shown = context, ""
        self.text = QLineEdit(placeholderText="Type a text, and press Enter", maxLength=10**6)
        self.text.setAccessibleName("Text")
        leave_undo_to_window(self.text)
        self.text.returnPressed.connect(self.run)
        self.run_button = button("Run", self.run, icon="play", primary=True)
        self.image_name = OneLine(look="muted")
        self.image_button = button("Image…", self.choose_image, icon="open")
        self._for_text = box(row(self.text, self.run_button, margin=8), "bar")
        image = row(
            label("Input", "strong", wrap=False), self.image_name, self.image_button, margin=8
        )
        image.setStretch(1, 1)
        self._for_images = box(image, "bar")
        self.setLayout(column(self._for_text, self._for_images, spacing=0))
        context.changed.connect(self._draw)

    def run(self) -> None:
        document = replace(self._context.document, text=self.text.text())
        self._context.commit("Change the Text", document)
        self._context.models.wake(self._context.models.selected)

    def choose_image(self) -> None:
        if path := self._context.host.choose_source({"Images": SUFFIXES}):
            self.open_image(path)

    def open_image(self, path: Path) -> None:
        def show(image: bytes) -> None:
            context, model = self._context, self._context.models.selected
            context.change("Open an Image", image=image, image_name=path.name)
            if model and model.can("images"):
                context.models.wake(model)
            else:
                context.notice.inform(f"Open a vision model to look at {path.name}.")

        self._context.jobs.start(Lane.QUICK, as_job, _read_image, path, key="image", done=show)

    def _draw(self) -> None:
        document, model = self._context.document, self._context.models.selected
        described = model and model.description
        given = document.input_for(described) if described else None
        self._for_text.setVisible(isinstance(given, str))
        self._for_images.setVisible(bool(model and model.can("images")))
        if isinstance(given, str) and given != self._shown:
            self._shown = given
            self.text.setText(given)
        example = "photograph" if described and described.kind == "vision" else "input"
        self.image_name.setText(document.image_name or f"An example {example}. Drop an image here.")


def _read_image(path: Path) -> bytes:
    with about(path):
        limits.IMAGE_BYTES.check(path.stat().st_size)
        picture(path)  # so that a damaged one is refused now
        return path.read_bytes()
