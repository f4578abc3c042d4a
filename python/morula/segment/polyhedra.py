"""Star-convex polyhedra: which of many candidates are distinct nuclei, and their voxels.

A polyhedron is the union of the tetrahedra between its centre and each of its faces.
"""

from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from morula.images import Labels, Shape
from morula.segment.overlap import shared_by_hulls, shared_by_kernels
from morula.segment.rays import Rays
from morula.segment.resampling import Steps

SHELLS = 4
"""Overlap is sampled at this many points of equal volume in each tetrahedron."""
CLOSE_CALL = 0.15
"""Several times what that estimate differs from StarDist's for mouse nuclei, as a share of the smaller volume."""
ON_THE_FACE = 1e-7
"""Voxels this close to a tetrahedron, as a share of its size, are inside: no gaps open between neighbours."""


@dataclass(frozen=True, eq=False)
class Polyhedra:
    """Candidate nuclei, measured in the model's voxels."""

    centres: NDArray[np.float64]
    distances: NDArray[np.float32]
    """A row for each polyhedron, a column for each ray."""
    probabilities: NDArray[np.float32]
    follows_stardist: bool = False
    """Whether close calls of their overlap are measured as stock StarDist measures them."""

    def take(self, which: NDArray[Any]) -> "Polyhedra":
        """The polyhedra that `which` selects."""
        return Polyhedra(self.centres[which], self.distances[which], self.probabilities[which], self.follows_stardist)


def distinct(candidates: Polyhedra, rays: Rays, most_overlap: float) -> Polyhedra:
    """Most probable first, the candidates that share at most `most_overlap` of the smaller with any before them."""
    centres, distances = candidates.centres, candidates.distances
    # Ties fall to the place, so that the order in which tiles ran does not matter.
    order = np.lexsort((*centres.T, -candidates.probabilities))
    low, high = _bounds(centres, distances, rays)
    by_y = np.argsort(low[:, 1], kind="stable")
    low_y, tallest = low[by_y, 1], (high - low)[:, 1].max(initial=0)
    cones = np.abs(np.linalg.det(rays.directions[rays.faces])) / 6
    undecided = np.ones(len(order), bool)
    doubt = CLOSE_CALL * candidates.follows_stardist
    # A close call waits for its candidate's turn, by which time most candidates have lost to another anyway.
    close_calls: dict[int, list[tuple[int, float]]] = {}
    kept = []
    for index in order.tolist():
        if undecided[index]:
            undecided[index] = False
            calls = close_calls.get(index, ())
            if any(_share_more(candidates.take(np.array([other, index])), rays, most) for other, most in calls):
                continue
            kept.append(index)
            start, stop = np.searchsorted(low_y, (low[index, 1] - tallest, high[index, 1]))
            near = by_y[start:stop]
            near = near[undecided[near]]
            near = near[((low[near] < high[index]) & (high[near] > low[index])).all(axis=1)]
            mask = np.zeros(high[index] - low[index], np.uint32)
            _fill(mask, 1, centres[index] - low[index], distances[index, :, None] * rays.directions, rays.faces)
            shares = _shared(mask, centres[near] - low[index], distances[near], rays.directions, rays.faces, cones)
            own = cones @ distances[index][rays.faces].prod(axis=1)
            smaller = np.minimum(shares[:, 1], own)
            undecided[near] = shares[:, 0] <= (most_overlap + doubt) * smaller
            close = undecided[near] & (shares[:, 0] > (most_overlap - doubt) * smaller)
            for other, volume in zip(near[close].tolist(), smaller[close].tolist(), strict=True):
                close_calls.setdefault(other, []).append((index, most_overlap * volume))
    return candidates.take(np.array(kept, int))


def widths(nuclei: Polyhedra, rays: Rays) -> NDArray[np.float64]:
    """The width of each nucleus in the plane: the geometric mean of its extents along y and x."""
    y, x = (np.ptp(nuclei.distances * rays.directions[:, axis], axis=1) for axis in (1, 2))
    return np.asarray(np.sqrt(y * x))


def paint(nuclei: Polyhedra, rays: Rays, steps: Steps, shape: Shape) -> Labels:
    """Labels on the frame's own grid, numbered by place. Where two nuclei overlap, the earlier one has the voxel."""
    centres = (nuclei.centres + 0.5) * steps - 0.5
    rays = Rays(rays.directions * steps, rays.faces)
    low, high = (np.clip(corner, 0, shape) for corner in _bounds(centres, nuclei.distances, rays))
    if not len(centres):
        return Labels.empty(shape)
    start = low.min(axis=0)
    voxels = np.zeros(high.max(axis=0) - start, np.min_scalar_type(max(len(centres), 2**16 - 1)))
    boxes = [tuple(map(slice, first - start, last - start)) for first, last in zip(low, high, strict=True)]
    has_voxels = np.zeros(len(centres), bool)
    for index, box in enumerate(boxes):
        patch = voxels[box].astype(np.uint32)
        _fill(
            patch,
            index + 1,
            centres[index] - low[index],
            nuclei.distances[index, :, None] * rays.directions,
            rays.faces,
        )
        voxels[box], has_voxels[index] = patch, (patch == index + 1).any()
    by_place = np.lexsort(centres.T[::-1])
    numbers = np.zeros(len(centres) + 1, voxels.dtype)
    numbers[by_place + 1] = np.cumsum(has_voxels[by_place])
    for plane in voxels:
        plane[:] = numbers[plane]
    return Labels(voxels, (int(start[0]), int(start[1]), int(start[2])), shape)


def _share_more(pair: Polyhedra, rays: Rays, most: float) -> bool:
    """StarDist counts the voxels in both. Where its bounds, which are true volumes, disagree with that, they decide."""
    centres, tips = pair.centres, pair.distances[:, :, None] * rays.directions
    low, high = _bounds(centres, pair.distances, rays)
    start, stop = low.max(axis=0), high.min(axis=0)
    masks = np.zeros((2, *(stop - start)), np.uint32)
    for mask, centre, corners in zip(masks, centres, tips, strict=True):
        _fill(mask, 1, centre - start, corners, rays.faces)
    if np.count_nonzero(masks.all(axis=0)) > most:
        return shared_by_hulls(centres, tips) > most
    return shared_by_kernels(centres, tips, rays.faces) > most


def _bounds(centres: NDArray[Any], distances: NDArray[Any], rays: Rays) -> tuple[NDArray[Any], NDArray[Any]]:
    """The first voxel of a box around each polyhedron, and the one past its last."""
    low, high = np.zeros_like(centres), np.zeros_like(centres)
    for ray, direction in zip(distances.T, rays.directions, strict=True):
        tips = ray[:, None] * direction
        np.minimum(low, tips, out=low)
        np.maximum(high, tips, out=high)
    return np.floor(centres + low).astype(int), np.ceil(centres + high).astype(int) + 1


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _fill(voxels: NDArray[Any], label: int, centre: NDArray[Any], tips: NDArray[Any], faces: NDArray[Any]) -> None:
    """Give the label to the unlabelled voxels in a polyhedron; `tips` are its corners, from its centre."""
    sides = np.empty((4, 3))
    for face in range(len(faces)):
        # A point p, from the centre, is inside if sides[k] . p >= 0 for the three walls and >= -1 for the face.
        a, b, c = tips[faces[face, 0]], tips[faces[face, 1]], tips[faces[face, 2]]
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            sides[0, axis] = b[i] * c[j] - b[j] * c[i]
            sides[1, axis] = c[i] * a[j] - c[j] * a[i]
            sides[2, axis] = a[i] * b[j] - a[j] * b[i]
        volume = sides[0, 0] * a[0] + sides[0, 1] * a[1] + sides[0, 2] * a[2]
        if abs(volume) < 1e-12:
            continue
        for axis in range(3):
            for wall in range(3):
                sides[wall, axis] /= volume
            sides[3, axis] = -sides[0, axis] - sides[1, axis] - sides[2, axis]
        z_low, z_high = centre[0] + min(0.0, a[0], b[0], c[0]), centre[0] + max(0.0, a[0], b[0], c[0])
        y_low, y_high = centre[1] + min(0.0, a[1], b[1], c[1]), centre[1] + max(0.0, a[1], b[1], c[1])
        for z in range(max(0, int(z_low)), min(voxels.shape[0], int(z_high) + 1)):
            for y in range(max(0, int(y_low)), min(voxels.shape[1], int(y_high) + 1)):
                first, last = 0.0, voxels.shape[2] - 1.0
                for side in range(4):
                    slack = (
                        sides[side, 0] * (z - centre[0]) + sides[side, 1] * (y - centre[1]) + ON_THE_FACE + (side == 3)
                    )
                    if sides[side, 2] > 0:
                        first = max(first, centre[2] - slack / sides[side, 2])
                    elif sides[side, 2] < 0:
                        last = min(last, centre[2] - slack / sides[side, 2])
                    elif slack < 0:
                        last = -1.0
                if first <= last:
                    for x in range(int(np.ceil(first)), int(last) + 1):
                        if voxels[z, y, x] == 0:
                            voxels[z, y, x] = label


@numba.njit(cache=True, nogil=True, fastmath=True)
def _shared(
    mask: NDArray[Any],
    centres: NDArray[Any],
    distances: NDArray[Any],
    directions: NDArray[Any],
    faces: NDArray[Any],
    cones: NDArray[Any],
) -> NDArray[np.float64]:
    """For each polyhedron, its volume inside a mask and its whole volume."""
    volumes = np.empty((len(centres), 2))
    for index in range(len(centres)):
        inside = total = 0.0
        for face in range(len(faces)):
            volume, z, y, x = cones[face], 0.0, 0.0, 0.0
            for corner in range(3):
                ray = faces[face, corner]
                length = distances[index, ray]
                volume *= length
                z, y, x = (
                    z + length * directions[ray, 0],
                    y + length * directions[ray, 1],
                    x + length * directions[ray, 2],
                )
            total += volume
            for shell in range(SHELLS):
                depth = ((shell + 0.5) / SHELLS) ** (1 / 3) / 3
                k = centres[index, 0] + depth * z + 0.5
                j = centres[index, 1] + depth * y + 0.5
                i = centres[index, 2] + depth * x + 0.5
                if 0 <= k < mask.shape[0] and 0 <= j < mask.shape[1] and 0 <= i < mask.shape[2]:
                    inside += volume * mask[int(k), int(j), int(i)]
        volumes[index, 0], volumes[index, 1] = inside / SHELLS, total
    return volumes
