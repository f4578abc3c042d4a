"""Nuclei of known shape, and signals that are or are not in them."""

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from morula.images import Labels

VOXEL = (2.0, 0.416, 0.416)
SHAPE = (24, 380, 380)


def ellipsoid(radii, seed=0, voxel=(2.0, 0.208, 0.208)):
    rng = np.random.default_rng(seed)
    axes = [np.arange(-max(radii) - 3, max(radii) + 3, size) + rng.uniform(0, size) for size in voxel]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1) @ Rotation.random(rng=rng).as_matrix()
    return Labels.from_array((np.linalg.norm(points / radii, axis=-1) < 1).astype(np.uint16))


def eight_balls(seed=0):
    rng = np.random.default_rng(seed)
    voxels = np.zeros(SHAPE, np.uint16)
    grid = np.ogrid[tuple(slice(size) for size in SHAPE)]
    corners = Rotation.random(rng=rng).apply(np.indices((2, 2, 2)).reshape(3, -1).T * 20.0 - 10)
    for label, centre in enumerate(corners + rng.normal(0, 1.5, (8, 3)) + np.multiply(SHAPE, VOXEL) / 2, start=1):
        voxels[sum((axis * size - at) ** 2 for axis, size, at in zip(grid, VOXEL, centre, strict=True)) < 36] = label
    return voxels


def camera(light, shift=(0, 0), seed=0):
    noise = np.random.default_rng(seed).standard_normal(light.shape, np.float32)
    return np.round(118 + np.roll(light, shift, (1, 2)) + 3.4 * noise).astype(np.uint16)


def cytoplasm(voxels):
    return ndimage.maximum_filter(voxels > 0, (5, 25, 25))
