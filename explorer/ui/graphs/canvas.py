"""The canvas of the Graphs workspace: it shows a drawing, and turns gestures into edits."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QEvent, QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QMouseEvent, QPen

from explorer.core.dag import CycleError, Dag, Drawing, Edge, Group, Node, Point
from explorer.core.errors import InputError
from explorer.graphs import edits
from explorer.graphs.statements import memory_and_work
from explorer.ui.graphs.folds import Folds
from explorer.ui.graphs.marks import CanvasMarks
from explorer.ui.graphs.name_editor import NameEditor
from explorer.ui.widgets.canvas import ARROWS, Canvas
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.gestures import Gesture
from explorer.ui.widgets.layers import exporting
from explorer.ui.widgets.pebbles import Pebbles
from explorer.ui.widgets.scene import Scene
from explorer.ui.widgets.scene_painting import ScenePainter

NODE_MIME = "application/x-compositionality-explorer-node"
FAMILY_MIME = "application/x-compositionality-explorer-family"
NODE_KINDS = {
    "input": ("x", Node()),
    "function": ("f", Node(function="f")),
    "output": ("y", Node(function="h", output=True)),
}
_NUDGE = 10


class GraphCanvas(Canvas):
    edited = Signal(str, object)
    """The name of an undo step, and the drawing after it."""
    refused = Signal(Exception)
    family_dropped = Signal(str, object)
    moved_on = Signal()
    """The user has begun something else, so the last refusal is stale."""
    edge_selected = Signal()
    touched = Signal(str)
    slid = Signal(str, str)
    restyled = Signal()

    def __init__(self, gesture_for: Callable[["GraphCanvas", QMouseEvent], Gesture | None]) -> None:
        super().__init__()
        self._gesture_for = gesture_for
        self.drawing = Drawing(Dag({}))
        self.playing = False
        """Whether gestures move pebbles instead of editing."""
        self.snapping = True
        self._switched: Group = ()
        self.selected_edge: Edge | None = None
        self.target_edge: Edge | None = None
        """The edge that a dragged node would be inserted into."""
        self.anchor: str | None = None
        """Where an edge or a slide that was begun from the keyboard starts."""
        self.pebbles = Pebbles(self)
        self.marks = CanvasMarks(self)
        self.target_group: Group = ()
        """The group that dragged nodes would join."""
        self.folds = Folds(self, lambda: self.drawing, self.apply)
        self.name_editor = NameEditor(self)
        self.name_editor.renamed.connect(self.rename)
        self.setAcceptDrops(True)
        self.setAccessibleName("Graph canvas")

    def set_drawing(self, drawing: Drawing, *, fit: bool) -> None:
        shown = drawing if drawing.placed else Drawing(Dag({}))
        refolded = min(shown.folded ^ self.drawing.folded, key=len, default=())
        if shown.dag is self.drawing.dag and not refolded:
            scene = self.scene.placed(shown.positions)
        else:
            scene = Scene.of(shown)
        was = self.folds.rect(refolded)
        top = None if was.isEmpty() else self.view.to_screen((was.center().x(), was.top()))
        self.drawing, self.anchor = shown, None
        self.name_editor.abandon()
        self.marks.blame([])
        self.marks.trails = {}
        self.select_edge(None)
        self.set_scene(scene, fit=fit)
        if refolded and shown.arranged and not fit:
            self.folds.bring_into_view(refolded, top)
        self.folds.show_path()

    def select(self, ids: Iterable[str]) -> None:
        """A node that a box hides is selected with all the others in that box."""
        self.select_edge(None)
        if outline := self.scene.outline:
            numbers = dict.fromkeys(self.scene.numbers(ids).tolist())
            ids = [name for number in numbers for name in outline.items[number].members]
        super().select(ids)

    def select_edge(self, edge: Edge | None) -> None:
        if edge != self.selected_edge:
            self.selected_edge = edge
            self.edge_selected.emit()
            self.update()

    def edge_at(self, at: QPointF, reach: float = 5) -> Edge | None:
        number = self.scene.edge_at(self.view.to_scene(at), reach / self.view.zoom)
        if (
            number is None
            or self.view.zoom < 0.15
            or self.folds.box(self.scene.edge(number).target)
        ):
            return None
        return self.scene.edge(number)

    def port_of(self, node: str) -> QPointF:
        return self.position_of(node) + QPointF(0, self.scene.half[0, 1] * self.view.zoom)

    def port_at(self, at: QPointF) -> str | None:
        node = self.node_at(at - QPointF(0, 8)) if self.shows_ports else None
        node, reach = None if self.folds.box(node) else node, min(9, 11 * self.view.zoom)
        return (
            node if node is not None and QLineF(self.port_of(node), at).length() < reach else None
        )

    @property
    def shows_ports(self) -> bool:
        return not self.playing and self.view.zoom >= 0.35

    def describe(self, node: str) -> str:
        dag = self.drawing.dag
        if box := self.folds.box(node):
            return "\n".join(
                [box.text, *memory_and_work(dag, box.members), "Double-click to unfold it."]
            )
        its = dag.nodes[node]
        lines = [dag.name(node)]
        if its.arguments:
            named = [*map(dag.name, its.arguments[:6]), *(["…"] if its.arguments[6:] else [])]
            lines.append(f"= {its.function or '?'}({', '.join(named)})")
        if (its.size, its.cost) != (1, 1):
            lines += memory_and_work(dag, [node])
        return "\n".join([*lines, *filter(None, [self.marks.captions.get(node)])])

    # Edits

    def apply(self, text: str, edit: Callable[[Drawing], Drawing]) -> None:
        try:
            drawing = edit(self.drawing)
        except InputError as error:
            if isinstance(error, CycleError):
                self.marks.blame(error.cycle, list(pairwise([*error.cycle, error.cycle[0]])))
            self.refused.emit(error)
        else:
            if drawing is not self.drawing:
                self.edited.emit(text, drawing)

    def link(self, source: str, target: str) -> None:
        if self.folds.box(source) or self.folds.box(target):
            self.refused.emit(InputError("An edge joins two nodes. Unfold the group to reach one."))
        elif self.playing:
            self.slid.emit(source, target)
        else:
            self.apply("Connect", partial(edits.connect, source=source, target=target))

    def nudge(self, dx: float, dy: float) -> None:
        if self.selection:
            self.apply("Move", partial(edits.shift, ids=self.selection, dx=dx, dy=dy))

    def edit_name(self, node: str) -> None:
        group = self.folds.selected
        self.name_editor.edit(node, group[-1] if group else self.drawing.dag.name(node))

    def rename(self, node: str, name: str) -> None:
        """Rename a node, or the selected group if it holds that node."""
        if (group := self.folds.selected) and node in self.selection:
            self.folds.rename(group, name.strip())
            return
        drawing, node = edits.rename(self.drawing, node, name.strip())
        self.apply("Rename", lambda _: drawing)
        self.select([node])

    def add_node(
        self, kind: str, at: Point, arguments: Sequence[str] = (), into: Edge | None = None
    ) -> None:
        stem, node = NODE_KINDS[kind]
        name = edits.fresh_id(self.drawing.dag.nodes, stem)

        def add(drawing: Drawing) -> Drawing:
            drawing = edits.add_node(drawing, name, node._replace(arguments=tuple(arguments)), at)
            return edits.splice(drawing, into, name) if into else drawing

        self.apply("Insert Node" if into else "Add Node", add)
        self.select([name])
        self.setFocus()

    # Events

    def _move_on(self) -> None:
        if self.anchor is not None or self.marks.blamed:
            self.moved_on.emit()
        self.anchor = None
        self.marks.blame([])

    def begin_gesture(self, event: QMouseEvent) -> Gesture | None:
        self._move_on()
        self._switched = self.folds.switch_at(event.position())
        if self._switched:
            self.folds.toggle(self._switched)
            return None
        return self._gesture_for(self, event)

    def drop_gesture(self) -> None:
        self.target_edge, self.target_group = None, ()
        super().drop_gesture()

    def paint_over(self, paint: ScenePainter) -> None:
        edges = self.selected_edge, self.target_edge
        self.marks.paint(
            paint, edges, self.anchor, ports=self.shows_ports, numbers=not self.playing
        )
        self.pebbles.paint(paint)
        group = self.target_group or (() if self.shows_selection() else self.folds.selected)
        if group and not exporting():
            paint.painter.setPen(QPen(colours().accent, 2))
            paint.painter.setBrush(Qt.BrushStyle.NoBrush)
            paint.painter.drawRoundedRect(self.folds.rect(group), 7, 7)

    def shows_selection(self) -> bool:
        """An unfolded group is marked by its frame, and not by a halo round all that it holds."""
        group = self.folds.selected
        return not group or group in self.drawing.folded

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self.restyled.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.gesture is None and (node := self.port_at(event.position())) is not None:
            self.hover(node)
            self.setCursor(Qt.CursorShape.CrossCursor)
            return
        if self.gesture is None:
            self.unsetCursor()
        super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._switched:  # the first click was on a + or a −, and has done the work
            return
        if event.button() == Qt.MouseButton.LeftButton and (group := self.folds.group_at(at)):
            self.folds.toggle(group)
        elif self.playing or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        elif (node := self.node_at(at)) is not None:
            self.edit_name(node)
        else:
            self.add_node("function", self.view.to_scene(at), into=self.edge_at(at))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self.selection[-1] if self.selection else None
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and current is not None:
            anchor, self.anchor = self.anchor, None
            if anchor is not None:
                self.link(anchor, current)
            elif group := self.folds.selected:
                self.folds.toggle(group)
            elif self.playing:
                self.touched.emit(current)
            else:
                self.edit_name(current)
        elif key == Qt.Key.Key_Escape and (self.anchor is not None or self.marks.blamed):
            self._move_on()
        elif key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.nudge(*(_NUDGE * each for each in ARROWS[Qt.Key(key)]))
        else:
            super().keyPressEvent(event)
        self.update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(map(event.mimeData().hasFormat, (NODE_MIME, FAMILY_MIME))))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self.target_edge = self._edge_under(event)
        self.update()

    def dropEvent(self, event: QDropEvent) -> None:
        data, at = event.mimeData(), self.view.to_scene(event.position())
        self.target_edge = None
        if data.hasFormat(NODE_MIME):
            self.add_node(data.data(NODE_MIME).toStdString(), at, into=self._edge_under(event))
        else:
            self.family_dropped.emit(data.data(FAMILY_MIME).toStdString(), at)
        event.acceptProposedAction()

    def _edge_under(self, event: QDropEvent) -> Edge | None:
        takes_arguments = event.mimeData().data(NODE_MIME).toStdString() in ("function", "output")
        return self.edge_at(event.position(), 10) if takes_arguments else None
