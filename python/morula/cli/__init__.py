"""The command line: parse, call the public API, print. Its commands and options are described in `morula.commands`."""

import atexit
import gc
import inspect
import sys
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from morula import __version__
from morula.cli import lineage, scores, windows, workflows
from morula.cli.console import call
from morula.cli.flags import parameter, with_flags
from morula.commands import COMMANDS, GROUPS
from morula.commands.description import Command, Keywords
from morula.errors import MorulaError

USER_ERROR = 2
"""The exit status after a user's mistake."""

ACTIONS: dict[str, Callable[[Command, Keywords], Iterable[str]]] = {
    **lineage.ACTIONS,
    **scores.ACTIONS,
    **workflows.ACTIONS,
}
"""By a command's name, what runs it and yields the lines to print. Any other command prints its result's `lines()`."""

# Plain help: Rich's takes three times as long to appear.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def morula(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """From a light-sheet movie of an embryo to a checked lineage tree. Start with: morula demo"""
    if version:
        print(f"morula {__version__}")
        raise typer.Exit


def main() -> None:
    """Run a command. A user's mistake ends it with one line, and no traceback."""
    atexit.register(gc.freeze)  # Else Python's last search for garbage takes a quarter of a short command's time.
    try:
        # Typer would expand every pattern on Windows, even a quoted one that stands for a single movie.
        app(windows.prepare(sys.argv[1:]) if sys.platform == "win32" else None, "morula", windows_expand_args=False)
    except (MorulaError, OSError) as error:
        print("Error:", " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(USER_ERROR)


def _callback(command: Command) -> Callable[..., None]:
    """Return the function that Typer calls. Typer reads the options from its signature."""

    def callback(**typed: Any) -> None:
        try:
            given = {option.name: option.read(typed[option.name]) for option in command.options}
            action = ACTIONS.get(command.name)
            for line in action(command, given) if action else call(command, given).lines():
                print(with_flags(line, command), flush=True)
        except MorulaError as error:
            raise MorulaError(with_flags(str(error), command)) from error

    callback.__signature__ = inspect.Signature([parameter(option) for option in command.options])  # type: ignore[attr-defined]
    return callback


def _add_commands() -> None:
    # Without a short help, a list of commands cuts each description off at the end of its line.
    groups = {name: typer.Typer(no_args_is_help=True, help=text, short_help=text) for name, text in GROUPS.items()}
    for name, group in groups.items():
        app.add_typer(group, name=name)
    for command in COMMANDS:
        first, _, name = command.name.rpartition(" ")
        add = groups.get(first, app).command(name, help=command.help, short_help=command.help.partition("\n\n")[0])
        add(_callback(command))


_add_commands()
