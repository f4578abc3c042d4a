"""Planes written as they come, as a TIFF or NIfTI stack."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.files import NIFTI_ENDINGS
from morula.images.movie import PixelSize, Shape
from morula.images.planes.sequence import Planes
from morula.images.tiff.writer import write_stack

STORED_AS: dict[Any, Any] = {np.bool_: np.uint8, np.float16: np.float32, np.float64: np.float32}
"""The types that stand in for those that ImageJ lacks."""


def write_planes(
    path: Path,
    planes: Iterable[NDArray[Any]],
    count: int,
    *,
    like: Planes | None = None,
    pixel_size: PixelSize | None = None,
    step: float | None = None,
    interval: float | None = None,
) -> None:
    """Write `count` planes, compressed. Calibration defaults to that of `like`, whose affine a NIfTI file keeps."""
    if like is not None:
        pixel_size, step, interval = pixel_size or like.pixel_size, step or like.step, interval or like.interval
    is_nifti = path.name.lower().endswith(NIFTI_ENDINGS)
    if not is_nifti and path.suffix.lower() not in (".tif", ".tiff"):
        raise MorulaError(f"Cannot write {path} in that format. End its name with .tif or .nii.gz.")
    remaining = iter(planes)
    if (first := next(remaining, None)) is None:
        raise ValueError(f"no planes for {path}")
    shape, dtype = (count, first.shape[0], first.shape[1]), np.dtype(STORED_AS.get(first.dtype.type, first.dtype))
    checked = _checked(itertools.chain([first], remaining), shape, first.dtype)
    if is_nifti:
        from morula.images.formats.nifti import write_nifti

        voxel_size = (step, *pixel_size) if step and pixel_size else None
        write_nifti(path, checked, shape, dtype, voxel_size, None if like is None else like.nifti)
    else:
        write_stack(path, checked, shape, dtype, pixel_size, step, interval)


def _checked(planes: Iterable[NDArray[Any]], shape: Shape, dtype: np.dtype[Any]) -> Iterator[NDArray[Any]]:
    for _, plane in zip(range(shape[0]), planes, strict=True):
        if plane.shape != shape[1:] or not np.can_cast(plane.dtype, dtype):
            raise ValueError(f"a plane is {plane.shape} of {plane.dtype}, and the first {shape[1:]} of {dtype}")
        yield plane
