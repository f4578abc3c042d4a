"""Calling a command in a terminal, with progress bars."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from morula.cli.flags import with_flags
from morula.commands.description import Command, Keywords
from morula.errors import MorulaError
from morula.progress import WARNING, Progress

SPEED_WINDOW_S = 600
"""The time left is estimated from this many seconds of work, since one frame can take minutes."""


def call(command: Command, given: Keywords, **exactly: Any) -> Any:
    """Return the result of `Command.call`, and show its progress meanwhile."""
    with progress_bars(command) as progress:
        return command.call(given, progress, **exactly)


def noted(notes: Iterable[str]) -> list[str]:
    """Return a line for each note."""
    return [f"Note: {note}" for note in notes]


def raise_failures(kind: str, failed: Mapping[str, str]) -> None:
    """End with an error if any of many inputs failed. `kind` is such as "Embryo"."""
    if failed:
        raise MorulaError(" ".join(f"{kind} {name} failed: {message}" for name, message in failed.items()))


@contextmanager
def progress_bars(command: Command | None = None) -> Iterator[Progress]:
    """Show a bar with the time left for each task; in a log file, a line for each tenth of it."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    left = bars.TimeRemainingColumn(elapsed_when_finished=True)
    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.MofNCompleteColumn(), left)
    tasks: dict[str, bars.TaskID] = {}
    display = bars.Progress(
        *columns, console=console, speed_estimate_period=SPEED_WINDOW_S, disable=not console.is_terminal
    )

    def show(task: str, done: int, total: int) -> None:
        if WARNING in task:
            warning = task.replace(WARNING, "")
            console.print(with_flags(warning, command) if command else warning, soft_wrap=True)
            return
        if task not in tasks:
            tasks[task] = display.add_task(task, total=total)
        state = display.tasks[tasks[task]]
        new_tenth = total and 10 * done // total != 10 * int(state.completed) // total
        display.update(tasks[task], completed=done, total=total)
        if new_tenth and not console.is_terminal:
            ending = "" if done == total or state.time_remaining is None else f", {left.render(state)} left"
            console.print(f"{task}: {done} of {total}{ending}", soft_wrap=True)

    if console.is_terminal:
        with display:
            yield show
    else:
        yield show
