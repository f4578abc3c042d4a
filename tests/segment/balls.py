"""Frames with round nuclei at known places."""

import itertools

import numpy as np
from scipy import ndimage

VOXEL_SIZE = (2.0, 0.832, 0.832)


def balls(shape, centres, *, voxel_size=VOXEL_SIZE, radius_um=5.0):
    """1 inside the nuclei and 0 outside, slightly blurred. Centres are in voxels."""
    light = np.zeros(shape, np.float32)
    reach = np.ceil(radius_um / np.array(voxel_size)).astype(int)
    for centre in centres:
        box = tuple(
            slice(max(0, at - far), min(size, at + far + 1)) for at, far, size in zip(centre, reach, shape, strict=True)
        )
        away = ((axis - at) * size for axis, at, size in zip(np.ogrid[box], centre, voxel_size, strict=True))
        light[box] += sum(length**2 for length in away) < radius_um**2
    return ndimage.gaussian_filter(light, np.divide((1.2, 0.5, 0.5), voxel_size))


def photograph(counts, seed=0):
    """With the background and the noise of a light-sheet camera."""
    return np.round(118 + counts + 3.4 * np.random.default_rng(seed).standard_normal(counts.shape, np.float32)).astype(
        np.uint16
    )


def lattice(count, seed=0):
    """A bright frame with up to 75 nuclei."""
    places = list(itertools.product((5, 13, 21), range(12, 100, 19), range(12, 100, 19)))
    return photograph(100 * balls((28, 100, 100), places[:count]), seed)
