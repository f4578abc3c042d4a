import numpy as np
from scipy.special import expit

from morula.zygote.outlines.circles import fit_circles
from morula.zygote.outlines.detection import GRID_UM
from morula.zygote.outlines.pronucleus_tracks import PronucleusTrack


def test_a_growing_pronucleus_has_its_own_size_in_its_first_and_last_frames():
    radii = np.linspace(7, 13, 6)
    maps = expit(radii[:, None, None] - np.hypot(GRID_UM[:, None], GRID_UM)).astype(np.float32)
    frames = fit_circles([PronucleusTrack(0, np.zeros((6, 2)), np.linspace(0.7, 1, 6))], maps)
    assert np.allclose([circle[2] for frame in frames for circle in frame.values()], radii, atol=0.15)
