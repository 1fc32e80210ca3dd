"""The editor's commands: everything that a gesture does can be done from here by keyboard."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QMenu

from explorer.core.dag import Dag, Drawing, Point
from explorer.core.errors import InputError
from explorer.core.jobs import as_job
from explorer.core.runner import Lane
from explorer.graphs import clipboard, edits, family
from explorer.graphs.document import GraphsDocument
from explorer.graphs.layout import LAYER_GAP
from explorer.graphs.placing import is_quick, laid_out, with_positions
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.inputs import FamilyPanel
from explorer.ui.widgets.actions import Shortcut, make_action
from explorer.ui.workspace.context import Context

_QUICKLY_READ = 100_000  # characters


class _Dropped(NamedTuple):
    """The family that was dropped last, whose graph follows the palette's parameters."""

    family: str
    before: Drawing
    centre: Point
    after: Drawing


class Editing:
    def __init__(
        self,
        context: Context[GraphsDocument],
        canvas: GraphCanvas,
        families: FamilyPanel,
        menu: QMenu,
    ) -> None:
        self._context, self._canvas, self._families = context, canvas, families
        self.actions: dict[str, QAction] = {}
        self._dropped: _Dropped | None = None
        add = partial(self._add_action, menu)
        add("Add Input", partial(self.add_node, "input"), "I")
        add("Add Function", partial(self.add_node, "function"), "N")
        add("Connect or Slide From Here", self._anchor, "C")
        add("Rename", self._rename, "F2")
        add("Mark or Unmark Output", self._toggle_output, "O")
        add("Delete", self._delete, "Del", "Backspace")  # the standard key includes Ctrl+D on X11
        menu.addSeparator()
        add("Group", self._gather, "Ctrl+G")
        add("Ungroup", canvas.folds.dissolve, "Ctrl+U")
        add("Fold or Unfold", canvas.folds.toggle_selection, "E")
        menu.addSeparator()
        add("Cut", self._cut, QKeySequence.StandardKey.Cut)
        add("Copy", self._copy, QKeySequence.StandardKey.Copy)
        add("Paste", partial(context.notice.attempt, self._paste), QKeySequence.StandardKey.Paste)
        add("Duplicate", self._duplicate, "Ctrl+D")
        add(
            "Select All",
            lambda: canvas.select(canvas.scene.ids),
            QKeySequence.StandardKey.SelectAll,
        )
        menu.addSeparator()
        add("Align in a Row", partial(self._arrange, edits.align, 1), "H")
        add("Align in a Column", partial(self._arrange, edits.align, 0), "V")
        add("Space Evenly Across", partial(self._arrange, edits.distribute, 0), "Shift+H")
        add("Space Evenly Down", partial(self._arrange, edits.distribute, 1), "Shift+V")
        add("Reverse All Edges", self.reverse)
        snap = add("Snap to Other Nodes", lambda: setattr(canvas, "snapping", not canvas.snapping))
        snap.setCheckable(True)
        snap.setChecked(True)
        families.chosen.connect(self.add_family)
        families.parameters_changed.connect(self.follow_parameters)
        canvas.family_dropped.connect(self.add_family)
        canvas.selection_changed.connect(self._enable)
        canvas.edge_selected.connect(self._enable)
        self._enable()

    def _add_action(
        self, menu: QMenu, text: str, slot: Callable[[], object], *keys: Shortcut
    ) -> QAction:
        action = self.actions[text] = make_action(self._canvas, text, slot, *keys)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        menu.addAction(action)
        return action

    def _enable(self) -> None:
        count = len(self._canvas.selection)
        for text, action in self.actions.items():
            if text.startswith(("Align", "Space")):
                action.setEnabled(count > 1)
            elif text.startswith(
                ("Connect", "Rename", "Mark", "Cut", "Copy", "Duplicate", "Group")
            ):
                action.setEnabled(count > 0)
            elif text.startswith(("Ungroup", "Fold")):
                action.setEnabled(count > 0 and bool(self._canvas.drawing.dag.groups))
        self.actions["Delete"].setEnabled(count > 0 or self._canvas.selected_edge is not None)

    def _middle(self) -> Point:
        return self._canvas.view.to_scene(self._canvas.frame.center())

    def add_node(self, kind: str) -> None:
        """Add a node into the selected edge, or below the selected nodes as a function of them."""
        canvas = self._canvas
        edge = canvas.selected_edge if kind != "input" else None
        arguments = canvas.selection if kind != "input" and not edge else []
        near = [canvas.drawing.positions[name] for name in (edge[:2] if edge else arguments)]
        at = self._middle()
        if near:
            xs, ys = zip(*near, strict=True)
            at = sum(xs) / len(xs), sum(ys) / 2 if edge else max(ys) + LAYER_GAP
        canvas.add_node(kind, edits.free_spot(canvas.drawing, at), arguments, edge)
        for name in canvas.selection:
            canvas.reveal(name)

    def add_family(self, name: str, at: Point | None = None) -> None:
        self._families.choose(name)
        self._build(name, self._canvas.drawing, at)

    def keep_live(self, name: str, values: dict[str, Any], drawing: Drawing) -> None:
        """Let the palette's parameters drive the graph in view, which is a member of a family."""
        palette = self._families
        palette.choose(name)
        palette.forms[name].set_value(family.parameters(name).checked(values))
        self._dropped = _Dropped(name, Drawing(Dag({})), edits.centre_of(drawing), drawing)

    def follow_parameters(self, name: str) -> None:
        """Redraw the palette's tile, and the graph it dropped if nothing has changed since."""
        last = self._dropped
        if last and last.family == name and last.after is self._canvas.drawing:
            self._build(name, last.before, last.centre)
        else:
            self._build(name, None, None)

    def _build(self, name: str, base: Drawing | None, at: Point | None) -> None:
        canvas, palette, current = self._canvas, self._families, self._canvas.drawing

        def arrive(piece: Drawing) -> None:
            palette.tiles[name].preview(piece)
            if base is not None and canvas.drawing is current and piece.dag.nodes:
                centre = at or edits.beside(base, piece)
                self._insert(
                    f"Add {name}",
                    base if base.dag.nodes else replace(base, name=name),
                    piece,
                    centre,
                )
                self._dropped = _Dropped(name, base, centre, canvas.drawing)

        try:
            values = palette.values(name)
        except InputError as error:
            self._context.notice.report(error)
            return
        self._context.jobs.start(
            Lane.PROCESS,
            as_job,
            family.member,
            name,
            values,
            key="family",
            title=f"Building {name}",
            done=arrive,
        )

    def _insert(self, text: str, base: Drawing, piece: Drawing, centre: Point) -> None:
        canvas, added = self._canvas, []

        def insert(_: Drawing) -> Drawing:
            drawing, ids = edits.insert(base, piece, centre)
            added.extend(ids)
            return drawing

        canvas.apply(text, insert)
        canvas.select(added if base.dag.nodes else [])
        if text != "Duplicate" and len(canvas.in_view(added)) < len(added):
            canvas.fit()

    def lay_out(self) -> None:
        context, before = self._context, self._context.document.graph.drawing

        def arrive(drawing: Drawing) -> None:
            if (graph := context.document.graph).drawing is before:
                placed = replace(drawing, dag=before.dag)
                context.commit("Lay Out", context.document.with_graph(graph.with_drawing(placed)))
                self._canvas.fit()

        title = f"Laying out {before.name}"
        context.jobs.start(
            Lane.PROCESS, as_job, laid_out, before, key="layout", title=title, done=arrive
        )

    def reverse(self) -> None:
        self._canvas.apply("Reverse Edges", lambda old: replace(edits.reverse(old), positions={}))

    def _anchor(self) -> None:
        self._canvas.anchor = self._canvas.selection[-1]
        self._context.notice.inform("Go to the other node with the arrow keys, and press Enter.")

    def _gather(self) -> None:
        self._context.notice.attempt(self._canvas.folds.gather)
        self._rename()

    def _rename(self) -> None:
        self._canvas.edit_name(self._canvas.selection[-1])

    def _toggle_output(self) -> None:
        ids, nodes = self._canvas.selection, self._canvas.drawing.dag.nodes
        mark = not all(nodes[name].output for name in ids)
        text = "Mark Output" if mark else "Unmark Output"
        self._canvas.apply(text, partial(edits.update, ids=ids, output=mark))

    def _delete(self) -> None:
        if edge := self._canvas.selected_edge:
            self._canvas.apply("Delete Edge", partial(edits.delete, ids=(), edges=[edge]))
        else:
            self._canvas.apply("Delete", partial(edits.delete, ids=self._canvas.selection))

    def _arrange(self, how: Callable[..., Drawing], axis: int) -> None:
        self._canvas.apply("Align", partial(how, ids=self._canvas.selection, axis=axis))

    def _selected(self) -> Drawing:
        return edits.extract(self._canvas.drawing, self._canvas.selection)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(clipboard.write(self._selected()))

    def _cut(self) -> None:
        self._copy()
        self._canvas.apply("Cut", partial(edits.delete, ids=self._canvas.selection))

    def _paste(self) -> None:
        text, base = QGuiApplication.clipboard().text().strip(), self._canvas.drawing

        def arrive(placed: Drawing) -> None:
            if self._canvas.drawing is base:
                crowded = edits.collides(base, placed, self._middle())
                centre = edits.beside(base, placed) if crowded else self._middle()
                self._insert("Paste", base, placed, centre)

        piece = clipboard.read(text) if len(text) <= _QUICKLY_READ else None
        if piece and (piece.placed or is_quick(piece.dag)):
            arrive(with_positions(piece))
        else:
            job = as_job, clipboard.read_placed, text
            self._context.jobs.start(Lane.PROCESS, *job, key="paste", title="Pasting", done=arrive)

    def _duplicate(self) -> None:
        piece = self._selected()
        x, y = edits.centre_of(piece)
        beside = self._canvas.folds.rect(self._canvas.folds.selected).width()
        centre = (x + beside + 30, y) if beside else (x + 44, y + 30)
        self._insert("Duplicate", self._canvas.drawing, piece, centre)
