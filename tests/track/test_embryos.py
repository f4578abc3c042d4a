"""One embryo in two groups, and two embryos."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from morula.lineage import POSITION
from morula.track import track
from tests.embryos import links, steady


def rolling(nuclei, seed):
    """Turned by some degrees a frame about its middle, and drifting."""
    rng, moved, pose = np.random.default_rng(seed), nuclei.copy(), Rotation.identity()
    middle = nuclei[POSITION].mean().to_numpy()
    for t, frame in nuclei.groupby("t"):
        pose = Rotation.from_rotvec(rng.normal(0, 4, 3), degrees=True) * pose
        moved.loc[frame.index, POSITION] = pose.apply(np.array(frame[POSITION]) - middle) + middle + t
    return moved


def two_groups(seed):
    first, second = steady(8, 20, seed), steady(6, 20, seed + 1)
    second["true_label"] += 100 * (second.true_label > 0)
    return first, second.assign(x_um=second.x_um + 120, label=second.label + 100)


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_groups_that_turn_as_one_are_one_embryo(seed):
    nuclei = rolling(pd.concat(two_groups(seed), ignore_index=True), seed)
    assert links(track(nuclei).lineage.nuclei) == links(nuclei)


@settings(max_examples=5)
@given(st.integers(0, 1000), st.booleans())
def test_groups_that_turn_apart_or_not_at_all_are_two(seed, still):
    first, second = (each if still else rolling(each, seed + k) for k, each in enumerate(two_groups(seed)))
    assert links(track(pd.concat([first, second])).lineage.nuclei) == links(first)


@pytest.mark.parametrize("family", ["icm", "icm-turned"])
def test_a_real_embryo_without_its_middle_third(data, family):
    case = data / "tracking" / family / "19Dec17_Ablation_CE5"
    nuclei = pd.read_csv(case / "detections.csv")

    def along(frame):
        centred = frame.to_numpy() - frame.to_numpy().mean(0)
        return pd.Series(centred @ np.linalg.svd(centred)[2][0], frame.index).rank(pct=True)

    place = pd.concat(along(frame) for _, frame in nuclei.groupby("t")[POSITION])
    found = track(nuclei[(place <= 1 / 3) | (place > 2 / 3)]).lineage.nuclei
    assert "other_embryo" not in set(found.status)
