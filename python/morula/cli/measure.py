"""`morula measure`."""

from typing import Annotated

from typer import Option

import morula
from morula.cli import options
from morula.cli.console import print_summary, progress_bars


def measure(
    results: options.ResultsArgument,
    signal: options.SignalOption = None,
    camera_shift: options.CameraShiftOption = None,
    forget: Annotated[list[str] | None, Option(metavar="NAME", help="Drop this signal. Repeatable.")] = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Measure each nucleus's shape and signals. Only what has changed is measured again."""
    with progress_bars() as progress:
        summary = morula.measure_nuclei(
            results,
            signals=options.parse_signals(signal),
            camera_shift=camera_shift,
            forget=forget or (),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    print_summary(summary)
