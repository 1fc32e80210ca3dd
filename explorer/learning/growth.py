"""A library that grows: solve some tasks, add what their solutions share, and solve them again.

Section 1.3 of "Learning to compose" suggests this.
"""

import itertools
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import Field

from explorer.core.charts import ChartData, Series
from explorer.core.jobs import Job, Progress, anytime, quietly
from explorer.core.limits import Limit
from explorer.core.settings import Record, Settings
from explorer.learning import composition, fragments
from explorer.learning.builtin import shipped_file
from explorer.learning.function_library import AnyLibrary
from explorer.learning.library import call_text
from explorer.learning.search import SearchSettings
from explorer.learning.structure import searcher_for
from explorer.learning.task import CompositionTask, random_figures
from explorer.learning.terms import Term

TASKS = Limit(200, "tasks to grow a library on")
COLUMNS = ("Task", "Calls before", "Time before, s", "Calls after", "Time after, s")
_MOST_FORMS, _ADDED_PER_ROUND = 48, 3

# The first tasks share three fragments, of which the last three are made.
_FIGURE_TASKS = {
    "Cross": "xor(turn(a),flip(b))",
    "Cross, then lay over": "f(xor(turn(b),flip(c)),a)",
    "Cross of a mix": "xor(turn(over(a,b)),flip(c))",
    "Half turn": "xor(b,turn(turn(b)))",
    "Half turn, laid over": "f(xor(a,turn(turn(a))),c)",
    "Half turn of a mix": "over(b,xor(c,turn(turn(c))))",
    "Mirror": "f(over(c,flip(c)),a)",
    "Mirror under": "f(b,f(over(a,flip(a)),c))",
    "Mirror, cut out": "xor(f(over(b,flip(b)),c),a)",
    "Long 1": "xor(turn(xor(a,turn(turn(a)))),flip(f(over(b,flip(b)),flip(c))))",
    "Long 2": "f(xor(turn(xor(c,turn(turn(c)))),flip(a)),f(over(b,flip(b)),a))",
    "Long 3": "over(f(over(a,flip(a)),xor(b,turn(turn(b)))),xor(turn(c),flip(a)))",
}


class GrowthSettings(Settings):
    timeout: float = Field(
        default=5, gt=0, title="Time limit, s", description="Seconds for each search of each task."
    )
    most_functions: int = Field(
        default=6, ge=1, le=50, description="The most functions to add. Each slows the search."
    )


class Attempt(Record):
    expression: str
    """Empty if nothing was found that fits every example."""
    calls: int
    first_calls: int
    """Its length when it is written out in the first functions."""
    seconds: float


class Addition(Record):
    name: str
    parameters: tuple[str, ...]
    body: str
    saved: int
    tasks: tuple[str, ...]
    """Those whose solutions it shortened."""

    @property
    def text(self) -> str:
        return f"{call_text(self.name, self.parameters)} = {self.body}"


class Round(Record):
    added: tuple[Addition, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    """One for each task, with the library as it is after the additions."""

    @property
    def solved(self) -> int:
        return sum(bool(each.expression) for each in self.attempts)


class Growth(Record):
    tasks: tuple[str, ...]
    rounds: tuple[Round, ...]
    finished: bool = False

    @property
    def added(self) -> list[Addition]:
        return [addition for each in self.rounds for addition in each.added]

    def before_and_after(self) -> list[tuple[str, Attempt | None, Attempt | None]]:
        """Give each task's first attempt and its latest, as far as they have been made."""
        rows = []
        for number, name in enumerate(self.tasks):
            tried = [each.attempts[number] for each in self.rounds if number < len(each.attempts)]
            rows.append((name, tried[0] if tried else None, tried[-1] if tried[1:] else None))
        return rows

    def rows(self) -> list[list[str]]:
        """Give each task's line under `COLUMNS`."""

        def cells(attempt: Attempt | None) -> list[str]:
            if attempt is None:
                return ["", ""]
            longer = f" ({attempt.first_calls})" if attempt.first_calls > attempt.calls else ""
            calls = f"{attempt.calls}{longer}" if attempt.expression else "not found"
            return [calls, f"{attempt.seconds:.2f}"]

        return [[name, *cells(old), *cells(new)] for name, old, new in self.before_and_after()]

    def applied_to(self, library: AnyLibrary) -> AnyLibrary:
        for each in self.added:
            body = composition.parse(each.body, each.parameters, library.constants)
            library = library.with_definition(each.parameters, composition.term_of(body))
        return library

    def chart(self) -> ChartData:
        series = []
        rows = self.before_and_after()
        sides = {"Before": [old for _, old, _ in rows], "After": [new for _, _, new in rows]}
        for title, attempts in sides.items():
            seconds = {at: it.seconds for at, it in enumerate(attempts) if it}
            series += [Series.through(title, seconds, "bars")] if seconds else []
        numbers = tuple(str(number + 1) for number in range(len(self.tasks)))
        return ChartData(
            x_title="Task", y_title="Seconds", categories=numbers, series=tuple(series)
        )

    def record(self) -> dict[str, Any]:
        tasks = [
            {"task": name, "before": old.model_dump(), "after": (new or old).model_dump()}
            for name, old, new in self.before_and_after()
            if old
        ]
        return {"added": [each.model_dump(mode="json") for each in self.added], "tasks": tasks}


def figure_tasks() -> list[CompositionTask]:
    """Each figure is several laid over one another, since small ones would leave rivals."""
    library, inputs, tasks = shipped_file("Figures"), fragments.PARAMETERS, []
    for seed, (name, rule) in enumerate(_FIGURE_TASKS.items()):
        layers = random_figures(len(inputs), range(2, 2 + 4 * 6), seed).reshape(4, 6, -1)
        x = np.bitwise_or.reduce(layers)
        y = composition.predict(composition.parse(rule, inputs), library, x)
        tasks.append(CompositionTask(library, inputs, np.column_stack([x, y]), x[:0], name=name))
    return tasks


def grow(tasks: Sequence[CompositionTask], settings: GrowthSettings) -> Job[Growth]:
    """Grow the first task's library, which all of them must share."""
    TASKS.check(len(tasks))
    library, added = tasks[0].library, list[Addition]()
    lengths = dict.fromkeys(library.arities, 1)
    growth = Growth(tasks=tuple(task.name for task in tasks), rounds=())
    while True:
        earlier, attempts, solutions = growth.rounds, list[Attempt](), []
        for number, task in enumerate(tasks):
            message = f"Round {len(earlier) + 1}: {task.name}"
            yield Progress(message, number / len(tasks), partial=growth if growth.rounds else None)
            attempt, forms = yield from _attempt(replace(task, library=library), settings, lengths)
            attempts.append(attempt)
            solutions.append(forms)
            latest = Round(added=tuple(added), attempts=tuple(attempts))
            growth = growth.model_copy(update={"rounds": (*earlier, latest)})
        added = []
        for _ in range(min(_ADDED_PER_ROUND, settings.most_functions - len(growth.added))):
            yield Progress("Looking for what the solutions share", partial=growth)
            if not (found := fragments.best_fragment(solutions, library.constants)):
                break
            library = library.with_definition(found.parameters, found.body)
            name = list(library.arities)[-1]
            lengths[name] = _written_out(found.body, lengths)
            solutions = [fragments.shortened(each, found.body, name) for each in solutions]
            addition = Addition(
                name=name,
                parameters=tuple(found.parameters),
                body=found.body.text(),
                saved=found.saved,
                tasks=tuple(tasks[number].name for number in found.users),
            )
            added.append(addition)
        if not added:
            return growth.model_copy(update={"finished": True})


def _attempt(
    task: CompositionTask, settings: GrowthSettings, lengths: dict[str, int]
) -> Job[tuple[Attempt, fragments.Solution]]:
    started = time.perf_counter()
    searcher = searcher_for(task, SearchSettings(penalty=0.01))
    best = (yield from quietly(anytime(searcher.answers(), settings.timeout))).best
    seconds = round(time.perf_counter() - started, 3)
    if best.errors:
        return Attempt(expression="", calls=0, first_calls=0, seconds=seconds), []
    forms = list(itertools.islice(searcher.terms(best.calls), _MOST_FORMS))
    first = _written_out(forms[0], lengths)
    found = Attempt(
        expression=forms[0].text(), calls=best.calls, first_calls=first, seconds=seconds
    )
    return found, forms


def _written_out(term: Term, lengths: dict[str, int]) -> int:
    """Count a term's calls of the first functions. An argument used twice is worked out once."""
    return sum(lengths[part.function] for part in term.parts() if part.function)
