"""A signal's intensity in each nucleus."""

from dataclasses import replace

import numpy as np

from morula.images import Labels, Region, Volume, VoxelSize
from morula.measure.background import background_level
from morula.measure.runs import Floats, Runs

Shift = tuple[int, int]
"""Pixels along y and x: the signal's camera sees at (y, x) + shift what the histone camera sees at (y, x)."""

INTENSITIES = ["mean", "total", "net"]
CYTOPLASM_UM = 8.0
"""How far the box is grown beyond the nuclei, so that its corners are outside a signal in the cytoplasm."""
LEAST_SEEN = 0.5
"""The share of a nucleus that must be in the signal's frame."""


def measure_signal(labels: Labels, signal: Volume, shift: Shift, voxel_size: VoxelSize) -> Floats:
    """For each label in order: the label, the mean, the total, and the mean less the background."""
    whole = Runs(labels.voxels)
    z, y, x = labels.offset
    moved = replace(labels, offset=(z, y + shift[0], x + shift[1]))
    region = surroundings(moved, round(CYTOPLASM_UM / voxel_size[1]), round(CYTOPLASM_UM / voxel_size[2]))
    visible, means, background = moved.read(region), np.full(len(whole.labels), np.nan), np.nan
    if len(whole.labels) and visible.size:
        image, seen = signal.read(region), Runs(visible)
        rows = np.searchsorted(whole.labels, seen.labels)
        means[rows] = np.where(seen.voxel_counts >= LEAST_SEEN * whole.voxel_counts[rows], seen.mean_of(image), np.nan)
        background = background_level(image, visible)
    return np.column_stack([whole.labels, means, means * whole.voxel_counts, means - background])


def surroundings(labels: Labels, margin_y: int, margin_x: int) -> Region:
    """The labels' box with a margin of so many pixels, cut to the frame."""
    z, y, x = (
        slice(min(max(part.start - margin, 0), size), min(max(part.stop + margin, 0), size))
        for part, margin, size in zip(labels.region, (0, margin_y, margin_x), labels.shape, strict=True)
    )
    return z, y, x
