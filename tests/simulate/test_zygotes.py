import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.zygote_cases import simulate_movie
from morula.simulate.zygotes import simulate_frame
from morula.simulate.zygotes.canvas import Ball, Canvas
from morula.simulate.zygotes.random_stream import RandomStream

seeds = st.integers(0, 10**6)


@given(seeds, st.integers(100, 200), st.floats(1.0, 2.0))
def test_the_truth_nests_at_any_size(seed, size, pixel_um):
    frame = simulate_frame(seed, size, pixel_um)
    assert frame.image.shape == (size, size) and frame.image.dtype == np.uint8
    for outer, inner in itertools.pairwise(["inside", "cytoplasm", "pronuclei", "centres"]):
        assert np.count_nonzero(frame.mask(inner) & ~frame.mask(outer)) <= 0.1 * frame.mask(inner).sum()
    assert not (frame.mask("cytoplasm") & ~frame.mask("embryo")).any() or frame.cells > 1
    assert frame.mask("cytoplasm").any() == (frame.cells > 0)


@given(seeds)
def test_an_outline_lies_where_its_depth_is_zero(seed):
    random = RandomStream(seed)
    ball, canvas = Ball.uneven(random, random.in_disc(10), 30, by=0.08), Canvas(201, 0.5, 1j)
    depth, point = canvas.depth_of([canvas.patch(ball, margin_um=5)]), ball.edge(random.direction())
    assert abs(depth[round(point.imag / 0.5) + 100, round(point.real / 0.5) + 100]) < 0.5


def test_a_seed_decides_the_frame():
    first, again, other = (simulate_frame(seed, 128, 2.0).image for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).mean() > 0.5


def test_pronuclei_appear_and_fade_before_the_cleavage():
    movie = simulate_movie(0, 10, pronuclei=3, pixel_um=2.0, size=144)
    assert [len(frame.pronuclei) for frame in movie] == [0, 0, 3, 3, 3, 3, 3, 3, 0, 0]
    assert [frame.cells for frame in movie] == [1] * 9 + [2]
    for y, x, _ in movie[5].pronuclei:
        assert movie[5].mask("centres")[round(y), round(x)]
