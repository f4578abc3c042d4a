"""The pictures of the report's time slider: the embryo, and the areas whose outlines the page draws over it."""

import base64
import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morula.zygote import classes
from morula.zygote.classes import ClassMask

SIDE_UM = 200.0
"""A picture's side, which leaves a margin around the zona."""
LONGEST_SIDE_PX, JPEG_QUALITY = 520, 80
"""These keep a page of a hundred frames to a few megabytes."""
BLACK_WHITE = (0.005, 0.93)
"""The quantiles of the grey values that set a picture's contrast. The well's bright rim lies above them."""
WHITE_GREY = 200
"""The upper quantile is shown at this grey of 255, which keeps detail in a bright zona."""
LONGEST_RUN = 255
"""A run's length must fit in one byte."""


class SliderPictures:
    """A picture for each frame, which follows the embryo. Until one is seen, it shows the whole frame."""

    def __init__(self, shape: tuple[int, int], pixel_um: float) -> None:
        self.pictures: dict[int, dict[str, object]] = {}
        self._pixel_um = pixel_um
        self._box = (slice(0, shape[0]), slice(0, shape[1]))

    def add(self, t: int, image: NDArray[Any], mask: ClassMask) -> None:
        """Keep a frame's picture and its areas."""
        if mask.any():
            y, x = (self._centred(*each) for each in zip(classes.bounds(mask > 0), mask.shape, strict=True))
            self._box = (y, x)
        stride = math.ceil(max(mask[self._box].shape) / LONGEST_SIDE_PX)
        part = mask[self._box][::stride, ::stride]
        self.pictures[t] = {
            "jpeg": _jpeg(image[self._box][::stride, ::stride]),
            "areas": _runs(_bits(part)),
            "shape": part.shape,
            "pixel_um": self._pixel_um * stride,
        }

    def _centred(self, around: slice, size: int) -> slice:
        side = min(max(round(SIDE_UM / self._pixel_um), around.stop - around.start), size)
        start = min(max((around.start + around.stop - side) // 2, 0), size - side)
        return slice(int(start), int(start + side))


def _jpeg(image: NDArray[Any]) -> str:
    black, white = np.quantile(image[::5, ::5].astype(np.float32), BLACK_WHITE).tolist()
    grey = (image.astype(np.float32) - black) * (WHITE_GREY / (white - black or 1))
    Image.fromarray(grey.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return base64.b64encode(file.getvalue()).decode()


def _bits(mask: ClassMask) -> ClassMask:
    """A bit for each of: embryo, inside, cytoplasm, hidden zona, and up to four pronuclei."""
    regions = classes.regions_of(mask)
    areas = (regions.embryo, regions.inside, regions.cytoplasm, mask == classes.HIDDEN, *regions.pronuclei[:4])
    bits = np.zeros(mask.shape, np.uint8)
    for place, area in enumerate(areas):
        bits += area * np.uint8(1 << place)
    return bits


def _runs(values: ClassMask) -> str:
    """Pairs of bytes: a value, and how often it repeats."""
    flat = values.ravel()
    begins = np.append(True, flat[1:] != flat[:-1])
    begins[::LONGEST_RUN] = True
    starts = np.flatnonzero(begins)
    pairs = np.column_stack([flat[starts], np.diff(starts, append=flat.size)])
    return base64.b64encode(pairs.astype(np.uint8).tobytes()).decode()
