"""Video files, decoded by FFmpeg's libraries. Their frame rate is for playing, and is no interval."""

import bisect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.limits import MAX_PLANE_PIXELS, check_counts, check_frame
from morula.images.stored import COLOURS, FileContents, PlanarFrame, damaged, reading

OPTIONS = {
    # FFmpeg goes by a file's content, and a playlist named like a video would make it open whatever that lists.
    "format_whitelist": "avi,mov,matroska,asf",
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_PLANE_PIXELS),
}
ANY_METADATA: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
"""Cameras write titles that are not UTF-8. PyAV accepts them by itself from version 19."""
REMEMBERED_VIDEOS = 16


class VideoFrame(PlanarFrame):
    """A frame of a video."""

    def contents(self) -> FileContents:
        index = _index(self.path, self.fingerprint())
        return FileContents((1, *index.shape), index.length, COLOURS, notes=index.notes, is_colour=True)

    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        if self.channel is None:
            return self._pixels(places, "gray", "gray16le")
        return (colours[self.channel] for colours in self.colours(places))

    def colours(self, places: Sequence[tuple[int, int]]) -> Iterator[Sequence[NDArray[Any]]]:
        return (list(np.moveaxis(pixels, 2, 0)) for pixels in self._pixels(places, "rgb24", "rgb48le"))

    def greys(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        return self.planes(places)

    def _pixels(self, places: Sequence[tuple[int, int]], shallow: str, deep: str) -> Iterator[NDArray[Any]]:
        converter = av.video.reformatter.VideoReformatter()
        with reading(self.path):
            for frame in _decoded(self.path, _index(self.path, self.fingerprint()), [time for time, _ in places]):
                form = deep if frame.format.components[0].bits > 8 else shallow
                yield converter.reformat(frame, format=form, dst_color_range="JPEG").to_ndarray()


class _Index(NamedTuple):
    shape: tuple[int, int]
    length: int
    starts: dict[int, int]
    """The timestamp of each frame from which decoding can start, by its number."""
    notes: tuple[str, ...]


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    with reading(path), path.open("rb") as file, av.open(file, "r", options=OPTIONS, **ANY_METADATA) as video:
        if not video.streams.video or not video.streams.video[0].codec_context:
            raise MorulaError(f"{path} holds no video that Morula can decode. Export it as AVI or MP4.")
        yield video


@lru_cache(maxsize=REMEMBERED_VIDEOS)
def _index(path: Path, version: str) -> _Index:
    """Count the frames without decoding them: the number in the header is missing or wrong in many files."""
    with _opened(path) as video:
        stream = video.streams.video[0]
        codec = stream.codec_context
        shape, stated, is_avi = (codec.height, codec.width), stream.frames, video.format.name == "avi"
        check_frame(path, shape, np.dtype(np.uint8))
        if "matroska" in video.format.name and len(video.streams) == 1:
            stated = round((video.duration or 0) / av.time_base * (stream.average_rate or 0))
        packets = [(p.pts, p.is_keyframe, p.is_discard) for p in video.demux(stream) if p.size and not p.is_corrupt]
    shown = [(stamp, key) for stamp, key, hidden in packets if not hidden]
    if not shown:
        raise damaged(path, "it holds no frame")
    check_counts(path, len(shown))
    stamps = {stamp: key for stamp, key in shown if stamp is not None}
    # AVI stamps its frames in the order of decoding, which need not be the order in which they were taken.
    seekable = len(stamps) == len(shown) and (not is_avi or all(stamps.values()))
    starts = {at: stamp for at, stamp in enumerate(sorted(stamps)) if at and seekable and stamps[stamp]}
    notes = (f"{path.name} holds {len(shown)} of its {stated} frames.",) if len(packets) < stated else ()
    return _Index(shape, len(shown), starts, notes)


def _decoded(path: Path, index: _Index, times: list[int]) -> Iterator[av.VideoFrame]:
    starts = [0, *index.starts]
    frames: Iterator[av.VideoFrame] = iter(())
    following = index.length
    for time in times:
        start = starts[bisect.bisect(starts, time) - 1]
        if not start <= following <= time:
            frames, following = _from(path, index.starts.get(start)), start
        for _ in range(time + 1 - following):
            if (frame := next(frames, None)) is None or frame.is_corrupt:
                raise damaged(path, f"frame {time} cannot be decoded")
        following = time + 1
        assert frame is not None
        yield frame


def _from(path: Path, stamp: int | None) -> Iterator[av.VideoFrame]:
    with _opened(path) as video:
        stream = video.streams.video[0]
        if stamp is not None:
            video.seek(stamp, stream=stream)
        yield from (frame for frame in video.decode(stream) if stamp is None or (frame.pts or 0) >= stamp)
