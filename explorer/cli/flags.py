"""A command's flags, made from its settings class."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
from click.core import ParameterSource

from explorer.core.settings import Settings

Command = Callable[..., Any]


def settings_flags(kind: type[Settings]) -> Callable[[Command], Command]:
    """Give a command one flag per field. It receives them, validated, as `settings`."""
    options = kind.options()

    def decorate(function: Command) -> Command:
        @wraps(function)
        def command(**values: Any) -> Any:
            source = click.get_current_context().get_parameter_source
            flags = {option.name: values.pop(option.name) for option in options}
            settings = kind.checked(
                {name: flags[name] for name in flags if source(name) is not ParameterSource.DEFAULT}
            )
            return function(settings=settings, **values)

        for option in reversed(options):
            flag = option.name.replace("_", "-")
            click.option(
                f"--{flag}/--no-{flag}" if option.kind is bool else f"--{flag}",
                type=click.Choice(option.choices) if option.choices else option.kind,
                default=option.default,
                show_default=True,
                help=option.help,
            )(command)
        return command

    return decorate
