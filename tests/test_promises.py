"""What later releases must keep. `promised.txt` only grows: add a line when you offer more."""

import importlib
import inspect
from pathlib import Path

import click

from explorer import api
from explorer.cli.main import COMMANDS
from explorer.ui import kit

MEMBERS = {
    "Dag": "from_edges edges",
    "RoleStudy": "open train compare learn search surgery sweep rules save",
    "Registry": " ".join(name for name in vars(api.Registry) if name.startswith("add_")),
    "Workspace": "arrange add_action start open_default open_example open_content restore save",
    "PagedWorkspace": "show_page",
    "Page": "arrange draw redraw",
    "Context": "commit change ask",
    "History": "commit reset",
    "Verdict": "set_verdict",
}
FIRST_INTERNAL = {"Node": "layer", "Drawing": "folded"}
"""From this field on, the fields are the program's own and may change."""
NOT_CALLED = {"API_VERSION", "Job", "InputError", "Host", "Lane", "Context"}


def arguments(name, function):
    """A positional argument has its place, and one that may be left out ends in =."""
    yield name
    for place, it in enumerate(inspect.signature(function).parameters.values()):
        if it.name == FIRST_INTERNAL.get(name):
            return
        where = f"{place}:" if it.kind is it.POSITIONAL_OR_KEYWORD else ""
        stars = {it.VAR_POSITIONAL: "*", it.VAR_KEYWORD: "**"}.get(it.kind, "")
        if it.name != "self":
            yield f"{name} {where}{stars}{it.name}{'=' * (it.default is not it.empty)}"


def flags(name, command):
    yield name
    for each in command.params:
        if isinstance(each, click.Option):
            yield from (f"{name} {flag}" for flag in (*each.opts, *each.secondary_opts))
    for word, inner in getattr(command, "commands", {}).items():
        yield from flags(f"{name} {word}", inner)


def offered():
    for module in (api, kit):
        for name in module.__all__:
            thing = getattr(module, name)
            yield from [name] if name in NOT_CALLED else arguments(name, thing)
            for member in MEMBERS.get(name, "").split():
                yield from arguments(f"{name}.{member}", getattr(thing, member))
    for name in ("window", *COMMANDS):
        yield from flags(f"$ {name}", importlib.import_module(f"explorer.cli.{name}").command)


def test_what_was_promised_is_offered_and_nothing_else():
    promised = Path(__file__).with_name("promised.txt").read_text(encoding="utf-8").splitlines()
    assert set(offered()) == set(promised)
