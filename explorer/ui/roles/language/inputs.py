"""The choice of language model, layer and role scheme."""

from PySide6.QtWidgets import QCheckBox

from explorer.roles.document import RolesDocument
from explorer.roles.language.study import SLOTS
from explorer.roles.schemes.choice import LEARNED, scheme_names
from explorer.ui.widgets.controls import button, label, narrow_choice, row, set_items, tip
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.inputs import InputPanel
from explorer.ui.workspace.model_choice import ModelChoice
from explorer.ui.workspace.models import WORKSPACE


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
        set_items(self.scheme, [SLOTS, *names])
        self.scheme.setCurrentText(document.language.settings.scheme)
