"""Where the edit acts, by layer and token."""

import numpy as np

from explorer.roles.document import RolesDocument
from explorer.roles.language.operation import targets
from explorer.roles.language.statements import about_map
from explorer.roles.language.where import CausalMap, causal_map
from explorer.ui.roles.drawing import one_line
from explorer.ui.roles.language.session import Session
from explorer.ui.widgets.controls import column, label
from explorer.ui.widgets.painted import HeatMap
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.page import Page


class WherePage(Page[RolesDocument]):
    reads = ("language", "schemes")

    def __init__(self, context: Context[RolesDocument], session: Session) -> None:
        super().__init__(context)
        self.session = session
        self.map: CausalMap | None = None
        self.fitted, self.true = HeatMap("The fitted edit"), HeatMap("The true state")
        for heat in (self.fitted, self.true):
            heat.make_pickable().connect(self._open)
        content = column(
            label("The fitted edit, at one block and token. Click a cell to open it", "heading"),
            self.fitted,
            label("The edited sentence's true state there, which is the ceiling", "heading"),
            self.true,
            spacing=4,
            margin=12,
        )
        for index in (1, 3):
            content.setStretch(index, 1)
        self.edit, self.verdict = label(), Verdict()
        self.verdict.clicked.connect(self._open_strongest)
        edit = Panel(
            "The edit",
            "The maps are of the last step under Surgery. Each cell patches one token's state at "
            "one block.",
            self.edit,
        )
        self.arrange(content, inputs=[edit], findings=[self.verdict])

    def draw(self) -> None:
        session, template = self.session, self.session.template
        every = targets(template, session.chains[0])
        original, target = every[0].sentence, every[-1]
        how = "are moved alone" if target.sentence == original else "move as well as the words"
        alone = f"\nThe roles {how}." * bool(target.moves)
        self.edit.setText(f"{template.line(original)}\n→ {template.line(target.meant)}{alone}")
        if target == every[0]:
            turn = "Go to Surgery", lambda: self.context.show_page("prompt")
            raise NoResult("Make an edit first, to see where it acts.", *turn)
        self.map = found = session.ask("causal map", causal_map, original, target)
        blocks = [layer.rpartition(".")[2] for layer in found.layers]
        peak = float(abs(np.array([found.fitted, found.true])).max())
        for heat, values in ((self.fitted, found.fitted), (self.true, found.true)):
            heat.show_matrix(np.array(values), blocks, list(map(one_line, found.tokens)), peak)
        self.verdict.state(about_map(found))

    def _open_strongest(self) -> None:
        if self.map and (cell := about_map(self.map).witness):
            self._open(*map(int, cell.split()))

    def _open(self, layer: int, token: int) -> None:
        assert self.map
        layers, chain = self.map.layers, self.session.chains[0]
        self.session.take_up("Open Cell", chain, every_layer=False, token=token)
        self.context.models.select_layer(layers[layer])
        self.context.show_page("prompt")
