"""From a folder, a glob or a file to a movie. No voxels are read."""

import itertools
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from morula.errors import MorulaError
from morula.images.axes import UNNAMED, Axes, stated_axes
from morula.images.choices import choose, choose_frames, choose_inside, choose_series
from morula.images.common_shape import fitted
from morula.images.files import image_files, is_corrected
from morula.images.movie import Frame, Movie, Shape
from morula.images.naming import DEPTH_MARK, Series, find_series, shared_folder
from morula.images.plane_files import PlaneFiles, group_planes, in_order
from morula.images.readers import stored_frame
from morula.images.selection import Crop, Frames, Reading, Selection
from morula.images.stored import FileContents, StoredFrame
from morula.images.survey import clocked_interval, survey_shapes
from morula.images.tiff.ome_set import OmeSetFrame, lists_its_planes, whole_set
from morula.mentions import option
from morula.words import listed


def open_movie(
    source: str | Path,
    *,
    channel: int | str | None = None,
    position: int | str | None = None,
    frames: Frames | None = None,
    crop: Crop | None = None,
    axes: str | None = None,
) -> Movie:
    """Open a movie of stacks. The options are those of `morula.run`."""
    wanted = Selection.of(channel=channel, position=position, frames=frames, crop=crop, axes=axes)
    return open_selection(source, wanted.after(Selection()), Reading())


def open_selection(source: str | Path, wanted: Selection, reading: Reading) -> Movie:
    """Open the chosen part of a movie of stacks."""
    movie = _Opening(source, wanted, reading, []).movie(join_planes=True)
    if movie.shape[0] == 1:
        raise MorulaError(
            f"{next(iter(movie.frames.values())).path} is a 2D image, and Morula needs a 3D stack for each frame. If "
            f"these are the planes of stacks, say so with {option('axes')}: Z for one stack, or TZ24 for frames of 24 "
            "planes."
        )
    return movie


def open_frames(source: str | Path, *, channel: int | str | None = None) -> Movie:
    """Open numbered images, each of which may be a single plane."""
    reading = Reading(by_name=True, survey=False)
    return _Opening(source, Selection.of(channel=channel), reading, []).movie(join_planes=False)


@dataclass
class _Opening:
    source: str | Path
    wanted: Selection
    """The choices that are still to be made."""
    reading: Reading
    notes: list[str]
    position: str | None = None
    all_frames: tuple[int, ...] = ()

    def movie(self, *, join_planes: bool) -> Movie:
        found = image_files(self.source)
        movies, by_name = find_series(found), self.reading.by_name
        first = min(movies[0].files)[1]
        if not by_name and (whole := whole_set(first, found, movies)):
            like, position, self.notes = whole
            self.wanted = replace(self.wanted, position=self.wanted.position or position)
            return self._in_one_file(like, 0)
        if join_planes and len(found) > 1 and _is_plane(first) and (movie := self._in_plane_files(found, movies)):
            return movie
        series = self._series(movies, found)
        files = series.by_number()
        if corrected := [str(t) for t, path in files.items() if is_corrected(path)]:
            self.notes.append(f"Frames read from their SegmentationCorrected file: {listed(corrected)}.")
        (number, first), *others = files.items()
        reader = OmeSetFrame if not by_name and lists_its_planes(first) else stored_frame
        if others:
            return self._in_stack_files({t: reader(files[t]) for t in self._numbers(list(files))}, series)
        is_word = series.ends_in_word() and not (by_name or self.reading.numbered)
        return self._in_one_file(reader(first), 0 if is_word else number, series)

    def _in_one_file(self, file: StoredFrame, number: int, series: Series | None = None) -> Movie:
        like, contents = self._inside(replace(file, time=0), series)
        if contents.times == 1:
            return self._movie({t: replace(like, time=None) for t in self._numbers([number])}, contents, {})
        depths = contents.depths or (contents.shape[0],) * contents.times
        times = self._numbers([t for t, depth in enumerate(depths) if depth])
        shapes = {t: (depths[t], *contents.shape[1:]) for t in times}
        return self._movie({t: replace(like, time=t) for t in times}, contents, shapes)

    def _in_stack_files(self, files: dict[int, StoredFrame], series: Series) -> Movie:
        like, contents = self._inside(next(iter(files.values())), series)
        if contents.times > 1:
            raise MorulaError(
                f"{like.path} is a whole movie of {contents.times} frames, among other files. Name one file."
            )
        frames = {
            t: replace(file, channel=like.channel, position=like.position, axes=like.axes) for t, file in files.items()
        }
        contents = replace(contents, interval=contents.interval or clocked_interval(frames, contents.taken))
        return self._movie(frames, contents, survey_shapes(frames, contents) if self.reading.survey else {})

    def _in_plane_files(self, found: list[Path], movies: list[Series]) -> Movie | None:
        """The frames of a movie with a file for each plane; None where neither names nor user say which are one
        stack."""
        stacks, notes = group_planes(found)
        axes, self.wanted = self.wanted.axes, replace(self.wanted, axes=None)
        if stacks:
            series = self._series(find_series(list(stacks)), found)
            planes = {t: stacks[name] for t, name in series.by_number().items()}
        elif axes:
            series = self._series(movies, found)
            planes = {0: series.by_number()}
        else:
            return None
        if axes:
            like, contents, files = self._divided(
                [each[z] for each in planes.values() for z in sorted(each)], axes, series
            )
        else:
            self.notes += notes
            numbers = sorted({z for each in planes.values() for z in each})
            files = {t: in_order(planes[t], numbers) for t in self._numbers(list(planes))}
            like, contents = self._inside(stored_frame(next(iter(files.values()))[0]), series)
        frames = {t: PlaneFiles(each[0], like, each) for t, each in files.items()}
        shapes = {t: (len(each), *contents.shape[1:]) for t, each in files.items()}
        return self._movie(frames, replace(contents, shape=shapes[min(shapes)], axes=""), shapes)

    def _divided(
        self, files: list[Path], text: str, series: Series
    ) -> tuple[StoredFrame, FileContents, dict[int, tuple[Path, ...]]]:
        """Divide a run of files, each of one plane, into the frames that the user's axes give."""
        axes = stated_axes(
            self.source, text, f"{UNNAMED}YX", (len(files), *stored_frame(files[0]).contents().shape[1:])
        )
        channel = position = None
        if "C" in axes.names:
            channel = choose(Path(self.source), "channel", ("",) * axes.size("C"), self.wanted.channel)
            self.wanted = replace(self.wanted, channel=None)
        if "P" in axes.names:
            position = choose(Path(self.source), "position", ("",) * axes.size("P"), self.wanted.position)
            self.wanted = replace(self.wanted, position=None)
        place = channel or 0, position or 0
        frames = {t: tuple(files[at] for at in axes.planes(t, *place)) for t in self._numbers(range(axes.size("T")))}
        return *self._inside(stored_frame(files[0]), series), frames

    def _series(self, movies: list[Series], found: list[Path]) -> Series:
        root = shared_folder(found)
        # `t*.tif` also matches `t1_masks.tif`, but it is how an error names the frames alone.
        if exact := [series for series in movies if root / series.pattern == Path(self.source).expanduser().absolute()]:
            movies = exact
        elif not self.reading.by_name:
            movies = [each for series in movies for each in series.separate_subjects(root)]
        position = self.wanted.position
        series, self.wanted, notes = choose_series(self.source, root, movies, self.wanted)
        self.position = series.pattern if position != self.wanted.position else None
        self.notes += notes
        if series.may_be_embryos() and not exact:
            self.notes.append(
                f"{series.pattern} was read as the frames of one embryo. If they are several, name one file."
            )
        return series

    def _inside(self, file: StoredFrame, series: Series | None) -> tuple[StoredFrame, FileContents]:
        like, contents, position = choose_inside(file, series, self.wanted, self.reading)
        self.position = position or self.position
        return like, contents

    def _numbers(self, numbers: Sequence[int]) -> list[int]:
        chosen, self.all_frames = choose_frames(self.source, numbers, self.wanted.frames), tuple(numbers)
        self.notes += missing_frames(self.source, [t for t in numbers if chosen[0] <= t <= chosen[-1]])
        return chosen

    def _movie(self, frames: Mapping[int, Frame], contents: FileContents, shapes: dict[int, Shape]) -> Movie:
        axes = contents.axes or str(Axes("TCZYX", (contents.times, len(contents.channels), *contents.shape)))
        notes = (*contents.notes, *self.notes)
        movie = Movie(
            frames, contents.shape, contents.voxel_size, contents.interval, notes, axes, self.position, self.all_frames
        )
        return fitted(movie, shapes, self.wanted.crop)


def _is_plane(path: Path) -> bool:
    with suppress(MorulaError):  # A damaged file fails later, if it is chosen. Until then its name must tell.
        contents = stored_frame(path, 0).contents()
        return contents.times == contents.shape[0] == 1
    return any(map(DEPTH_MARK.search, re.split("[0-9]+", path.name)[:-1]))


def missing_frames(source: str | Path, numbers: Sequence[int], stride: int = 1) -> list[str]:
    """A note on the gaps among the numbers, if there are any."""
    gaps = [_range(a + stride, b - stride) for a, b in itertools.pairwise(numbers) if b > a + stride]
    return [f"Frames missing from {source}: {listed(gaps)}."] if gaps else []


def _range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}-{last}"
