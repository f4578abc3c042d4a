"""Progress bars and closing summaries."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from morula.mentions import Mention, reword
from morula.progress import WARNING, Progress
from morula.shell import morula_line
from morula.words import count

if TYPE_CHECKING:
    from morula.pipeline.summary import Summary


FLAGS = {"output": "-o", "changes": "--set"}
REPEATED = ("signals", "stains", "fates", "thresholds", "groups", "start_times")


def with_flags(message: str) -> str:
    """Word a message for the command line."""

    def flag(mention: Mention) -> str:
        name = mention.name
        if name in REPEATED or (name.endswith("labels") and "cartilage" in sys.argv[1:2]):
            name = name.removesuffix("s")
        text = FLAGS.get(name, f"--{'no-' * (mention.value is False)}{name.replace('_', '-')}")
        return text if isinstance(mention.value, bool) else f"{text} {mention.typed}".rstrip()

    return reword(message, flag)


def say(*lines: str) -> None:
    """Print lines, with options as flags."""
    print(with_flags("\n".join(lines)), flush=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar with the time left for each task. In a log file, a line for each tenth of it."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True, markup=False, highlight=False, emoji=False)
    left = bars.TimeRemainingColumn(elapsed_when_finished=True)
    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.MofNCompleteColumn(), left)
    tasks: dict[str, bars.TaskID] = {}
    display = bars.Progress(*columns, console=console, speed_estimate_period=600, disable=not console.is_terminal)

    def show(task: str, done: int, total: int) -> None:
        if WARNING in task:
            console.print(with_flags(task.replace(WARNING, "")), soft_wrap=True)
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


def print_summary(summary: "Summary") -> None:
    """Say what was found and what to do next."""
    track, report, correct = (morula_line(name, summary.folder) for name in ("track", "report", "correct"))
    if summary.input_line:
        say(summary.input_line)
    say(f"Found {count(summary.nuclei, 'nucleus', 'nuclei')} in {count(summary.frames, 'frame')}.")
    if summary.tracks is not None and summary.divisions is not None:
        say(
            f"Tracked {count(summary.cells_first, 'cell')} to {summary.cells_last}: "
            f"{count(summary.tracks, 'track')}, {count(summary.divisions, 'division')}."
        )
    say(summary.verdict_line)
    for note in summary.notes:
        say(f"Note: {note}")
    if summary.verdict == "failed":
        say(
            f"The results are in {summary.folder}"
            + (f"; {summary.report} shows the outlines." if summary.report else ".")
        )
        return
    say(f"The results are in {summary.folder}. Next:")
    if summary.tracks is None:
        say(f"  Link the nuclei:  {track}")
        return
    say(f"  Open {summary.report} in a browser." if summary.report else f"  Draw the tree:  {report}")
    if summary.doubts:
        where = f"in Fiji:  {correct}" if summary.has_labels else "in review.csv."
        say(f"  Check {count(summary.doubts, 'doubtful place')} {where}")
