"""The questions that are put to a model, the quickest first.

Each imports its subject when it is asked, so that the first answer waits for no other's libraries.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from explorer.core.charts import ChartData, Series
from explorer.core.errors import InputError, explain
from explorer.core.jobs import Job, Progress, relayed
from explorer.core.statement import Statement
from explorer.core.text import as_sentence, counted
from explorer.examine.findings import Examination, Finding, Skipped
from explorer.models.model import Model

if TYPE_CHECKING:
    from explorer.roles.language.study import Study

Answer = tuple[Sequence[Statement], ChartData, object]
"""The verdicts, their picture, and the result that the question's page shows."""

SCENE = "colour-dihedral"
"""The example of Groups whose moves a vision model is tested under."""
_SENTENCES = {"sentences": 400, "tested": 60}

_LACKING = {
    "graph": "The model gives no graph.",
    "run": "The model is only drawn here, and not run.",
    "text": "The model reads no text.",
    "attention": "The model shows no attention.",
    "images": "The model reads no images.",
}


def _token_influence(model: Model) -> Job[Answer]:
    from explorer.graphs.tokens import token_influence

    found = yield from token_influence(model)
    return found.statements, found.chart, found.found


def _memory(model: Model) -> Job[Answer]:
    """Plan for half the memory. Gradients can be most of a small batch's, so then try for less."""
    from explorer.graphs import charts
    from explorer.graphs.model_graph import trace_model
    from explorer.graphs.pebbling.memory import (
        RUNNABLE,
        MemoryBudget,
        amount,
        base_plan,
        least_cost,
    )
    from explorer.graphs.settings import TraceSettings
    from explorer.graphs.statements import about_plan

    trains = "run" in model.can
    drawing = yield from trace_model(model, TraceSettings(backward=trains))
    dag = drawing.dag
    plan = base = base_plan(dag, RUNNABLE)
    said = about_plan(base)._replace(sentence="No plan was found that saves a tenth of that.")
    for percent in range(50, 100, 10):
        with suppress(InputError):
            plan = yield from least_cost(dag, RUNNABLE, MemoryBudget(percent, True))
            said = about_plan(plan)
            break
    what = "A training step" if trains else "The forward pass"
    size = f"{what} on the default batch has {counted(len(dag.nodes), 'node')}."
    sentence = " ".join(filter(None, (said.sentence, size, drawing.assumption)))
    control = f"With nothing recomputed, it is {amount(plan.base_peak_memory, plan.in_bytes)}."
    said = said._replace(sentence=sentence, samples=1, control=control)
    unit, title = (1e6, "MB in use, predicted") if plan.in_bytes else (1, "memory in use")
    lines = []
    for name, each in (("Planned", plan), ("Nothing recomputed", base)):
        (line,) = charts.in_use(dag, each.schedule, True).series
        lines.append(Series(name=name, x=line.x, y=tuple(y / unit for y in line.y)))
    return [said], ChartData(x_title="step", y_title=title, series=tuple(lines)), (drawing, plan)


def _in_study(model: Model, job: Callable[["Study"], Job[Answer]], given: object) -> Job[Answer]:
    """The questions on roles share their sentences, states and fits."""
    from explorer.roles.language.study import in_kept_study
    from explorer.roles.language.template import usual_template
    from explorer.roles.settings import PatchSettings

    settings = PatchSettings.checked(given)
    return in_kept_study(model, job, usual_template(model.kind), settings, ())


def _bindings(model: Model, **settings: object) -> Job[Answer]:
    from explorer.roles.language.statements import about_table
    from explorer.roles.language.table import score_edits

    def answer(study: "Study") -> Job[Answer]:
        table = yield from score_edits(study)
        said = sorted(about_table(table), key=lambda it: it.witness != "swap")
        edits, series = ("substitution", "replace", "swap"), []
        for name, prefix in (("Bindings", ""), ("Bag of words", "bow_")):
            shares = {at: table.rates[prefix + it].share for at, it in enumerate(edits)}
            series.append(Series.through(name, shares, "bars"))
        axes = {"x_title": "", "y_title": "share exactly right", "y_range": (0, 1)}
        return said, ChartData.checked({**axes, "categories": edits, "series": series}), table

    return _in_study(model, answer, settings)


def _surgery_by_layer(model: Model, **settings: object) -> Job[Answer]:
    from explorer.roles.language.by_layer import swaps_by_layer

    def answer(study: "Study") -> Job[Answer]:
        found = yield from swaps_by_layer(study)
        return [found.statement()], found.chart(), found

    return _in_study(model, answer, settings)


def _symmetries(model: Model, **given: object) -> Job[Answer]:
    from explorer.groups.scenes.examples import EXAMPLES
    from explorer.groups.vision import pixel_moves, statements, study

    subgroups = pixel_moves.of_scene(EXAMPLES[SCENE].scene)
    settings = study.EquivarianceSettings.checked(given)
    found = yield from study.study_model(model, None, subgroups, None, settings)
    return statements.statements(found.findings), statements.profile(found.findings), found


def _unseen_combinations(model: Model, **given: object) -> Job[Answer]:
    from explorer.generalization.probe import jobs, results, statements

    probe = yield from jobs.probe_model(model, settings=results.ProbeSettings.checked(given))
    return statements.statements(probe.findings), statements.chart(probe.findings), probe


class Question(NamedTuple):
    words: str
    needs: tuple[str, ...]
    answer: Callable[..., Job[Answer]]
    workspace: str
    page: str
    settings: Mapping[str, int | str] = {}
    """Smaller samples than the page's own."""


QUESTIONS = (
    Question(
        "Do the paths of attention tell which tokens matter?",
        ("run", "text", "attention"),
        _token_influence,
        "graphs",
        "tokens",
    ),
    Question("How little memory does its graph need?", ("graph",), _memory, "graphs", "memory"),
    Question(
        "Does it hold words as bindings that can be swapped?",
        ("run", "text"),
        _bindings,
        "roles",
        "scores",
        _SENTENCES,
    ),
    Question(
        "At which layers does surgery work?",
        ("run", "text"),
        _surgery_by_layer,
        "roles",
        "layers",
        _SENTENCES,
    ),
    Question(
        "Is it invariant or equivariant to turns, mirrors and a cycle of colours?",
        ("run", "images"),
        _symmetries,
        "groups",
        "model",
        {"samples": 40},
    ),
    Question(
        "Can its factors be read out on combinations that were withheld?",
        ("run", "images"),
        _unseen_combinations,
        "generalization",
        "probe",
        {"labels": "300", "test_items": 150},
    ),
)


def examine_model(model: Model) -> Job[Examination]:
    """Ask every question that suits the model, and yield the examination so far before each."""
    findings: list[Finding] = []
    skipped, asked = [], []
    can: set[str] = set(model.can)
    if model.kind == "module" and getattr(model.example, "ndim", 4) != 4:
        can.discard("images")  # a plain module is offered them, but its example says otherwise
    for question in QUESTIONS:
        if lacking := [it for it in question.needs if it not in can]:
            skipped.append(Skipped(question=question.words, why=_LACKING[lacking[0]]))
        else:
            asked.append(question)

    def so_far() -> Examination:
        return Examination(model=model.name, findings=tuple(findings), skipped=tuple(skipped))

    def numbered(news: Progress) -> Progress:
        return Progress(news.message and f"{stage}. {news.message}")

    for number, (words, _, answer, workspace, page, settings) in enumerate(asked):
        stage = f"Question {number + 1} of {len(asked)}"
        yield Progress(stage, partial=so_far())
        try:
            said, chart, result = yield from relayed(answer(model, **settings), numbered)
        except Exception as error:  # a user's model may raise anything, and the other answers stand
            skipped.append(Skipped(question=words, why=as_sentence(explain(error))))
        else:
            card = {"question": words, "statements": said, "chart": chart, "result": result}
            where = {"workspace": workspace, "page": page, "settings": settings}
            findings.append(Finding.checked(card | where))
    return so_far()
