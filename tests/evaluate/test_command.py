import numpy as np
import pandas as pd
import pytest

import morula
from morula.errors import MorulaError
from morula.images import Labels, write_labels
from morula.images.tiff import write_tiff
from morula.lineage import POSITION
from morula.lineage.formats.blastospim import write_json
from morula.lineage.formats.trackmate import write_trackmate
from morula.tables import write_table
from tests.lineages import DIVIDING, lineage_of
from tests.movies import command


def blocks(count):
    voxels = np.zeros((4, 16, 8 * 16), np.uint16)
    for label in range(1, count + 1):
        voxels[:, :, 8 * label - 8 : 8 * label - 4] = label
    return voxels


def write_set(folder, names):
    """A dim frame of 8 nuclei and a bright one of 16. One method merges two of the latter."""
    for name, count, brightness in zip(names, (8, 16), (4, 100), strict=True):
        true = blocks(count)
        write_labels(folder / "truth" / f"{name}_masks.tif", Labels.from_array(true), None)
        write_labels(folder / "good" / f"{name}.label.tif", Labels.from_array(true * 2), None)
        write_labels(folder / "poor" / f"{name}.tif", Labels.from_array(np.where(true == 10, 9, true)), None)
        image = np.random.default_rng(0).normal(100 + brightness * (true > 0), 3)
        write_tiff(folder / "images" / f"{name}.tif", image.astype(np.uint16))


@pytest.mark.parametrize("names", [("t1", "t2"), ("F22_001", "Blast_074")])
def test_methods_side_by_side(tmp_path, names):
    write_set(tmp_path, names)
    methods = [tmp_path / "good", tmp_path / "poor"]
    tables = morula.evaluate_results(methods, tmp_path / "truth", iou=0.55, images=tmp_path / "images").tables
    scores = tables["label_scores"].query("iou == 0.55").set_index(["method", "group"])["f1"]
    assert set(scores["good"]) == {1}
    assert scores["poor"].to_dict() == {
        "all": 44 / 47,
        "up to 11 nuclei": 1,
        "12 to 23": 28 / 31,
        "dim (under 3)": 1,
        "bright (over 10)": 28 / 31,
    }
    errors = tables["label_errors"][["method", "kind", "true_labels", "predicted_labels", "x_voxel"]]
    assert errors.to_numpy().tolist() == [["poor", "merge", "9 and 10", 9, 66]]


def test_the_command_prints_and_writes(tmp_path):
    write_set(tmp_path, ("t1", "t2"))
    run = command("evaluate", "good", "_$mine$=poor", "--truth", "truth", "-o", "out", cwd=tmp_path)
    assert "_$mine$  0.979" in run.stdout
    assert "_$mine$" in (tmp_path / "out/label_scores.svg").read_text()
    assert pd.read_csv(tmp_path / "out/label_frames.csv")["merge"].tolist() == [0, 0, 0, 1]


def test_labels_of_another_shape_name_both_files(tmp_path):
    write_tiff(tmp_path / "a.tif", blocks(2))
    write_tiff(tmp_path / "b.tif", blocks(2)[:3])
    with pytest.raises(MorulaError, match=r"a\.tif and .*b\.tif.*shape"):
        morula.evaluate_results(tmp_path / "a.tif", tmp_path / "b.tif")


def test_a_truth_that_counts_frames_differently(tmp_path):
    truth = lineage_of(DIVIDING)
    write_trackmate(tmp_path / "truth.xml", truth)
    write_table(
        tmp_path / "ours.csv", truth.nuclei.assign(t=truth.nuclei["t"] + 5, parent_t=truth.nuclei["parent_t"] + 5)
    )
    with pytest.raises(MorulaError, match="`truth_offset="):
        morula.evaluate_results(tmp_path / "ours.csv", tmp_path / "truth.xml", truth_offset=0)
    for given in 5, None:
        found = morula.evaluate_results(tmp_path / "ours.csv", tmp_path / "truth.xml", truth_offset=given)
        scores = found.tables["lineage_scores"]
        assert scores.loc[0, ["link_f1", "division_f1", "complete_share", "truth_offset"]].tolist() == [1, 1, 1, 5]
    assert "frame t + 5" in found.notes[0]


@pytest.mark.parametrize("first", [0, 1, 2, 30])
def test_labels_that_count_frames_differently(tmp_path, first):
    for t in range(3):
        moving = np.roll(blocks(4), t, axis=2)
        write_tiff(tmp_path / f"truth/t{t + 1}.tif", moving)
        write_tiff(tmp_path / f"ours/t{t + first}.tif", moving)
    found = morula.evaluate_results(tmp_path / "ours", tmp_path / "truth")
    assert found.tables["label_frames"][["frame", "mean_iou"]].to_numpy().tolist() == [[first + t, 1] for t in range(3)]
    assert len(found.notes) == (first != 1)


def test_a_truth_gets_positions_from_its_own_labels(tmp_path):
    truth = lineage_of(DIVIDING)
    write_json(tmp_path / "truth.json", truth)
    for t in range(3):
        write_tiff(tmp_path / f"labels/t{t}.tif", blocks(4), (1, 1, 1))
    ours = truth.nuclei.assign(label=9 - truth.nuclei["label"], parent_label=9 - truth.nuclei["parent_label"])
    ours[POSITION] = [[1.5, 7.5, 8 * label - 6] for label in truth.nuclei["label"]]
    write_table(tmp_path / "ours.csv", ours)
    sides = tmp_path / "ours.csv", tmp_path / "truth.json"
    assert "only 0%" in morula.evaluate_results(*sides).notes[-1]
    placed = morula.evaluate_results(*sides, truth_labels=tmp_path / "labels")
    assert placed.tables["lineage_scores"].loc[0, ["matched_by", "link_f1"]].tolist() == ["position", 1]


def test_labels_against_a_lineage_are_refused(tmp_path):
    write_json(tmp_path / "truth.json", lineage_of(DIVIDING))
    write_tiff(tmp_path / "a.tif", blocks(2))
    with pytest.raises(MorulaError, match="has no lineage"):
        morula.evaluate_results(tmp_path / "a.tif", tmp_path / "truth.json")


def test_a_real_truth_from_mamut(data, tmp_path):
    morula.track_nuclei(data / "organoid/labels", tmp_path, voxel_size=(2, 0.26, 0.26))
    scores = morula.evaluate_results(tmp_path, data / "organoid/mamut_deconv.xml").tables["lineage_scores"].iloc[0]
    assert scores["truth_offset"] == 1 and scores["divisions_right"] >= 4
