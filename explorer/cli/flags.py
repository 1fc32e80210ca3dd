"""A command's flags, made from its settings class."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from explorer.core.settings import Settings, naming

Command = Callable[..., Any]


def settings_flags(kind: type[Settings]) -> Callable[[Command], Command]:
    """Give a command one flag per field. It receives them, validated, as `settings`."""
    options = kind.options()
    flags = {option.name: f"--{option.name.replace('_', '-')}" for option in options}

    def decorate(function: Command) -> Command:
        @wraps(function)
        def command(**values: Any) -> Any:
            source = click.get_current_context().get_parameter_source
            held = {name: values.pop(name) for name in flags}
            given = {k: v for k, v in held.items() if source(k) is not ParameterSource.DEFAULT}
            with naming(flags):
                return function(settings=kind.checked(given), **values)

        for option in reversed(options):
            flag = flags[option.name]
            click.option(
                f"{flag}/--no-{flag[2:]}" if option.kind is bool else flag,
                type=click.Choice(option.choices) if option.choices else option.kind,
                default=option.default,
                show_default=option.default != "",
                help=option.help,
            )(command)
        return command

    return decorate
