"""`grow`: solve several tasks while their library grows."""

from pathlib import Path

import click

from explorer.cli.compose import library_flag
from explorer.cli.flags import settings_flags
from explorer.cli.report import aligned, json_flag, print_result
from explorer.core.progress import with_progress
from explorer.learning import statements, task_file
from explorer.learning.growth import COLUMNS, GrowthSettings, figure_tasks
from explorer.learning.solve import solve_together


@click.command()
@click.argument("files", nargs=-1, metavar="[TASK.json|EXAMPLES.csv]...")
@library_flag
@settings_flags(GrowthSettings)
@json_flag
def command(
    files: tuple[str, ...], library: str | None, settings: GrowthSettings, as_json: bool
) -> None:
    """Grow a library from what several tasks' solutions share.

    Without files, it takes the tasks on figures that come with the program.
    """
    functions = with_progress(task_file.find_library(library)) if library else None
    tasks = [task_file.read_any(Path(file), functions) for file in files] or figure_tasks()
    growth = with_progress(solve_together(tasks, settings))
    verdict = statements.about_growth(growth)
    lines = [verdict.full_text, *(each.text for each in growth.added)]
    text = "\n".join([*lines, *aligned([COLUMNS, *growth.rows()])])
    print_result(growth.record() | {"verdict": verdict.text}, text, as_json)
