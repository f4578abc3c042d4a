"""Hours without a frame."""

import numpy as np
import pytest

from morula.analyse.cycles import list_cells
from morula.analyse.embryo import MeasuredEmbryo
from morula.simulate import simulate_embryo
from morula.track import track
from tests.embryos import DETECTIONS, dividing, links, steady


def test_cells_that_divide_in_a_pause_are_mothers():
    nuclei = steady(frames=24, jitter=0.3)
    for label, axis in (2, (0, 0, 1)), (5, (0, 1, 0)), (8, (1, 0, 0)), (11, (0, 1, 0)):
        nuclei = dividing(nuclei, 10, label, axis)
    tracking = track(nuclei[~nuclei.t.between(6, 17)])
    across = {child: parent for (t, child), (_, parent) in links(tracking.lineage.nuclei).items() if t == 18}
    assert across == {label: label % 100 for label in nuclei.label.unique()}
    assert "between frames 5 and 18" in tracking.notes[0] and 18 in set(tracking.review.t)


@pytest.mark.parametrize("seed", [0, 1])
def test_no_complete_cycle_hides_a_division(seed):
    truth = simulate_embryo(seed=seed, frames=125, polar_bodies=0).lineage
    counts = truth.nuclei.groupby("t").size()
    start = counts.index[counts >= 20][0]
    seen = truth.nuclei.loc[~truth.nuclei.t.between(start, start + 15), DETECTIONS]
    found, true = (list_cells(MeasuredEmbryo("", each, 15)) for each in (track(seen).lineage, truth))
    assert set(found.cycle_frames.dropna()) <= set(true.cycle_frames.dropna())
    assert not (found.first_t + found.cycle_at_least_frames > start)[found.first_t <= start + 16].any()
    assert not (found.complete & (found.first_t <= start + 16) & (found.division_t > start)).any()


def test_a_pause_in_which_no_cell_divided_spoils_no_cycle():
    nuclei = dividing(dividing(steady(frames=40, jitter=0.3), 3, 1), 36, 1, (0, 1, 0))
    nuclei.loc[nuclei.duplicated(["t", "label"]), "label"] = 201
    cycles = list_cells(MeasuredEmbryo("", track(nuclei[~nuclei.t.between(12, 23)]).lineage, 15)).cycle_frames
    assert np.array_equal(cycles.dropna(), [33])
