"""`morula evaluate` and `morula compare`."""

from pathlib import Path
from typing import Literal

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.parsing import parse_methods
from morula.commands.shared import CHANNEL, FIJI, OPTIONAL_OUTPUT, RESULTS, VOXEL_SIZE

TRUTH_OFFSET = Option("truth_offset", int, "Add N to the truth's frame numbers. By default it is found.")
PARTIAL_TRUTH = Option("partial_truth", bool, "The truth follows only some of the cells.", default=False)
TRUE_LINEAGE = Option(
    "truth",
    Path,
    "The true lineage. By default the corrected one of RESULTS.",
    metavar="LINEAGE",
    label="True lineage",
    hint="empty: your corrected lineage",
    picks="file_or_folder",
)
PAPER = Option(
    "paper",
    bool,
    "Run the paper's method too. It is slow beyond 32 cells.",
    default=True,
    label="Skip the paper's method, which is slow beyond 32 cells",
)

EVALUATE = Command(
    "evaluate",
    "morula:evaluate_results",
    "Score labels or lineages, from Morula or any other tool, against the truth.",
    [
        Option(
            "predicted",
            list[str],
            "Results folders, label images or lineages. NAME=PATH names a method.",
            required=True,
            parse=parse_methods,
            positional=True,
        ),
        Option("truth", str, "The true labels or lineage.", required=True, metavar="TRUTH"),
        OPTIONAL_OUTPUT.but(help="A folder for the tables, the errors and the plot."),
        Option("what", Literal["labels", "lineage"], "Score only this."),
        TRUTH_OFFSET,
        Option("iou", float, "The overlap at which two nuclei match.", default=0.5, metavar="SHARE"),
        Option("images", str, "The images, to score by contrast.", metavar="MOVIE"),
        CHANNEL,
        Option("match", Literal["position", "label"], "How nuclei are matched; by position if both have one."),
        Option("truth_labels", str, "The truth's label images, if it has no positions.", metavar="LABELS"),
        PARTIAL_TRUTH,
        VOXEL_SIZE,
    ],
)
COMPARE = Command(
    "compare",
    "morula.fiji:compare_trackers",
    "Score this tracker, the paper's and Fiji's TrackMate on the same nuclei.",
    [
        RESULTS,
        TRUE_LINEAGE,
        OPTIONAL_OUTPUT.but(help="By default RESULTS/comparison."),
        FIJI,
        PAPER,
        PARTIAL_TRUTH,
        TRUTH_OFFSET,
    ],
)

COMPARE_DIALOG = Dialog(
    "Compare with TrackMate",
    COMPARE,
    [
        "Score Morula, the paper's tracker and TrackMate on the same nuclei",
        Field(RESULTS),
        Field(TRUE_LINEAGE, of=RESULTS),
        Field(PAPER, "skip_paper"),
    ],
    manual="fiji",
    plugin="morula.menu.Compare",
)
