"""The left column: which model is under study, and three ways to get another."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from explorer.core.plugins import registry
from explorer.roles.document import RolesDocument, shipped_pair
from explorer.roles.models import ModelAndRoles
from explorer.roles.own.model import OwnModel
from explorer.roles.own.sentences import Sentences
from explorer.roles.schemes.choice import scheme_names
from explorer.roles.tasks.pairs import TaskChoice
from explorer.ui.roles.training import Training
from explorer.ui.widgets.controls import (
    box,
    button,
    icon_button,
    label,
    narrow_choice,
    row,
    set_items,
    tip,
)
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import InputPanel
from explorer.ui.workspace.model_choice import ModelChoice


class ModelPanel(InputPanel[RolesDocument]):
    def __init__(
        self, context: Context[RolesDocument], training: Training, curves: Callable[[], object]
    ) -> None:
        super().__init__(
            context,
            "Model",
            "Open a file of encodings (.npz, .npy or CSV), of pairs to train on, or of sentences "
            "for a Hugging Face model. The model in use is saved with the project. The others "
            "that you have trained stay in the list until the project is closed.",
        )
        self._training = training
        self._others: list[ModelAndRoles] = []
        self.provenance, self.others = label(), narrow_choice("Use another model")
        self.others.setPlaceholderText("Use another model")
        self.others.activated.connect(lambda at: training.use("Use Model", self._others[at]))
        self.open_button = button("Open your own…", lambda: context.host.choose_file("roles"))
        self.curves_button = button("Show training curves", curves)
        for link in (self.open_button, self.curves_button):
            link.setFlat(True)
        self.stale = label("Its encoder has changed since, so these encodings are stale.", "fault")
        context.models.changed.connect(self._mark_stale)
        self.add(self.provenance, self.stale, self.others, self.open_button, self.curves_button)

    def draw(self) -> None:
        studied = self.document.pair
        self.provenance.setText(_provenance(studied))
        others = [
            it for it in (shipped_pair(), *self._training.finished) if not it.is_same(studied)
        ]
        if others != self._others:
            self._others = others
            set_items(self.others, [*map(_provenance, others)])
            self.others.view().setMinimumWidth(self.others.view().sizeHintForColumn(0) + 20)
        self.others.setCurrentIndex(-1)
        self.others.setVisible(bool(others))
        self._mark_stale()

    def _mark_stale(self) -> None:
        model = self.document.pair.network
        source = model.record.source if isinstance(model, OwnModel) else None
        self.stale.setVisible(source is not None and self.context.models.has_changed(source))


class SchemePanel(InputPanel[RolesDocument]):
    def __init__(self, context: Context[RolesDocument]) -> None:
        super().__init__(
            context,
            "Scheme for surgery",
            "“learned” is ROLE's. Any other is fitted in closed form, without training.",
        )
        self.choice = narrow_choice("Role scheme")
        self.choice.textActivated.connect(lambda name: context.change("Choose Scheme", scheme=name))
        self.add(self.choice)

    def draw(self) -> None:
        set_items(self.choice, scheme_names(self.document.pair, self.document.schemes))
        self.choice.setCurrentText(self.document.scheme_in_use)


class _RunPanel(InputPanel[RolesDocument]):
    """A form for a field of the document, and the button that starts a run with it."""

    def __init__(
        self, context: Context[RolesDocument], training: Training, title: str, help_text: str
    ) -> None:
        super().__init__(context, title, help_text)
        self.training = training

    def add_form(self, action: str, field: str, *usual: str) -> None:
        self.form = self.context.form(field, *usual)
        self.start_button = button(action, self.start, icon="play")
        self.add(self.form, self.start_button)

    def draw(self) -> None:
        self.start_button.setEnabled(not self.training.running)

    def start(self) -> None:
        raise NotImplementedError


class RolesPanel(_RunPanel):
    def __init__(self, context: Context[RolesDocument], training: Training) -> None:
        super().__init__(
            context,
            training,
            "Learn roles",
            "ROLE learns which role each word takes, so that the sum of the bindings matches the "
            "model's encoding. The model itself does not change.",
        )
        self.add_form("Learn roles only", "role_settings", "epochs", "roles", "seed")

    def start(self) -> None:
        if self.accept_form(self.form):
            self.training.learn_roles()


class NetworkPanel(_RunPanel):
    def __init__(
        self, context: Context[RolesDocument], training: Training, roles: RolesPanel
    ) -> None:
        super().__init__(
            context,
            training,
            "Train a network",
            "An encoder and a decoder that do the task through a single vector. Once it is "
            "trained, its roles are learned with the settings under Learn roles.",
        )
        self._roles = roles
        self._choices: list[TaskChoice] = []
        self.task = narrow_choice("Task")
        self.task.setToolTip(tip("The task to train on: a split of SCAN, digits, or your pairs."))
        self.task.activated.connect(lambda index: training.choose_task(self._choices[index]))
        self.add(self.task)
        usual = "architecture", "epochs", "noise", "seed", "device"
        self.add_form("Train network and roles", "network_settings", *usual)

    def draw(self) -> None:
        super().draw()
        task = self.document.task
        choices = [TaskChoice(name=name) for name in registry().tasks.entries]
        choices += [it for it in self._choices if it.pairs and it != task]
        choices += [task] * (task not in choices)
        self._choices = choices
        set_items(self.task, [choice.name for choice in choices])
        if not self.context.jobs.running("task"):
            self.task.setCurrentIndex(choices.index(task))

    def start(self) -> None:
        if self.accept_form(self.form) and self._roles.accept_form(self._roles.form):
            self.training.train_network()


class SentencesPanel(_RunPanel):
    def __init__(self, context: Context[RolesDocument], training: Training) -> None:
        super().__init__(
            context,
            training,
            "Encode sentences",
            "An open text model, or any other by name. The file has one sentence a line; "
            "bracket them all to get tree roles. With no file, sentences are generated.",
        )
        self._opened: Sentences | None = None
        self.model_name = QLineEdit()
        self.model_name.setAccessibleName("Model name or folder")
        self.model_name.editingFinished.connect(self._name_model)
        self.file = QLineEdit(placeholderText="Generated sentences")
        self.file.setAccessibleName("File of sentences")
        self.choice = ModelChoice(context.models, "text", "Another model, by name", with_layer=True)
        find = icon_button("open", "Choose a model's folder", self._find_model)
        self._by_name = box(row(self.model_name, find))
        self.add(
            self.choice,
            self._by_name,
            row(self.file, icon_button("open", "Choose a file of sentences", self._find_file)),
        )
        usual = "layer", "pooling", "every_layer", "device"
        self.add_form("Encode sentences", "sentence_settings", *usual)
        self.form.more.hide()  # its one other field, the model, has a wider line here
        self.choice.changed.connect(self._follow_choice)
        self._follow_choice()

    def _follow_choice(self) -> None:
        is_open = self.choice.chosen is not None
        self._by_name.setHidden(is_open)
        self.form.leave_out(("layer", "device") if is_open else ())

    def draw(self) -> None:
        super().draw()
        if not self.model_name.isModified():
            self.model_name.setText(self.document.sentence_settings.model)

    def offer(self, sentences: Sentences) -> None:
        self._opened = sentences
        self.file.setText(sentences.name)
        self.set_folded(False)

    def start(self) -> None:
        if self.accept_form(self.form):
            self._name_model()
            name = self.file.text().strip()
            given: Sentences | Path | None = Path(name).expanduser() if name else None
            if self._opened and name == self._opened.name:
                given = self._opened
            self.training.encode_sentences(given, self.choice.chosen)

    def _name_model(self) -> None:
        settings = self.document.sentence_settings.but({"model": self.model_name.text()})
        self.model_name.setModified(False)
        self.context.change("Change Settings", sentence_settings=settings)

    def _find_model(self) -> None:
        if folder := self.context.host.choose_folder():
            self.model_name.setText(str(folder))
            self._name_model()

    def _find_file(self) -> None:
        if path := self.context.host.choose_source({"Sentences, one a line": (".txt",)}):
            self.file.setText(str(path))


def _provenance(studied: ModelAndRoles) -> str:
    if studied.is_same(shipped_pair()):
        return "The shipped SCAN network and its roles."
    model = studied.network
    if isinstance(model, OwnModel):
        decoder = "a decoder" if model.decode else "no decoder"
        name = f"{model.record.name} ({len(model.rows.vectors):,} × {model.width}, {decoder})"
    elif model.record == shipped_pair().network.record:
        name = "The shipped network"
    else:
        it = model.record
        kind = it.settings.architecture.upper().replace("TRANSFORMER", "transformer")
        name = f"Your {kind} on {it.task} (seed {it.settings.seed}, {it.accuracy:.1%} right)"
    roles = (
        f"your roles (seed {studied.roles.record.settings.seed})"
        if studied.roles
        else "no roles yet"
    )
    return f"{name}, with {roles}."
