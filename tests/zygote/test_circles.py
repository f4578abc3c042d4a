import numpy as np
from scipy.special import expit

from morula.zygote.outlines.circles import fit_circles
from morula.zygote.outlines.detection import GRID_UM
from morula.zygote.outlines.pronucleus_tracks import PronucleusTrack, track_pronuclei


def test_a_growing_pronucleus_has_its_own_size_in_its_first_and_last_frames():
    radii = np.linspace(7, 13, 6)
    maps = expit(radii[:, None, None] - np.hypot(GRID_UM[:, None], GRID_UM)).astype(np.float32)
    frames = fit_circles([PronucleusTrack(0, np.zeros((6, 2)), np.linspace(0.7, 1, 6))], maps)
    assert np.allclose([circle[2] for frame in frames for circle in frame.values()], radii, atol=0.15)


def test_two_pronuclei_keep_their_distance_when_the_clearer_one_changes():
    places, first_clear = np.array([[-6, -6], [6, 6]]), np.repeat([True, False], 12)
    distances = np.hypot(GRID_UM[:, None] - places[:, :1, None], GRID_UM - places[:, 1:, None])
    strengths = np.where([first_clear, ~first_clear], 1, 0.5).T[:, :, None, None]
    pronuclei, centres = ((strengths * expit(radius - distances)).max(axis=1).astype(np.float32) for radius in (10, 4))
    frames = fit_circles(track_pronuclei(pronuclei, centres), pronuclei)
    assert np.allclose([np.hypot(*(frame[4] - frame[5])[:2]) for frame in frames], np.hypot(12, 12), atol=1.5)
