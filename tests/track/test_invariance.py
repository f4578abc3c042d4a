from functools import cache

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from morula.lineage import POSITION
from morula.track import track
from tests import embryos

FRAMES = 22
motions = st.tuples(st.tuples(*[st.floats(-180, 180)] * 3), st.tuples(*[st.floats(-5000, 5000)] * 3))


def by_name(nuclei):
    """Each nucleus's parent and status, by a name that no label or place changes."""
    lineage = track(nuclei[embryos.DETECTIONS]).lineage
    names = nuclei.set_index(["t", "label"])["name"][lineage.index].to_numpy()
    parents = np.where(lineage.parents < 0, -1, names[lineage.parents])
    return dict(zip(names, zip(parents, lineage.nuclei["status"], strict=True), strict=True))


@cache
def embryo(seed):
    """A wave of divisions with a polar body, a missed nucleus and a split one; and how it is tracked."""
    nuclei = embryos.split(embryos.missed(embryos.simulated(seed=seed, frames=FRAMES, tumbling=0), [3], 2), [6], 4)
    nuclei = nuclei.assign(name=np.arange(len(nuclei)))
    return nuclei, by_name(nuclei)


@settings(max_examples=12)
@given(st.integers(0, 2), st.dictionaries(st.integers(0, FRAMES - 1), motions, min_size=1))
def test_rigid_motions_of_any_frames_do_not_matter(seed, moved):
    nuclei, expected = embryo(seed)
    nuclei = nuclei.copy()
    for t, (angles, shift) in moved.items():
        places = np.array(nuclei.loc[nuclei.t == t, POSITION])
        nuclei.loc[nuclei.t == t, POSITION] = Rotation.from_euler("zyx", angles, degrees=True).apply(places) + shift
    assert by_name(nuclei) == expected


@settings(max_examples=6)
@given(st.integers(0, 2), st.integers(0, 1000), st.sampled_from([1, 70_000, 2**32 - 1000]))
def test_label_numbers_and_row_order_do_not_matter(seed, shuffle, lowest):
    nuclei, expected = embryo(seed)
    labels = np.random.default_rng(shuffle).permutation(len(nuclei)) + lowest
    assert by_name(nuclei.assign(label=labels).sample(frac=1, random_state=shuffle)) == expected
