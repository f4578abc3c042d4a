"""Finding the user's channel, position and frames: among the names of files, and inside a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from morula.errors import MorulaError
from morula.images.naming import Series
from morula.images.selection import Reading, Selection, frame_spans
from morula.images.stored import FileContents, StoredFrame
from morula.mentions import option
from morula.words import listed

CHOICES_LISTED = 8
MAX_LABEL_CHANNELS = 3
"""Labels of nuclei, cells and one more kind. Any more "channels" of a label image are its planes."""


def choose_series(
    source: str | Path, root: Path, found: list[Series], wanted: Selection
) -> tuple[Series, Selection, list[str]]:
    """Return the movie, the choices that are still to be made inside its files, and notes."""
    notes, channel = [], wanted.channel
    placed = [series for series in found if wanted.position is not None and series.is_position(wanted.position)]
    if 0 < len(placed) < len(found):
        found, wanted = placed, replace(wanted, position=None)
    frames = [len({number for number, _ in series.files}) for series in found]
    movies = [
        series
        for series, count in zip(found, frames, strict=True)
        if count > 1 or frames[0] == 1 or series.resembles(found[0])
    ]
    if strays := [series.files[0][1].name for series in found if series not in movies]:
        notes.append(f"Left out, as not named like the frames: {listed(strays)}.")
    named = [series for series in found if channel is not None and series.is_channel(channel)]
    if len(named) == 1 and len(found) > 1:
        return named[0], replace(wanted, channel=None), [f"Channel {channel} is {named[0].pattern}."]
    numbers = [series.channel_number() for series in movies]
    if len(movies) > 1 and None not in numbers and len(set(numbers)) == len(movies):
        choices = listed([f"{series.channel_number()} ({series.pattern})" for series in movies], CHOICES_LISTED)
        problem = f"has {len(movies)} channels" if channel is None else f"has no channel {channel}"
        raise MorulaError(f"{source} {problem}. Choose with {option('channel')} from: {choices}.")
    if len(movies) > 1:
        example = (named or movies)[0]
        problem = "" if wanted.position is None else f"has no position {wanted.position}, and "
        together = f' If they are the frames of one embryo, give "{root / example.part_of}".' if example.part_of else ""
        raise MorulaError(
            f"{source} {problem}holds {len(movies)} movies (cameras, channels or embryos): "
            f"{listed([series.pattern for series in movies])}. "
            f"Choose with {option('position')} and {option('channel')}, or name one, in quotes: "
            f'"{root / example.pattern}".{together}'
        )
    return movies[0], wanted, notes


def choose_inside(
    file: StoredFrame, series: Series | None, wanted: Selection, reading: Reading
) -> tuple[StoredFrame, FileContents, str | None]:
    """Return the frame with the user's axes, position and channel; its header; and the position's name."""
    path, position, channel = file.path, wanted.position, wanted.channel
    if wanted.axes and not file.TAKES_AXES:
        raise MorulaError(f"{path} lists its own frames and planes, so {option('axes')} has no use. Leave it out.")
    frame = replace(file, axes=wanted.axes, channel=None if channel is None else 0)
    positions = frame.positions() or ("",)
    if (
        len(positions) == 1
        and position is not None
        and (reading.companion or (series and series.is_position(position)))
    ):
        position = None
    frame = replace(frame, position=choose(path, "position", positions, position))
    contents = frame.contents()
    if series and channel is not None and len(contents.channels) == 1 and series.is_channel(channel):
        channel = None
    notes: tuple[str, ...] = ()
    if reading.labels and channel is None and (axes := _without_channels(frame, contents)):
        notes = (f"{path.name} calls {len(contents.channels)} planes channels; they were read as depth.",)
        contents = (frame := replace(frame, axes=axes)).contents()
    frame = replace(frame, channel=choose_channel(path, contents, channel))
    if frame.channel:  # Channels may differ in their frames and planes.
        contents = frame.contents()
    name = None if frame.position is None else positions[frame.position]
    return frame, replace(contents, notes=(*contents.notes, *notes)), name


def _without_channels(frame: StoredFrame, contents: FileContents) -> str | None:
    """Saved for ImageJ without naming the axes, (z, y, x) is labelled C, and (t, z, y, x) Z and C."""
    if frame.axes or frame.TRUSTED or len(contents.channels) <= MAX_LABEL_CHANNELS:
        return None
    names = "".join(filter(str.isalpha, contents.axes))
    return {"CYX": "ZYX", "ZCYX": None if frame.time is None else "TZYX"}.get(names)


def choose_frames(source: str | Path, numbers: Sequence[int], wanted: str | None) -> list[int]:
    """Return the chosen ones of a movie's frame numbers. A range may reach past the frames that exist so far."""
    spans = frame_spans(wanted) if wanted else None
    if not (chosen := [t for t in numbers if spans is None or any(t in span for span in spans)]):
        raise MorulaError(
            f"{source} has the frames {numbers[0]} to {numbers[-1]}, and none of {option('frames', wanted)}."
        )
    return chosen


def choose_channel(path: Path, contents: FileContents, channel: int | str | None) -> int | None:
    """Return the channel's index in the file, or None where it has only one."""
    return choose(path, "channel", contents.channels, channel)


def choose(path: Path, thing: str, names: Sequence[str], wanted: int | str | None) -> int | None:
    """Return the index of a channel or position, by its number from 1 or its name; None where there is only one."""
    folded = [name.casefold() for name in names]
    if isinstance(wanted, int) and 1 <= wanted <= len(names):
        return wanted - 1 if len(names) > 1 else None
    if isinstance(wanted, str) and folded.count(wanted.casefold()) == 1:
        return folded.index(wanted.casefold()) if len(names) > 1 else None
    if wanted is None and len(names) == 1:
        return None
    choices = listed([f"{at} ({name})" if name else str(at) for at, name in enumerate(names, 1)], CHOICES_LISTED)
    problem = f"has {len(names)} {thing}s" if wanted is None else f"has no {thing} {wanted}"
    raise MorulaError(f"{path} {problem}. Choose with {option(thing)} from: {choices}.")
