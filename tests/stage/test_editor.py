"""Key frames, and the annotation file that holds them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula import MorulaError
from morula.stage import key_frames
from morula.stage.editor import labelling
from morula.stage.layout import stages_of
from tests.masks.cases import EMBRYOS, write_crops


def frames(text):
    return np.array([".abc".index(letter) - 1 for letter in text])


@pytest.mark.parametrize(
    ("before", "frame", "stage", "after"),
    [
        ("......", 1, "a", ".aaaaa"),
        ("aaaacc", 2, "b", "aabbcc"),
        ("aabbcc", 3, "b", "aaabcc"),
        ("aabbcc", 1, "b", "abbbcc"),
        ("aabbcc", 2, "c", "aacccc"),
        ("a..bb.", 2, "b", "a.bbb."),
        ("aa.bb.", 4, "c", "aa.bc."),
        ("aabb..", 5, "b", "aabbbb"),
    ],
)
def test_a_stage_begins(before, frame, stage, after):
    assert key_frames.begin(frames(before), frame, "abc".index(stage)).tolist() == frames(after).tolist()


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 3)), max_size=8))
def test_any_keys_leave_each_stage_in_one_piece(keys):
    stages = frames("." * 12)
    for frame, stage in keys:
        stages = key_frames.begin(stages, frame, stage)
        assert stages[frame] == stage
        labelled = [each for each, _, _ in key_frames.runs(stages) if each >= 0]
        assert len(labelled) == len(set(labelled))


def test_own_stages_are_remembered_and_a_second_writer_is_refused(tmp_path):
    with labelling(write_crops(tmp_path), None, "alive, dead") as labels:
        labels.write(EMBRYOS[0], frames("aabb"))
        with pytest.raises(MorulaError, match="in use"), labelling(tmp_path, None, None):
            pass
    assert stages_of(tmp_path).names == ("alive", "dead")
