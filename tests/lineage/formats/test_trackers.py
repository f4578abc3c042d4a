"""The tables and projects of other trackers, and the times that their files state."""

import numpy as np
import pandas as pd
import pytest
import zarr
from hypothesis import given, settings

import morula
from morula.errors import MorulaError
from morula.lineage import POSITION
from morula.lineage.formats import PARENT_KNOWN, open_lineage, read_lineage
from morula.lineage.formats.geff import write_geff
from morula.lineage.formats.trackmate import Backdrop, write_trackmate
from tests.lineage.formats import trackers
from tests.lineage.formats.test_round_trips import export_ctc
from tests.lineage.formats.trackers import VOXEL, by_place
from tests.lineages import DIVIDING, lineage_of, lineages, link_set

WITH_ALL_LINKS = [
    trackers.trackmate,
    trackers.old_trackmate,
    trackers.mastodon_tables,
    trackers.mastodon_project,
    trackers.ultrack,
    trackers.ultrack_without_ids,
    trackers.btrack,
    trackers.ilastik,
]
TWO_DIVISIONS = lineage_of(DIVIDING | {(3, 1): (2, 1), (3, 2): (2, 2), (3, 3): (2, 2), (3, 4): (2, 4)})


@pytest.mark.parametrize("save", WITH_ALL_LINKS)
@settings(max_examples=5)
@given(lineages())
def test_each_tracker_gives_its_lineage(tmp_path, save, lineage):
    assert by_place(read_lineage(save(tmp_path, lineage), voxel_size=VOXEL)) == by_place(lineage)


@pytest.mark.parametrize(
    ("time", "interval"), [("Time", None), ("Time Index", None), ("Birth [s]", 15), ("Time [s]", 15)]
)
def test_imaris_counts_from_1_and_leaves_sisters_to_be_told_apart(tmp_path, time, interval):
    found = open_lineage(trackers.imaris(tmp_path, TWO_DIVISIONS, time))
    assert (by_place(found.lineage), found.interval) == (by_place(TWO_DIVISIONS), interval)
    assert found.lineage.nuclei.loc[~found.lineage.nuclei[PARENT_KNOWN], "t"].tolist() == [3, 3, 3]
    assert "3 links went to the nearest" in found.notes()[0]


@pytest.mark.parametrize("save", [*WITH_ALL_LINKS, trackers.imaris])
def test_each_trackers_nuclei_can_be_tracked_anew(tmp_path, save):
    found = morula.track_nuclei(save(tmp_path, TWO_DIVISIONS), tmp_path / "out", voxel_size=VOXEL)
    results = morula.open_results(found.folder)
    assert by_place(results.lineage())[0] == by_place(TWO_DIVISIONS)[0]
    assert results.manifest.interval_min == (15 if save is trackers.trackmate else None)
    assert any("linked anew" in note for note in found.notes)


def test_voxels_are_not_taken_for_micrometres(tmp_path):
    with pytest.raises(MorulaError, match="`voxel_size="):
        morula.track_nuclei(trackers.ultrack(tmp_path, TWO_DIVISIONS), tmp_path / "out")


def test_inches_are_not_taken_for_voxels(tmp_path):
    path = trackers.trackmate(tmp_path, TWO_DIVISIONS)
    path.write_bytes(path.read_bytes().replace(b"(\xb5m)", b"(inch)"))
    with pytest.raises(MorulaError, match='positions in "inch"'):
        read_lineage(path, voxel_size=VOXEL)


@pytest.mark.parametrize("save", [trackers.trackmate, trackers.imaris, trackers.mastodon_tables])
@pytest.mark.parametrize("line_end", [b"\n\n", b"\r\n \r\n", b",,\n"])
def test_empty_rows_and_columns_change_nothing(tmp_path, save, line_end):
    path = save(tmp_path, TWO_DIVISIONS)
    for file in tmp_path.iterdir():
        file.write_bytes(line_end.join(file.read_bytes().splitlines()))
    assert by_place(read_lineage(path, voxel_size=VOXEL)) == by_place(TWO_DIVISIONS)


def test_spots_without_their_links_are_no_lineage(tmp_path):
    trackers.mastodon_tables(tmp_path, TWO_DIVISIONS).rename(links := tmp_path / "other.csv")
    for path, cause in (tmp_path / "a-Spot.csv", "no links"), (links, "only links"):
        with pytest.raises(MorulaError, match=cause):
            read_lineage(path)


@pytest.mark.parametrize("save", [*WITH_ALL_LINKS, trackers.imaris])
def test_a_file_that_is_cut_short_is_refused(tmp_path, save):
    path = save(tmp_path, TWO_DIVISIONS)
    path.write_bytes(path.read_bytes()[:-7])
    with pytest.raises(MorulaError, match="cut short"):
        read_lineage(path)


def test_a_project_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("morula.lineage.formats.mastodon.MAX_TABLE_BYTES", 500)
    with pytest.raises(MorulaError, match="expands past"):
        read_lineage(trackers.mastodon_project(tmp_path, TWO_DIVISIONS))


def test_ilastiks_false_detections_are_no_cells(tmp_path):
    path = trackers.ilastik(tmp_path, TWO_DIVISIONS)
    path.write_text(path.read_text() + "0,9,-1,0,1,1,1\n1,9,-1,0,1,1,1\n")
    lineage = read_lineage(path)
    assert link_set(lineage) == link_set(TWO_DIVISIONS)
    assert list(lineage.index[~lineage.is_cell]) == [(0, 9), (1, 9)]


def test_a_division_into_three_is_left_open(tmp_path):
    export_ctc(tmp_path, lineage_of({(0, 1): None, (1, 1): (0, 1), (1, 2): (0, 1), (1, 3): None}), range(2))
    (tmp_path / "res_track.txt").write_text("1 0 0 0\n2 1 1 1\n3 1 1 1\n4 1 1 1\n")
    found = open_lineage(tmp_path)
    assert (link_set(found.lineage), found.lineage.nuclei[PARENT_KNOWN].tolist()) == (set(), [True] + [False] * 3)
    assert "3 nuclei (in frame 1)" in found.notes()[0]


@pytest.mark.parametrize(("name", "write"), [("a.xml", write_trackmate), ("a.geff", write_geff)])
@pytest.mark.parametrize("interval", [None, 1, 7.5])
def test_our_exports_keep_their_interval(tmp_path, name, write, interval):
    write(tmp_path / name, TWO_DIVISIONS, interval=interval)
    assert open_lineage(tmp_path / name).interval == interval


def test_a_stated_interval_reaches_the_analysis_unless_another_is_given(tmp_path):
    write_trackmate(tmp_path / "a.xml", TWO_DIVISIONS, interval=15)
    for given_, used in (None, 15), (10, 10):
        found = morula.analyse_embryos(tmp_path / "a.xml", tmp_path / "out", interval=given_)
        assert found.table("embryos")["interval_min"].tolist() == [used]
    assert "The file states an interval of 15 minutes; 10 was used." in found.notes


@pytest.mark.parametrize(
    ("unit", "step", "image", "interval"),
    [("sec", 90, "a.tif", 1.5), ("h", 0.5, "", 30), ("sec", 1, "a.tif", None), ("min", 1, "bdv.xml", None)],
)
def test_trackmates_time_units_and_placeholders(tmp_path, unit, step, image, interval):
    write_trackmate(
        path := tmp_path / "a.xml",
        TWO_DIVISIONS,
        interval=step,
        backdrop=Backdrop(tmp_path / image, range(4), (9, 9, 9), VOXEL),
    )
    path.write_text(path.read_text().replace('timeunits="min"', f'timeunits="{unit}"'))
    assert open_lineage(path).interval == interval


@pytest.mark.parametrize(
    ("axis", "times", "frames", "interval"),
    [
        ({"unit": "second"}, [0, 900, 1800, 2700], [0, 1, 2, 3], 15),
        ({"unit": "hour"}, [0.5, 0.75, 1.0, 1.5], [2, 3, 4, 6], 15),
        ({"unit": "minute"}, [3.2, 18.2, 33.4, 48.4], [0, 1, 2, 3], 15),
        ({"unit": "minute", "scale": 15}, [0, 1, 2, 4], [0, 1, 2, 4], 15),
        ({"unit": "second"}, [0, 1, 2, 3], [0, 1, 2, 3], None),
        ({}, [0, 5, 10, 15], [0, 5, 10, 15], None),
    ],
)
def test_a_geffs_time_axis_may_be_a_clock(tmp_path, axis, times, frames, interval):
    write_geff(tmp_path / "a.geff", TWO_DIVISIONS)
    group = zarr.open_group(tmp_path / "a.geff")
    group.create_array("nodes/props/t/values", data=np.array(times, float)[TWO_DIVISIONS.nuclei["t"]], overwrite=True)
    stated = group.attrs["geff"]
    stated["axes"][0] = {"name": "t", "type": "time", **axis}
    stated["node_props_metadata"]["t"]["dtype"] = "float64"
    group.attrs["geff"] = stated
    found = open_lineage(tmp_path / "a.geff")
    assert (found.lineage.nuclei["t"].unique().tolist(), found.interval) == (frames, interval)


def test_real_files(data):
    formats = data / "formats"
    assert open_lineage(formats / "trackmate/Celegans-5pc-17timepoints.xml").interval == 2
    assert open_lineage(formats / "trackmate/FakeTracks.xml").interval is None
    assert len(link_set(read_lineage(formats / "mastodon_csv/TestCSVImportTagParentIdRadius.csv"))) == 2
    project = read_lineage(formats / "mastodon_project/tiny/tiny-project.mastodon", voxel_size=(1, 1, 1))
    assert (len(project.nuclei), project.nuclei.loc[0, POSITION].round(2).tolist()) == (23, [5, 4.53, 5.21])
    path = formats / "imaris_csv/10Dec18_Ablations_EB2_movie_Position.csv"
    nuclei, table = read_lineage(path).nuclei, pd.read_csv(path, skiprows=3).sort_values(["Time", "ID"])
    np.testing.assert_allclose(nuclei[["t", "x_um"]] + [1, 0], table[["Time", "Position X"]])
