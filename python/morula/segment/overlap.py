"""Stock StarDist's own measures of the volume that two polyhedra share. They are slow, and so for close calls only."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, HalfspaceIntersection, QhullError


def shared_by_hulls(centres: NDArray[Any], tips: NDArray[Any]) -> float:
    """An upper bound of the shared volume; `tips` are the corners of both, each from its centre."""
    try:
        planes = [ConvexHull(corners).equations for corners in centres[:, None] + tips]
        return _enclosed(np.concatenate(planes), centres)
    except QhullError:
        return np.inf


def shared_by_kernels(centres: NDArray[Any], tips: NDArray[Any], faces: NDArray[Any]) -> float:
    """A lower bound of the shared volume. A polyhedron's kernel is what lies behind the planes of all its faces."""
    a, b, c = np.moveaxis(tips[:, faces], 2, 0)
    normals = np.cross(b - a, c - a)
    normals *= np.sign(np.sum(normals * a, axis=-1, keepdims=True))
    offsets = -np.sum(normals * (a + centres[:, None]), axis=-1, keepdims=True)
    try:
        return _enclosed(np.concatenate([normals, offsets], axis=-1).reshape(-1, 4), centres)
    except QhullError:
        return 0.0


def _enclosed(planes: NDArray[Any], centres: NDArray[Any]) -> float:
    """This fails where the point between the centres is outside. StarDist then does without the bound, too."""
    return float(ConvexHull(HalfspaceIntersection(planes, centres.mean(axis=0)).intersections).volume)
