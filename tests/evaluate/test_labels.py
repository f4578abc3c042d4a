import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from morula.evaluate.groups import STAGES, contrast, group_of
from morula.evaluate.labels import LabelScore, score_labels
from morula.evaluate.mistakes import find_mistakes
from morula.images import Labels
from morula.images.overlap import Overlap
from tests.images.volumes import label_arrays

SMALL = label_arrays((2, 3, 8))


def row(text):
    return Labels.from_array(np.array([[[int(digit) for digit in text.replace(".", "0")]]], np.uint16))


@settings(max_examples=100)
@given(SMALL, SMALL, st.sampled_from([0.01, 0.1, 0.3, 0.5, 1]))
def test_the_score_equals_a_dense_assignment(predicted, truth, cut_off):
    ours, true = ([voxels == label for label in np.unique(voxels) if label] for voxels in (predicted, truth))
    iou = np.array([[(a & b).sum() / (a | b).sum() for b in true] for a in ours]).reshape(len(ours), len(true))
    chosen = iou[linear_sum_assignment((iou >= cut_off) * (100 + iou), maximize=True)]
    right = chosen[chosen >= cut_off]
    score = score_labels(Labels.from_array(predicted), Labels.from_array(truth), cut_off)
    assert score == LabelScore(len(right), len(ours), len(true), pytest.approx(right.sum(), abs=1e-5))


def test_f1_and_panoptic_quality_pool():
    score = sum([score_labels(row("111..2"), row("3333..")), score_labels(row("1"), row("2"))], LabelScore())
    assert (score.f1, score.panoptic_quality) == (4 / 5, 1.75 / 2.5)


def test_each_kind_of_mistake():
    overlap = Overlap.between(row("111111.2233.....44.5.....66"), row("111222.3333.44.....55555.66"))
    assert find_mistakes(overlap, 0.6).to_numpy().tolist() == [
        ["merge", [1, 2], [1], 0.5],
        ["split", [3], [2, 3], 0.5],
        ["poor_outline", [5], [5], 0.2],
        ["miss", [4], [], 0],
        ["extra", [], [4], 0],
    ]


def test_contrast_is_in_units_of_the_noise():
    voxels = np.zeros((10, 80, 80), np.uint16)
    voxels[:5, :30, :30], voxels[5:, 50:, 50:] = 1, 2
    image = np.random.default_rng(0).normal(100 + 20 * (voxels > 0), 4)
    assert contrast(image, Labels.from_array(voxels)) == pytest.approx(5, rel=0.05)


def test_stages():
    assert [group_of(count, STAGES) for count in (0, 16, 96)] == ["up to 11 nuclei", "12 to 23", "96 or more"]
