"""`morula run`, its steps `segment`, `track` and `measure`, and `demo` and `doctor`."""

from pathlib import Path
from typing import Literal

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field, FieldRows
from morula.commands.parsing import parse_signals
from morula.commands.shared import (
    CALIBRATION,
    CHANNEL,
    INTERVAL,
    MODEL,
    NUCLEUS_SIZE,
    OUTPUT,
    RESULTS,
    SELDOM,
    SPECIMEN,
    VOXEL_SIZE,
)

MOVIE = Option(
    "movie",
    str,
    "A folder of frames, a glob in quotes, or one file.",
    required=True,
    positional=True,
    label="Movie",
    picks="file_or_folder",
)
POSITION = Option(
    "position",
    str,
    "The position, scene or series, if there are several, from 1.",
    metavar="NUMBER|NAME",
    label="Position",
    hint="numbers or names, if the movie has several",
)
FRAMES = Option(
    "frames", str, "Only these frames, such as 10-50 or 3,7-; or all.", metavar="A-B", label="Frames", hint="as 10-50"
)
CROP = Option(
    "crop",
    str,
    "First and last voxels, from 0, such as y=50-449,x=100-599; or none.",
    metavar="BOX",
    label="Crop",
    hint="as y=0-99,x=50-149",
)
AXES = Option(
    "axes",
    str,
    "The file's axes, such as TZYX, or TZ24 for frames of 24 planes; or auto.",
    metavar="LETTERS",
    label="Axes",
    hint="as TZ24",
)
SIGNALS = Option(
    "signals",
    list[str],
    "A further channel to measure; MOVIE#2 is a movie's channel 2.",
    parse=parse_signals,
    flag="--signal",
    metavar="NAME=MOVIE",
    label="Signal",
)
CAMERA_SHIFT = Option(
    "camera_shift",
    str,
    "Pixels from the histone's camera to the signals'; NAME=Y,X sets one signal's; Y,X,mirror-x also mirrors.",
    metavar="auto|off|Y,X",
)
MEND = Option("mend", bool, "Let the lineage mend the labels. It does, unless told not to.", label="Mend labels")
LABELS = Option(
    "labels",
    str,
    "Label images to use in place of segmenting.",
    metavar="MOVIE",
    label="Own labels",
    picks="file_or_folder",
)
EMBRYO = Option(
    "embryo",
    int,
    "Which of several embryos in the field to track; 0 takes all as one.",
    label="Embryo",
    hint="its number, if there are several",
)
READING = VOXEL_SIZE, INTERVAL, CHANNEL, POSITION, FRAMES, CROP, AXES
COMPUTING = (
    Option("workers", int, "Compute N frames at a time, in N processes."),
    Option("scheduler", str, "Compute frames on this Dask cluster.", metavar="ADDRESS"),
)

RUN = Command(
    "run",
    "morula:run",
    "From a movie to a lineage tree and a report. Repeat it to resume: only what is out of date is redone.\n\n"
    "For many embryos, give a settings file (.toml) in place of the movie.",
    [MOVIE, OUTPUT, *READING, SIGNALS, CAMERA_SHIFT, MODEL, NUCLEUS_SIZE, MEND, LABELS, EMBRYO, SPECIMEN, *COMPUTING],
)
SEGMENT = Command(
    "segment",
    "morula:segment_movie",
    "Find the nuclei in each frame.",
    [MOVIE, OUTPUT, *READING, MODEL, NUCLEUS_SIZE, *COMPUTING],
)
TRACK = Command(
    "track",
    "morula:track_nuclei",
    "Register the frames and link the nuclei into a lineage.",
    [
        Option(
            "source",
            str,
            "A results folder, label images, another tracker's spots, or a CSV of t,label,z_um,y_um,x_um and "
            "perhaps volume_um3.",
            required=True,
            positional=True,
        ),
        OUTPUT.but(help="The results folder, unless SOURCE is one.", required=False),
        VOXEL_SIZE,
        INTERVAL,
        CHANNEL.but(help="The channel that has the labels, from 1."),
        POSITION,
        FRAMES,
        CROP,
        AXES,
        Option("method", Literal["global", "paper"], "global (the default), or the paper's method as a baseline."),
        EMBRYO,
    ],
)
MEASURE = Command(
    "measure",
    "morula:measure_nuclei",
    "Measure each nucleus's shape and signals. Only what has changed is measured again.",
    [
        RESULTS.but(name="folder", metavar="RESULTS"),
        SIGNALS,
        CAMERA_SHIFT,
        Option("forget", list[str], "Drop this signal.", metavar="NAME"),
        *COMPUTING,
    ],
)
DEMO = Command(
    "demo",
    "morula:demo",
    "Simulate an embryo and run everything on it. Needs no data, download or Java.",
    [OUTPUT.but(required=False, default="morula-demo")],
)
DOCTOR = Command("doctor", "morula:check_installation", "Check that this installation works.")

OVERRIDE = Option("override", bool, default=False, label="Use these even if the files state others")
PREVIEW = Option("preview", int, label="Try it on frame", hint="shows its outlines; empty for the middle frame")
MOVIES = Option("movies", Path, required=True, label="Movies", picks="file_or_folder")
SIGNAL_ROWS = 3
SIGNAL_NAME = Field(Option("name", str))
SIGNAL_MOVIE = Field(Option("signal", str, label="in", picks="file_or_folder"), of=MOVIE, same_row=True)
SIGNAL_CHANNEL = Field(Option("channel", str, label="channel"), same_row=True)


def _reading_fields(source: Option) -> tuple[str | Field, ...]:
    return (
        Field(CHANNEL),
        Field(POSITION, of=source, same_row=True),
        Field(FRAMES, of=source),
        Field(CROP, of=source, same_row=True),
        Field(AXES, of=source, same_row=True),
        CALIBRATION,
        Field(VOXEL_SIZE),
        Field(INTERVAL),
        Field(OVERRIDE, of=source),
    )


def _seldom_fields(source: Option, *more: Field) -> tuple[str | Field, ...]:
    return (
        SELDOM,
        Field(MODEL),
        Field(NUCLEUS_SIZE, of=source, emptied=0),  # The dialog shows all settings, so this takes a size back.
        Field(EMBRYO, of=source, same_row=True),
        Field(MEND, remembered=False),
        *more,
        Field(SPECIMEN, remembered=False),
    )


RUN_DIALOG = Dialog(
    "Run Pipeline",
    RUN,
    [
        "From a movie of nuclei to a lineage tree",
        Field(MOVIE),
        Field(OUTPUT, "results", of=MOVIE, suffix="_morula"),
        Field(PREVIEW, of=MOVIE, button="Preview"),
        *_reading_fields(MOVIE),
        "Signals to measure: a name, then a movie, a channel number, or both",
        FieldRows(SIGNALS, SIGNAL_ROWS, [SIGNAL_NAME, SIGNAL_MOVIE, SIGNAL_CHANNEL]),
        *_seldom_fields(MOVIE, Field(LABELS, of=MOVIE)),
    ],
    manual="running",
    then="Correct",
    plugin="morula.menu.RunPipeline",
    also_does=[TRACK],
)
MANY_DIALOG = Dialog(
    "Run Pipeline on Many Movies",
    RUN,
    [
        "A folder with a file or a folder for each movie; or a settings file, which replaces the rest",
        Field(MOVIES),
        Field(OUTPUT.but(label="Folder for results"), of=MOVIES, suffix="_morula"),
        *_reading_fields(MOVIES),
        "Signals to measure: a name, then a channel number",
        FieldRows(
            SIGNALS, SIGNAL_ROWS, [SIGNAL_NAME, SIGNAL_CHANNEL], lambda rows: [[name, None, at] for name, at in rows]
        ),
        *_seldom_fields(MOVIES),
    ],
    manual="running",
    workflow="many",
    plugin="",
)
DEMO_DIALOG = Dialog(
    "Run the Demo",
    DEMO,
    [
        "Simulate a small embryo, and run everything on it",
        Field(OUTPUT, "results", remembered=False, proposal="~/morula-demo"),
    ],
    manual="quick-start",
    then="Correct",
)
