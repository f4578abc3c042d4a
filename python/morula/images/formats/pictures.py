"""JPEG, PNG and BMP pictures, with their pixels as they are stored. Their dots per inch are no calibration."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from morula.errors import MorulaError
from morula.images.limits import MAX_PLANE_PIXELS, check_frame
from morula.images.stored import COLOURS, FileContents, PlanarFrame, reading

FORMATS = ("JPEG", "PNG", "BMP")
"""Pillow goes by a file's content, and would hand some other formats to outside programs."""


class PictureFrame(PlanarFrame):
    """A picture. It has colour channels even if it is grey, because the next in its folder may not be."""

    def contents(self) -> FileContents:
        with self._opened() as picture:
            return FileContents((1, picture.height, picture.width), channels=COLOURS, is_colour=True)

    def planes(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        if self.channel is not None:
            return (colours[self.channel] for colours in self.colours(places))
        with self._opened() as picture:
            return iter([_grey(picture)] * len(places))

    def colours(self, places: Sequence[tuple[int, int]]) -> Iterator[Sequence[NDArray[Any]]]:
        with self._opened() as picture:
            bands = [picture] * 3 if picture.mode.startswith("I") else picture.convert("RGBA").split()[:3]
            return iter([[np.asarray(band) for band in bands]] * len(places))

    def greys(self, places: Sequence[tuple[int, int]]) -> Iterator[NDArray[Any]]:
        return self.planes(places)

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        with reading(self.path), self.path.open("rb") as file:
            try:
                with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                    picture = Image.open(file, formats=FORMATS)
            except Image.DecompressionBombError as error:
                raise MorulaError(
                    f"{self.path} has more pixels than the limit of {MAX_PLANE_PIXELS:,} in a plane. Crop or bin it."
                ) from error
            except UnidentifiedImageError as error:
                raise ValueError("it is no JPEG, PNG or BMP picture") from error
            check_frame(self.path, (picture.height, picture.width), np.dtype(np.uint8))
            yield picture


def _grey(picture: Image.Image) -> NDArray[Any]:
    if picture.mode.startswith("I") or (picture.mode == "P" and _has_values(picture)):
        return np.asarray(picture)
    picture.info.pop("transparency", None)
    return np.asarray(picture if picture.mode == "L" else picture.convert("L"))


def _has_values(picture: Image.Image) -> bool:
    """A coloured or an inverted palette only displays the values, as a label mask's or ImageJ's does."""
    palette = np.reshape(picture.getpalette() or [], (-1, 3))
    return bool((palette != palette[:, :1]).any()) or palette[:, 0].tolist() == list(range(255, -1, -1))
