"""Can nuclei have these sizes and shapes, and does the field hold them?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from morula.images import Shape, VoxelSize
from morula.measure.field_edges import CUT_RADII, face_gaps, field_corners
from morula.segment.size import typical_width
from morula.verdict.findings import Finding
from morula.words import listed, sides

BALL_WIDTH = 2 * np.sqrt(5)
"""A ball's diameter, in standard deviations of its voxels along an axis."""
DEPTH_OVER_WIDTH = (0.75, 1.6)
"""The median nucleus's likely range. Real ones have from 0.85 on a light sheet to 1.45 on a spinning disk."""
DEEPEST_LABELS = 1.85
"""The upper bound for labels without images: people may draw them longer along z than the light is."""
WIDTHS_UM = (1.5, 30.0)
"""The likely widths of nuclei: from a late worm's nuclei to a zygote's pronuclei, with room to spare."""
MANY_NUCLEI, WIDEST_OF_MANY_UM = 6, 21.0
"""From the 8-cell stage on, a mouse's nuclei are at most 17 um wide."""
WHOLE_EMBRYO_UM = 55.0
"""Labels that are wider than this are whole embryos, and no nuclei."""
CUT_FRAMES = 0.1
"""The share of frames with a cut nucleus, from which on the field is too small."""
FACES = (("first plane", "last plane"), ("top edge", "bottom edge"), ("left edge", "right edge"))


def judge_shapes(nuclei: pd.DataFrame, voxel_size: VoxelSize, elongation: float) -> Iterator[Finding]:
    """`nuclei` are `describe_nuclei` of each frame, with a column `t`. Their `elongation` in the images may be NaN."""
    if nuclei.empty:
        return
    across = np.sqrt((nuclei["yy_um2"] + nuclei["xx_um2"]) / 2)
    frames = (BALL_WIDTH * across).groupby(nuclei["t"]).agg([lambda each: typical_width(each.to_numpy()), "size"])
    widths, counts = frames.iloc[:, 0], frames["size"]
    width, depth = float(widths.median()), float((np.sqrt(nuclei["zz_um2"]) / across).median())
    depth, deepest = (depth, DEEPEST_LABELS) if np.isnan(elongation) else (elongation, DEPTH_OVER_WIDTH[1])
    remedy = f"Check the voxel size, {sides(voxel_size)} um along z, y and x: was the camera binned?"
    if width > WHOLE_EMBRYO_UM:
        found = f"The labels are {width:.0f} um wide, as an embryo is."
        yield Finding("failed", "channel", f"{found} Check that the channel shows nuclei, and the voxel size.")
    too_wide = (widths > np.where(counts < MANY_NUCLEI, WIDTHS_UM[1], WIDEST_OF_MANY_UM)).mean() >= 0.5
    if too_wide or width < WIDTHS_UM[0]:
        how = "large" if too_wide else "small"
        yield Finding("check", "voxel size", f"The nuclei are {width:.1f} um wide, which is very {how}. {remedy}")
    elif not DEPTH_OVER_WIDTH[0] <= depth <= deepest:
        yield Finding("check", "voxel size", f"The nuclei are {depth:.1f} times as deep as they are wide. {remedy}")


def judge_field(nuclei: pd.DataFrame, voxel_size: VoxelSize, shape: Shape) -> Iterator[Finding]:
    """Find whether the field is too small. `nuclei` are as in `judge_shapes`."""
    cut = pd.DataFrame(face_gaps(nuclei, field_corners(shape, voxel_size)) < CUT_RADII, nuclei.index)
    by_frame = pd.DataFrame({face: cut[3 * side + axis] for axis in range(3) for side, face in enumerate(FACES[axis])})
    by_frame = by_frame.groupby(nuclei["t"]).any()
    if (share := by_frame.any(axis=1).mean()) >= CUT_FRAMES:
        faces_cut = [face for face in by_frame if by_frame[face].mean() >= share / cut.shape[1]]
        yield Finding(
            "check",
            "field",
            f"Nuclei are cut by the edge of the field, at the {listed(list(map(str, faces_cut)), cut.shape[1])}, in "
            f"{share:.0%} of the frames. Cells beyond it are missed, so counts and fates may be wrong: image a larger "
            "field or a deeper stack.",
        )
