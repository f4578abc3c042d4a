"""How deep nuclei look against their width. It is measured on the image, since a network rounds what it outlines."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.segment.detection import Detection

SAMPLE = 16
"""This many of the most probable nuclei are measured."""
REACH = (2.0, 1.2, 1.2)
"""A profile goes this many widths from the centre."""
CORE = 0.2
"""A profile is the mean over this many widths to each side."""


def elongation(found: Detection) -> float:
    """The median of the full width at half maximum along z, over that in the plane; NaN if none can be measured."""
    frame, ratios = found.frame, []
    for centre, width_um in zip(found.nuclei.centres[:SAMPLE].astype(int), found.widths_um, strict=False):
        width = width_um * frame.zoom / np.array(frame.voxel_size)
        first = np.maximum(centre - np.ceil(REACH * width), 0).astype(int)
        last = np.minimum(centre + np.ceil(REACH * width) + 1, frame.shape).astype(int)
        light, at = frame.scaled(tuple(map(slice, first.tolist(), last.tolist()))), centre - first
        core = [
            slice(max(mid - side, 0), mid + side + 1) for mid, side in zip(at, (CORE * width).astype(int), strict=True)
        ]
        profiles = [light[*core[:axis], :, *core[axis + 1 :]].mean(axis=tuple({0, 1, 2} - {axis})) for axis in range(3)]
        floor = min(profile.min() for profile in profiles[1:])
        half = (floor + max(profile[part].max() for profile, part in zip(profiles, core, strict=True))) / 2
        z, y, x = (
            _width_above(profile - half, mid) * step
            for profile, mid, step in zip(profiles, at, frame.voxel_size, strict=True)
        )
        ratios.append(z / np.sqrt(y * x))
    measured = [ratio for ratio in ratios if np.isfinite(ratio)]
    return float(np.median(measured)) if measured else np.nan


def _width_above(profile: NDArray[np.float32], centre: int) -> float:
    """The width in voxels between the zero crossings around the centre; NaN without both. One dark voxel is no end."""
    profile = np.maximum(profile, ndimage.median_filter(profile, 3))
    width = 0.0
    for side in (profile[centre:], profile[centre::-1]):
        end = int(np.argmax(side <= 0))
        if end == 0:
            return np.nan
        width += end - 1 + side[end - 1] / (side[end - 1] - side[end])
    return float(width)
