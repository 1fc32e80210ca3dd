"""The selected nodes' attributes, and one node's arguments."""

from functools import partial
from operator import attrgetter
from typing import Any

from pydantic import Field
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget

from explorer.core.dag import Edge
from explorer.core.errors import InputError
from explorer.core.settings import Settings
from explorer.core.text import counted
from explorer.graphs import edits
from explorer.graphs.formats.attributes import whole
from explorer.graphs.statements import memory_and_work
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.widgets.controls import box, column, icon_button, label, row
from explorer.ui.widgets.form import SettingsForm
from explorer.ui.widgets.panels import Panel

_MOST_LISTED = 500
_SHARED = ("function", "size", "cost", "output")


class _Fields(Settings):
    label: str = Field(default="", description="What the node is called.")
    function: str = Field(default="", description="What it computes from its arguments.")
    size: float = Field(default=1, ge=0, lt=1e100, description="The memory its value takes.")
    cost: float = Field(default=1, ge=0, lt=1e100, description="The work of computing it once.")
    output: bool = Field(
        default=False,
        title="Marked as an output",
        description="While no node is marked, every node without users is an output.",
    )


class Inspector(Panel):
    """Edits the selected nodes, all at once. It is hidden while nothing is selected."""

    def __init__(self, canvas: GraphCanvas) -> None:
        self._canvas = canvas
        self._nodes: list[str] = []
        self.form = SettingsForm(_Fields())
        self.arguments = QListWidget()
        self.arguments.setAccessibleName("Arguments")
        self.arguments.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.earlier = icon_button("up", "Move the argument earlier", partial(self._reorder, -1))
        self.later = icon_button("down", "Move the argument later", partial(self._reorder, 1))
        self.cut = icon_button("delete", "Remove the argument", self._remove)
        heading = row(label("Arguments"), None, self.earlier, self.later, self.cut, spacing=0)
        self._argument_box = box(column(heading, self.arguments, spacing=2))
        self.facts = label(look="muted")
        super().__init__(
            "Node",
            "Size and cost matter to the Memory view only. Arguments are ordered and may repeat; "
            "the canvas numbers those of the selected node.",
            self.form,
            self.facts,
            self._argument_box,
        )
        for key in _Fields.model_fields:  # each by itself, since the others may show no one value
            if isinstance(editor := self.form.editor(key), QLineEdit):
                editor.editingFinished.connect(partial(self._enter, key, editor))
            elif isinstance(editor, QCheckBox):
                editor.clicked.connect(lambda marked: self._set("output", marked))
        self.arguments.currentRowChanged.connect(self._point_at)
        canvas.selection_changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        dag = self._canvas.drawing.dag
        self._nodes = nodes = [] if self._canvas.playing else self._canvas.selection
        self.setVisible(bool(nodes))
        if not nodes:
            return
        node, alone = dag.nodes[nodes[-1]], len(nodes) == 1
        group = self._canvas.folds.selected
        alone, count = alone and not group, counted(len(nodes), "node")
        self.title.setText("Node" if alone else f"Group of {count}" if group else count)
        name = group[-1] if group else dag.name(nodes[-1]) if alone else ""
        self.form.leave_out(_SHARED if group else ())
        self.facts.setText(
            "\n".join(memory_and_work(dag, nodes)) if group or dag.of_operators else ""
        )
        self.facts.setVisible(bool(group) or dag.of_operators)
        shown = {key: getattr(node, key) for key in _SHARED}
        self.form.set_value(_Fields(label=name, **shown))
        chosen = [] if group else [dag.nodes[each] for each in nodes]
        for key in _SHARED:
            mixed = len(set(map(attrgetter(key), chosen))) > 1
            if isinstance(editor := self.form.editor(key), QLineEdit):
                editor.setPlaceholderText("several values" if mixed else "")
                editor.setText("" if mixed else editor.text())
            elif isinstance(editor, QCheckBox) and mixed:
                editor.setChecked(False)
        self.form.editor("label").setEnabled(alone or bool(group))
        self._argument_box.setVisible(alone and bool(node.arguments))
        self.arguments.blockSignals(True)
        self.arguments.clear()
        listed = enumerate(node.arguments[:_MOST_LISTED], 1)
        self.arguments.addItems([f"{number}  {dag.name(name)}" for number, name in listed])
        self.arguments.blockSignals(False)
        rows = min(len(node.arguments), 5)
        self.arguments.setFixedHeight(rows * max(self.arguments.sizeHintForRow(0), 0) + 8)
        self._point_at(-1)

    def _enter(self, key: str, editor: QLineEdit) -> None:
        if editor.isModified() and self._nodes:
            editor.setModified(False)
            self._set(key, editor.text())

    def _set(self, key: str, entered: object) -> None:
        try:
            value = getattr(_Fields.checked({key: entered}), key)
        except InputError as error:
            self.refresh()
            self._canvas.refused.emit(error)
            return
        if key == "label":
            self._canvas.rename(self._nodes[-1], value)
        else:
            change: dict[str, Any] = {key: whole(value) if isinstance(value, float) else value}
            self._canvas.apply(
                f"Change {key.title()}", partial(edits.update, ids=self._nodes, **change)
            )

    def _edge(self) -> Edge:
        target, position = self._nodes[-1], self.arguments.currentRow()
        return Edge(self._canvas.drawing.dag.nodes[target].arguments[position], target, position)

    def _point_at(self, position: int) -> None:
        self.earlier.setEnabled(position > 0)
        self.later.setEnabled(0 <= position < self.arguments.count() - 1)
        self.cut.setEnabled(position >= 0)
        if position >= 0:
            self._canvas.select_edge(self._edge())

    def _reorder(self, step: int) -> None:
        _, target, old = self._edge()
        edit = partial(edits.reorder, target=target, old=old, new=old + step)
        self._canvas.apply("Reorder Arguments", edit)
        self.arguments.setCurrentRow(old + step)

    def _remove(self) -> None:
        self._canvas.apply("Delete Edge", partial(edits.delete, ids=(), edges=[self._edge()]))
