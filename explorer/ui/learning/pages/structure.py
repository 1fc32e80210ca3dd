"""Structure: the shortest composition that explains the examples, its front and its rivals."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget

from explorer.core.dag import Dag, Drawing
from explorer.core.text import counted
from explorer.learning import composition, statements
from explorer.learning.document import LearningDocument
from explorer.learning.library import call_text
from explorer.learning.search import Candidate, Rival, SearchResult
from explorer.learning.structure import front_chart, learn_structure
from explorer.ui.learning import editing
from explorer.ui.learning.canvas import CompositionCanvas
from explorer.ui.learning.editing import LearningContext
from explorer.ui.learning.selection import Selection
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import button, column, label, row, tip
from explorer.ui.widgets.exports import Rows, as_table
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import NoResult
from explorer.ui.workspace.inputs import RunButton
from explorer.ui.workspace.page import Page


class StructurePage(Page[LearningDocument]):
    def __init__(self, context: LearningContext, selection: Selection) -> None:
        super().__init__(context)
        self._jobs = selection.jobs
        self._listed: list[Candidate] = []
        self.search: SearchResult | None = None
        self.canvas, self.verdict = CompositionCanvas(), Verdict()
        self.list = QListWidget()
        self.list.setAccessibleName("Compositions")
        self.list.setFixedHeight(116)
        as_table(self.list, "Compositions", self._rows)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self.redraw)
        self.verdict.clicked.connect(lambda: self.list.setCurrentRow(0))
        self.detail = label(look="muted")
        self.to_graphs = button("Open in Graphs", self._open_in_graphs)
        self.to_library = button(
            "Add to library", lambda: context.notice.attempt(self._add_primitive)
        )
        self.to_library.setToolTip(tip("As one new function, which counts as one call."))
        self.chart = Chart("Errors against calls")
        self.chart.setMinimumHeight(190)
        self.chart.picked.connect(self._pick)
        self.form = context.form("choices.search")
        self.run = RunButton(context, "search", "Search again", self._search_again)
        about = (
            "The best, then rivals that score as well but differ on some other input, then the "
            "rest of the front: the fewest errors found at each length."
        )
        self.use = button("Evaluate", self._evaluate)
        self.use.setToolTip(tip("Make this the graph, and step the machine through it."))
        self.to_python = button(
            "Save as Python…", lambda: editing.save_python(context, self.answer)
        )
        actions = column(row(self.to_graphs, self.to_library), row(self.use, self.to_python))
        found = Panel("Compositions", about, self.list, self.detail, actions)
        about = (
            "The search sees only the library and the examples. It looks for the least errors + "
            "λ × calls, shortest expressions first, and keeps the best so far when it is stopped."
        )
        search = Panel("Search", about, self.form, self.run)
        self.arrange(
            self.canvas, findings=[self.verdict, found], controls=[search], timeline=self.chart
        )

    def draw(self) -> None:
        self.run.setEnabled(False)
        document, task = self.document, self.document.task
        if not len(task.y):
            more = partial(self.context.change, "Draw Examples", drawn=10)
            offer = "Draw ten examples" if document.can_draw else ""
            raise NoResult("There are no examples yet. Draw, type or load some.", offer, more)
        self.run.setEnabled(True)
        search = self._jobs.ask(
            "search",
            learn_structure,
            task,
            document.choices.search,
            inputs=document.inputs_of("search"),
            partial_results=True,
        )
        self._list(search)
        self._show_chosen()

    def parts(self) -> list[Part]:
        return [self.verdict, self.canvas, self.list, self.chart, self.document.choices.search]

    def _search_again(self) -> None:
        if self.form.accept():
            self.context.results.discard("search", self.document.inputs_of("search"))
            self.redraw()

    def _list(self, search: SearchResult) -> None:
        document = self.document
        statement = statements.about_search(search, document.task)
        if document.can_draw and document.drawn:
            dag = document.task.parse(search.best.expression)
            unseen = statements.about_unseen(dag, document.dag, document.task, bool(search.rivals))
            statement = statement._replace(sentence=f"{statement.sentence} {unseen}")
        self.verdict.state(statement)
        if search is self.search:
            return
        self.search = search
        others = [each for each in reversed(search.front) if each != search.best]
        self._listed = [search.best, *search.rivals, *others]
        self.list.blockSignals(True)
        self.list.clear()
        for each in self._listed:
            kind = "Rival" if isinstance(each, Rival) else counted(each.errors, "error")
            self.list.addItem(f"{'Best' if each is search.best else kind}: {each.expression}")
        self.list.setCurrentRow(0)
        self.list.blockSignals(False)
        self.chart.show_data(front_chart(search))

    def _rows(self) -> Rows:
        yield "expression", "calls", "errors", "rival"
        for each in self._listed:
            yield each.expression, each.calls, each.errors, isinstance(each, Rival)

    def answer(self) -> Dag:
        return self.document.task.parse(self._listed[self.list.currentRow()].expression)

    def _show_chosen(self) -> None:
        if self.list.currentRow() < 0:
            return
        chosen = self._listed[self.list.currentRow()]
        self.canvas.show_composition(self.answer(), self.document)
        self.canvas.corner = chosen.expression
        self.to_library.setEnabled(chosen.calls > 0)
        lines = [f"{counted(chosen.calls, 'call')}, {counted(chosen.errors, 'error')}."]
        if isinstance(chosen, Rival):
            lines.append(statements.about_rival(chosen, self.document.library.domain))
        answers = self._jobs.answers(self.answer())
        self.detail.setText(f"{' '.join(lines)}\n{answers}".strip())

    def _pick(self, calls: float, errors: float) -> None:
        gaps = [abs(each.calls - calls) for each in self._listed]
        self.list.setCurrentRow(gaps.index(min(gaps)))

    def _evaluate(self) -> None:
        if self.is_current:
            document = self.document.with_rows(self.document.task.examples.tolist())
            editing.take_graph(self.context, Drawing(self.answer(), name="Learned"), document)
            self.context.show_page("evaluate")

    def _open_in_graphs(self) -> None:
        if self.is_current:
            self.context.host.open_in(
                "graphs", composition.drawing_of(self.answer(), self.document.dag)
            )

    def _add_primitive(self) -> None:
        if not self.is_current:
            return
        dag, library = self.answer(), self.document.library
        larger = composition.as_primitive(dag, library)
        call = call_text(list(larger.arities)[-1], composition.inputs(composition.trimmed(dag)))
        self.context.change("Add to Library", library=larger)
        self.context.notice.inform(f"The library now has {call} = {composition.text_of(dag)}.")
