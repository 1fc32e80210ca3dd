"""`plugins`: which were found, and why one did not load."""

import click

from explorer.cli.report import json_flag, print_result
from explorer.core.plugins import plugins, user_folder


@click.command()
@json_flag
def command(as_json: bool) -> None:
    """List the plugins and whether each loaded."""
    for name, error in plugins():
        record = {"name": name, "loaded": error is None, "error": error}
        print_result(record, f"{name}: {f'failed: {error}' if error else 'loaded'}", as_json)
    if not as_json:
        click.echo(f"Your own plugins go in {user_folder()}")
