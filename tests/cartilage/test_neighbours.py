import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from morula.cartilage.neighbours import gathered, neighbourhoods


def test_neighbours_are_as_far_in_micrometres_in_any_scan_and_mirrored_at_its_ends():
    assert neighbourhoods([10, 0], 20, 3, 1).tolist() == [[4, 7, 9, 10, 11, 13, 16], [6, 3, 1, 0, 1, 3, 6]]
    assert neighbourhoods([10], 20, 3, 3).tolist() == [[8, 9, 10, 10, 10, 11, 12]]
    assert neighbourhoods([0], 1, 2, 1).tolist() == [[0] * 5]


@given(st.sets(st.integers(0, 39), min_size=1), st.integers(0, 3), st.floats(0.2, 5))
def test_any_slices_get_their_neighbours_from_one_reading(indices, neighbours, step_px):
    rows, read = neighbourhoods(sorted(indices), 40, neighbours, step_px), []
    stacks = list(gathered(rows, lambda wanted: (read.append(index) or np.array(index) for index in wanted)))
    np.testing.assert_array_equal(stacks, rows)
    assert read == np.unique(rows).tolist()
