import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.analyse.specimen import cut_frames
from morula.images import Labels
from morula.measure.field_edges import field_corners
from morula.measure.geometry import describe_nuclei
from morula.verdict.findings import Finding, verdict_of
from morula.verdict.shapes import FACES, judge_field, judge_shapes
from tests.segment.balls import VOXEL_SIZE, balls

SHAPE = (20, 40, 40)


def nucleus(centre, voxel_size=VOXEL_SIZE):
    labels = Labels.from_array((balls(SHAPE, [centre]) > 0.5).astype(np.uint16))
    return describe_nuclei(labels, voxel_size).assign(t=0)


@pytest.mark.parametrize(("axis", "side"), list(np.ndindex(3, 2)))
def test_each_face_that_cuts_a_nucleus_is_named(axis, side):
    centre = [10, 20, 20]
    assert not list(judge_field(nucleus(centre), VOXEL_SIZE, SHAPE))
    centre[axis] = side * (SHAPE[axis] - 1)
    (finding,) = judge_field(nucleus(centre), VOXEL_SIZE, SHAPE)
    assert [face for pair in FACES for face in pair if face in finding.text] == [FACES[axis][side]]


def test_one_frame_in_many_with_a_cut_nucleus_is_let_pass():
    frames = [nucleus((10, 20, 0 if t == 0 else 20)).assign(t=t) for t in range(20)]
    assert not list(judge_field(pd.concat(frames, ignore_index=True), VOXEL_SIZE, SHAPE))


@pytest.mark.parametrize(("factor", "causes"), [(0.5, ["voxel size"]), (1, []), (2, ["voxel size"])])
def test_labels_alone_show_a_wrong_pixel_size(factor, causes):
    voxel_size = (2.0, 0.832 * factor, 0.832 * factor)
    assert [each.cause for each in judge_shapes(nucleus((10, 20, 20), voxel_size), voxel_size, np.nan)] == causes


@given(
    st.lists(
        st.builds(
            Finding, st.sampled_from(["check", "failed"]), st.sampled_from(["field", "voxel size"]), st.just("Seen.")
        )
    )
)
def test_the_worst_finding_decides_and_a_doubted_voxel_size_is_always_named(findings):
    verdict, states = verdict_of(findings, "Fine."), {finding.state for finding in findings}
    assert verdict.state == ("failed" if "failed" in states else "check" if states else "good")
    assert verdict.line.startswith(f"Verdict: {verdict.state}. ")
    assert ("voxel size" in verdict.causes) == any(finding.cause == "voxel size" for finding in findings)


@pytest.mark.parametrize(("slices_in", "is_cut"), [(0, True), (1, True), (4, False), (6, False)])
def test_the_verdict_and_the_analysis_agree_on_a_face_that_cuts_nuclei(slices_in, is_cut):
    layer = pd.concat(nucleus((slices_in, y, x)) for y in (12, 28) for x in (12, 28))
    assert bool(list(judge_field(layer.reset_index(), VOXEL_SIZE, SHAPE))) == is_cut
    assert cut_frames(layer, field_corners(SHAPE, VOXEL_SIZE)) == [0] * is_cut
