"""The Graphs workspace: it holds the document, and keeps the canvas and the views in step."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, ClassVar

from PySide6.QtGui import QKeySequence

from explorer.core.dag import Drawing
from explorer.core.jobs import as_job
from explorer.core.trees import Tree
from explorer.graphs import edits, trees
from explorer.graphs.document import GraphsDocument, OpenGraph, SavedResults
from explorer.graphs.placing import is_quick, laid_out, needs_layout
from explorer.graphs.statements import size_of
from explorer.ui.graphs.canvas import GraphCanvas
from explorer.ui.graphs.editing import Editing
from explorer.ui.graphs.examples import EXAMPLES, drawing_of
from explorer.ui.graphs.exchange import GraphExports
from explorer.ui.graphs.expression_pane import ExpressionPane
from explorer.ui.graphs.gestures import gesture_for
from explorer.ui.graphs.inputs import FamilyPanel, NodePanel
from explorer.ui.graphs.inspector import Inspector
from explorer.ui.graphs.model_inputs import ModelPanel, TraceDialog, Tracer
from explorer.ui.graphs.player import Player
from explorer.ui.graphs.toolbar import Toolbar
from explorer.ui.kit import Host, Lane, Section
from explorer.ui.widgets.actions import make_action
from explorer.ui.widgets.controls import button, tip
from explorer.ui.widgets.exports import Exportable
from explorer.ui.widgets.report import Chapter
from explorer.ui.workspace.paged import PagedWorkspace

_EMPTY = "Drag nodes or a family here from the left, drop a graph file, or type an expression."
_AS_SCHEME = (
    "Open this tree in Roles, for sequences with a word for each leaf. A word's role is the path "
    "from the root to its leaf."
)
_MOST_SAVED = 20  # results of each kind
_ANCESTORS, _DESCENDANTS = 2, 3  # colours


class GraphsWorkspace(PagedWorkspace[GraphsDocument]):
    pages: ClassVar = {
        "solve": ("Solve", ".pages.solve:SolvePage"),
        "play": ("Play", ".pages.play:PlayPage"),
        "memory": ("Memory", ".pages.memory:MemoryPage"),
        "influence": ("Influence", ".pages.influence:InfluencePage"),
        "architectures": ("Architectures", ".pages.architectures:ArchitecturesPage"),
        "tokens": ("Tokens", ".pages.tokens:TokensPage"),
    }
    panels_above = 1
    saved_results = tuple(SavedResults.model_fields)

    def __init__(self, host: Host) -> None:
        super().__init__(host, GraphsDocument())
        self.canvas = canvas = GraphCanvas(gesture_for)
        self.player = Player(canvas)
        self.tracer = Tracer(self.context)
        self.shared = canvas, self.player, self.tracer
        self.model_panel = ModelPanel(self.context, self.tracer)
        self.nodes, self.families = NodePanel(), FamilyPanel()
        self.inspector, self.expression = Inspector(canvas), ExpressionPane(canvas)
        self.to_roles = button("Use as role scheme", self._hand_to_roles, icon="roles")
        self.to_roles.setToolTip(tip(_AS_SCHEME))
        self.expression.body.addWidget(self.to_roles)
        self.editing = Editing(self.context, canvas, self.families, self.edit_menu)
        self._shown: tuple[int, int, Drawing] | None = None
        self._add_actions()
        self.furnish(
            inputs={"model": self.model_panel, "nodes": self.nodes, "families": self.families},
            findings=[self.inspector, self.expression],
            toolbar=self.toolbar,
            picture=canvas,
            timeline=self.player,
        )
        self.setFocusProxy(canvas)
        self.context.changed.connect(self.inspector.refresh)
        self.context.changed.connect(self._trace_paths)
        canvas.edited.connect(self._edit)
        canvas.refused.connect(self.notice.report)
        canvas.moved_on.connect(self.notice.hide)
        canvas.selection_changed.connect(self._trace_paths)
        canvas.selection_changed.connect(lambda: self.tracer.select_layer(canvas.selection))
        self.nodes.chosen.connect(self.editing.add_node)
        self.toolbar.tabs.currentChanged.connect(self._show_graph)
        self.toolbar.tabs.tabCloseRequested.connect(self._close)

    def _add_actions(self) -> None:
        add, canvas = self.add_action, self.canvas
        new = add("New Graph", self._new_graph, "Ctrl+T", icon="add")
        add("Open Graph or ONNX Model…", partial(self.host.choose_file, "graphs"), icon="open")
        add("Trace a Torch Model…", lambda: self.trace_dialog.show())
        self._to_roles_action = add("Use as Role Scheme", self._hand_to_roles, icon="roles")
        add(
            "Next Graph",
            lambda: self._show_graph(self.document.current + 1),
            QKeySequence.StandardKey.NextChild,
        )
        add("Close Graph", lambda: self._close(self.document.current), "Ctrl+W")
        self.menu.addSeparator()
        lay_out = add("Lay Out", self.editing.lay_out, "Ctrl+L", icon="layout")
        add("Find a Node", lambda: self.toolbar.finder.begin(), QKeySequence.StandardKey.Find)
        self.lineage = add(
            "Highlight Ancestors and Descendants", self._trace_paths, "A", icon="graphs"
        )
        self.lineage.setCheckable(True)
        zoom_in = add(
            "Zoom In",
            partial(canvas.zoom_by, 1.25),
            "+",
            "=",
            QKeySequence.StandardKey.ZoomIn,
            icon="zoom-in",
        )
        zoom_out = add(
            "Zoom Out",
            partial(canvas.zoom_by, 0.8),
            "-",
            QKeySequence.StandardKey.ZoomOut,
            icon="zoom-out",
        )
        fit = add("Fit", canvas.fit, "F", icon="fit")
        self.menu.addSeparator()
        add("Search and Play", lambda: self.show_page("solve").solve(), "Ctrl+Return")
        self.menu.addActions(self.player.transport.actions())
        self._add_exports()
        export = self.export_action
        self.toolbar = Toolbar(canvas, new, [self.lineage, lay_out, zoom_out, zoom_in, fit, export])

    def _add_exports(self) -> None:
        def attempting(export: Callable[[], None]) -> Callable[[], None]:
            return partial(self.exports.attempt, export)

        files = GraphExports(self.context, self.canvas, self.player)
        mark = Exportable(self.canvas, lambda: self.graph.drawing.name, None, pictured=True)
        mark.begin_menu = lambda menu: menu.addActions(self.edit_menu.actions())
        mark.more = [
            make_action(self, text, attempting(export))
            for text, export in (
                ("Save Picture of the Whole Graph…", files.save_whole),
                ("Save as TikZ…", files.save_tikz),
                ("Save the Pebbling as an Animation…", files.save_animation),
                ("Save the Pebbling as Slides…", files.save_slides),
            )
        ]
        self.add_export("Graph File…", partial(self.attempt, files.save_graph), "Ctrl+Shift+G")
        self.add_export("Schedule…", attempting(files.save_schedule), "Ctrl+Shift+E")

    @cached_property
    def trace_dialog(self) -> TraceDialog:
        dialog = TraceDialog(self, self.context, self.tracer)
        dialog.traced.connect(self.open_content)
        return dialog

    # The document

    @property
    def graph(self) -> OpenGraph:
        return self.document.graph

    def _edit(self, text: str, drawing: Drawing) -> None:
        if not self.graph.drawing.placed:  # the canvas is not showing it, and edited an empty one
            self.notice.inform("This graph has to be laid out before it can be edited.")
            return
        refit = not drawing.placed
        graph = self.graph.with_drawing(_placed_if_quick(drawing))
        self.context.commit(text, self.document.with_graph(graph))
        if refit:
            self.canvas.fit()

    def _open(self, graph: OpenGraph, text: str) -> None:
        self.history.commit(text, self.document.opening(graph))

    def _new_graph(self) -> None:
        self._open(OpenGraph(), "New Graph")
        if self.context.page == "tokens":  # which has no canvas
            self.show_page("solve")

    def _show_graph(self, index: int) -> None:
        if not self.toolbar.tabs.hasFocus():
            self.canvas.setFocus()  # so that half-typed text goes to its own graph
        document = self.document
        self.history.amend(replace(document, current=index % len(document.graphs)))

    def _close(self, index: int) -> None:
        document = self.document
        self.history.commit(f"Close {document.graphs[index].drawing.name}", document.closing(index))

    def open_default(self) -> None:
        self.open_example("pyramid")

    def open_example(self, name: str) -> None:
        drawing, document = drawing_of(name), self.document
        opened = [index for index, each in enumerate(document.graphs) if each.drawing is drawing]
        with self.drawing_once():
            if opened:
                self._show_graph(opened[0])
            else:
                self._open(OpenGraph(drawing), f"Open {drawing.name}")
            self.show_page(EXAMPLES[name].page)
        self.editing.keep_live(EXAMPLES[name].family, EXAMPLES[name].parameters, self.graph.drawing)

    def open_content(self, content: Any) -> None:
        if isinstance(content, Tree):
            content = trees.drawing_of(content)
        drawing: Drawing = replace(content, positions={}) if needs_layout(content) else content
        is_it = [it.drawing.dag is drawing.dag for it in self.document.graphs]
        with self.drawing_once():
            if drawing.origin and any(is_it):  # a second click on a model's finding
                self._show_graph(is_it.index(True))
            else:
                self._open(OpenGraph(_placed_if_quick(drawing)), f"Open {drawing.name}")
            if drawing.dag.of_operators:
                self.show_page("memory")
        self._offer_switches()

    def _offer_switches(self) -> None:
        drawing = self.graph.drawing
        offers = {"Reverse the edges": self.editing.reverse} if drawing.reversible else {}
        if drawing.doubtful:
            drop = partial(edits.delete, ids=drawing.doubtful)
            offers["It is a header"] = partial(self.canvas.apply, "Drop the Header", drop)
        if drawing.assumption:
            self.notice.inform(drawing.assumption, offers)

    def _hand_to_roles(self) -> None:
        self.attempt(lambda: self.host.open_in("roles", trees.tree_of(self.graph.drawing)))

    def contents(self) -> list[Drawing]:
        return [each.drawing for each in self.document.graphs if each.drawing.dag.nodes]

    def chapters(self) -> Iterator[Chapter]:
        yield Chapter(self.graph.drawing.name, [self.canvas.corner, self.canvas])
        yield from super().chapters()

    @staticmethod
    def parse(section: Section) -> tuple[GraphsDocument, SavedResults]:
        results = SavedResults.checked(section.data.get("results", {}))
        return GraphsDocument.from_data(section.data), results

    def restore(self, section: Section) -> None:
        document, results = section.parsed(self.parse)
        with self.drawing_once():
            for key, stored in results:
                for inputs, value in stored:
                    self.context.results.put(key, inputs, value)
            self.history.reset(document)

    def save(self) -> Section:
        return self.save_later()()

    def save_later(self) -> Callable[[], Section]:
        document, finished = self.document, self.context.results.finished()
        results = {
            key: [(it.inputs, it.value) for its, it in finished if its == key][-_MOST_SAVED:]
            for key in self.saved_results
        }
        saved = SavedResults.checked(results).model_dump(mode="json")
        return lambda: Section({**document.data(), "results": saved})

    # The canvas

    def draw(self) -> None:
        document, drawing = self.document, self.graph.drawing
        before, self._shown = self._shown, (document.current, len(document.graphs), drawing)
        self.toolbar.show_document(document)
        self.player.setVisible(self.context.page in ("solve", "play", "memory"))
        on_canvas = self.context.page != "tokens"
        self.expression.setVisible(on_canvas and not drawing.dag.of_operators)
        self.toolbar.finder.setEnabled(on_canvas)
        for palette in (self.nodes, self.families):
            palette.setVisible(on_canvas and not drawing.dag.of_operators)
        if not on_canvas:
            self.canvas.select([])
        if before is None or before[2] is not drawing:
            self.cancel("layout")
            another = (
                before is None or before[:2] != self._shown[:2] or before[2].name != drawing.name
            )
            if another:
                self.canvas.select([])
            self.canvas.placeholder = _EMPTY if drawing.placed else "Laying out…"
            self.canvas.set_drawing(drawing, fit=another or not (before and before[2].placed))
            self.expression.refresh()
            for offer in (self.to_roles, self._to_roles_action):
                offer.setVisible(trees.is_tree(self.canvas.drawing.dag))
            self.canvas.corner = size_of(drawing.dag)
            if not drawing.placed:
                self._lay_out_quietly(drawing)

    def _lay_out_quietly(self, drawing: Drawing) -> None:
        """Lay out a graph that came without positions, without adding an undo step."""

        def arrive(placed: Drawing) -> None:
            said = self.notice.text()
            graph = self.graph.with_drawing(replace(placed, dag=drawing.dag))
            self.history.amend(self.document.with_graph(graph))
            if said and said == drawing.assumption:
                self._offer_switches()

        def end() -> None:
            if not self.graph.drawing.placed:
                self.canvas.placeholder = "This graph is not laid out. Choose Lay Out to see it."
                self.canvas.update()

        title = f"Laying out {drawing.name}"
        self.start(
            Lane.PROCESS,
            as_job,
            laid_out,
            drawing,
            key="layout",
            title=title,
            done=arrive,
            ended=end,
        )

    def _trace_paths(self) -> None:
        dag, selection = self.canvas.drawing.dag, self.canvas.selection
        trails = {}
        if selection and self.lineage.isChecked():
            trails = {
                _ANCESTORS: dag.ancestors(selection),
                _DESCENDANTS: dag.descendants(selection),
            }
        elif selection and self.context.page == "influence":
            trails = {_DESCENDANTS: dag.descendants(selection) & dag.ancestors(dag.outputs)}
        self.canvas.marks.trails = {k: self.canvas.scene.mask(its) for k, its in trails.items()}
        self.canvas.update()


def _placed_if_quick(drawing: Drawing) -> Drawing:
    return laid_out(drawing) if not drawing.placed and is_quick(drawing.dag) else drawing
