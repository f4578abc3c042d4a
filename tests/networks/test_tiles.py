import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from morula.networks.boxes import BrickMask, extent, full_box
from morula.networks.tiles import Tiler


@st.composite
def masks(draw):
    flags = draw(arrays(bool, array_shapes(min_dims=2, max_dims=3, max_side=9), fill=st.booleans()))
    brick = tuple(draw(st.integers(1, 4)) for _ in flags.shape)
    voxels = np.kron(flags, np.ones(brick, bool))
    return BrickMask(flags, brick), voxels


@given(masks(), st.integers(0, 3), st.sampled_from([1, 2, 4]), st.integers(50, 5000))
def test_cores_hold_each_wanted_voxel_once_inside_aligned_halos(masked, halo, alignment, most):
    mask, voxels = masked
    image, axes = full_box(voxels.shape), voxels.ndim
    covered = np.zeros(voxels.shape, int)
    smallest = math.prod(step + 2 * halo + 2 * (alignment - 1) for step in mask.brick)
    for tile in Tiler((halo,) * axes, (alignment,) * axes, most).cover(mask, image, image):
        covered[tile.core] += 1
        assert math.prod(extent(tile.outer)) <= max(most, smallest)
        for core, outer, size in zip(tile.core, tile.outer, voxels.shape, strict=True):
            assert 0 <= outer.start <= max(0, core.start - halo)
            assert size >= outer.stop >= min(size, core.stop + halo)
            assert outer.start % alignment == 0
            assert outer.stop % alignment == 0 or outer.stop == size
    assert covered.max() <= 1
    assert covered[voxels].all()


@given(masks())
def test_islands_hold_each_flagged_voxel_once(masked):
    mask, voxels = masked
    covered = np.zeros(voxels.shape, int)
    for box in mask.islands(full_box(voxels.shape)):
        covered[box] += 1
    assert covered.max() <= 1
    assert covered[voxels].all()


def test_empty_space_inside_the_box_is_left_out():
    flags = np.zeros((100, 100), bool)
    flags[:10], flags[:, :10] = True, True
    image = full_box(flags.shape)
    tiles = Tiler((2, 2), (1, 1), 10**6).cover(BrickMask(flags, (1, 1)), image, image)
    assert sum(math.prod(extent(tile.outer)) for tile in tiles) < 1.4 * flags.sum()
