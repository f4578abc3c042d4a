"""Reading one embryo's movie: its frames, and what the network sees in them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import Planes
from morula.progress import Progress
from morula.threads import ahead
from morula.zygote import flags
from morula.zygote.network import Segmenter
from morula.zygote.outlines.detection import DetectedZygote, detect_embryo

MOST_FRAMES = 5000
"""All frames' detections are held in memory. A five-day movie has under a thousand."""
LOOK_BACK_EVERY = 4
"""Frames between two looks at whether the embryo has cleaved, each of which goes through all before it."""


def images_of(planes: Planes, indices: list[int]) -> Iterator[NDArray[Any] | None]:
    """Yield the frames, with None for a damaged one, which must not cost the others."""
    done = 0
    while done < len(indices):
        try:
            for image in planes.stream(indices[done:]):
                done += 1
                yield image if image.dtype.kind != "f" or np.isfinite(image).all() else None
        except MorulaError:
            done += 1
            yield None


def _in_step(other: Planes, numbers: Sequence[int]) -> Iterator[NDArray[Any] | None]:
    """Yield another focal plane's frame for each number, or None where it has none."""
    indices = {number: index for index, number in enumerate(other.numbers)}
    images = images_of(other, [indices[number] for number in numbers if number in indices])
    return (next(images) if number in indices else None for number in numbers)


def detect_in_movie(
    planes: Planes, others: Sequence[Planes], segment: Segmenter, pixel_um: float, one_cell: int, progress: Progress
) -> tuple[list[DetectedZygote | None], list[str]]:
    """Return each frame's detection, which is None if it is flagged, and its flag.

    `others` are the movie's other focal planes. The first `one_cell` frames are known to be uncleaved.
    """
    if len(planes) > MOST_FRAMES:
        raise MorulaError(f"{planes.source.path} has over {MOST_FRAMES} frames. Give one embryo's first day or two.")
    detections: list[DetectedZygote | None] = []
    damaged = set()
    stacks = zip(*(_in_step(each, planes.numbers) for each in (planes, *others)), strict=True)
    with ahead(
        (image, None if image is None else segment(image, pixel_um, [each for each in rest if each is not None]))
        for image, *rest in stacks
    ) as segmented:
        for index, (image, maps) in enumerate(segmented):
            progress("Finding outlines", index, len(planes))
            if image is None:
                damaged.add(index)
            detections.append(detect_embryo(maps, pixel_um, image) if maps else None)
            # Most of a five-day movie comes after the first cleavage.
            if index % LOOK_BACK_EVERY == 0 and flags.has_cleaved(detections, one_cell):
                break
    progress("Finding outlines", len(planes), len(planes))
    if len(damaged) == len(planes):
        planes[0]  # The reader's own message names the file and the cause.
    detections += [None] * (len(planes) - len(detections))
    found = flags.flag_frames(detections, one_cell)
    found = [flags.UNREADABLE if index in damaged and flag == flags.EMPTY else flag for index, flag in enumerate(found)]
    return [None if flag else each for each, flag in zip(detections, found, strict=True)], found
