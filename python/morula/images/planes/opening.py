"""From a file, a folder or a glob to its planes. No pixels are read."""

import os
from dataclasses import replace
from pathlib import Path

from morula.errors import MorulaError
from morula.images.choices import choose_channel
from morula.images.limits import check_counts
from morula.images.opening import missing_frames
from morula.images.planes.finding import FoundMovie, find, named
from morula.images.planes.sequence import Planes, PlanesSource, stride_of
from morula.images.readers import stored_frame
from morula.images.selection import number_or_name
from morula.words import listed


def find_planes(source: str | Path, *, channel: int | str | None = None) -> dict[str, PlanesSource]:
    """Every movie or scan, by a name that can be a folder's. A damaged one fails only when it is opened."""
    found = named(find(source, number_or_name(channel)))
    return {
        name: PlanesSource(str(movie.path), channel, movie.position, movie.other_planes)
        for name, movie in found.items()
    }


def open_planes(source: str | Path | PlanesSource, *, channel: int | str | None = None, colour: bool = False) -> Planes:
    """Open one movie or scan: in grey, or with `colour` as (y, x, 3). `channel` is a name, or a number from 1."""
    if not isinstance(source, PlanesSource):
        source = PlanesSource(str(source))
    channel = number_or_name(source.channel if channel is None else channel)
    found = find(source.path, channel)
    if not (found := [movie for movie in found if source.position in (None, movie.position)]):
        raise MorulaError(f"{source.path} has no position {(source.position or 0) + 1}. Name the file used before.")
    chosen = named(found)
    (name, movie), *others = chosen.items()
    if others and movie.position is not None:
        raise MorulaError(
            f"{source.path} holds {len(chosen)} positions ({listed(list(chosen))}), and one is needed here. "
            "Split it in NIS-Elements."
        )
    if others:
        raise MorulaError(
            f"{source.path} holds {len(chosen)} movies or scans: {listed(list(chosen))}. "
            f'Name one, in quotes: "{movie.path}".'
        )
    return _opened(name, replace(movie, other_planes=movie.other_planes or source.other_planes), channel, colour)


def other_focal_planes(planes: Planes) -> list[Planes]:
    """The same movie at each other focus. One may lack some of the frames."""
    source, movies = planes.source, [planes]
    for relative in source.other_planes:
        path = os.path.normpath(Path(source.path).parent / relative)
        movies.append(open_planes(replace(source, path=path, other_planes=()), colour=planes.colour))
        if movies[-1].shape != planes.shape:
            raise MorulaError(f"The focal planes {source.path} and {path} differ in size. Export them all alike.")
    deeper = [replace(one, depth=depth) for one in movies for depth in range(one.depths) if depth != one.depths // 2]
    return movies[1:] + deeper


def _opened(name: str, movie: FoundMovie, channel: int | str | None, colour: bool) -> Planes:
    source = PlanesSource(str(movie.path), channel, movie.position, movie.other_planes)
    paths = movie.series.by_number() if movie.series else {0: movie.path}
    first = next(iter(paths.values()))
    if movie.series and channel is not None and movie.series.is_channel(channel):
        channel = None
    alone = len(paths) == 1
    header = replace(stored_frame(first, 0, None if channel is None else 0), position=movie.position, flat=alone)
    contents = header.contents()
    is_colour = contents.is_colour and channel is None
    index = None if is_colour else choose_channel(first, contents, channel)
    depth, height, width = contents.shape
    is_stack = alone and contents.times == 1
    if not alone and contents.times > 1:
        raise MorulaError(f"{first} is a whole movie of {contents.times} frames, among other files. Name one file.")
    check_counts(first, count := depth if is_stack else contents.times)
    numbers = tuple(range(count) if alone else paths)
    notes = [*contents.notes, *missing_frames(movie.path, numbers, stride_of(numbers))]
    depths = 1 if is_stack else depth
    voxel_size = contents.voxel_size
    stride = stride_of(numbers)
    return Planes(
        name,
        source,
        numbers,
        (height, width),
        voxel_size[1:] if voxel_size else contents.pixel_size,
        voxel_size[0] * stride if voxel_size and depths == 1 else None,
        contents.interval and contents.interval * stride,
        tuple(notes),
        tuple(replace(stored_frame(path, 0, index), position=movie.position, flat=alone) for path in paths.values()),
        None if is_stack else depth // 2,
        depths,
        is_colour,
        colour,
    )
