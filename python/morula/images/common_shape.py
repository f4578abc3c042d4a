"""Giving all frames of a movie one shape: shallow stacks are filled up, and all are cropped alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.blocks import shared_part
from morula.images.movie import WHOLE, Frame, Movie, Region, Shape, Volume
from morula.images.selection import crop_region
from morula.mentions import option
from morula.words import listed, sides


def fitted(movie: Movie, shapes: Mapping[int, Shape], crop: str | None) -> Movie:
    """Return the movie in one shape. `shapes` has those that are known; any other is taken to be the deepest."""
    frames, notes = dict(movie.frames), list(movie.notes)
    shapes = {t: shapes[t] for t in frames if t in shapes} or {min(frames): movie.shape}
    *earlier, last = shapes
    if earlier and last == max(frames) and not _continues(shapes[earlier[-1]], shapes[last]):
        notes.append(unfinished(last, frames.pop(last)))
        del shapes[last]
    _check_shapes(frames, shapes)
    shape = max(shapes.values())
    if shallow := [str(t) for t, own in shapes.items() if own != shape]:
        notes.append(f"Frames with fewer than {shape[0]} planes were filled up with background: {listed(shallow)}.")
    whole = (slice(0, shape[0]), slice(0, shape[1]), slice(0, shape[2]))
    z, y, x = crop_region(crop, shape) if crop else whole
    start, size = (z.start, y.start, x.start), (z.stop - z.start, y.stop - y.start, x.stop - x.start)
    for t, frame in frames.items():
        if (own := shapes.get(t, shape)) != size or any(start):
            frames[t] = FittedFrame(frame.path, frame, own, start, size)
    return replace(movie, frames=frames, shape=size, notes=tuple(notes), is_padded=bool(shallow))


def unfinished(t: int, frame: Frame) -> str:
    """Return the note on a last frame that is left out."""
    return (
        f"The last frame, {t} ({frame.path.name}), is unfinished or damaged, and was left out. If the "
        "microscope is still writing it, repeat the command later."
    )


def _continues(before: Shape, shape: Shape) -> bool:
    return shape[1:] == before[1:] and shape[0] >= before[0]


def _check_shapes(frames: Mapping[int, Frame], shapes: Mapping[int, Shape]) -> None:
    """A person may widen or narrow a run's range of planes. One stack that is shallower than both sides lost some."""
    known = list(shapes.items())
    for at, (t, shape) in enumerate(known):
        around = [other[0] for _, other in known[max(at - 1, 0) : at] + known[at + 1 : at + 2]]
        is_dip = (len(around) == 2 and shape[0] < min(around)) or shape[0] == 1 < max(around, default=1)
        if shape[1:] != known[0][1][1:] or is_dip:
            other_t, other = known[at - 1 if at else 1]
            raise MorulaError(
                f"{frames[t].path} has the shape {sides(shape)} in frame {t}, and frame {other_t} {sides(other)}. "
                f"Replace it, move it out of the movie's folder, or leave it out with {option('frames')}."
            )


@dataclass(frozen=True)
class FittedFrame(Frame):
    """A box of another frame. It may reach below that frame's last plane."""

    frame: Frame
    stored_shape: Shape
    start: Shape
    shape: Shape

    @contextmanager
    def open(self) -> Iterator[Volume]:
        with self.frame.open() as volume:
            if volume.shape != self.stored_shape:
                raise MorulaError(
                    f"{self.path} has the shape {sides(volume.shape)}, and {sides(self.stored_shape)} was expected. "
                    "Replace it, or repeat the command if the microscope was still writing it."
                )
            yield _FittedVolume(volume, self.start, self.shape)

    def fingerprint(self) -> str:
        return f"{self.frame.fingerprint()} {self.start} {self.shape}"


class _FittedVolume(Volume):
    def __init__(self, volume: Volume, start: Shape, shape: Shape) -> None:
        self._volume, self._start = volume, start
        self.shape, self.dtype, self.chunks, self.zero = shape, volume.dtype, volume.chunks, volume.zero
        self._background: Any = None

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        z, y, x = self._stored(region)
        depth = self._volume.shape[0]
        voxels = self._volume.read((slice(min(z.start, depth), min(z.stop, depth)), y, x))
        if not (missing := z.stop - z.start - len(voxels)):
            return voxels
        if self._background is None:
            # Black planes would move the levels by which the image is scaled.
            self._background = np.median(self._volume.read((slice(depth - 1, depth), slice(None), slice(None))))
        return np.concatenate([voxels, np.full((missing, *voxels.shape[1:]), self._background, self.dtype)])

    def release(self, keep: Region | None = None) -> None:
        self._volume.release(keep and self._stored(keep))

    def pieces(self) -> Iterator[tuple[Shape, NDArray[Any]]]:
        spans = [range(start, start + size) for start, size in zip(self._start, self.shape, strict=True)]
        for corner, voxels in self._volume.pieces():
            (z, y, x), inside = zip(*map(shared_part, spans, corner, voxels.shape), strict=True)
            if all(part.start < part.stop for part in inside):
                yield (z.start, y.start, x.start), voxels[inside]

    def _stored(self, region: Region) -> Region:
        spans = (range(*part.indices(size)) for part, size in zip(region, self.shape, strict=True))
        z, y, x = (
            slice(start + span.start, start + span.start + len(span))
            for span, start in zip(spans, self._start, strict=True)
        )
        return z, y, x
