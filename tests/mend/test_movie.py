"""Mending on drawn balls, in which each fault is put by hand."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from morula.images import Labels
from morula.lineage import Lineage
from morula.measure.geometry import describe_nuclei
from morula.mend.draft import MovieDraft, marks_of, repaired
from morula.mend.expected import TrackedCells
from morula.mend.haze import find_haze
from morula.mend.movie import mend
from morula.track import track
from morula.track.nodes import SPARE
from tests.correct.flawed import iou

SIZE, SHAPE, FRAMES = (1.0, 1.0, 1.0), (36, 60, 90), 12
CENTRES = [
    (10, 12, 12),
    (12, 14, 21),
    (25, 12, 38),
    (24, 30, 11),
    (11, 33, 30),
    (22, 47, 24),
    (12, 46, 44),
    (18, 30, 58),
]
LAST = len(CENTRES)
"""This one lies in a glow where there is one."""
PLACES = np.moveaxis(np.indices(SHAPE), 0, -1)


def drawn(t):
    labels, rng = np.zeros(SHAPE, np.uint16), np.random.default_rng(t)
    for label, centre in enumerate(CENTRES, 1):
        labels[np.linalg.norm(PLACES - centre - rng.normal(0, 0.2, 3), axis=-1) < 4.5] = label
    return labels


def mended(spoil, glow=0, spares=lambda t, truth: np.zeros_like(truth), fixed=()):
    """By frame, the truth, the mended labels and their marks."""
    truth = [drawn(t) for t in range(FRAMES)]
    light = [100 + 60 * (each > 0) + glow * ((PLACES[..., 2] > 50) & (abs(PLACES[..., 1] - 30) < 11)) for each in truth]
    images = [np.random.default_rng(t).poisson(each) for t, each in enumerate(light)]
    labels = [Labels.from_array(spoil(t, each.copy())) for t, each in enumerate(truth)]
    others = [Labels.from_array(spares(t, each)) for t, each in enumerate(truth)]

    def table(frames):
        described = (describe_nuclei(each, SIZE, images[t][each.region]).assign(t=t) for t, each in enumerate(frames))
        return pd.concat(described, ignore_index=True)

    @contextmanager
    def read(t):
        yield labels[t], images[t].__getitem__

    draft = MovieDraft(list(range(FRAMES)), fixed, SIZE, read)
    mend(draft, table(labels), table(others).assign(**{SPARE: 0.5}), others.__getitem__)
    after = [repaired(labels[t], draft.repairs[t]).read() for t in range(FRAMES)]
    return truth, after, {t: sorted(marks_of(each).values()) for t, each in draft.repairs.items() if each}


def without(label, frames):
    return lambda t, labels: np.where((labels == label) & (t in frames), 0, labels)


def is_whole(truth, after):
    return all(
        len(np.unique(ours)) == LAST + 1 and iou(ours == ours[centre], true == label) > 0.75
        for true, ours in zip(truth, after, strict=True)
        for label, centre in enumerate(CENTRES, 1)
    )


@pytest.mark.parametrize("frames", [(5,), (4, 5, 6), (0, 1), (9, 10, 11)], ids=["gap", "long gap", "start", "end"])
def test_a_missed_nucleus_is_found(frames):
    truth, after, marks = mended(without(3, frames))
    assert marks == {t: ["found"] for t in frames}
    assert is_whole(truth, after)


def test_a_spare_is_taken_where_a_track_needs_it_and_nowhere_else():
    def spares(t, truth):
        stray = np.linalg.norm(PLACES - (26, 50, 50), axis=-1) < 4.5
        return (stray + 2 * (truth == 3) * (t == 5)).astype(np.uint16)

    truth, after, marks = mended(without(3, [5]), spares=spares)
    assert marks == {5: ["candidate"]}
    assert is_whole(truth, after)


def test_pieces_are_joined_and_a_fused_pair_is_parted():
    def spoil(t, labels):
        labels[(labels == 5) & (PLACES[..., 2] > 31) & (t == 3)] = 20
        labels[(labels == 2) & (t == 8)] = 1
        return labels

    truth, after, marks = mended(spoil)
    assert marks == {3: ["joined"], 8: ["parted", "parted"]}
    assert is_whole(truth, after)


def test_a_fixed_frame_is_left_alone():
    assert mended(without(3, [4, 5]), fixed={4})[2] == {5: ["found"]}


@pytest.mark.parametrize(("glow", "missed", "how"), [(400, 6, "removed"), (400, 1, "found"), (0, 6, "found")])
def test_only_what_is_both_faint_and_fitful_is_haze(glow, missed, how):
    gaps = [3, 4, 7, 8, 10, 11][:missed]
    marks = mended(without(LAST, gaps), glow)[2]
    assert marks == {t: [how] for t in range(FRAMES) if (t in gaps) == (how == "found")}


def test_blank_frames_make_no_cell_fitful():
    marks = mended(lambda t, labels: labels * (t < 8), glow=400)[2]
    assert not any("removed" in each for each in marks.values())


def test_the_faint_nuclei_of_an_embryo_that_is_not_tracked_are_no_haze():
    labels = Labels.from_array(drawn(0))
    image = 500 + 60 * (labels.read() > 0) - 400 * (PLACES[..., 2] < 20)

    @contextmanager
    def read(t):
        yield labels, image.__getitem__

    nuclei = pd.DataFrame({"t": range(FRAMES), "label": LAST, "parent_t": None, "parent_label": None})
    draft, accepted = MovieDraft(list(range(FRAMES)), (), SIZE, read), np.ones(FRAMES, bool)
    assert find_haze(draft, Lineage(nuclei.assign(status="spurious")), accepted).all()
    assert not find_haze(draft, Lineage(nuclei.assign(status="other_embryo")), accepted).any()


@pytest.mark.parametrize("step", [1, 10])
def test_the_cell_that_a_frame_lacks_is_known_however_the_frames_are_numbered(step):
    frames = {t * step: Labels.from_array(without(3, [2])(t, drawn(t))) for t in range(5)}
    nuclei = pd.concat([describe_nuclei(each, SIZE).assign(t=t) for t, each in frames.items()], ignore_index=True)
    expected = TrackedCells(track(nuclei), nuclei).lacking_near(2 * step, np.array(CENTRES[2], float))
    assert expected.radius_um == pytest.approx(4.5, rel=0.05)
