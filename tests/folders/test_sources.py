import numpy as np
import pytest

from morula.folders.digests import digest
from morula.folders.sources import SAMPLE_PX, Reading, Selection, open_source, record_movie
from morula.images.tiff import write_tiff


def write_labels(folder, z, x):
    """A frame with one nucleus near its corner, and nothing in its middle."""
    labels = np.zeros((9, 2 * SAMPLE_PX, 2 * SAMPLE_PX), np.uint16)
    labels[z, 5:15, x : x + 10] = 1
    folder.mkdir(exist_ok=True)
    write_tiff(folder / "t1.tif", labels, (2, 1, 1))
    return folder


@pytest.mark.parametrize("z", [0, 4, 8])
def test_another_embryo_is_not_taken_for_one_whose_middle_is_blank_too(tmp_path, z):
    source, _ = record_movie(write_labels(tmp_path / "in", z, 5), tmp_path / "out", Selection(), Reading(labels=True))
    assert open_source(source, tmp_path / "out") is not None
    write_labels(tmp_path / "in", z, 30)
    assert open_source(source, tmp_path / "out") is None


def test_an_input_that_version_1_knew_by_its_blank_middle_still_opens(tmp_path):
    source, _ = record_movie(write_labels(tmp_path / "in", 0, 5), tmp_path / "out", Selection(), Reading(labels=True))
    source.sample = digest(np.zeros((SAMPLE_PX, SAMPLE_PX), np.uint16).tobytes())
    assert open_source(source, tmp_path / "out") is not None
