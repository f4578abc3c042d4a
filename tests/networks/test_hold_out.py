"""What a training holds out."""

from hypothesis import given
from hypothesis import strategies as st

from morula.networks.hold_out import hold_out_last


@given(st.lists(st.integers(1, 6), min_size=1, max_size=6), st.floats(0.01, 0.99))
def test_no_specimen_is_on_both_sides_of_the_split(sizes, share):
    specimens = [[(specimen, t) for t in range(size)] for specimen, size in enumerate(sizes)]
    learnt, held = hold_out_last(specimens, share)
    assert [*learnt, *held] == [image for specimen in specimens for image in specimen]
    assert learnt
    assert bool(held) == (sum(sizes) > 1)
    if len(sizes) > 1:
        assert {specimen for specimen, _ in learnt}.isdisjoint(specimen for specimen, _ in held)
