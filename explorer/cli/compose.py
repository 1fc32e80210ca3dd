"""`compose`: learn a composition from each task's examples, and answer its queries."""

from pathlib import Path
from typing import Any

import click
from pydantic import Field

from explorer.cli.flags import settings_flags
from explorer.cli.report import for_each_file, json_flag, with_progress
from explorer.core.errors import InputError
from explorer.learning import composition, statements, task_file
from explorer.learning.exact import learn_functions
from explorer.learning.structure import SearchSettings, learn_structure
from explorer.learning.task import contradiction


class ComposeSettings(SearchSettings):
    noisy: bool = Field(default=False, description="Accept examples that contradict one another.")


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="TASK.json...")
@settings_flags(ComposeSettings)
@json_flag
def command(files: tuple[str, ...], settings: ComposeSettings, as_json: bool) -> int:
    """Learn a composition of known functions from examples.

    A task has a `library`, `examples` and `queries`. If it has a `structure`, the functions at its
    question marks are learned. Otherwise the structure is searched for too.
    """

    def report(path: Path) -> tuple[dict[str, Any], str]:
        task = task_file.read(path)
        if not len(task.y):
            raise InputError("there are no examples to learn from")
        if not settings.noisy and (conflict := contradiction(task.examples)):
            raise InputError(f"{conflict}; if labels may be wrong, add --noisy")
        rivals = []
        if task.structure is None:
            search = with_progress(learn_structure(task, settings))
            dag = composition.parse(search.best.expression, task.inputs)
            verdict = statements.about_search(search, task)
            rivals = [
                f"{each.expression}: {statements.about_rival(each)}" for each in search.rivals
            ]
        else:
            found = with_progress(learn_functions(task, task.structure, settings.timeout))
            dag, verdict = found.dag, statements.about_labelling(found, task)
        record: dict[str, Any] = {
            "expression": composition.text_of(dag),
            "calls": len(composition.calls(dag)),
            "predictions": composition.predict(dag, task.library, task.queries).tolist(),
        }
        finding = f"{verdict.headline}. {verdict.sentence}"
        if as_json and not verdict.holds:
            click.echo(f"{path}: {finding}", err=True)
        answers = statements.answers(dag, task)
        return record, "\n  ".join([record["expression"], finding, *rivals, *answers])

    return for_each_file(files, report, as_json)
