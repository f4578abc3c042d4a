"""An option on the command line: its flag and help, and its wording in a message."""

from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer

from morula.cli.windows import each_match
from morula.commands import COMMANDS
from morula.commands.description import Command, Option
from morula.mentions import Mention, reword

SHORT_FLAGS = {"output": "-o"}


def parameter(option: Option) -> Parameter:
    """Return the option as Typer reads it."""
    if option.positional:
        expand = each_match if option.kind == list[Path] else None
        declared = typer.Argument(metavar=_metavar(option), help=option.help, callback=expand, show_default=False)
    else:
        declared = typer.Option(*_flags(option), metavar=_metavar(option), help=_help(option))
    default = Parameter.empty if option.required else None if option.is_repeated else option.default
    annotated: Any = Annotated[option.kind, declared]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotated)


def with_flags(message: str, command: Command) -> str:
    """Word the options that a message mentions. A note that an earlier command stored may name one of its own."""

    def wording(mention: Mention) -> str:
        found = (each.option(mention.name) for each in (command, *COMMANDS))
        return as_flag(mention, next(filter(None, found), Option(mention.name, str)))

    return reword(message, wording)


def as_flag(mention: Mention, option: Option) -> str:
    """Word one mention, such as `--voxel-size 2 0.2 0.2` or `--no-mend`."""
    if option.positional:
        return mention.typed or str(_metavar(option))
    if isinstance(mention.value, bool):
        return option.long_flag if mention.value else _negated(option)
    return f"{SHORT_FLAGS.get(option.name, option.long_flag)} {mention.typed}".rstrip()


def _flags(option: Option) -> list[str]:
    if option.kind is bool and option.default is not False:
        return [f"{option.long_flag}/{_negated(option)}"]
    return [option.long_flag, *filter(None, [SHORT_FLAGS.get(option.name)])]


def _negated(option: Option) -> str:
    return f"--no-{option.long_flag.removeprefix('--')}"


def _metavar(option: Option) -> str | None:
    if option.metavar:
        return option.metavar
    if option.positional:
        return option.name.upper() + "..." * (option.is_repeated and option.required)
    if option.unit:
        return option.unit.metavar
    return "N" if option.kind in (int, list[int]) else None


def _help(option: Option) -> str:
    first, _, rest = option.help.partition(".")
    text = f"{first}, in {option.unit.word}.{rest}" if option.unit else option.help
    return text + " Repeatable." * option.is_repeated
