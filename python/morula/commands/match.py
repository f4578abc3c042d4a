"""`morula match`."""

from pathlib import Path
from typing import Literal

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field, FieldRows
from morula.commands.parsing import parse_changes, parse_fates, parse_stains, parse_thresholds
from morula.commands.shared import CHANNEL, MODEL, NUCLEUS_SIZE, RESULTS, SELDOM, VOXEL_SIZE

STACK_CHANNEL = CHANNEL.but(
    help="The stack's channel of nuclei, from 1.", hint="a number or a name; DAPI or Hoechst is found"
)
STAINS = Option(
    "stains",
    list[str],
    "A channel, file or column. By default all other channels.",
    parse=parse_stains,
    flag="--stain",
    metavar="NAME=CHANNEL",
    label="Stain",
)
FATES = Option(
    "fates",
    list[str],
    "The fate of a stain's positive cells: ICM, TE or none; TE/ICM adds the negative ones.",
    parse=parse_fates,
    flag="--fate",
    metavar="NAME=FATE",
    label="positive cells are",
)
THRESHOLDS = Option(
    "thresholds",
    list[str],
    "The level above which a stain is positive. By default it is found.",
    parse=parse_thresholds,
    flag="--threshold",
    metavar="NAME=LEVEL",
    label="above",
    hint="empty to find it",
)
LABELS = Option(
    "labels", Path, "The stack's labels, in place of segmenting.", metavar="FILE", label="Own labels", picks="file"
)
FRAME = Option(
    "frame", int, "The frame to match, if not the last.", metavar="T", label="Frame", hint="empty for the last"
)
FORGET = Option(
    "forget",
    bool,
    "Take the stained embryo out of the results.",
    default=False,
    label="Take the stained embryo out of the results",
)

MATCH = Command(
    "match",
    "morula:match_stained",
    "Lay the fixed, stained embryo on the movie's last frame, and add its stains to the lineage.",
    [
        Option(
            "results",
            list[str],
            "Results folders, then stacks or tables of stained embryos. A folder of either will do.",
            required=True,
            positional=True,
            metavar="RESULTS... [STACK...]",
        ),
        STACK_CHANNEL,
        STAINS,
        FATES,
        THRESHOLDS,
        VOXEL_SIZE,
        LABELS,
        MODEL,
        NUCLEUS_SIZE,
        FRAME,
        Option(
            "changes",
            list[str],
            "Match this stained label to that of the movie, or to none.",
            parse=parse_changes,
            flag="--set",
            metavar="STAINED=LABEL",
        ),
        FORGET,
    ],
)

FATE_CHOICES = {
    "as its name says": None,
    "ICM": "ICM",
    "TE": "TE",
    "ICM and the rest TE": "ICM/TE",
    "TE and the rest ICM": "TE/ICM",
    "no fate": "none",
}
"""What the dialog offers for a stain's positive cells, and the function's word for each."""
STACKS = Option("stacks", Path, label="Stained stack", hint="or a folder of several", picks="file_or_folder")
STAIN_ROWS = 4
STAIN_ROW = (
    Field(Option("name", str)),
    Field(Option("channel", str, label="channel"), same_row=True),
    Field(THRESHOLDS.but(kind=float, parse=None), "threshold", same_row=True, remembered=False),
    Field(FATES.but(kind=Literal[tuple(FATE_CHOICES)], parse=FATE_CHOICES.get, required=True), "fate"),
)

DIALOG = Dialog(
    "Match Stained Embryo",
    MATCH,
    [
        "Lay the fixed, stained embryo on the last frame of its movie",
        Field(RESULTS.but(hint="or the folder of several")),
        Field(STACKS, "stack", of=RESULTS),
        Field(STACK_CHANNEL, remembered=False),
        "The stack's calibration, where the file does not state it",
        Field(VOXEL_SIZE, remembered=False),
        "Stains: a name, such as Cdx2, and its channel. Leave all empty for the file's own",
        FieldRows(STAINS, STAIN_ROWS, STAIN_ROW),
        SELDOM,
        Field(LABELS, of=STACKS),
        Field(MODEL, remembered=False),
        Field(NUCLEUS_SIZE, of=STACKS),
        Field(FRAME, of=RESULTS),
        Field(FORGET, remembered=False),
    ],
    manual="stained",
)
