import pandas as pd
import pytest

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
    with writing(tmp_path / "out") as results, pytest.raises(MorulaError, match="--method global"):
        resume_tracker(results, detections(results))
