"""The entry point: a command if one is named, and otherwise the window."""

import glob
import importlib
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

import click

from explorer.core.errors import ExplorerError, explain
from explorer.core.jobs import claim_process
from explorer.core.notes import listening
from explorer.core.plugins import DISABLE_VARIABLE

PROGRAM = "compositionality-explorer"
BAD_INPUT = 2
INTERRUPTED = 130

# Each is the `command` of the module of its name, imported only when it is run.
COMMANDS = {
    "examine": "Run every analysis that suits a model.",
    "model": "Open a model, and list its layers and what it can do.",
    "pebble": "Find a black pebbling of each graph with the fewest pebbles.",
    "influence": "Give the influence of each source of a graph on its outputs.",
    "convert": "Write a graph or a traced model in another format, or as a picture.",
    "group": "Check whether subgroups split a group into components.",
    "roles": "Train a network, learn its roles, and operate on its encodings.",
    "compose": "Learn a composition of known functions from examples.",
    "grow": "Grow a library from what several tasks' solutions share.",
    "generalize": "Train autoencoders, and see which of their codes generalise.",
    "devices": "List each device, whether it is usable, why not, and what to run.",
    "plugins": "List the plugins and whether each loaded, or start a new one.",
    "desktop": "Add the application to a Linux desktop's menu.",
}


def run(arguments: Sequence[str]) -> int:
    """Carry out one command line, and return its exit status."""
    if "--no-plugins" in arguments:
        os.environ[DISABLE_VARIABLE] = "1"
        arguments = [each for each in arguments if each != "--no-plugins"]
    if arguments and arguments[0] in COMMANDS:
        name, *arguments = arguments
        program = f"{PROGRAM} {name}"
    else:
        name, program = "window", PROGRAM
    command: click.Command = importlib.import_module(f"explorer.cli.{name}").command
    try:
        with listening(partial(click.echo, err=True)):
            status = command.main(
                list(arguments), program, standalone_mode=False, help_option_names=["-h", "--help"]
            )
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        click.echo(" ".join(error.format_message().split()), err=True)
    except (ExplorerError, OSError, MemoryError) as error:
        click.echo(explain(error), err=True)
    except click.Abort:
        return INTERRUPTED
    else:
        return int(status or 0)
    return BAD_INPUT


def expanded(arguments: Sequence[str]) -> list[str]:
    """Replace wildcards by the files that they match, which Windows leaves to programs."""
    found = (glob.glob(it) if "*" in it else [] for it in arguments)  # noqa: PTH207
    return [name for it, its in zip(arguments, found, strict=True) for name in sorted(its) or [it]]


def main() -> NoReturn:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # under pythonw, where a progress bar would fail
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # a legacy console cannot print ₁ or ⊗
        sys.stdout.reconfigure(errors="backslashreplace")
    claim_process()
    sys.exit(run(expanded(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]))
