import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.track.paper import link_frames

# Each nucleus is (x, volume); the parents are rows of the first frame.
CASES = {
    "nothing divides": ([(0, 90), (20, 90)], [(19, 90), (1, 90)], [1, 0]),
    "a division": ([(0, 90), (30, 90)], [(-6, 40), (6, 40), (30, 90)], [0, 0, 1]),
    "a daughter nearer to a neighbour": ([(0, 90), (20, 90)], [(-12, 40), (12, 40), (21, 90)], [0, 0, 1]),
    "a large newcomer is no daughter": ([(0, 90)], [(1, 90), (8, 90)], [0, -1]),
    "second neighbours settle a conflict": ([(0, 90), (20, 90)], [(1, 90), (9, 90)], [0, 1]),
    "two divisions side by side": ([(0, 90), (20, 90)], [(-5, 40), (4, 40), (9, 40), (28, 40)], [0, 0, 1, 1]),
    "no volumes": ([(0, np.nan)], [(-6, np.nan), (6, np.nan)], [0, 0]),
}


def parents_of(before, after):
    nuclei = pd.DataFrame(
        [(t, *each) for t, frame in enumerate((before, after)) for each in frame], columns=["t", "x", "volume_um3"]
    )
    return link_frames(nuclei, np.outer(nuclei["x"], [0, 0, 1.0]))[len(before) :].tolist()


@pytest.mark.parametrize("case", CASES)
def test_the_three_steps(case):
    before, after, parents = CASES[case]
    assert parents_of(before, after) == parents


FRAMES = st.lists(st.tuples(st.integers(0, 30), st.sampled_from([30, 90, np.nan])), min_size=1, max_size=7)


@given(FRAMES, FRAMES)
def test_no_mother_has_three_daughters(before, after):
    parents = parents_of(before, after)
    assert max(parents) < len(before)
    assert all(parents.count(mother) <= 2 for mother in range(len(before)))
