"""Functions: which candidates remain at each node, and how three learners compare."""

from functools import partial

import numpy as np

from explorer.core.dag import Dag
from explorer.core.runner import Lane
from explorer.learning import comparison, composition, statements
from explorer.learning.document import LearningDocument
from explorer.learning.exact import learn_functions
from explorer.learning.labellings import Labelling
from explorer.learning.library import Library
from explorer.learning.records import ExperimentResult
from explorer.learning.task import CompositionTask
from explorer.learning.trials import Trials
from explorer.ui.learning.canvas import CompositionCanvas
from explorer.ui.learning.editing import LearningContext
from explorer.ui.learning.findings import TITLES, Findings
from explorer.ui.learning.marks import Marks
from explorer.ui.learning.selection import Selection
from explorer.ui.widgets.charts import Chart
from explorer.ui.widgets.controls import button, label, row, tip
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import NoResult
from explorer.ui.workspace.inputs import RunButton
from explorer.ui.workspace.page import Page

_LISTED_FROM = 20  # nodes; a larger graph is worth a line in the jobs dock


class FunctionsPage(Page[LearningDocument]):
    def __init__(self, context: LearningContext, selection: Selection) -> None:
        super().__init__(context)
        self._jobs = selection.jobs
        self.found: Labelling | None = None
        self.canvas, self.verdict = CompositionCanvas(), Verdict()
        self.answers = label(look="muted")
        self.verdict.clicked.connect(self._show_open_nodes)
        self.hide_new = button("Hide new ones", self._reshuffle)
        self.hide_new.setToolTip(tip("Give every node another function, at random."))
        self.use = button("Evaluate these", self._use)
        self.use.setToolTip(tip("Assign one of the best labellings, and go to Evaluate."))
        self.chart, self.compared = Chart(TITLES["comparison"]), Findings()
        self.chart.setMinimumHeight(240)
        self.form = context.form("choices.comparison")
        self.run = RunButton(context, "comparison", "Compare", self.compare)
        about = (
            "Each seed hides its own functions in this graph. Exact search, gradient descent on "
            "the machine, and a network with no structure then learn from the same examples. "
            "A band runs from the worst seed to the best. The counting bound is the number of "
            "examples whose labels hold as many bits as a labelling does."
        )
        self.comparing = Panel("Compare learners", about, self.form, self.run, self.compared)
        about = (
            "The graph is known and its functions are hidden. Beside each node, a lit function "
            "is one that some best labelling of the examples still puts there. Add examples "
            "until one is left at each."
        )
        top = Panel("Candidates", about, self.verdict, self.answers, row(self.hide_new, self.use))
        self.arrange(self.canvas, findings=[top, self.comparing], timeline=self.chart)

    def draw(self) -> None:
        document, task = self.document, self.document.task
        if task.structure is None:
            search = partial(self.context.show_page, "structure")
            raise NoResult("This task has no graph to label.", "Search for a structure", search)
        options = composition.options(task.structure, task.library)
        self.comparing.setVisible(isinstance(task.library, Library))
        self.hide_new.setVisible(task.library.is_safe)
        compared = self.context.results.find("comparison", document.inputs_of("comparison"))
        for widget in (self.compared, self.chart):
            widget.setVisible(compared is not None)
        if compared and compared.value:
            self.chart.show_data(compared.value)
            self.compared.show_result(compared.value)
        self.found = found = self._jobs.ask(
            "functions",
            learn_functions,
            task,
            task.structure,
            document.choices.search.timeout,
            inputs=document.inputs_of("functions"),
            title="Learning the functions" if len(document.dag) > _LISTED_FROM else "",
            partial_results=True,
        )
        left = found.candidates if found.complete else options
        texts = {name: its[0] if len(its) == 1 else "?" for name, its in left.items()}
        if not found.complete:
            texts |= {name: f"{found.dag.nodes[name].function}?" for name in options}
        calls = dict.fromkeys(composition.calls(document.dag), "?")
        marked = {name: [(f, f in left[name]) for f in its] for name, its in options.items()}
        self.canvas.show_drawing(document.drawing, calls | texts, Marks(candidates=marked))
        self.canvas.tips = {name: f"Still possible: {', '.join(its)}" for name, its in left.items()}
        if len(document.dag.outputs) > 1:
            last = document.dag.name(composition.root(document.dag))
            self.canvas.corner = f"y is the last output, {last}"
        self._judge(found, task)

    def _judge(self, found: Labelling, task: CompositionTask) -> None:
        statement, hidden = statements.about_labelling(found, task), self.document.dag
        if self.document.can_draw and self.document.drawn:
            unseen = statements.about_unseen(found.dag, hidden, task, found.count != 1)
            statement = statement._replace(sentence=f"{statement.sentence} {unseen}")
        self.verdict.state(statement)
        self.answers.setText(self._jobs.answers(found.dag))
        self.answers.setVisible(len(task.queries) > 0)

    def parts(self) -> list[Part]:
        candidates = self.found.candidates if self.found and self.found.complete else {}
        left = {self.document.dag.name(k): ", ".join(v) for k, v in candidates.items()}
        return [self.verdict, self.canvas, left]

    def answer(self) -> Dag:
        assert self.found
        return self.found.dag

    def _show_open_nodes(self) -> None:
        left = self.found.candidates if self.found else {}
        self.canvas.select(name for name, its in left.items() if len(its) > 1)

    def _reshuffle(self) -> None:
        self.context.commit("Hide New Functions", self.document.reshuffled(np.random.default_rng()))

    def _use(self) -> None:
        if self.found and self.is_current:
            dag = self.found.dag
            functions = {name: dag.nodes[name].function for name in composition.calls(dag)}
            self.context.commit("Assign Learned Functions", self.document.with_functions(functions))
            self.context.show_page("evaluate")

    def compare(self) -> None:
        """Run the exact learner in a process, and then train the other two."""
        task, choices = self.document.task, self.document.choices
        inputs = self.document.inputs_of("comparison")

        def keep(result: ExperimentResult) -> None:
            self.context.results.put("comparison", inputs, result)

        def train(trials: Trials) -> None:
            keep(comparison.report(trials))
            launch(Lane.TRAINING, comparison.train_learners, trials, done=keep)

        launch = partial(self.context.jobs.start, key="comparison", title="Comparing learners")
        arguments = task.structure, task.library, choices.examples, choices.comparison
        if self.form.accept():
            launch(Lane.PROCESS, comparison.exact_trials, *arguments, done=train)
