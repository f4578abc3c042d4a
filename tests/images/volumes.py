"""Strategies and small named volumes for the image tests."""

import numpy as np
from hypothesis import strategies as st

from morula.images import Labels

SEEDS = st.integers(0, 2**16)
SHAPES = st.tuples(st.integers(1, 12), st.integers(1, 130), st.integers(1, 130))


def noise(shape, dtype=np.uint16, seed=0):
    return np.random.default_rng(seed).integers(1, 120, shape).astype(dtype)


@st.composite
def regions(draw, shape):
    return tuple(slice(*sorted(draw(st.tuples(st.integers(0, size), st.integers(0, size))))) for size in shape)


@st.composite
def label_arrays(draw, shape=None, highest=2**32 - 1):
    """Boxes that may overlap, touch the edges or be absent."""
    shape = shape or draw(SHAPES)
    voxels = np.zeros(shape, np.uint32)
    for label in draw(st.lists(st.integers(1, 9) | st.integers(1, highest), max_size=6)):
        voxels[draw(regions(shape))] = label
    return voxels


def full_frame():
    """Two nuclei in a frame of the microscope's size."""
    voxels = np.zeros((10, 100, 100), np.uint16)
    voxels[:5, :40, :40], voxels[5:, 60:, 60:] = 1, 2
    return Labels(voxels, (30, 1000, 1000), (80, 2048, 2048))
