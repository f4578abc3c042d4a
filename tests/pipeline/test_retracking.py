import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morula
from morula.errors import MorulaError
from morula.lineage import Pin
from morula.pipeline.detections import detections
from morula.pipeline.track import resume_tracker
from morula.results import open_results, writing
from tests import embryos


@pytest.fixture
def table(tmp_path):
    nuclei = embryos.split(embryos.steady(cells=8, frames=4, jitter=4), [2], 1)
    nuclei[embryos.DETECTIONS].to_csv(tmp_path / "nuclei.csv", index=False)
    return tmp_path / "nuclei.csv"


def test_a_tracker_resumes_from_the_files(table, tmp_path):
    morula.track_nuclei(table, tmp_path / "out")
    with writing(tmp_path / "out") as results:
        tracker = resume_tracker(results, nuclei := detections(results))
        same = tracker.update(nuclei)
        pd.testing.assert_series_equal(same.lineage.nuclei.status, results.lineage().nuclei.status)
        assert same.review.reason.tolist() == results.review().reason.tolist()
        assert embryos.links(tracker.update(nuclei, [Pin("link", ((0, 1), (1, 2)))]).lineage.nuclei)[1, 2] == (0, 1)


def test_the_paper_s_baseline_cannot_be_corrected(tmp_path):
    embryos.steady(cells=8, frames=3, jitter=0.2)[embryos.DETECTIONS].to_csv(tmp_path / "nuclei.csv", index=False)
    morula.track_nuclei(tmp_path / "nuclei.csv", tmp_path / "out", method="paper")
    assert open_results(tmp_path / "out").lineage().nuclei.parent_t.notna().sum() == 16
    with writing(tmp_path / "out") as results, pytest.raises(MorulaError, match="`method='global'`"):
        resume_tracker(results, detections(results))


def retrack(folder, nuclei, **options):
    nuclei[embryos.DETECTIONS].to_csv(folder / "table.csv", index=False)
    summary = morula.track_nuclei(folder / "table.csv", folder / "out", **options)
    return open_results(summary.folder).lineage().nuclei, summary.notes


@pytest.mark.parametrize("older", [False, True])
def test_added_frames_leave_a_folder_with_its_embryo(tmp_path, older):
    left, right = embryos.steady(9, 14), embryos.steady(14, 14, seed=1)
    right = right[(right.t > 3) | (right.label <= 7)].assign(x_um=right.x_um + 150, label=right.label + 100).dropna()
    both = pd.concat([left, right])
    retrack(tmp_path, both[both.t < 4])
    if older:
        with writing(tmp_path / "out") as results:
            del results.step("track").settings["anchor"]
            results.save()
    for embryo, is_left in (None, True), (1, True), (2, False), (None, False), (1, True):
        found, _ = retrack(tmp_path, both, embryo=embryo)
        assert ((found.label < 100) == is_left).tolist() == (found.status != "other_embryo").tolist()


@settings(max_examples=4)
@given(st.integers(0, 99))
def test_pins_follow_their_nuclei_through_new_labels(tmp_path_factory, seed):
    folder, nuclei, rng = tmp_path_factory.mktemp("pins"), embryos.steady(frames=6), np.random.default_rng(seed)

    def renumbered():
        return nuclei.assign(label=nuclei.groupby("t").label.transform(rng.permutation))

    def spurious(found):
        return found.loc[found.status == "spurious", "volume_um3"].round().tolist()

    retrack(folder, nuclei)
    with morula.correcting(folder / "out") as session:
        session.link((1, 1), (2, 1))
        session.spurious((4, 7))
    marked = nuclei.volume_um3[embryos.at(nuclei, 4, 7)].round().tolist()
    for _ in range(2):
        found, _ = retrack(folder, renumbered())
        assert spurious(found) == marked and found.track.nunique() == 13

    found, notes = retrack(folder, renumbered()[~embryos.at(nuclei, 4, 7)])
    assert not spurious(found) and "no longer has" in notes[-1]
    assert spurious(retrack(folder, nuclei.assign(x_um=nuclei.x_um + 500, z_um=2 * nuclei.z_um))[0]) == marked
    retrack(folder, renumbered())
    with morula.correcting(folder / "out") as session:
        session.undo()
        assert session.lineage.nuclei.track.nunique() == 12
