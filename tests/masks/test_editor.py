"""Edits of class masks."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morula import MorulaError
from morula.correct import correcting_masks
from morula.masks.folder import open_masks
from tests.masks.cases import NUMBERS, compute, rings, write_frames

number, name = st.sampled_from(NUMBERS[:2]), st.sampled_from(["zona", "cytoplasm", "pronucleus"])
path = st.lists(st.tuples(st.floats(-5, 70), st.floats(-5, 90)), min_size=1, max_size=5)
EDITS = st.one_of(
    st.tuples(st.sampled_from(["paint", "erase"]), number, name, path, st.floats(0.5, 20)),
    st.tuples(st.sampled_from(["fill", "cut", "outline"]), number, name, path),
    st.tuples(st.sampled_from(["confirm", "revert"]), number),
    st.tuples(st.just("copy"), number, number),
    st.tuples(st.sampled_from(["undo", "redo"])),
)
SQUARE = [(19.5, 29.5), (19.5, 50.5), (40.5, 50.5), (40.5, 29.5)]


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return write_frames(tmp_path_factory.mktemp("frames"))


def state(folder):
    masks = open_masks(folder)
    return masks.checked(), [masks.read(number).tobytes() for number in NUMBERS]


@settings(max_examples=25)
@given(st.lists(EDITS, min_size=3, max_size=10))
def test_undoing_any_edits_passes_through_each_earlier_state_to_the_original_bytes(images, tmp_path_factory, edits):
    compute(images, folder := tmp_path_factory.mktemp("masks"))
    original, states = {path: path.read_bytes() for path in folder.glob("masks/*")}, [state(folder)]
    with correcting_masks(folder) as editor:
        for action, *arguments in edits:
            done = len(editor.masks.log.history().done)
            with suppress(MorulaError):
                getattr(editor, action)(*arguments)
                if action not in ("undo", "redo"):
                    states[done + 1 :] = [state(folder)]
            assert state(folder) == states[len(editor.masks.log.history().done)]
    with correcting_masks(folder) as editor:
        while done := len(editor.masks.log.history().done):
            editor.undo()
            assert state(folder) == states[done - 1]
    assert {path: path.read_bytes() for path in folder.glob("masks/*")} == original


def test_an_outer_class_spares_the_inner_ones_and_erasing_leaves_the_outer(images, tmp_path):
    compute(images, tmp_path)
    inside = np.zeros(rings().shape, bool)
    inside[20:41, 30:51] = True
    with correcting_masks(tmp_path) as editor:
        editor.paint(2, "cytoplasm", [(30, 0), (30, 79)], 0.5)
        assert np.array_equal(editor.masks.read(2)[30], np.maximum(rings()[30], 2))
        editor.cut(4, "pronucleus", SQUARE)
        assert np.array_equal(editor.masks.read(4), np.minimum(rings(), 2))
        editor.outline(6.0, "cytoplasm", SQUARE)
        assert np.array_equal(editor.masks.read(6), np.where(inside, rings(), rings() > 0))
        with pytest.raises(MorulaError, match="changes nothing"):
            editor.erase(8, "pronucleus", [(1, 1)], 3)
        with pytest.raises(MorulaError, match=r"no plane 2\.5"):
            editor.confirm(2.5)
        assert editor.masks.checked() == [2, 4, 6]
