from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from morula.analyse.analysis import analyse
from morula.analyse.ellipsoid import Ellipsoid
from morula.analyse.embryo import MeasuredEmbryo
from morula.analyse.neighbours import touching
from morula.analyse.position import best_sides
from morula.lineage import NO_PARENT
from morula.lineage.formats import read_lineage
from morula.report.embryo.divisions import division_blocks
from morula.report.embryo.position import position_blocks
from tests.analyse.blastocysts import shell
from tests.analyse.cases import lineage, stack
from tests.analyse.known import Known, cut

OF_MICE = {"last_position", "went_in_t", "division_angle_deg", "division_kind", "inside_cells", "cavity_um3"}


@cache
def known():
    return Known(1)


def test_angles_and_kinds_of_division_are_the_true_ones():
    divisions = known().divisions()
    assert divisions["line_error"].notna().all()
    assert (divisions["line_error"] <= 5).mean() > 0.85
    assert (divisions["kind"] == divisions["true_kind"]).mean() > 0.9


def test_cells_go_inside_when_and_as_they_truly_do():
    entries = known().entries()
    assert set(entries["true_way"]) == {"division", "moving"}
    assert (entries["error"] <= 2).mean() > 0.8
    assert (entries["way"] == entries["true_way"]).mean() > 0.8
    assert known().false_entries() == 0


@pytest.mark.parametrize("start", [7, 9, 13])
def test_a_movie_that_starts_in_a_wave_has_no_inner_cell_of_the_8_cell_stage(start):
    analysis = analyse([MeasuredEmbryo("e", cut(known().lineage, start, start + 30), 15)])
    positions = analysis.nuclei.groupby("stage")["position"].agg(set)
    assert positions.to_dict() == {8: {"outside"}, 16: {"inside", "outside"}}


def test_a_start_stage_that_cannot_be_true_keeps_no_cell_outside():
    analysis = analyse([MeasuredEmbryo("e", cut(known().lineage, 24, 32), 15, start_stage=8)])
    assert "inside" in set(analysis.nuclei["position"])


def test_the_cavity_is_nothing_before_its_onset_and_unknown_until_it_is_seen():
    row, volumes = known().analysis.embryos.iloc[0], known().analysis.frames.set_index("t")["cavity_um3"]
    assert abs(known().onset_error()) <= 2
    assert (volumes[volumes.index < row["cavity_onset_t"]] == 0).all()
    assert np.isnan(volumes[int(row["cavity_onset_t"])])
    assert 0 < volumes.iloc[-1] < 4 / 3 * np.pi * known().truth.shells_um[-1] ** 3


def test_a_movie_that_ends_early_shows_no_want_of_a_cavity_and_no_other_depths():
    whole = known().lineage
    analysis = analyse([MeasuredEmbryo("long", whole, 15, "a"), MeasuredEmbryo("short", cut(whole, 0, 95), 15, "b")])
    assert np.isnan(analysis.frames["cavity_um3"].iloc[-1])
    assert analysis.comparisons.query("measure == 'depth_um'")["stage"].tolist() == [16]


def test_the_founders_share_out_the_last_cells():
    founders, row = known().analysis.founders, known().analysis.embryos.iloc[0]
    counts = ["cells_last", "icm_cells", "te_cells"]
    assert len(founders) == 8
    assert founders[counts].sum().tolist() == row[counts].tolist()


@pytest.mark.parametrize("seed", range(5))
def test_a_surface_is_found_however_the_egg_lies(seed):
    rng = np.random.default_rng(seed)
    axes, turn, middle = rng.uniform(20, 40, 3), Rotation.random(rng=rng), rng.normal(0, 100, 3)
    points = turn.apply(shell(40, 1) * axes) + middle
    surface = Ellipsoid.through(points)
    np.testing.assert_allclose(surface.centre, middle, atol=0.1)
    np.testing.assert_allclose(surface.depths(points), 0, atol=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_no_other_sides_fit_the_evidence_better(seed):
    rng, parents = np.random.default_rng(seed), np.array([NO_PARENT, 0, 1, 1, 2, 3, 3])
    gains, costs = rng.normal(size=7), rng.uniform(0, 1.5, 7)

    def worth(inside):
        return gains @ inside - costs[1:] @ (inside[1:] != inside[parents[1:]])

    best = max(worth(np.array(each)) for each in product([False, True], repeat=7))
    assert worth(best_sides(parents, np.array([0, 1, 2, 2, 3, 3, 3]), gains, costs)) == pytest.approx(best)


def test_cells_are_no_neighbours_across_a_cavity():
    points = shell(40, 40)
    pairs = touching(points)
    assert np.bincount(pairs.ravel()).min() >= 3
    assert np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1).max() < 40


def test_it_says_why_there_are_no_positions():
    assert "has no positions" in position_blocks(analyse([MeasuredEmbryo("e", lineage((2, 2, 2)), 15)]))[0]
    part = analyse([MeasuredEmbryo("e", stack(shell(20, 30)), None, start_stage=64)])
    assert "Only some of the embryo's cells" in position_blocks(part)[0]


def test_a_worm_has_neighbours_and_founders_but_nothing_of_a_mouse(data):
    analysis = analyse([MeasuredEmbryo("worm", read_lineage(data / "worm_movie" / "truth.csv"), 1.25)])
    assert not OF_MICE & {*analysis.cells, *analysis.frames}
    assert not pd.Index([*analysis.embryos, *analysis.founders]).str.contains("cavity|icm|inside").any()
    assert [each.name for each in position_blocks(analysis)] == ["neighbours"]
    assert not division_blocks(analysis)
    assert analysis.founders["name"].tolist()[:2] == ["AB", "P1"]
