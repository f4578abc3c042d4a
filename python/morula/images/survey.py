"""What the headers of a movie's files tell together: its interval, and the shape of each frame."""

import itertools
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from morula.errors import MorulaError
from morula.images import calibration
from morula.images.movie import Shape
from morula.images.stored import FileContents, StoredFrame, reading
from morula.mentions import option
from morula.words import sides

CLOCKED_FRAMES = 4
"""How many headers are read to find the interval, where files state only when they were taken."""


def clocked_interval(frames: Mapping[int, StoredFrame], start: datetime | None) -> float | None:
    """Return the interval from the clock times of the first frames."""
    if start is None:
        return None
    seconds = {min(frames): 0.0}
    for t, frame in itertools.islice(frames.items(), 1, CLOCKED_FRAMES):
        with suppress(MorulaError):  # A damaged frame fails when it is read.
            if taken := frame.contents().taken:
                seconds[t] = (taken - start).total_seconds()
    return calibration.interval_of(seconds)


def survey_shapes(frames: Mapping[int, StoredFrame], first: FileContents) -> dict[int, Shape]:
    """Return the shape of each frame that is not damaged. A file as long as the one before is not opened."""
    shapes, contents, length = {}, first, None
    for t, frame in frames.items():
        with suppress(MorulaError), reading(frame.path):
            size = frame.path.stat().st_size if frame.path.is_file() else None
            if size is None or size != length:
                contents, length = frame.contents(), size
            shapes[t] = contents.shape
        step, first_step = contents.voxel_size, first.voxel_size
        if contents.shape != first.shape and step and first_step and not calibration.same_size(step, first_step):
            raise MorulaError(
                f"{frame.path} has voxels of {sides(step)} um, and the first frame {sides(first_step)}. Run the two "
                f"parts of the movie separately, with {option('frames')}."
            )
    return shapes
