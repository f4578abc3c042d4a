import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from morula.errors import MorulaError
from morula.lineage import NO_PARENT, POSITION
from morula.lineage.formats import read_lineage
from morula.simulate import simulate_embryo


@pytest.fixture(scope="module")
def embryo():
    return simulate_embryo(seed=3, frames=200)


def cells(embryo):
    return embryo.lineage.nuclei[embryo.lineage.is_cell]


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.integers(1, 20), st.sampled_from([2.5, 15, 60, 240]), st.integers(0, 2))
def test_every_nucleus_continues_or_divides(seed, start_cells, interval, polar_bodies):
    lineage = simulate_embryo(
        seed=seed, frames=4, interval=interval, start_cells=start_cells, polar_bodies=polar_bodies
    ).lineage
    t = lineage.nuclei["t"].to_numpy()
    assert ((lineage.parents == NO_PARENT) == (t == 0)).all()
    assert (lineage.child_counts[t < 3] > 0).all()
    assert (~lineage.is_cell).sum() == 4 * polar_bodies
    assert lineage.is_cell[t == 0].sum() >= start_cells
    assert np.isfinite(lineage.nuclei[[*POSITION, "volume_um3"]]).all(axis=None)


def test_a_seed_gives_one_embryo():
    first, again, other = (simulate_embryo(seed=seed, frames=5).lineage.nuclei for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first, again)
    assert not np.allclose(first["x_um"], other["x_um"])


def test_it_reaches_a_blastocyst_with_an_inner_cell_mass(embryo):
    counts = cells(embryo).groupby("t").size()
    assert (counts[0], counts[30]) == (8, 16)
    assert counts[199] > 100
    last = cells(embryo).query("t == 199")
    inner, outer = (last[last["fate"] == fate] for fate in ("ICM", "TE"))
    assert 0.15 < len(inner) / len(last) < 0.5
    middle = outer[POSITION].mean()
    assert np.linalg.norm(outer[POSITION] - middle, axis=1).min() > 35
    assert np.linalg.norm(inner[POSITION].mean() - middle) > 10
    assert outer["signal"].min() > 2 * inner["signal"].max()


def test_daughters_part_along_the_normal_of_their_mothers_plate(embryo):
    lineage = embryo.lineage
    nuclei = lineage.nuclei
    alignments = []
    for row in np.flatnonzero(lineage.child_counts == 2):
        mother, daughters = nuclei.iloc[row], nuclei[lineage.parents == row]
        plate = next(body for body in embryo.bodies[mother["t"]] if body.label == mother["label"])
        assert plate.radii[0] < 0.7 * plate.radii[1:].min()
        assert (daughters["volume_um3"] < 1.1 * mother["volume_um3"]).all()
        apart = np.diff(daughters[POSITION], axis=0)[0] @ embryo.rotations[mother["t"] + 1]
        alignments.append(abs(apart @ (plate.axes[:, 0] @ embryo.rotations[mother["t"]])) / np.linalg.norm(apart))
    assert np.median(alignments) > 0.9


@pytest.mark.parametrize(("tumbling", "least", "most"), [(0, 3, 12), (1, 30, 180)])
def test_tumbling_sets_the_turns(tumbling, least, most):
    poses = Rotation.from_matrix(simulate_embryo(seed=0, frames=20, tumbling=tumbling).rotations)
    assert least < np.degrees(np.median((poses[1:] * poses[:-1].inv()).magnitude())) < most


@pytest.mark.parametrize(
    "options", [{"frames": 0}, {"interval": 0}, {"start_cells": 0}, {"interval": 900}, {"seed": -1}]
)
def test_impossible_requests_are_refused(options):
    with pytest.raises(MorulaError):
        simulate_embryo(**{"seed": 0, "frames": 3} | options)


@pytest.mark.parametrize(("table", "t", "count"), [("8_to_16", 31, 16), ("16_to_32", 86, 32)])
def test_sizes_and_spacing_are_those_of_a_real_embryo(embryo, data, table, t, count):
    def statistics(frame):
        places = frame[POSITION].to_numpy()
        spacing = np.median(KDTree(places).query(places, 2)[0][:, 1])
        return frame["volume_um3"].median(), spacing, np.linalg.norm(places - places.mean(axis=0), axis=1).mean()

    real = pd.read_csv(data / "mouse_division_waves" / f"{table}.csv").query(f"t == {t}")
    ours = next(frame for _, frame in cells(embryo).groupby("t") if len(frame) == count)
    assert statistics(ours) == pytest.approx(statistics(real), rel=0.25)


def test_the_16_cell_cycle_is_as_long_as_in_a_real_lineage(embryo, data):
    def mean_hours(lineage):
        tracks = lineage.tracks
        second = tracks[tracks["parent_track"].isin(tracks.index[tracks["parent_track"] == 0]) & tracks["divides"]]
        return (second["last_t"] - second["first_t"] + 1).mean() / 4

    real = read_lineage(data / "mouse_trees" / "220827_stack1.json")
    assert mean_hours(embryo.lineage) == pytest.approx(mean_hours(real), abs=1)
