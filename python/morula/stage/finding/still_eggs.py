"""Eggs in which nothing changes. To leave out the embryos that were dead from the start would flatter a plate.

They are known by a clear shell, or by their granules: in a sharp picture those hide the shell's edge.
"""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.stage.finding.drift import Picture
from morula.stage.finding.ellipses import MAX_OVERLAP, RELATIVE_SLOPE, Ellipse, best_ellipses, edge_directions

GRAIN_PX = (0.8, 1.3)
"""The scales of an embryo's granules."""
GRAIN_BLUR_WIDTHS = 0.07
"""The grain is blurred by this share of a width, which joins granules but not neighbouring eggs."""
LEAST_GRAIN = 1e-5
"""The empty field has at least this share of the brightest light as its grain, even if it is perfectly smooth."""
APART_WIDTHS, DEEP_WIDTHS = 1 / 3, 1 / 5
"""Granules count outside a window of this side around any found egg, and a centre lies this deep among them."""
GRANULAR, PATCH = 3.5, 0.35
"""Granules have so many times the fine detail of the empty field, and this share of the highest nearby."""
GRANULAR_OUTLINE = 0.35
"""The least score of an outline around granules. It is low, since the granules confirm the egg."""
FILLED, EXPLAINED = 0.85, 0.75
"""Granules fill so much of an egg, and eggs so much of a patch of granules. Debris is ragged, and does neither."""
FIRST_CHOICES = 8
"""So many of a patch's clearest outlines are each tried as its first egg."""
STILL_OUTLINE = 0.62
"""With no change to confirm it, an outline must be clearer than chance makes one in a grainy background."""
EDGED, EDGED_LENGTHS = 0.04, 1.5
"""For speed, outlines are sought only where the edges within so many lengths are this strong on average."""
HALO_WIDTHS = 0.3
"""What blurring spreads this far around an embryo is not another object."""
GRAIN_CORE = 0.6
"""The share of an embryo's length and width that is clear of its shell."""
GRAINY = 1.7
"""An egg's inside has so many times the fine detail of the empty field. A bubble or an empty shell has no more than
that field."""


class _Egg(NamedTuple):
    score: float
    outline: Ellipse
    pixels: frozenset[int]


def grain_of(start: Picture, free: NDArray[np.bool_]) -> Picture:
    """The fine detail of a picture in logarithms, as a multiple of that where the field is `free`."""
    # Not as a share of the light: by that measure the noise in a dark speck is as strong as granules.
    light = np.exp(start)
    grain = np.abs(np.subtract(*(ndimage.gaussian_filter(light, scale) for scale in GRAIN_PX)))
    empty = float(np.median(grain[free])) if free.any() else 0.0
    return np.asarray(grain / max(empty, LEAST_GRAIN * float(light.max())))


def granular_outlines(
    grain: Picture, edges: NDArray[np.complex64], free: NDArray[np.bool_], length: float, width: float
) -> Iterator[Ellipse]:
    """The eggs that make up each patch of granules. What is not `free` has been found to be an egg already."""
    density = _density(grain, width)
    patches = ndimage.label(density > PATCH)[0]
    both = (edges + edge_directions((density, RELATIVE_SLOPE / width))) / 2
    apart = ndimage.minimum_filter(free, round(APART_WIDTHS * width))
    deep = ndimage.distance_transform_edt(apart & (patches > 0)) > DEEP_WIDTHS * width
    candidates = defaultdict(list)
    for score, outline in best_ellipses(both, deep, length, width):
        inside = outline.pixels(free.shape)
        is_clear = score >= GRANULAR_OUTLINE and free[inside].mean() > 1 - MAX_OVERLAP
        if is_clear and (patches[inside] > 0).mean() > FILLED:
            pixels = frozenset(np.ravel_multi_index(inside, free.shape).tolist())
            candidates[patches[round(outline.y), round(outline.x)]].append(_Egg(score, outline, pixels))
    for number, own in candidates.items():
        patch = set(np.flatnonzero((patches == number) & apart).tolist())
        # The clearest outline may lie across two eggs that touch, so each of the clearest is tried first.
        choices = [_without_overlaps([first, *own]) for first in own[:FIRST_CHOICES]]
        eggs = max(choices, key=lambda eggs: _share_of(patch, eggs) * fmean(egg.score for egg in eggs))
        if _share_of(patch, eggs) > EXPLAINED:
            yield from (egg.outline for egg in eggs)


def _without_overlaps(eggs: list[_Egg]) -> list[_Egg]:
    kept, covered = [], set[int]()
    for egg in eggs:
        if len(egg.pixels & covered) < MAX_OVERLAP * len(egg.pixels):
            kept.append(egg)
            covered |= egg.pixels
    return kept


def _share_of(patch: set[int], eggs: list[_Egg]) -> float:
    return 1 - len(patch.difference(*(egg.pixels for egg in eggs))) / len(patch)


def granular_patches(grain: Picture, width: float) -> NDArray[np.bool_]:
    """Where the field has granules."""
    return np.asarray(_density(grain, width) > PATCH)


def _density(grain: Picture, width: float) -> Picture:
    """The grain as a share of the highest nearby, so that a faint egg ends where a strong one would."""
    smooth = ndimage.gaussian_filter(grain, GRAIN_BLUR_WIDTHS * width)
    highest = ndimage.maximum_filter(smooth, round(width / 2))
    return np.asarray(smooth / np.maximum(highest, GRANULAR / PATCH))


def still_outlines(
    grain: Picture, edges: NDArray[np.complex64], free: NDArray[np.bool_], length: float, width: float
) -> Iterator[tuple[Ellipse, bool]]:
    """The still outlines centred where it is `free`, best first, each with whether it is filled. They may overlap."""
    away = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1] / width
    edged = ndimage.uniform_filter(np.abs(edges) * (away > HALO_WIDTHS), round(EDGED_LENGTHS * length)) > EDGED
    for score, outline in best_ellipses(edges, edged & (away > HALO_WIDTHS), length, width):
        if score < STILL_OUTLINE:
            return
        yield outline, bool(np.median(grain[outline.pixels(grain.shape, GRAIN_CORE)]) > GRAINY)
