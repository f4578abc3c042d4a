import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from morula.simulate.body import Body
from morula.simulate.crowds import random_crowd
from morula.simulate.mitosis import in_mitosis


def test_mitosis_gives_lone_figures_and_pairs_that_lie_apart_along_their_spindle():
    nucleus, rng = Body(1, np.ones(3), np.eye(3), np.full(3, 5.0), 1.0, seed=1), np.random.default_rng(0)
    figures = [in_mitosis(nucleus, rng) for _ in range(60)]
    assert {len(bodies) for bodies in figures} == {1, 2}
    for first, second in (bodies for bodies in figures if len(bodies) == 2):
        assert np.allclose(first.centre + second.centre, 2 * nucleus.centre)
        assert (second.centre - first.centre) @ first.axes[:, 0] > 2 * first.radii[0]


@given(st.floats(1, 30), st.integers(0, 2**32))
def test_a_crowd_has_nuclei_of_about_the_size_asked_for(radius, seed):
    bodies = random_crowd(radius, np.random.default_rng(seed))
    assert [body.label for body in bodies] == list(range(1, len(bodies) + 1))
    assert all(0.25 < np.cbrt(body.radii.prod()) / radius < 3 for body in bodies)
