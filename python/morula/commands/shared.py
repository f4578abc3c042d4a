"""The options and fields that several commands share."""

from pathlib import Path

from morula.commands.description import MICROMETRES, MINUTES, Option
from morula.commands.dialog import Field, FieldRows
from morula.commands.parsing import parse_channel, parse_group_rows, parse_groups
from morula.specimen import Specimen

# Inputs and outputs
RESULTS = Option(
    "results", Path, "A results folder.", required=True, positional=True, label="Results folder", picks="folder"
)
OUTPUT = Option(
    "output", Path, "The results folder.", required=True, metavar="RESULTS", label=RESULTS.label, picks="folder"
)
OPTIONAL_OUTPUT = OUTPUT.but(required=False, metavar="FOLDER", label="Save in")
FIJI = Option(
    "fiji", Path, "Fiji's folder. By default $FIJI_DIR, or the one given to `morula fiji install`.", metavar="FIJI_DIR"
)

# Reading images
VOXEL_SIZE = Option(
    "voxel_size",
    tuple[float, float, float],
    "The size of a voxel. Needed where the files do not state it.",
    unit=MICROMETRES,
    metavar="Z Y X",
    label="Voxel size",
    parts={"voxel_z": "Voxel size z", "voxel_y": "y", "voxel_x": "x"},
)
PIXEL_SIZE = Option(
    "pixel_size",
    float,
    "The size of a pixel. Needed where the files do not state it.",
    unit=MICROMETRES,
    label="Pixel size",
)
INTERVAL = Option(
    "interval",
    float,
    "The time from one frame number to the next.",
    unit=MINUTES,
    label="Interval",
    hint="from frame to frame",
)
CHANNEL = Option(
    "channel",
    str,
    "The histone channel of a movie that has several, from 1.",
    parse=parse_channel,
    metavar="NUMBER|NAME",
    label="Nuclei in channel",
)

# Nuclei and embryos
MODEL = Option(
    "model",
    str,
    "bundled (the default), blastospim, a StarDist-3D folder, or EARLY,LATE.",
    metavar="NAME|FOLDER",
    label="Model",
    hint="empty for the bundled one",
    picks="folder",
)
NUCLEUS_SIZE = Option(
    "nucleus_size",
    float,
    "The width of a typical nucleus. By default, or with 0, it is found.",
    unit=MICROMETRES,
    label="Nucleus size",
    hint="across; empty to find it",
)
SPECIMEN = Option(
    "specimen",
    Specimen,
    "auto (the default), mouse, whole-mouse or other. Only a mouse has stages and fates.",
    metavar="KIND",
    label="Specimen",
)
GROUPS = Option(
    "groups",
    list[str],
    "Put embryos in a group to compare, such as 'control=wt*'.",
    parse=parse_groups,
    flag="--group",
    metavar="GROUP=EMBRYO",
    label="Group",
)

# Training
NEW_MODEL = OUTPUT.but(help="A new folder for the model.", metavar="MODEL", label="Save the model in")
START_MODEL = Option("model", Path, "Fine-tune this model.", metavar="FOLDER", label="Start from", picks="folder")
CORRECTED = Option(
    "results", list[Path], "Results folders, whose corrected frames are used.", positional=True, picks="folder"
)
STEPS = Option(
    "steps", int, "How many batches each network learns from.", label="Steps", hint="empty for the usual number"
)
TIME_LIMIT = Option(
    "minutes",
    float,
    "A time limit for the training.",
    unit=MINUTES,
    label="Time limit",
    hint="at most; empty for no limit",
)
HOLD_OUT = Option("hold_out", float, "The share that is kept for scoring.", default=0.2, metavar="SHARE")
SEED = Option("seed", int, "The seed of the random numbers.", default=0)

CALIBRATION = "Calibration, where the files do not state it"
SELDOM = "Seldom needed"
GROUP_ROWS = 4


def group_fields(source: Option, members: str) -> tuple[str, FieldRows]:
    """Return the rows for groups of `members`, which lie in the input `source`."""
    names = Option("names", str, label="names contain", hint="such as wt")
    row = Field(Option("group", str), of=source), Field(names, of=source, same_row=True)
    heading = f"Groups to compare, if any: a name, then which {members} belong to it"
    return heading, FieldRows(GROUPS, GROUP_ROWS, row, parse_group_rows)


def training_fields(start: Option) -> tuple[str | Field, ...]:
    """Return the fields that every training has. `start` is the model that it starts from."""
    return "The model", Field(NEW_MODEL, "model"), Field(start, "start_from"), Field(STEPS)
