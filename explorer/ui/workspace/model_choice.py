"""The lists with which any workspace shows and changes the selected model and layer."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.ui.widgets.controls import column, narrow_choice, set_items
from explorer.ui.workspace.host import Host
from explorer.ui.workspace.models import WORKSPACE, OpenModel, ProjectModels


class ModelChoice(QWidget):
    """It offers the open models that have an ability, and last any entry for none of them."""

    changed = Signal()

    def __init__(
        self, models: ProjectModels, ability: str, otherwise: str, *, with_layer: bool = False
    ) -> None:
        super().__init__()
        self._models, self._ability, self._otherwise = models, ability, otherwise
        self._offered: list[OpenModel] = []
        self._selected: OpenModel | None = None
        self._with_layer = with_layer
        self.names, self.layers = narrow_choice("Open model"), narrow_choice("Layer")
        self.setLayout(column(self.names, self.layers))
        self.names.activated.connect(self._choose)
        self.layers.textActivated.connect(models.select_layer)
        models.changed.connect(self._follow)
        self._follow()

    @property
    def chosen(self) -> OpenModel | None:
        place = self.names.currentIndex()
        return self._offered[place] if 0 <= place < len(self._offered) else None

    def _choose(self) -> None:
        if model := self.chosen:
            self._models.select(model)
        self._follow()

    def _follow(self) -> None:
        offered = [it for it in self._models.all if it.can(self._ability)]
        selected = self._models.selected
        if (offered, selected) != (self._offered, self._selected):
            self._offered, self._selected = offered, selected
            names = [it.source.name for it in offered]
            set_items(self.names, [*names, self._otherwise] if self._otherwise else names)
            self._show_selected()
        self.names.setHidden(not offered)
        model = self.chosen
        if model and model.description and self._with_layer:
            set_items(self.layers, model.description.input_layers)
            self.layers.setCurrentText(model.description.block_of(model.layer))
        else:
            self.layers.clear()
        self.layers.setHidden(not self.layers.count())
        self.changed.emit()

    def _show_selected(self) -> None:
        offered, selected = self._offered, self._selected
        self.names.setCurrentIndex(offered.index(selected) if selected in offered else len(offered))


class PageModelChoice(ModelChoice):
    """It always shows the selected model, and its last entry leads to the Model workspace."""

    def __init__(self, host: Host, ability: str) -> None:
        super().__init__(host.models, ability, "Open another model…")
        self._host = host

    def _choose(self) -> None:
        if self.chosen:
            super()._choose()
        else:
            self._show_selected()
            self._host.open_in(WORKSPACE, "")
