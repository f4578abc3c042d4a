import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from morula.lineage import POSITION
from morula.register.matching import Cloud
from morula.register.movie import register
from morula.register.paper import register_pair
from morula.register.rigid import move, rigid, turn
from morula.register.transforms import registered_positions, transform_table
from tests.embryos import steady

SPACING = 22.0


def pair(cells, seed):
    """Two frames, and the transform that takes the second back onto the first."""
    target, source = (frame[POSITION].to_numpy() for _, frame in steady(cells, 2, seed).groupby("t"))
    rng = np.random.default_rng(seed)
    tumble = rigid(Rotation.random(rng=rng).as_matrix(), rng.normal(0, 50, 3))
    return target, move(tumble, source), np.linalg.inv(tumble)


def registered(*frames):
    return register([Cloud(points, SPACING) for points in frames])


@given(st.integers(6, 60), st.integers(0, 1000))
def test_any_turn_is_found(cells, seed):
    target, source, true = pair(cells, seed)
    found = registered(target, source)
    assert np.abs(move(found.poses[1], source) - move(true, source)).max() < 3
    assert found.partners[1].tolist() == list(range(cells))


@given(st.integers(0, 1000))
def test_false_and_missed_nuclei_do_not_mislead(seed):
    target, source, true = pair(24, seed)
    false = source.mean(0) + np.random.default_rng(seed).normal(0, [[25], [25], [200]], (3, 3))
    pose = registered(target[3:], np.r_[source[:-3], false]).poses[1]
    assert np.degrees(turn(np.linalg.inv(true) @ pose)) < 5


@pytest.mark.parametrize("change", [[1, 1, -1], [0.7, 0.7, 0.7]])
def test_a_pose_neither_scales_nor_reflects(change):
    target, source, _ = pair(20, 0)
    rotation = registered(target, source * change).poses[1, :3, :3]
    assert np.allclose(rotation @ rotation.T, np.eye(3)) and np.linalg.det(rotation) > 0


def test_an_embryo_that_comes_back_into_view():
    whole = steady(40, 1)[POSITION].to_numpy()
    found = registered(whole[whole[:, 2] > -5], whole + np.array([0, 0, 60]))
    assert np.allclose(found.poses[1], rigid(np.eye(3), np.array([0, 0, -60])), atol=0.5)


def test_a_symmetric_embryo_that_tumbles_is_a_close_call():
    cube = np.mgrid[:2, :2, :2].reshape(3, -1).T * SPACING
    frames = [Rotation.from_rotvec([0, 0, 45 * k], degrees=True).apply(cube) for k in range(3)]
    assert registered(*frames).close_call.tolist() == [False, True, True]
    assert not registered(*pair(12, 0)[:2]).close_call.any()


def test_volumes_tell_a_symmetric_embryo_s_nuclei_apart():
    cube, volumes = np.mgrid[:2, :2, :2].reshape(3, -1).T * SPACING, np.linspace(6, 8, 8)
    turned = Rotation.from_rotvec([0, 0, 130], degrees=True).apply(cube)
    found = register([Cloud(cube, SPACING, volumes), Cloud(turned, SPACING, volumes)])
    assert found.partners[1].tolist() == list(range(8))


def test_it_agrees_with_pycpd():
    target, source, _ = pair(10, 3)
    theirs, _ = register_pair(source, target, starts=150)
    assert np.abs(move(registered(target, source).poses[1], source) - move(theirs, source)).max() < 0.5


def test_the_table_applies_its_transforms():
    target, source, true = pair(8, 0)
    table = transform_table([3, 5], np.array([np.eye(4), true]), [np.nan, 1], [False, False])
    nuclei = pd.DataFrame(np.r_[source, target], columns=POSITION).assign(t=[5] * 8 + [3] * 8)
    assert np.allclose(registered_positions(nuclei, table), np.r_[move(true, source), target])
    assert np.allclose(table.turn_deg, [0, np.degrees(Rotation.from_matrix(true[:3, :3]).magnitude())])
