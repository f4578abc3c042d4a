import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from morula.images import ArrayVolume, Labels
from morula.report.charts import file_name
from morula.report.embryo.overlay import SIDE_PX, Viewpoint, overlay_frame

VOXEL = (2.0, 0.4, 0.4)


@given(st.integers(0, 1000))
def test_a_nucleus_and_its_outline_are_drawn_where_the_pose_puts_them(seed):
    z, y, x = np.ogrid[:20, :90, :90]
    centre = np.array([14.0, 22.0, 12.0])
    ball = (z * 2 - centre[0]) ** 2 + (y * 0.4 - centre[1]) ** 2 + (x * 0.4 - centre[2]) ** 2 < 36
    pose = np.eye(4)
    pose[:3, :3] = Rotation.random(rng=np.random.default_rng(seed)).as_matrix()
    expected = (pose[:3, :3] @ centre)[1:] * SIDE_PX / 100 + SIDE_PX / 2
    labels, image = Labels.from_array(ball.astype(np.uint16)), ArrayVolume(100 + 50 * ball)
    picture = np.array(overlay_frame(labels, image, VOXEL, Viewpoint(pose, 100), {1: "#ff0000"}, ""), int)[:-30]
    lit, outline = picture[..., 2] > 40, picture[..., 0] > picture[..., 2] + 100
    for drawn in (lit, ndimage.binary_fill_holes(outline)):
        np.testing.assert_allclose(ndimage.center_of_mass(drawn), expected, atol=3)


@given(st.lists(st.text(max_size=4), min_size=1, max_size=5, unique=True))
def test_users_names_give_distinct_and_safe_file_names(names):
    files = [file_name(name, names) for name in names]
    assert len({file.lower() for file in files}) == len(names)
    assert all(file.isascii() and file.replace("_", "a").replace("-", "a").isalnum() for file in files)
