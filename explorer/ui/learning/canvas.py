"""The picture of a composition, onto whose nodes functions can be dropped."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QPen

from explorer.core.dag import Dag, Drawing
from explorer.learning import composition
from explorer.learning.document import LearningDocument
from explorer.learning.figures import Figures
from explorer.ui.learning.marks import Marks, scene_of
from explorer.ui.widgets.canvas import Canvas
from explorer.ui.widgets.exports import Exportable
from explorer.ui.widgets.pebbles import Pebbles
from explorer.ui.widgets.scene_painting import ScenePainter

FUNCTION_MIME = "application/x-compositionality-function"
_NOTHING = Drawing(Dag({}))


class CompositionCanvas(Canvas):
    dropped = Signal(str, str)
    """A function, and the node that it was dropped on."""

    def __init__(self) -> None:
        super().__init__()
        self.marks = Marks()
        self.pebbles = Pebbles(self)
        self.computing: str | None = None
        """The node whose incoming edges are lit."""
        self.tips: Mapping[str, str] = {}
        self._drawing = _NOTHING
        self.setAcceptDrops(True)
        self.setAccessibleName("Composition")
        self.exportable = Exportable(self, "Composition", None, pictured=True)

    def show_drawing(
        self, drawing: Drawing, texts: Mapping[str, str], marks: Marks | None = None
    ) -> None:
        """Show a drawing, and keep the view for as long as the nodes stay where they are."""
        self.marks, self.computing, self.tips, self.corner = marks or Marks(), None, {}, ""
        self.pebbles.show(())
        self._drawing, scene = drawing, scene_of(drawing, texts, self.marks)
        self.set_scene(scene, fit=self._fitted or not np.array_equal(scene.xy, self.scene.xy))

    def show_composition(self, dag: Dag, document: LearningDocument | None = None) -> None:
        """Lay out a composition. On a document's figures, show its value at every node."""
        drawing = composition.drawing_of(dag, document.dag if document else None)
        functions = {k: node.function for k, node in drawing.dag.nodes.items() if node.arguments}
        if document and isinstance(document.library, Figures):
            values = composition.evaluate(drawing.dag, document.library, document.input_values)
            captions = {k: functions.get(k) or drawing.dag.name(k) for k in drawing.dag.nodes}
            marks = Marks(values, figures=True, captions=captions)
            self.show_drawing(drawing, dict.fromkeys(captions, ""), marks)
        else:
            self.show_drawing(drawing, functions)

    def paint_over(self, paint: ScenePainter) -> None:
        if self.computing in self.scene.index and self.computing is not None:
            incoming = np.flatnonzero(self.scene.ends[:, 1] == self.scene.index[self.computing])
            paint.edges(incoming, paint.theme.accent, 2.4)
            paint.highlight(self.scene.numbers([self.computing]), QPen(paint.theme.nth(1), 2))
        self.pebbles.paint(paint)
        self.marks.paint(paint, self.scene.nodes_in(paint.view.box(self.frame)))

    def describe(self, node: str) -> str:
        return self.tips.get(node, self._drawing.dag.name(node))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasFormat(FUNCTION_MIME):
            event.acceptProposedAction()

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self.hover(self.node_at(event.position()))
        event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if (node := self.node_at(event.position())) is not None:
            event.acceptProposedAction()
            self.dropped.emit(bytes(event.mimeData().data(FUNCTION_MIME).data()).decode(), node)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Menu) and self.selection:
            self.ask_for_menu(self.position_of(self.selection[-1]))
        else:
            super().keyPressEvent(event)
