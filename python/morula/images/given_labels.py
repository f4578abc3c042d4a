"""Label images from other tools, which may number the background, and may not number nuclei at all."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.label_reading import MAX_CHANGING_SHARE, read_labels
from morula.images.labels import Labels
from morula.images.movie import Frame

LEAST_PIECE = 0.2
"""A piece under this share of its label's largest may be a stray part of the same nucleus."""
MAX_SHARING = 1 / 3
"""Further pieces for each label. A few labels may cover two nuclei by mistake; classes and slices' numbers all do."""


def read_given_labels(frame: Frame) -> Labels:
    """Return a frame's labels, with 0 for a background that has a number, as a watershed's or ilastik's has."""
    labels = read_labels(frame)
    if not _may_have_background(labels) or not (background := _background(labels.voxels)):
        return labels
    labels.voxels[labels.voxels == background] = 0
    return labels.trimmed()


def check_numbering(frames: Sequence[Frame]) -> None:
    """Refuse a microscope image, a mask, classes, and labels that are numbered slice by slice.

    The first, middle and last frames are judged, and most of those that can tell must be at fault.
    """
    faults = []
    for at in sorted({0, len(frames) // 2, len(frames) - 1}):
        try:
            voxels = read_given_labels(frames[at]).voxels
        except MorulaError:
            if at:  # A damaged frame fails when its turn comes.
                continue
            raise
        if (fault := _fault(voxels)) is not None:
            faults.append(fault and f"{frames[at].path} {fault}")
    if 2 * len(found := list(filter(None, faults))) > len(faults):
        raise MorulaError(
            f"{found[0]}. Give each nucleus one number of its own, as with Connected Components Labeling in Fiji, "
            "or make labels with `morula segment`."
        )


def _may_have_background(labels: Labels) -> bool:
    """Whether the numbers reach the frame's sides, or fill most of it inside a margin of 0, as after registration."""
    return labels.voxels.shape[1:] == labels.shape[1:] or 2 * labels.voxels.size > math.prod(labels.shape)


def _background(voxels: NDArray[Any]) -> int:
    """Return the commonest value on the four sides, if it touches them all, as no nucleus does. Else 0."""
    sides = [voxels[:, 0], voxels[:, -1], voxels[:, :, 0], voxels[:, :, -1]]
    values, counts = np.unique(np.concatenate([side.ravel() for side in sides]), return_counts=True)
    commonest = int(values[counts.argmax()])
    return commonest if all((side == commonest).any() for side in sides) else 0


def _fault(voxels: NDArray[Any]) -> str | None:
    """Say what is wrong with the numbers: "" if nothing is, and None if there are too few pieces to tell."""
    from scipy.ndimage import find_objects, label

    changes = contacts = 0
    for above, below in itertools.pairwise(voxels):
        touching = (above != 0) & (below != 0)
        changes, contacts = changes + int((above != below)[touching].sum()), contacts + int(touching.sum())
    if changes > MAX_CHANGING_SHARE * contacts:
        return "is numbered slice by slice: most nuclei change their number from one plane to the next"
    numbers = np.unique(voxels[voxels != 0])
    ranks = np.zeros(voxels.shape, np.min_scalar_type(len(numbers)))
    for z, plane in enumerate(voxels):
        ranks[z] = np.searchsorted(numbers, plane, "right")
    pieces = []
    for rank, box in enumerate(find_objects(ranks) if ranks.size else (), 1):
        parts = label(ranks[box] == rank, np.ones((3, 3, 3)))[0]
        sizes = np.bincount(parts[parts != 0])
        pieces.append(int((sizes >= LEAST_PIECE * sizes.max()).sum()))
    if sum(pieces) < 2:
        return None
    if len(numbers) == 1:
        return f"is a mask: all its nuclei have the value {numbers[0]}"
    if sum(pieces) - len(numbers) >= max(2, MAX_SHARING * len(numbers)):
        return f"holds classes, or is numbered slice by slice: {sum(pieces)} nuclei share {len(numbers)} numbers"
    return ""
