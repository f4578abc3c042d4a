import numpy as np
import pytest

from morula.correct import frames
from morula.correct.frames import RecentFrames
from morula.errors import MorulaError
from morula.images import Labels
from morula.results.labels import LabelStore


class Replaced(LabelStore):
    """Another program saves the frame with the next label during each of the first reads."""

    def __init__(self, folder, saves):
        super().__init__(folder)
        self.saves = iter(range(2, 2 + saves))
        self.save(1)

    def save(self, label):
        self.write_corrected(0, Labels.from_array(np.full((2, 3, 4), label, np.uint16)), (1, 1, 1))

    def read(self, t):
        labels = super().read(t)
        if label := next(self.saves, None):
            self.save(label)
        return labels


def test_labels_that_are_replaced_while_they_are_read_are_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "REPLACING_S", 60)
    assert RecentFrames(Replaced(tmp_path, saves=2), {}, keep=2).labels(0).voxels.max() == 3


def test_labels_that_keep_changing_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "REPLACING_S", 0.05)
    with pytest.raises(MorulaError, match=r"t00000\.tif keeps changing"):
        RecentFrames(Replaced(tmp_path, saves=1000), {}, keep=2).labels(0)
