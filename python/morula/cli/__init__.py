"""The command line: parse, call the public API, print."""

import atexit
import gc
import inspect
import sys
from typing import Annotated

import typer

from morula import __version__
from morula.cli import windows
from morula.cli.analyse import analyse, report
from morula.cli.cartilage import cartilage
from morula.cli.compare import compare
from morula.cli.console import with_flags
from morula.cli.correct import correct
from morula.cli.doctor import doctor
from morula.cli.evaluate import evaluate
from morula.cli.export import export
from morula.cli.fiji import fiji
from morula.cli.match import match
from morula.cli.measure import measure
from morula.cli.run import demo, run
from morula.cli.segment import segment
from morula.cli.stage import stage
from morula.cli.track import track
from morula.cli.train import train
from morula.cli.zygote import zygote
from morula.errors import MorulaError

USER_ERROR = 2

# Plain help: Rich's takes three times as long to appear.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
PIPELINE = (demo, run, segment, track, correct, measure, match, analyse, report)
for command in (*PIPELINE, evaluate, compare, export, train, doctor):
    app.command()(command)
GROUPS = {"fiji": fiji, "stage": stage, "cartilage": cartilage, "zygote": zygote}
# Without a short help, a list of commands cuts each description off at the end of its line.
for name, group in GROUPS.items():
    app.add_typer(group, name=name, short_help=group.info.help)
for group in (app, *GROUPS.values()):
    for entry in group.registered_commands:
        entry.short_help = (entry.help or inspect.getdoc(entry.callback) or "").partition("\n\n")[0]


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
        print("Error:", " ".join(with_flags(str(error)).splitlines()), file=sys.stderr)
        sys.exit(USER_ERROR)
