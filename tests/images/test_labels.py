import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from morula.images import Labels
from tests.images.volumes import label_arrays, regions


@given(label_arrays(), st.data())
def test_the_box_holds_every_label_and_no_more(voxels, draws):
    labels, region = Labels.from_array(voxels), draws.draw(regions(voxels.shape))
    np.testing.assert_array_equal(labels.read(region), voxels[region])
    assert [labels.region] == ndimage.find_objects(np.sign(voxels).astype(int)) or not voxels.any()


@given(label_arrays())
def test_centres(voxels):
    found, centres = Labels.from_array(voxels).centres()
    assert found.tolist() == sorted(set(voxels.ravel().tolist()) - {0})
    for label, centre in zip(found, centres, strict=True):
        np.testing.assert_allclose(centre, np.argwhere(voxels == label).mean(axis=0))


@given(label_arrays(highest=9), st.dictionaries(st.integers(1, 9), st.integers(1, 100_000)))
def test_renumbering(voxels, new):
    renumbered = Labels.from_array(voxels).renumbered(np.array(list(new)), np.array(list(new.values())))
    np.testing.assert_array_equal(renumbered.read(), np.array([new.get(label, 0) for label in range(10)])[voxels])
