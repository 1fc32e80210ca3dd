"""The Learning workspace's document: a graph with its functions, a library, and examples."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from explorer.core.dag import Dag, Drawing, Node
from explorer.core.errors import InputError
from explorer.core.settings import Record
from explorer.graphs.formats import node_link
from explorer.learning import composition, figures, puzzle
from explorer.learning.figures import Figures
from explorer.learning.function_library import AnyLibrary
from explorer.learning.growth import GrowthSettings
from explorer.learning.library import Library
from explorer.learning.saving import (
    Rows,
    SavedLibrary,
    SavedTasks,
    library_data,
    restored_rows,
    saved_rows,
    tasks_data,
)
from explorer.learning.search import SearchSettings
from explorer.learning.sequences import ARCHITECTURES
from explorer.learning.settings import ParseSettings, SensitivitySettings, SystematicitySettings
from explorer.learning.task import CompositionTask, contradiction, draw_examples
from explorer.learning.trials import ComparisonSettings, ExampleSettings
from explorer.learning.values import Values

MOST_DRAWN = 5_000
_MOST_SPELLED = 1000  # numbers of an array in a fingerprint; more are slow to write out


def fingerprint(*parts: object) -> str:
    """Hash a result's inputs, so that a saved result can be matched to them later."""
    text = json.dumps(parts, default=_spelled)
    text = re.sub(r"\.0\b", "", text)  # a default of 0 comes back from a file as 0.0
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _spelled(values: Values) -> object:
    if values.size <= _MOST_SPELLED:
        return values.tolist()
    return values.shape, hashlib.sha256(values.astype("<u2").tobytes()).hexdigest()


class Choices(Record):
    """The settings of every job."""

    examples: ExampleSettings = ExampleSettings()
    comparison: ComparisonSettings = ComparisonSettings()
    search: SearchSettings = SearchSettings()
    growth: GrowthSettings = GrowthSettings()
    sensitivity: SensitivitySettings = SensitivitySettings()
    parse: ParseSettings = ParseSettings()
    systematicity: SystematicitySettings = SystematicitySettings()


@dataclass(frozen=True, eq=False)
class LearningDocument:
    drawing: Drawing
    """Its nodes' functions are what the machine runs, and what the learners are not shown."""
    library: AnyLibrary
    inputs: Mapping[str, Any] = field(default_factory=dict)
    """What the user has set. The other inputs have a default."""
    told: frozenset[str] = frozenset()
    """Calls whose function the learners are shown after all."""
    given: Rows = ()
    """Examples that were typed or loaded."""
    drawn: int = 0
    """How many more come from the graph itself."""
    queries: Rows = ()
    choices: Choices = field(default_factory=Choices)
    tasks: tuple[CompositionTask, ...] = ()
    """Those on which a library is grown. They share one, which need not be `library`."""

    @classmethod
    def of_task(cls, task: CompositionTask) -> "LearningDocument":
        dag = task.structure or Dag(dict.fromkeys(task.inputs, Node()))
        return cls(
            Drawing(dag, name=task.name),
            task.library,
            told=frozenset(
                name for name, node in dag.nodes.items() if node.function and node.arguments
            ),
            given=tuple(map(tuple, task.examples.tolist())),
            queries=tuple(map(tuple, task.queries.tolist())),
        )

    @property
    def dag(self) -> Dag:
        return self.drawing.dag

    @cached_property
    def input_names(self) -> list[str]:
        return composition.inputs(self.dag)

    @cached_property
    def input_values(self) -> dict[str, Any]:
        def default(number: int) -> Any:
            if isinstance(self.library, Library):
                return (number + 1) % self.library.size
            if isinstance(self.library, Figures):
                return figures.sample(number)
            return self.given[0][number] if self.given else number + 1

        return {name: self.inputs.get(name, default(n)) for n, name in enumerate(self.input_names)}

    @cached_property
    def unassigned(self) -> list[str]:
        return composition.unassigned(self.dag, self.library)

    @cached_property
    def structure(self) -> Dag | None:
        """The graph as the learners see it, unless it has no calls."""
        hidden = {k: "" for k, it in self.dag.nodes.items() if it.arguments and k not in self.told}
        return composition.labelled(self.dag, hidden) if composition.calls(self.dag) else None

    @property
    def can_draw(self) -> bool:
        """Whether the graph is a hidden function, from which examples can be drawn."""
        return self.library.is_safe and self.structure is not None and not self.unassigned

    @cached_property
    def task(self) -> CompositionTask:
        library, inputs, how = self.library, self.input_names, self.choices.examples
        examples = library.domain.as_rows(self.given, len(inputs) + 1)
        if self.can_draw and isinstance(library, Library | Figures):
            more = draw_examples(self.dag, library, self.drawn, how.noise, how.seed, len(examples))
            examples = np.vstack([examples, more])
        queries = library.domain.as_rows(self.queries, len(inputs))
        return CompositionTask(
            library, inputs, examples, queries, self.structure, self.drawing.name
        )

    @cached_property
    def contradiction(self) -> str:
        return contradiction(self.task)

    @property
    def is_puzzle(self) -> bool:
        if not isinstance(self.library, Figures) or len(self.input_names) > puzzle.MOST_INPUTS:
            return False
        return len(self.task.y) <= puzzle.MOST_ROWS

    @property
    def sensitivity_is_on_graph(self) -> bool:
        """Whether Sensitivity measures this graph, rather than a built-in architecture."""
        return self.choices.sensitivity.dag not in ARCHITECTURES

    def inputs_of(self, job: str) -> str:
        """Return a fingerprint of all that a job's result depends on. Projects save it."""
        choices = self.choices
        if job == "growth":
            return fingerprint(tasks_data(self.tasks), choices.growth.model_dump())
        if job not in ("functions", "comparison", "search"):
            nodes = self.dag.nodes if job == "sensitivity" and self.sensitivity_is_on_graph else {}
            edges = [[name, it.arguments, it.output] for name, it in nodes.items()]
            return fingerprint(getattr(choices, job).model_dump(), edges)
        library, examples, queries = self._learned_from
        if job == "search":
            settings = choices.search.model_dump()
            return fingerprint(library, self.input_names, examples, queries, settings)
        shown = (self.structure or self.dag).nodes
        wiring = [[name, it.arguments, it.function, it.output] for name, it in shown.items()]
        if job == "functions":
            return fingerprint(library, wiring, examples, choices.search.timeout)
        both = choices.examples.model_dump(), choices.comparison.model_dump()
        return fingerprint(library, wiring, *both)

    @cached_property
    def _learned_from(self) -> tuple[object, object, object]:
        """The library, the examples and the queries, as a fingerprint takes them."""
        library, examples = self.library, self.task.examples
        if isinstance(library, Library):
            return {**library.tables, **library.constants}, examples, self.queries
        parts = examples.tolist(), self.queries
        rows = [json.dumps(saved_rows(each, library.domain)).encode() for each in parts]
        digests = [hashlib.sha256(each).hexdigest() for each in rows]
        return [library_data(library), library.digest], digests[0], digests[1]

    # Edits

    def with_functions(self, functions: Mapping[str, str]) -> "LearningDocument":
        for node, function in functions.items():
            if function:
                composition.check_function(self.dag, self.library, node, function)
        told = self.told - {node for node, function in functions.items() if not function}
        return replace(self._with_dag(composition.labelled(self.dag, functions)), told=told)

    def _with_dag(self, dag: Dag) -> "LearningDocument":
        return replace(self, drawing=replace(self.drawing, dag=dag))

    def reshuffled(self, random: np.random.Generator) -> "LearningDocument":
        dag = composition.shuffled(composition.blank(self.dag), self.library, random)
        return replace(self._with_dag(dag), told=frozenset())

    def _filled(self) -> "LearningDocument":
        random = np.random.default_rng(self.choices.examples.seed)
        return self._with_dag(composition.shuffled(self.dag, self.library, random))

    def with_drawing(self, drawing: Drawing) -> "LearningDocument":
        """Replace the graph.

        Examples are kept if they have a value for each input, and nodes without a function get a
        random one.
        """
        foreign = {name: "" for name in drawing.dag.sources if name not in self.library.constants}
        dag = composition.labelled(drawing.dag, foreign)
        kept = len(composition.inputs(dag)) == len(self.input_names)
        other = replace(
            self, drawing=replace(drawing, dag=dag), inputs={}, told=frozenset()
        )._filled()
        return other if kept else replace(other, given=(), queries=())

    def with_library(self, library: AnyLibrary) -> "LearningDocument":
        """Replace the library.

        Examples are kept if it takes their values, and a node whose function is gone gets a
        random one.
        """
        nodes, arities = self.dag.nodes, library.arities
        told = {k for k in self.told if arities.get(nodes[k].function) == len(nodes[k].arguments)}
        other = replace(self, library=library, told=frozenset(told))
        if not self.unassigned or not self.given:  # a loaded task has no hidden functions to draw
            other = other._filled()
        composition.constants(other.dag, library)  # refuses a library that lacks one in use
        old, new = self.library.domain, library.domain
        if old == new:
            return other
        try:
            given, queries = (
                tuple(tuple(new.checked(old.plain(it), "") for it in row) for row in rows)
                for rows in (self.given, self.queries)
            )
        except InputError:
            given = queries = ()
        return replace(other, inputs={}, given=given, queries=queries)

    def with_rows(self, rows: Iterable[Sequence[Any]]) -> "LearningDocument":
        """Make these the only examples, as if they had all been typed."""
        return replace(self, given=tuple(map(tuple, rows)), drawn=0)

    def with_examples(self, examples: Values) -> "LearningDocument":
        return replace(self, given=(*self.given, *map(tuple, examples.tolist())))

    def with_choice(self, job: str, settings: Record) -> "LearningDocument":
        return replace(self, choices=self.choices.model_copy(update={job: settings}))

    # In a project

    def data(self) -> dict[str, Any]:
        domain = self.library.domain
        return library_data(self.library) | {
            "graph": node_link.to_data(self.drawing),
            "inputs": {name: domain.saved(value) for name, value in self.inputs.items()},
            "told": sorted(self.told),
            "given": saved_rows(self.given, domain),
            "drawn": self.drawn,
            "queries": saved_rows(self.queries, domain),
            "settings": self.choices.model_dump(mode="json"),
            "tasks": tasks_data(self.tasks),
        }

    @classmethod
    def from_data(cls, data: object) -> "LearningDocument":
        saved = _Saved.checked(data)
        drawing, library = node_link.from_data(saved.graph), saved.restored()
        dag, domain = drawing.dag, library.domain
        inputs = [name for name in dag.sources if name not in library.constants]
        plain = {name: "" for name in inputs if dag.nodes[name].function == name}
        drawing = replace(drawing, dag=composition.labelled(dag, plain))
        if not (width := len(composition.inputs(drawing.dag))):
            raise InputError("the graph has no input")
        return cls(
            drawing,
            library,
            {name: domain.restored(it, f"input {name}") for name, it in saved.inputs.items()},
            frozenset(saved.told) & frozenset(dag.nodes),
            restored_rows(saved.given, width + 1, domain, "an example"),
            saved.drawn,
            restored_rows(saved.queries, width, domain, "a query"),
            saved.settings,
            saved.tasks.restored_tasks() if saved.tasks else (),
        )


class _Saved(SavedLibrary):
    graph: dict[str, Any]
    inputs: dict[str, Any] = Field(default_factory=dict)
    told: list[str] = Field(default_factory=list)
    given: Rows = ()
    drawn: int = Field(default=0, ge=0, le=MOST_DRAWN)
    queries: Rows = ()
    settings: Choices = Choices()
    tasks: SavedTasks | None = None
