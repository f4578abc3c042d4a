"""Label images from any tool, read without allocating the empty part of the frame."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.labels import Labels
from morula.images.limits import MAX_LABEL
from morula.images.movie import Frame

MAX_CHANGING_SHARE = 0.5
"""The most that may differ of the neighbours in a row that are not 0. In labels few do; in an image, nearly all."""
MIN_JUDGED_VOXELS = 10_000
"""Fewer such neighbours in the middle plane are too few to tell an image from labels."""


def read_labels(frame: Frame) -> Labels:
    """The labels of a frame, in 16 bits, or in 32 if one is above 65,535."""
    with frame.open() as volume:
        shape = volume.shape
        stored = volume.pieces()
        if volume.zero:
            stored = ((offset, voxels.astype(np.int64) - volume.zero) for offset, voxels in stored)
        pieces = [Labels(voxels, offset, shape).trimmed() for offset, voxels in stored]
    pieces = [piece for piece in pieces if piece.voxels.size]
    if not pieces:
        return Labels.empty(shape)
    highest = max(_highest_label(frame.path, piece.voxels) for piece in pieces)
    starts = np.array([piece.offset for piece in pieces])
    stops = starts + [piece.voxels.shape for piece in pieces]
    low = starts.min(axis=0)
    voxels = np.zeros(stops.max(axis=0) - low, np.uint16 if highest <= np.iinfo(np.uint16).max else np.uint32)
    for piece, start, stop in zip(pieces, (starts - low).tolist(), (stops - low).tolist(), strict=True):
        voxels[tuple(map(slice, start, stop))] = piece.voxels
    if _is_image(voxels[len(voxels) // 2]):
        raise _not_labels(frame.path, "looks like a microscope image")
    return Labels(voxels, (int(low[0]), int(low[1]), int(low[2])), shape)


def _is_image(plane: NDArray[Any]) -> bool:
    left, right = plane[:, :-1], plane[:, 1:]
    changes = (left != right)[(left != 0) & (right != 0)]
    return bool(changes.size >= MIN_JUDGED_VOXELS and changes.mean() > MAX_CHANGING_SHARE)


def _highest_label(path: Path, voxels: NDArray[Any]) -> int:
    if voxels.dtype.kind == "f" and not (np.isfinite(voxels).all() and (voxels == np.floor(voxels)).all()):
        raise _not_labels(path, "holds values that are not whole numbers")
    if voxels.dtype.kind in "if" and voxels.min() < 0:
        raise _not_labels(path, "holds negative values")
    if (highest := int(voxels.max())) > MAX_LABEL:
        raise MorulaError(f"{path} has label {highest:,}; the limit is {MAX_LABEL:,}. Number the nuclei from 1.")
    return highest


def _not_labels(path: Path, cause: str) -> MorulaError:
    return MorulaError(
        f"{path} {cause}, so it is not a label image. Give labels (0 for background, one number for each "
        "nucleus), or make them with `morula segment`."
    )
