import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from morula.lineage import POSITION
from morula.register.paper import register_frames, register_pair
from morula.register.transforms import registered_positions

POINTS = np.random.default_rng(1).uniform(-30, 30, (8, 3))


def test_tumbling_frames_come_back_to_the_first():
    turns = [Rotation.identity(), *Rotation.random(2, rng=2)]
    frames = [pd.DataFrame(turn.apply(POINTS) + 9 * t, columns=POSITION).assign(t=t) for t, turn in enumerate(turns)]
    nuclei = pd.concat(frames, ignore_index=True)
    np.testing.assert_allclose(
        registered_positions(nuclei, register_frames(nuclei)), np.tile(POINTS, (3, 1)), atol=0.01
    )


def test_no_scale_is_fitted():
    transform, variance = register_pair(1.1 * POINTS, POINTS, starts=1)
    np.testing.assert_allclose(transform[:3, :3], np.eye(3), atol=1e-3)
    np.testing.assert_allclose(variance, 0.01 * POINTS.var(axis=0).mean(), rtol=0.01)


def test_frames_of_one_and_two_nuclei():
    nuclei = pd.DataFrame(POINTS[:6], columns=POSITION).assign(t=[0, 1, 1, 2, 2, 3])
    assert np.isfinite(registered_positions(nuclei, register_frames(nuclei))).all()
