"""`compose`: learn a composition from each task's examples, and answer its queries."""

from pathlib import Path
from typing import Any

import click

from explorer.cli.flags import settings_flags, table_flags
from explorer.cli.report import for_each_file, json_flag
from explorer.core.atomic import write_text
from explorer.core.progress import with_progress
from explorer.core.tables import Answers
from explorer.learning import task_file
from explorer.learning.python_export import python_source
from explorer.learning.solve import ComposeSettings, solve
from explorer.learning.values import Domain

library_flag = click.option(
    "--library",
    metavar="FILE",
    help="The functions: a Python file, which is run, tables in JSON or CSV, or a library's name.",
)


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="TASK.json|EXAMPLES.csv...")
@library_flag
@click.option("--constants", metavar="VALUES", help='Values that may be leaves, as in "1, 2.5".')
@click.option("--python", metavar="FILE", help="Write the answer as a Python function.")
@settings_flags(ComposeSettings)
@table_flags("input=a,b")
@json_flag
def command(
    files: tuple[str, ...],
    library: str | None,
    constants: str | None,
    python: str | None,
    settings: ComposeSettings,
    answers: Answers,
    as_json: bool,
) -> int:
    """Learn a composition of known functions from examples.

    A task has a `library`, `examples` and `queries`. If it has a `structure`, the functions at its
    question marks are learned. Otherwise, and for a table, the structure is searched for too.
    """
    if python and len(files) > 1:
        raise click.UsageError("--python writes the answer of one task.")
    functions = with_progress(task_file.find_library(library)) if library else None
    leaves = None if constants is None else task_file.typed_values(constants, Domain())

    def report(path: Path) -> tuple[dict[str, Any], str]:
        task = task_file.read_any(path, functions, leaves, answers)
        solved = with_progress(solve(task, settings))
        record = solved.record()
        if python:
            write_text(Path(python), python_source(solved.dag, task.library))
        if as_json and not solved.verdict.holds:
            click.echo(f"{path}: {record['verdict']}", err=True)
        lines = [record["expression"], solved.verdict.full_text, *solved.rivals, *solved.answers]
        return record, "\n  ".join(lines)

    return for_each_file(files, report, as_json)
