import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import morula.stage
from morula.images import open_planes
from morula.stage.features import moving_features
from morula.stage.layout import find_movies
from morula.stage.novelty import Appearances, appearance, is_novel


def appearances(movie, folder, **sizes):
    morula.stage.crop(movie, folder, **sizes)
    features = (list(moving_features(open_planes(path), 64))[::10] for path in find_movies(folder).values())
    return [np.array([appearance(frame) for frame in frames]) for frames in features]


def test_a_real_worm_is_unlike_real_fish_and_other_fish_are_not(data, tmp_path):
    fish = appearances(data / "zebrafish" / "frames", tmp_path / "fish", pixel_size=13, embryo_size=(1250, 1250))
    (worm,) = appearances(data / "worm_eggs" / "tight", tmp_path / "worm", pixel_size=0.13)
    learnt = Appearances.of(fish[::2])
    assert [is_novel(learnt.novelty(each)) for each in (worm, *fish[1::2])] == [True] + [False] * 5


@given(st.integers(0, 1000), st.integers(0, 3))
def test_no_quarter_turn_or_mirror_changes_an_appearance(seed, turns):
    features = np.random.default_rng(seed).standard_normal((2, 64, 64), np.float32)
    turned = np.rot90(features, turns, axes=(1, 2))[:, ::-1]
    np.testing.assert_allclose(appearance(turned), appearance(features), atol=1e-4)
