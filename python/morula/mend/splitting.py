"""Splitting one label in two, along the plane that cuts least for what it separates.

A plane costs the brightness in its cross-section, divided by the product of the shares on its two sides. That finds
a neck or a dark seam where there is one, and otherwise halves the label across its length.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Bools, Floats, Voxels
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.regions import Point

SAMPLES = 12_000
"""Points that stand for the label's voxels."""
DIRECTIONS = 120
"""How many directions of the plane are tried at first. Each refinement tries a quarter as many."""
REFINEMENTS = (0.15, 0.06)
"""Spread of the further directions tried around the best one, in radians."""
BINS = 80
"""Places for the plane along each direction."""
CUT_THICKNESS = 0.05
"""Standard deviation of the slab that stands for the plane, as a share of the label's radius."""
IMAGE_BLUR = 0.1
"""The standard deviation of the image's blur, as a share of the label's radius."""
DARK_PERCENTILE = 10
"""This percentile of the image around the label counts as dark."""
DARKEST_WEIGHT = 0.1
"""What the darkest voxels cost to cut through, where a typical one costs 1."""
SMALLEST_SHARE = 0.06
"""The least share of the label in the smaller piece. A polar body beside a nucleus is about a tenth."""
CLICK_CONE_DEG = 45
"""How far the plane may tilt from facing both clicks."""
CLICK_CLEARANCE = 0.2
"""The plane keeps this share of the distance between the clicks away from each."""


def split(
    labels: Voxels,
    label: int,
    new: int,
    voxel_size: VoxelSize,
    image: Voxels | None = None,
    clicks: tuple[Point, Point] | None = None,
) -> Voxels:
    """Give a part of `label` to `new`: the smaller part, or the one that holds the second click."""
    own = labels == label
    voxels = np.argwhere(own)
    if len(voxels) < 2:
        raise MorulaError(f"Nucleus {label} is too small to split.")
    if clicks and np.allclose(*clicks, atol=0.5):
        raise MorulaError("Both clicks are in the same place. Click the middle of each of the two nuclei.")
    second = _separate_piece(own, voxels, clicks)
    if second is None:
        seeds = None if clicks is None else np.multiply(clicks, voxel_size)
        normal, offset = _best_plane(voxels, np.array(voxel_size), _weights(own, voxel_size, image), seeds)
        second = (voxels * voxel_size) @ normal > offset
    if second.all() or not second.any():
        raise MorulaError(f"Nucleus {label} cannot be split there. Click the middle of each of the two nuclei.")
    if clicks is None and second.mean() > 0.5:
        second = ~second
    result = labels.copy()
    result[tuple(voxels[second].T)] = new
    return result


def _separate_piece(own: Bools, voxels: NDArray[np.intp], clicks: tuple[Point, Point] | None) -> Bools | None:
    """Which voxels are the piece that does not touch the rest, where the label has come apart already."""
    pieces = ndimage.label(own, np.ones((3, 3, 3)))[0][own]
    if clicks:
        first, second = (pieces[np.linalg.norm(voxels - click, axis=1).argmin()] for click in clicks)
        return np.asarray(pieces == second) if first != second else None
    sizes = np.bincount(pieces)
    second = np.argsort(sizes)[-2]
    return np.asarray(pieces == second) if sizes[second] >= SMALLEST_SHARE * len(pieces) else None


def _weights(own: Bools, voxel_size: VoxelSize, image: Voxels | None) -> Floats:
    if image is None:
        return np.ones(int(own.sum()))
    radius = np.cbrt(own.sum() * np.prod(voxel_size) * 3 / (4 * np.pi))
    smooth = ndimage.gaussian_filter(image.astype(np.float32), IMAGE_BLUR * radius / np.array(voxel_size), truncate=2)
    dark, typical = np.percentile(smooth, DARK_PERCENTILE), np.median(smooth[own])
    if typical <= dark:
        return np.ones(int(own.sum()))
    return np.asarray(np.clip((smooth[own] - dark) / (typical - dark), DARKEST_WEIGHT, 1) ** 2, float)


def _best_plane(voxels: NDArray[np.intp], size: Floats, weights: Floats, seeds: Floats | None) -> tuple[Floats, float]:
    """The plane's normal, towards the second seed, and its distance from the origin."""
    rng = np.random.default_rng(0)
    chosen = np.linspace(0, len(voxels) - 1, SAMPLES).round().astype(int)
    # Scattered inside their voxels, or the gaps between slices would look like seams.
    points = (voxels[chosen] + rng.uniform(-0.5, 0.5, (SAMPLES, 3))) * size
    weights, centre = weights[chosen], points.mean(axis=0)
    points -= centre
    reach = np.linalg.norm(points, axis=1).max() * 1.001
    edges = np.linspace(-reach, reach, BINS + 1)
    radius = np.cbrt(len(voxels) * size.prod() * 3 / (4 * np.pi))
    thickness = max(CUT_THICKNESS * radius / (edges[1] - edges[0]), 1)
    long = np.ptp(voxels, axis=0) > 0

    def cut(normal: Floats) -> tuple[float, float]:
        bins = ((points @ normal + reach) * (BINS / (2 * reach))).astype(int)
        section = ndimage.gaussian_filter1d(np.bincount(bins, weights, BINS), thickness, mode="constant")
        share = np.cumsum(np.bincount(bins, minlength=BINS))[:-1] / SAMPLES
        allowed = np.minimum(share, 1 - share) >= (SMALLEST_SHARE if seeds is None else 1 / SAMPLES)
        if seeds is not None:
            first, second = (seeds - centre) @ normal
            allowed &= abs((edges[1:-1] - first) / (second - first) - 0.5) <= 0.5 - CLICK_CLEARANCE
        cost = np.where(allowed, (section[:-1] + section[1:]) / np.maximum(share * (1 - share), 1e-9), np.inf)
        return float(cost.min()), float(edges[1 + cost.argmin()] + centre @ normal)

    axis = None if seeds is None else (seeds[1] - seeds[0]) / np.linalg.norm(seeds[1] - seeds[0])
    best = (np.inf, 0.0 if seeds is None else float(seeds.mean(axis=0) @ axis), long * 1.0 if axis is None else axis)
    for spread in (None, *REFINEMENTS):
        normals = rng.normal(size=(DIRECTIONS if spread is None else DIRECTIONS // 4, 3)) * long
        if spread or axis is not None:
            normals = best[2] + (spread or np.radians(CLICK_CONE_DEG) / 2) * normals
        for normal in normals / np.linalg.norm(normals, axis=1, keepdims=True):
            if axis is None or normal @ axis >= np.cos(np.radians(CLICK_CONE_DEG)):
                best = min(best, (*cut(normal), normal), key=lambda each: each[0])
    return best[2], best[1]
