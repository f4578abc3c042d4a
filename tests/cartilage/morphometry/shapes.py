"""Shapes of known thickness, and thickness by brute force."""

import itertools

import numpy as np
import tifffile

from morula.cartilage.morphometry.local_thickness import local_thickness
from morula.cartilage.sparse import SparseMask

SIDE_UM = 44
DIRECTIONS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 1, 1), (0.3, -0.8, 0.52)]
SHIFTS = [0, 0.5, (0.5, 0, 0.5), (0.2, 0.3, 0.1)]


def measured(mask, voxel_size=(1.0, 1.0, 1.0)):
    sparse = SparseMask.of(mask)
    return np.stack(list(sparse.planes(local_thickness(sparse, voxel_size))))


def shape(kind, thickness, direction=(1, 0, 0), shift=0.0, voxel_size=(1, 1, 1)):
    """A plate across `direction`, a cylinder along it, or a shell; and its part that is far from the image's edges."""
    axes = [(np.arange(int(SIDE_UM / side)) - int(SIDE_UM / side / 2)) * side for side in voxel_size]
    places = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1) - np.multiply(shift, voxel_size)
    along, radius = places @ direction / np.linalg.norm(direction), np.linalg.norm(places, axis=-1)
    if kind == "shell":
        mask = (radius <= 19) & (radius > 19 - thickness)
        return mask, mask
    plate = (along >= -thickness / 2) & (along < thickness / 2)
    mask = plate if kind == "plate" else radius**2 - along**2 <= thickness**2 / 4 + 1e-9
    return mask, mask & (radius < 13)


def errors_of(kind, thickness):
    """Each voxel's, for each way in which the shape is laid on the grid."""
    for direction, shift in itertools.product(DIRECTIONS[: 1 if kind == "shell" else None], SHIFTS):
        mask, middle = shape(kind, thickness, direction, shift)
        yield measured(mask)[middle] - thickness


def cochlea_part(data):
    """The box around the thickest place."""
    whole = tifffile.imread(data / "microct" / "bat-cochlea-volume.tif") > 0
    thickest = np.unravel_index(measured(whole).argmax(), whole.shape)
    return whole[tuple(slice(max(at - 6, 0), at + 16) for at in thickest)]


def brute_force(mask, voxel_size=(1.0, 1.0, 1.0)):
    """The manual's definition, from all pairs of voxels; and the textbook's, twice the radius of the same sphere."""
    inside, outside, sides = np.argwhere(mask), np.argwhere(~mask), np.array(voxel_size)

    def squared(point, others, shift=(0, 0, 0)):
        return ((others - point - shift) ** 2 - np.square(shift)) @ sides**2

    radii = np.array([squared(centre, outside).min() for centre in inside]).round(6)
    widest = {}
    ours, textbook = np.zeros(mask.shape), np.zeros(mask.shape)
    for voxel in inside:
        around = np.flatnonzero(squared(voxel, inside).round(6) < radii)
        largest = around[radii[around] == radii[around].max()]
        for at in set(largest) - set(widest):
            shifts = np.array(list(itertools.product((-0.5, 0, 0.5), repeat=3)))
            shifts = shifts[((inside[at] + shifts >= 0) & (inside[at] + shifts <= np.array(mask.shape) - 1)).all(1)]
            widest[at] = max(squared(inside[at], outside, shift).min() for shift in shifts)
        ours[tuple(voxel)] = 2 * np.sqrt(max(widest[at] for at in largest)) - 0.5 * min(voxel_size)
        textbook[tuple(voxel)] = 2 * np.sqrt(radii[largest[0]])
    return np.minimum(ours, textbook + 0.9 * max(voxel_size)), textbook
