"""`morula analyse` and `morula report`."""

from pathlib import Path

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.parsing import parse_intensities, parse_start_times
from morula.commands.shared import (
    GROUPS,
    INTERVAL,
    OPTIONAL_OUTPUT,
    RESULTS,
    SELDOM,
    SPECIMEN,
    VOXEL_SIZE,
    group_fields,
)

OUTPUT = OPTIONAL_OUTPUT.but(
    help="Where to write. One results folder needs none.", hint="empty: in that folder, under pooled"
)
INTENSITIES = Option(
    "intensities",
    list[str],
    "A signal's BlastoSPIM table of intensities, for each embryo in order.",
    parse=parse_intensities,
    metavar="NAME=CSV",
)
START_STAGE = Option(
    "start_stage", int, "The first frame's stage, if only some of the cells were tracked.", metavar="CELLS"
)
ALIGN_AT = Option(
    "align_at",
    int,
    "The cell count that is time 0. By default, a wave that all hold.",
    metavar="CELLS",
    label="Time 0 at",
    hint="cells; empty: a wave that all hold",
)
START_TIMES = Option(
    "start_times",
    list[str],
    "Embryos' age at their first frame, such as 'wt*=68'.",
    parse=parse_start_times,
    flag="--start-time",
    metavar="EMBRYO=HOURS",
    label="Start times",
    hint="hours, such as wt=68; ko=70.5",
)

ANALYSE = Command(
    "analyse",
    "morula:analyse_embryos",
    "Cycles, positions, divisions, fates and signal classes of one embryo or many, as tables, figures and a report.",
    [
        Option(
            "sources",
            list[Path],
            "Results folders, or lineage files.",
            required=True,
            positional=True,
            metavar="RESULTS...",
        ),
        OUTPUT,
        GROUPS,
        INTERVAL,
        VOXEL_SIZE,
        INTENSITIES,
        START_STAGE,
        SPECIMEN,
        ALIGN_AT,
        START_TIMES,
    ],
)
REPORT = Command(
    "report",
    "morula:write_report",
    "Write one embryo's report: quality checks, a tree to explore, and figures for a paper.",
    [
        RESULTS.but(name="source", help="A results folder, or a lineage file.", metavar="RESULTS"),
        OUTPUT,
        INTERVAL,
        VOXEL_SIZE,
        INTENSITIES.but(parse=lambda texts: {name: files[-1] for name, files in parse_intensities(texts).items()}),
        START_STAGE,
        SPECIMEN,
        Option("movie", bool, "Draw the registered overlay movie, which reads every frame again.", default=True),
    ],
)

EMBRYOS = Option(
    "embryos", Path, required=True, label="Embryos", hint="the folder that holds their results", picks="folder"
)
START_TIMES_IN_A_LINE = START_TIMES.but(
    kind=str, parse=lambda text: parse_start_times([part for part in text.split(";") if part.strip()])
)
OVERLAY = Option(
    "overlay", bool, default=False, label="Add the lineage's overlay movie, for which every frame is read again"
)

ANALYSE_DIALOG = Dialog(
    "Analyse Embryos",
    ANALYSE,
    [
        "Pool the cell cycles, positions, divisions, fates and signals of several embryos",
        Field(EMBRYOS),
        Field(OUTPUT, of=EMBRYOS),
        *group_fields(EMBRYOS, "results folders"),
        "The common clock: a cell count, or else each embryo's age at its first frame",
        Field(ALIGN_AT, of=EMBRYOS),
        Field(START_TIMES_IN_A_LINE, of=EMBRYOS),
        Field(INTERVAL.but(hint="between frames, for results that do not know it"), of=EMBRYOS),
        SELDOM,
        Field(SPECIMEN, remembered=False),
    ],
    manual="analysis",
    workflow="analyse",
)
REPORT_DIALOG = Dialog(
    "Open Report",
    REPORT,
    ["Bring the report up to date, and show it in a browser", Field(RESULTS), Field(OVERLAY, remembered=False)],
    manual="report",
    plugin="morula.menu.OpenReport",
)
