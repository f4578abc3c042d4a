"""Leica LIF: a project of several images, each of which is a position here."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import liffile
import numpy as np
from numpy.typing import NDArray

from morula.images import calibration
from morula.images.arrays import ArrayFrame, Paged, StoredArray
from morula.images.stored import damaged

CHANNEL_AXES = "CS\N{GREEK SMALL LETTER LAMDA}\N{GREEK CAPITAL LETTER LAMDA}"
"""Detectors, colours, and sweeps of the emitted and of the exciting light. All other axes count positions."""

logging.getLogger("liffile").addHandler(logging.NullHandler())


class LifFrame(ArrayFrame):
    """A frame in a LIF file."""

    @contextmanager
    def images(self) -> Iterator[dict[str, StoredArray]]:
        with liffile.LifFile(self.path) as file:
            images: dict[str, StoredArray] = {}
            for image in file.images:
                if isinstance(image, liffile.LifImage) and {"Y", "X"} <= set(image.dims):
                    images[image.path + (f" {len(images) + 1}" if image.path in images else "")] = self._image(image)
            yield images

    def _image(self, image: liffile.LifImage) -> StoredArray:
        page_axes = len(image.frames.frame_dims)

        def read(number: int) -> NDArray[Any]:
            if image.memory_block.size < image.nbytes:
                raise damaged(self.path, f"{image.name} lacks some of its planes")
            place = np.unravel_index(number, image.shape[:-page_axes])
            return image.frame(out=None, **{name: int(at) for name, at in zip(image.dims, place, strict=False)})

        letters = "".join("C" if name[0] in CHANNEL_AXES else name if name in "TZYX" else "P" for name in image.dims)
        along = {name: places for name, places in image.coords.items() if name in "TZYX" and len(places) > 1}
        steps = {name: abs(places[1] - places[0]) for name, places in along.items()}
        return StoredArray(
            Paged(image.shape, image.dtype, page_axes, read),
            letters,
            calibration.voxel_size([steps.get(name) for name in "ZYX"], ["m"] * 3),
            calibration.pixel_size([steps.get(name) for name in "YX"], ["m"] * 2),
            calibration.minutes(steps.get("T"), "s"),
        )
