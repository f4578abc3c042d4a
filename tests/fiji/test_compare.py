"""`morula compare`, with and without a real TrackMate."""

import os
import re

import pandas as pd
import pytest

import morula
from morula import fiji
from morula.lineage import KEY, PARENT, POSITION
from morula.simulate import simulate_embryo
from tests.movies import command


@pytest.fixture(scope="module")
def dividing(tmp_path_factory):
    """Results from the true positions of an embryo that divides, and the truth."""
    folder = tmp_path_factory.mktemp("compare")
    lineage = simulate_embryo(seed=1, frames=30, polar_bodies=0).lineage
    division = lineage.nuclei.loc[lineage.child_counts == 2, "t"].min()
    nuclei = lineage.nuclei[lineage.nuclei["t"].between(division - 2, division + 2)].copy()
    nuclei.loc[nuclei["t"] == division - 2, PARENT] = None
    nuclei[[*KEY, *POSITION, "volume_um3"]].to_csv(folder / "nuclei in.csv", index=False)
    nuclei.to_csv(folder / "truth.csv", index=False)
    return morula.track_nuclei(folder / "nuclei in.csv", folder / "results é").folder, folder / "truth.csv"


def test_without_a_fiji_nothing_bears_trackmates_name(dividing, tmp_path):
    results, truth = dividing
    bare = {name: value for name, value in os.environ.items() if name != "FIJI_DIR"}
    done = command("compare", results, "--truth", truth, "-o", tmp_path, env=bare | {"XDG_CONFIG_HOME": str(tmp_path)})
    assert "TrackMate was not run. Morula knows of no Fiji" in done.stdout, done.stderr
    scores = pd.read_csv(tmp_path / "trackers.csv")
    assert scores["method"].tolist() == ["Morula", "The paper's method"]
    assert (scores["link_f1"] > 0.8).all() and (scores["divisions_true"] > 0).all()
    assert "TrackMate" not in (tmp_path / "trackers.svg").read_text()


def test_a_truth_that_counts_from_0_scores_the_same(dividing, imagej_folder, tmp_path):
    truth = pd.read_csv(dividing[1])
    truth[["t", "parent_t"]] -= (first := truth["t"].min())
    truth.to_csv(tmp_path / "from 0.csv", index=False)
    found = fiji.compare_trackers(dividing[0], tmp_path / "from 0.csv", tmp_path / "o", fiji=imagej_folder, paper=False)
    assert found.scores.loc[0, ["link_f1", "division_f1"]].tolist() == [1, 1]
    assert f"frame t + {first}" in found.notes[0]


def test_the_results_own_lineage_as_truth_comes_with_a_warning(dividing, imagej_folder, tmp_path):
    found = fiji.compare_trackers(dividing[0], output=tmp_path, fiji=imagej_folder, paper=False)
    assert found.scores["link_f1"].tolist() == [1]
    assert "in its favour" in found.notes[0] and "has no TrackMate" in found.notes[1]


def test_trackmate_is_searched_over_the_grid_and_finds_divisions(in_fiji, dividing, tmp_path):
    scores = in_fiji(fiji.compare_trackers, *dividing, tmp_path, paper=False).scores.set_index("method")
    grid = pd.read_csv(tmp_path / "trackmate_grid.csv").groupby("method")["link_f1"]
    assert grid.size().tolist() == [16, 25]
    assert scores["link_f1"].iloc[1:].tolist() == pytest.approx(grid.max().tolist(), abs=1e-4)
    assert scores.loc["TrackMate, registered", "divisions_right"] > 0


def test_trackmate_needs_registration_on_a_real_tumbling_embryo(in_fiji, data, tmp_path):
    morula.track_nuclei(data / "mouse_8cell/labels", tmp_path, voxel_size=(2, 0.208, 0.208))
    found = in_fiji(fiji.compare_trackers, tmp_path, data / "mouse_8cell/CombinedGraph_6_20_graph.json")
    assert re.match(r"TrackMate \d+\.\d+", found.notes[-1])
    assert found.scores["link_f1"].tolist() == [1, 1, 1, pytest.approx(0.2, abs=0.05)]
