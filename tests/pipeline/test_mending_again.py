"""Mending in folders that are corrected, grow, or have two embryos. Drawn balls stand in for the network."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import morula
from morula.images import Labels
from morula.images.tiff import write_tiff
from morula.lineage.formats import read_lineage
from morula.lineage.mending import is_guessed
from morula.pipeline.embryo_choice import ANCHOR
from morula.pipeline.fates import read_fates
from morula.pipeline.segment_jobs import describe_frame
from morula.results import writing
from morula.segment import find_models
from morula.train.frames import corrected_frames
from morula.train.warping import load_source
from tests.correct.flawed import label_bytes
from tests.lineages import link_set
from tests.mend.test_movie import LAST, SHAPE, SIZE, drawn
from tests.movies import skip_report

BESIDE = 150
"""The first x of the second embryo's field."""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run so many frames. The network misses the `missed` nuclei, and the image lacks the `dark` ones too."""
    skip_report(monkeypatch)
    found = {}

    def segment(frame, voxel_size, *_):
        return describe_frame(frame, voxel_size, Labels.from_array(found[frame.path.name]), {}, None)

    def run(frames, missed=(), dark=(), two=False, **options):
        for t in range(len(found), frames):
            labels = drawn(t)
            if two:
                between = np.zeros((*SHAPE[:2], BESIDE - SHAPE[2]), np.uint16)
                other = np.where(labels, labels + LAST, 0)[:, :: -1 if t % 2 else 1]
                labels = np.concatenate([labels, between, other], axis=2)
            labels[np.isin(labels, [label for frame, label in dark if frame == t])] = 0
            image = np.random.default_rng(t).poisson(100 + 60 * (labels > 0)).astype(np.uint16)
            write_tiff(tmp_path / "images" / f"f{t}.tif", image, SIZE)
            found[f"f{t}.tif"] = labels * ~np.isin(labels, [label for frame, label in missed if frame == t])
        morula.run(tmp_path / "images", tmp_path / "out", interval=15, **options)
        return morula.open_results(tmp_path / "out")

    monkeypatch.setattr("morula.pipeline.segment.segment_frame", segment)
    return run


def tracked_side(results):
    lineage = results.lineage()
    (is_right,) = set(lineage.nuclei["x_um"][lineage.is_cell] > BESIDE)
    return "right" if is_right else "left"


def test_the_embryo_that_is_mended_is_the_one_that_is_tracked(run):
    results = run(6, missed=[(2, 3), (4, 5), (2, LAST + 3)], two=True, embryo=2)
    assert tracked_side(results) == "left"
    assert results.nuclei()["mended"].count() == 2


def test_a_folder_without_an_anchor_keeps_its_embryo_when_it_grows(run):
    results = run(4, missed=[(2, LAST + 3)], two=True, mend=False)
    assert tracked_side(results) == "left"
    with writing(results.path) as older:
        del older.step("track").settings[ANCHOR]
        older.save()
    assert tracked_side(run(6, missed=[(4, 3), (4, 5)], two=True)) == "left"


@pytest.mark.parametrize("decision", ["link", "unlink"])
def test_a_decision_across_a_gap_still_holds_after_mending(run, decision):
    results = run(6, missed=[(2, 3)], mend=False)
    with morula.correcting(results.path) as session:
        if decision == "link":
            session.link((1, 3), (3, 3))
        else:
            session.unlink((3, 3))
    lineage = run(6, mend=True).lineage()
    track = lineage.nuclei.set_index(["t", "label"])["track"]
    assert (track[1, 3] == track[3, 3]) == (decision == "link")
    assert lineage.is_cell.all()


def test_a_frame_that_is_saved_from_another_program_during_mending_is_kept(run):
    results, saved = run(6, missed=[(2, 3)], mend=False), {}

    def progress(task, *_):
        if task == "Following lost cells" and not saved:
            results.labels.write_corrected(2, Labels.from_array(drawn(2)), SIZE)
            saved.update(label_bytes(results.path))

    run(6, mend=True, progress=progress)
    assert label_bytes(results.path) == saved


@pytest.mark.parametrize(("lacking", "notes"), [("missed", 0), ("dark", 1)])
def test_the_note_on_empty_frames_is_of_the_mended_labels(run, lacking, notes):
    faults = {"missed": [(4, 3)], "dark": []}
    faults[lacking] += [(2, label) for label in range(1, LAST + 1)]
    for _ in range(2):
        assert sum("No nuclei" in note for note in run(6, **faults).step("segment").notes) == notes


def test_a_guessed_nucleus_is_not_learnt_until_a_person_outlines_it(run):
    results = run(6, dark=[(2, 3)])
    (label,) = results.nuclei().query("mended == 'guessed'")["label"]

    def learnt():
        (frame,) = corrected_frames(results.path, {2})
        source = load_source(frame, find_models(["bundled"])[0].input, (16, 32, 32), 1)
        return len(source.labels.centres()[0]), bool(source.unknown.voxels.any())

    assert learnt() == (LAST - 1, True)
    with morula.correcting(results.path) as session:
        session.erase(2, 25, [(12, 38)], 2, label)
    assert learnt() == (LAST, False)


def test_a_guessed_nucleus_is_still_known_in_a_geff_export(run, tmp_path):
    morula.export_results(run(6, dark=[(2, 3)]).path, tmp_path / "tree.geff", format="geff")
    assert is_guessed(read_lineage(tmp_path / "tree.geff").nuclei).sum() == 1


def test_a_guessed_size_is_marked_for_trackmate_and_mastodon(run, tmp_path):
    results = run(6, dark=[(2, 3)])
    guessed = is_guessed(results.nuclei()).tolist()
    xml, csv = (morula.export_results(results.path, tmp_path, format=each).path for each in ("trackmate", "mastodon"))
    assert sum(guessed) == 1
    assert [spot.get("MORULA_IS_GUESSED") == "1" for spot in ElementTree.parse(xml).iter("Spot")] == guessed
    assert (pd.read_csv(csv)["Size"] == "guessed").tolist() == guessed
    assert link_set(read_lineage(csv)) == link_set(results.lineage())


def test_a_nucleus_with_a_fate_outlasts_mending_being_taken_back(run):
    results = run(6, missed=[(2, 3), (4, 5)])
    (label,) = results.nuclei().query("t == 2 and mended == 'found'")["label"]
    (results.path / "fates.csv").write_text(f"t,label,fate\n2,{label},ICM\n")
    results = run(6, mend=False)
    assert results.nuclei().dropna(subset="mended")["t"].tolist() == [2]
    assert read_fates(results.path, results.lineage())[0].overrides == {(2, label): "ICM"}


@pytest.mark.parametrize(("label", "mended"), [(1, [4]), (3, [2, 4])])
def test_a_fate_keeps_its_frame_from_being_mended_if_its_nucleus_is_there(run, label, mended):
    results = run(6, missed=[(2, 3), (4, 5)], mend=False)
    (results.path / "fates.csv").write_text(f"t,label,fate\n2,{label},TE\n")
    assert run(6, mend=True).nuclei().dropna(subset="mended")["t"].tolist() == mended
