from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.images import ArrayVolume, Labels
from morula.segment import find_model
from morula.train import warping
from morula.train.labelled import LabelledFrame


def source(shape):
    labels = np.zeros(shape, np.uint32)
    labels[1:5, 8:22, 10:30] = 70_000
    image = np.where(labels > 0, 900, 100).astype(np.uint16)
    frame = LabelledFrame(
        "f", lambda: nullcontext(ArrayVolume(image)), lambda: Labels.from_array(labels), (2, 0.832, 0.832)
    )
    return warping.load_source(frame, find_model("bundled-1").input, (8, 24, 24), frames=1)


@pytest.fixture(scope="module")
def sources():
    return [source((6, 30, 40)), source((30, 90, 70))]


@given(seed=st.integers(0, 2**32))
def test_image_and_labels_are_warped_together(sources, seed):
    with patch.object(warping, "_degraded", lambda image, rng: image):
        example = warping.warped_example(sources[seed % 2], (10, 36, 36), np.random.default_rng(seed))
    assert example.image.shape == example.labels.shape == (10, 36, 36)
    assert example.labels.max() <= 1
    # A plane halfway between a labelled and an empty one is half as bright, and may go either way.
    assert np.where(example.labels > 0, example.image < 0.25, example.image > 0.75).mean() < 0.002


def test_frames_past_the_memory_budget_are_cut_to_their_nuclei(monkeypatch):
    monkeypatch.setattr(warping, "KEPT_VOXELS", 1000)
    kept = source((30, 90, 70))
    assert kept.image.shape == (9, 34, 42)
    assert np.array_equal(kept.image > 0.5, kept.labels.read() > 0)
