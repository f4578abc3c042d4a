"""`morula analyse` and `morula report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import morula
from morula.arguments import read_start_times
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.cli.windows import each_match
from morula.words import count

OutputOption = Annotated[
    Path | None, Option("--output", "-o", metavar="FOLDER", help="Where to write. One results folder needs none.")
]
IntensitiesOption = Annotated[
    list[str] | None,
    Option(metavar="NAME=CSV", help="A signal's BlastoSPIM table of intensities. Repeat it for each embryo, in order."),
]
StartStageOption = Annotated[
    int | None, Option(metavar="CELLS", help="The first frame's stage, if only some of the cells were tracked.")
]


def analyse(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="RESULTS...", callback=each_match, help="Results folders, or lineage files.", show_default=False
        ),
    ],
    output: OutputOption = None,
    group: options.GroupOption = None,
    interval: options.IntervalOption = None,
    voxel_size: options.VoxelSizeOption = None,
    intensities: IntensitiesOption = None,
    start_stage: StartStageOption = None,
    specimen: options.SpecimenOption = None,
    align_at: Annotated[
        int | None, Option(metavar="CELLS", help="The cell count that is time 0. By default, a wave that all hold.")
    ] = None,
    start_time: Annotated[
        list[str] | None,
        Option(metavar="EMBRYO=HOURS", help="Embryos' age at their first frame, such as 'wt*=68'. Repeatable."),
    ] = None,
) -> None:
    """Cycles, positions, divisions, fates and signal classes of one embryo or many, as tables, figures and a report."""
    groups = options.parse_groups(group)
    with progress_bars() as progress:
        done = morula.analyse_embryos(
            sources,
            output,
            groups=groups,
            interval=interval,
            voxel_size=voxel_size,
            intensities=options.parse_pairs("--intensities", "NAME=CSV", intensities),
            start_stage=start_stage,
            specimen=specimen,
            align_at=align_at,
            start_times=read_start_times(start_time or []),
            progress=progress,
        )
    cells = done.table("cells")
    cycles = count(cells["cycle_frames"].count(), "complete cycle")
    say(f"Analysed {count(len(cells), 'cell')} of {count(len(sources), 'embryo')}, with {cycles}.")
    for note in done.notes:
        say(f"Note: {note}")
    say(f"The tables are in {done.folder}. Open {done.report} in a browser.")


def report(
    source: Annotated[
        Path, Argument(metavar="RESULTS", help="A results folder, or a lineage file.", show_default=False)
    ],
    output: OutputOption = None,
    interval: options.IntervalOption = None,
    voxel_size: options.VoxelSizeOption = None,
    intensities: IntensitiesOption = None,
    start_stage: StartStageOption = None,
    specimen: options.SpecimenOption = None,
    movie: Annotated[bool, Option(help="Draw the registered overlay movie, which reads every frame again.")] = True,
) -> None:
    """Write one embryo's report: quality checks, a tree to explore, and figures for a paper."""
    with progress_bars() as progress:
        page = morula.write_report(
            source,
            output,
            interval=interval,
            voxel_size=voxel_size,
            intensities={
                name: files[-1] for name, files in options.parse_pairs("--intensities", "NAME=CSV", intensities).items()
            },
            start_stage=start_stage,
            specimen=specimen,
            movie=movie,
            progress=progress,
        )
    say(f"Open {page} in a browser. Its figures are in {page.parent / 'figures'}.")
