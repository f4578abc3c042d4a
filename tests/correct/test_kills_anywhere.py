"""A kill before any change to the folder, during several edits: each is there whole or not at all."""

import numpy as np
import pytest
import tifffile

import morula
from morula import MorulaError
from morula.correct import correcting_masks
from morula.masks.folder import open_masks
from morula.stage.editor import labelling
from tests.correct.flawed import EXTRA_LABEL, label_bytes
from tests.faults.disks import full_disk
from tests.faults.kills import each_restored, kill_moments
from tests.masks.cases import EMBRYOS, NUMBERS, compute, rings, write_crops, write_frames


def test_nuclei(flawed):
    states = [label_bytes(flawed.results)]

    def correct():
        with morula.correcting(flawed.results) as session:
            for action, *arguments in [
                ("split", *map(float, flawed.fused)),
                ("merge", *flawed.halved, EXTRA_LABEL),
                ("undo",),
                ("death", tuple(map(float, flawed.mother))),
            ]:
                getattr(session, action)(*arguments)
                states.append(label_bytes(flawed.results))
            with pytest.raises(MorulaError, match="whole number"):
                session.delete(flawed.mother[0] + 0.5, 1)

    for name in each_restored(flawed.results, kill_moments(flawed.results, correct)[1], most=6):
        with morula.correcting(flawed.results) as session:
            assert label_bytes(flawed.results) == states[session.log.history().last_number], name
            while session.log.history().done:
                session.undo()
        assert label_bytes(flawed.results) == states[0], name


def planes(masks):
    return {number: masks.read(number).tobytes() for number in NUMBERS}


def test_masks_while_correcting_and_while_computing_again(tmp_path):
    compute(images := write_frames(tmp_path / "frames"), folder := tmp_path / "out")
    states = [([], planes(open_masks(folder)))]

    def correct():
        with correcting_masks(folder) as editor:
            for action, *arguments in ("paint", 2, "zona", [(1, 1)], 2), ("copy", 4, 2), ("revert", 2), ("undo",):
                getattr(editor, action)(*arguments)
                states.append((editor.masks.checked(), planes(editor.masks)))
        compute(images, folder, grow=1)

    for name in each_restored(folder, kill_moments(folder, correct)[1], most=100):
        masks = open_masks(folder)
        checked, expected = states[masks.log.history().last_number]
        assert masks.checked() == checked and all(planes(masks)[n] == expected[n] for n in checked), name
        compute(images, folder, grow=1)
        files = {int(path.stem): tifffile.imread(path).tobytes() for path in folder.glob("masks/*")}
        assert files == {n: expected[n] if n in checked else rings(1).tobytes() for n in NUMBERS}, name


def test_masks_on_a_full_disk(tmp_path):
    compute(write_frames(tmp_path / "frames"), folder := tmp_path / "out")
    with correcting_masks(folder) as editor:
        for after in (0, 1):
            with full_disk(folder, after), pytest.raises(MorulaError, match="free space"):
                editor.paint(2, "zona", [(1, 1)], 2)
            assert not editor.masks.checked()
        editor.confirm(4)
    assert open_masks(folder).checked() == [4]


def test_stages(tmp_path):
    crops, path, states = write_crops(tmp_path / "crops"), tmp_path / "out" / "labels.csv", [()]

    def label():
        with labelling(crops, path, None) as labels:
            for stages in [1, 1, 1], [1, 2, 2]:
                labels.write(EMBRYOS[0], np.array(stages))
                states.append(labels.intervals(EMBRYOS[0]))

    seen = []
    for _ in each_restored(path.parent, kill_moments(path.parent, label)[1], most=20):
        with labelling(crops, path, None) as labels:
            seen.append(states.index(labels.intervals(EMBRYOS[0])))
    assert seen == sorted(seen) and {0, 1} <= set(seen)
