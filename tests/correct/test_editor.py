"""Masks without a lineage."""

import itertools
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from morula import MorulaError
from morula.correct import LabelEditor
from morula.folders.corrections import CorrectionLog
from morula.images import Labels
from morula.images.tiff import TiffFrame, write_tiff
from morula.results.labels import LabelStore
from tests.correct.flawed import label_bytes

SHAPE, SIZE, FRAMES = (8, 24, 28), (2.0, 1.0, 1.0), [3, 5]


def write_masks(folder):
    """Written as another program would, so that no file of Morula's can equal them by chance."""
    voxels = np.zeros(SHAPE, np.uint16)
    voxels[1:4, 2:9, 2:12], voxels[2:6, 9:14, 3:9], voxels[5, 1:5, 20:], voxels[7, 2:4, 21:25] = 1, 2, 3, 3
    image = 100 + 50 * (voxels > 0).astype(np.uint16)
    image[2:6, 14:21, 16:24] = 150
    write_tiff(folder / "image.tif", image)
    for kind, t in itertools.product(("labels", "uncorrected"), FRAMES):
        (folder / kind).mkdir(exist_ok=True)
        tifffile.imwrite(folder / kind / f"t{t:05d}.tif", voxels, metadata={"axes": "ZYX"}, compression="zlib")
    return folder


def editor_of(folder):
    images = dict.fromkeys(FRAMES, TiffFrame(folder / "image.tif"))
    return LabelEditor(LabelStore(folder), CorrectionLog(folder / "corrections.jsonl"), FRAMES, SIZE, images)


@pytest.fixture
def editor(tmp_path):
    editor = editor_of(write_masks(tmp_path))
    yield editor
    editor.close()


t, label, z = st.sampled_from(FRAMES), st.integers(1, 4), st.integers(0, 7)
path = st.lists(st.tuples(st.floats(-5, 30), st.floats(-5, 30)), min_size=1, max_size=5)
EDITS = st.one_of(
    st.tuples(st.sampled_from(["delete", "split", "interpolate"]), t, label),
    st.tuples(st.just("merge"), t, label, label),
    st.tuples(st.just("add"), t, st.just((4, 17, 20))),
    st.tuples(st.sampled_from(["paint", "erase"]), t, z, path, st.floats(0.5, 6), label),
    st.tuples(st.just("outline"), t, z, path, label | st.none()),
    st.tuples(st.sampled_from(["undo", "redo", "reopen"])),
)


@given(st.lists(EDITS, min_size=3, max_size=10))
def test_undoing_any_edits_passes_through_each_earlier_state_to_the_original_bytes(edits):
    with tempfile.TemporaryDirectory() as name:
        folder = write_masks(Path(name))
        original, editor, log = label_bytes(folder), editor_of(folder), b""

        def voxels():
            return np.stack([editor.labels(t).read() for t in FRAMES])

        states = [voxels()]
        for action, *arguments in edits:
            before, done = voxels(), len(editor.log.history().done)
            if action == "reopen":
                editor.close()
                editor = editor_of(folder)
                continue
            with suppress(MorulaError):
                made = getattr(editor, action)(*arguments)
                if action not in ("undo", "redo"):
                    states[done + 1 :] = [voxels()]
                    named = {0, made, *arguments[1:3]} if action == "merge" else {0, made, arguments[-1]}
                    changed = before != voxels()
                    assert {*before[changed], *voxels()[changed]} <= named
                assert editor.log.path.read_bytes().startswith(log)
                log = editor.log.path.read_bytes()
            assert np.array_equal(voxels(), states[len(editor.log.history().done)])
        editor.close()
        editor = editor_of(folder)
        while done := len(editor.log.history().done):
            editor.undo()
            assert np.array_equal(voxels(), states[done - 1])
        assert label_bytes(folder) == original
        assert not editor.log.frames()


def test_a_deleted_label_is_not_given_again(editor):
    editor.delete(3, 3)
    assert editor.add(3, (4, 17, 20)) == 4


def test_labels_above_16_bits_and_back(editor):
    editor.paint(3, 0, [(20, 20)], 1, 65_535)
    assert editor.paint(3, 0, [(2, 2)], 1) == 65_536
    assert editor.labels(3).read()[0, 2, 2] == 65_536
    editor.undo()
    assert editor.labels(3).voxels.dtype == np.uint16


def test_a_frame_can_be_emptied_and_drawn_in(editor):
    for label in (1, 2, 3):
        editor.delete(3, label)
    assert not editor.labels(3).voxels.size
    new = editor.outline(3, 2, [(4.5, 4.5), (4.5, 9.5), (9.5, 9.5), (9.5, 4.5)])
    assert editor.box(3, new) == (slice(2, 3), slice(5, 10), slice(5, 10))


def test_undo_refuses_to_overwrite_what_another_program_drew(editor):
    editor.delete(3, 1)
    voxels = editor.labels(3).read()
    voxels[2, 4, 4] = 9
    editor.store.write_corrected(3, Labels.from_array(voxels), SIZE)
    with pytest.raises(MorulaError, match="changed in another program"):
        editor.undo()
    assert np.array_equal(editor.labels(3).read(), voxels)
    assert len(editor.log.history().lines) == 1


def test_redo_refuses_a_frame_that_was_segmented_again(editor):
    editor.delete(3, 1)
    editor.undo()
    editor.store.uncorrected_path(3).write_bytes(b"other labels")
    with pytest.raises(MorulaError, match="segmented again"):
        editor.redo()


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("delete", (4, 1), "no frame 4"),
        ("delete", (3, 0), "no nucleus 0"),
        ("merge", (3, 9, 1), "no nucleus 9"),
        ("merge", (3, 1, 1), "with itself"),
        ("add", (3, (2, 4, 4)), "there already"),
        ("add", (3, (2, -4, 4)), "outside"),
        ("paint", (3, 8, [(1, 1)], 1), "no slice"),
        ("paint", (3, 2, [], 1), "list of"),
        ("paint", (3, 2, [(5, 5)], 1), "changes nothing"),
        ("paint", (3, 2, [(5, 5)], 1, -1), "label"),
        ("redo", (), "nothing to redo"),
    ],
)
def test_nonsense_is_refused_and_leaves_no_line(editor, action, arguments, message):
    with pytest.raises(MorulaError, match=message):
        getattr(editor, action)(*arguments)
    assert not editor.log.path.exists()
