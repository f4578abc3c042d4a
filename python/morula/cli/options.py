"""The arguments and options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from morula.errors import MorulaError
from morula.specimen import Specimen

MovieArgument = Annotated[
    str, Argument(metavar="MOVIE", help="A folder of frames, a glob in quotes, or one file.", show_default=False)
]
ResultsArgument = Annotated[Path, Argument(metavar="RESULTS", help="A results folder.", show_default=False)]
OutputOption = Annotated[Path, Option("--output", "-o", metavar="RESULTS", help="The results folder.")]
VoxelSizeOption = Annotated[
    tuple[float, float, float] | None,
    Option(metavar="Z Y X", help="Micrometres. Needed where the files do not state it."),
]
PixelSizeOption = Annotated[
    float | None, Option(metavar="UM", help="Micrometres. Needed where the files do not state it.")
]
IntervalOption = Annotated[float | None, Option(metavar="MINUTES", help="The time from one frame number to the next.")]
ChannelOption = Annotated[
    str | None, Option(metavar="NUMBER|NAME", help="The histone channel of a movie that has several, from 1.")
]
PositionOption = Annotated[
    str | None, Option(metavar="NUMBER|NAME", help="The position, scene or series, if there are several, from 1.")
]
FramesOption = Annotated[str | None, Option(metavar="A-B", help="Only these frames, such as 10-50 or 3,7-; or all.")]
CropOption = Annotated[
    str | None, Option(metavar="BOX", help="First and last voxels, from 0, such as y=50-449,x=100-599; or none.")
]
AxesOption = Annotated[
    str | None,
    Option(metavar="LETTERS", help="The file's axes, such as TZYX, or TZ24 for frames of 24 planes; or auto."),
]
SignalOption = Annotated[
    list[str] | None,
    Option(metavar="NAME=MOVIE", help="A further channel to measure; MOVIE#2 is a movie's channel 2. Repeatable."),
]
CameraShiftOption = Annotated[
    str | None,
    Option(
        metavar="auto|off|Y,X",
        help="Pixels from the histone's camera to the signals'; NAME=Y,X sets one signal's; Y,X,mirror-x also mirrors.",
    ),
]
ModelOption = Annotated[
    str | None,
    Option(metavar="NAME|FOLDER", help="bundled (the default), blastospim, a StarDist-3D folder, or EARLY,LATE."),
]
NucleusSizeOption = Annotated[
    float | None, Option(metavar="UM", help="The width of a typical nucleus. By default, or with 0, it is found.")
]
EmbryoOption = Annotated[
    int | None, Option(metavar="N", help="Which of several embryos in the field to track; 0 takes all as one.")
]
SpecimenOption = Annotated[
    Specimen | None,
    Option(metavar="KIND", help="auto (the default), mouse, whole-mouse or other. Only a mouse has stages and fates."),
]
GroupOption = Annotated[
    list[str] | None,
    Option(metavar="GROUP=EMBRYO", help="Put embryos in a group to compare, such as 'control=wt*'. Repeatable."),
]
WorkersOption = Annotated[int | None, Option(metavar="N", help="Compute N frames at a time, in N processes.")]
SchedulerOption = Annotated[str | None, Option(metavar="ADDRESS", help="Compute frames on this Dask cluster.")]
NewModelOption = Annotated[Path, Option("--output", "-o", metavar="MODEL", help="A new folder for the model.")]
MinutesOption = Annotated[float | None, Option(metavar="M", help="Finish the training within this time.")]
SeedOption = Annotated[int, Option(metavar="N", help="Of the random numbers.")]

FRAME_RANGE = re.compile(r"(\d{1,6})(?:-(\d{1,6}))?")


def parse_channel(text: str | None) -> int | str | None:
    """A channel's number, or else its name."""
    return int(text) if text and text.isdecimal() else text


def parse_signals(pairs: list[str] | None) -> dict[str, str]:
    """The movies of `--signal`, by name."""
    signals: dict[str, str] = {}
    for pair in pairs or []:
        name, _, movie = pair.partition("=")
        if not movie:
            raise MorulaError(f"--signal {pair} lacks a name or a movie. Write NAME=MOVIE, such as Cdx2=channel_2.")
        if name in signals:
            raise MorulaError(f"Two signals are named {name}. Give each its own name.")
        signals[name] = movie
    return signals


def parse_pairs(option: str, form: str, pairs: list[str] | None) -> dict[str, list[str]]:
    """The values of a repeated NAME=VALUE, by name."""
    found: dict[str, list[str]] = {}
    for pair in pairs or []:
        name, _, value = pair.partition("=")
        if not name.strip() or not value:
            raise MorulaError(f"{option} {pair} is not understood. Write it as {form}.")
        found.setdefault(name, []).append(value)
    return found


def parse_groups(pairs: list[str] | None) -> dict[str, str]:
    """The groups of `--group`, by the embryos' names."""
    groups: dict[str, str] = {}
    for group, names in parse_pairs("--group", "GROUP=EMBRYO", pairs).items():
        for name in names:
            if groups.setdefault(name, group) != group:
                raise MorulaError(f"{name} is in two groups, {groups[name]} and {group}. Put it in one.")
    return groups


def parse_frames(text: str, option: str = "--frames", things: str = "frames") -> set[int]:
    """Frame numbers and ranges of them, between commas or spaces."""
    numbers: set[int] = set()
    for part in text.replace(",", " ").split() or [text]:
        if not (found := FRAME_RANGE.fullmatch(part)) or int(found[2] or found[1]) < int(found[1]):
            raise MorulaError(f"{option} {text} is not a list of {things}. Write numbers and ranges, such as 3,7-9.")
        numbers.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return numbers
