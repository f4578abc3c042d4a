import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from skimage.measure import regionprops_table

from morula.images import Labels
from morula.measure.averaged_volumes import averaged_volumes
from morula.measure.geometry import describe_nuclei
from morula.measure.shape import describe_shapes
from tests.measure.cases import ellipsoid

FINE = (2.0, 0.208, 0.208)


@given(arrays(np.uint16, (3, 4, 5), elements=st.sampled_from([0, 1, 2, 700])))
def test_geometry_agrees_with_scikit_image(voxels):
    image = np.arange(voxels.size, dtype=np.uint16).reshape(voxels.shape) * 1000
    labels = Labels.from_array(voxels)
    ours = describe_nuclei(labels, (2, 0.5, 0.25), image[labels.region])
    theirs = regionprops_table(voxels, image, ("label", "area", "centroid", "intensity_mean"), spacing=(2, 0.5, 0.25))
    for mine, other in {"label": "label", "volume_um3": "area", "x_um": "centroid-2", "z_um": "centroid-0"}.items():
        np.testing.assert_allclose(ours[mine], theirs[other])
    np.testing.assert_allclose(ours["histone_mean"], theirs["intensity_mean"])
    assert np.isfinite(describe_shapes(ours, (2, 0.5, 0.25))[:, :2]).all()


RADII = np.random.default_rng(0).uniform((4.5, 6, 6), (6, 8, 9), (40, 3)).tolist()
WHOLE_PLANES = pytest.mark.xfail(strict=True, reason="A ball exactly six planes deep is 7% off.")


@pytest.mark.parametrize(
    ("radii", "seed"),
    [*((tuple(radii), seed) for seed, radii in enumerate(RADII)), pytest.param((6.0, 6.0, 6.0), 1, marks=WHOLE_PLANES)],
)
def test_aspect_ratio_is_in_real_units_however_the_nucleus_lies(radii, seed):
    aspect, *_ = describe_shapes(describe_nuclei(ellipsoid(radii, seed), FINE), FINE)[0]
    assert aspect == pytest.approx(max(radii) / min(radii), rel=0.05)


def test_the_gap_is_between_surfaces():
    z, y, x = np.ogrid[:30, :60, :120]
    voxels = np.zeros((30, 60, 120), np.uint16)
    for label, centre in enumerate((20, 50, 100), start=1):
        voxels[(z - 15) ** 2 + ((y - 30) / 2) ** 2 + (x - centre) ** 2 < 100] = label
    size = (0.5, 0.5, 0.5)
    gaps = describe_shapes(describe_nuclei(Labels.from_array(voxels), size), size)[:, 2]
    np.testing.assert_allclose(gaps, [5, 5, 15], atol=0.2)


def test_volumes_are_averaged_only_with_a_good_match():
    ours, second = np.zeros((2, 1, 1, 30), np.uint16)
    ours[..., :10], ours[..., 20:] = 1, 2
    second[..., :8], second[..., 28:] = 9, 3
    assert averaged_volumes(Labels.from_array(ours), Labels.from_array(second), (2, 1, 1)).tolist() == [18, 20]
