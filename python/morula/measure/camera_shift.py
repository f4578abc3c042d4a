"""The shift between the histone camera and a signal's camera, by cross-correlating the signal with the labels.

Edges are correlated, not intensities: a glow that is only near the nuclei then gives no peak, and a signal that the
nuclei exclude gives a trough.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from morula.arrays import Floats
from morula.images import Labels, Volume, VoxelSize
from morula.measure.binning import bin_planes
from morula.measure.signals import Shift, surroundings
from morula.measure.voxel_runs import Runs

LARGEST_SHIFT_PX = 128
"""The largest shift that is searched for, along y and along x."""
BIN_UM = 0.85
"""Pixels are binned up to this size. The peak's centre is found to a small part of a bin."""
EDGE_UM = 1.5
"""The Gaussian width of an edge. It lets outlines be somewhat larger or smaller than the signal."""
MOST_PLANES = 20
"""At most so many evenly spread planes are correlated, which bounds the time."""
LINEAR_SPREADS = 5.0
"""Brightness is compressed beyond so many standard deviations of the noise..."""
LINEAR_SHARE = 0.02
"""...or, in an image with next to no noise, beyond this share of its bright parts."""
BRIGHT_QUANTILE = 0.998
"""The quantile that stands for those bright parts. Anything brighter is clipped."""
WITHIN_ONE_SD = 0.68
"""The share of Gaussian noise that lies within one standard deviation."""
PEAK_RADIUS_UM = 6.0
"""Shifts this near to the best belong to its peak: about a nucleus's radius."""
PROMINENCE = 1.5
"""How many times the peak must exceed every other peak and every trough."""
MIRROR_MARGIN = 1.05
"""How many times better mirrored labels may fit, by chance, where the nuclei lie symmetrically."""
LEAST_NUCLEI = 3
"""So many nuclei must show an edge at the peak, for one bright speck fits any one nucleus."""
WEAKEST_EDGE = 0.1
"""The weakest edge that counts, as a share of the strongest nucleus's."""
AGREEING_FRAMES = 3
"""So many frames must give one shift, where the movie has as many."""
AGREEMENT_UM = 1.0
"""Two frames agree if their shifts are this near, or within a pixel."""
MOST_FRAMES = 12
"""The most frames that are tried before the search is given up."""


@dataclass(frozen=True)
class Alignment:
    """What the frames that were tried agree on."""

    shift: Shift | None
    """The shift at which signal and labels fit; None where there is none."""
    agreeing: int
    tried: int


def frames_to_try(frames: list[int]) -> list[int]:
    """Late ones first, since most reporters come on late; and far apart, so that they are different evidence."""
    places = 1 - np.arange(MOST_FRAMES * 8) * (np.sqrt(5) - 1) / 2 % 1
    return list(dict.fromkeys(frames[round(place * (len(frames) - 1))] for place in places if frames))[:MOST_FRAMES]


def agree_on_shift(estimates: Iterable[Floats | None], voxel_size: VoxelSize) -> Alignment:
    """Take frames' estimates until enough of them, and most of the clear ones, agree. Both of two frames will do."""
    clear: list[Floats] = []
    best, tried = np.empty((0, 2)), 0
    for estimate in estimates:
        tried += 1
        if estimate is None:
            continue
        clear.append(estimate)
        found = np.array(clear)
        near = np.linalg.norm((found[:, None] - found) * voxel_size[1:], axis=-1) <= max(AGREEMENT_UM, voxel_size[2])
        best = found[near[near.sum(axis=1).argmax()]]
        if len(best) >= AGREEING_FRAMES and 2 * len(best) > len(clear):
            break
    if len(best) < max(min(AGREEING_FRAMES, tried), 2) or 2 * len(best) <= len(clear):
        return Alignment(None, len(best), tried)
    y, x = best.mean(axis=0)
    return Alignment((round(y), round(x)), len(best), tried)


def halves(labels: Labels) -> list[Labels]:
    """Every other nucleus, and the rest. In a single frame they are the two pieces of evidence that must agree."""
    numbers = Runs(labels.voxels).labels
    return [labels.renumbered(half, half) for half in (numbers[::2], numbers[1::2])]


def estimate_shift(labels: Labels, signal: Volume, voxel_size: VoxelSize) -> Floats | None:
    """One frame's shift along y and x in pixels, or None where the signal does not clearly sit in the nuclei."""
    if not labels.voxels.size:
        return None
    step = max(1, int(BIN_UM / max(voxel_size[1:])))
    bin_um = np.array(voxel_size[1:]) * step
    region = surroundings(labels, LARGEST_SHIFT_PX, LARGEST_SHIFT_PX)
    planes = slice(None, None, -(-len(labels.voxels) // MOST_PLANES))
    nuclei = labels.read(region)[planes]
    image, mask = _levelled(bin_planes(signal.read(region)[planes], step)), bin_planes(nuclei != 0, step)
    if not image.any() or not mask.any():
        return None

    # The transform wraps around; where the frame cuts the margin short, zeros make up for it.
    reach = LARGEST_SHIFT_PX // step
    size = [fft.next_fast_len(length // step + 2 * reach + 3, real=True) for length in labels.voxels.shape[1:]]
    waves = (2 * np.pi) ** 2 * np.add.outer(fft.fftfreq(size[0], bin_um[0]) ** 2, fft.rfftfreq(size[1], bin_um[1]) ** 2)
    edges = fft.rfft2(image, size) * (waves * np.exp(-waves * EDGE_UM**2 / 2)).astype(np.float32)
    lags = np.arange(-reach, reach + 1)
    outlines = fft.rfft2(mask, size)
    correlation = _correlated(edges, outlines, size)[np.ix_(lags, lags)]

    peak = _clear_peak(correlation, bin_um)
    if peak is None or _best_mirrored_fit(edges, outlines, size) > MIRROR_MARGIN * correlation.max():
        return None
    y, x = np.round(peak - reach).astype(int)
    binned = nuclei[:, step // 2 :: step, step // 2 :: step][:, : image.shape[1], : image.shape[2]]
    aligned = np.roll(fft.irfft2(edges, size), (-y, -x), axis=(1, 2))[:, : image.shape[1], : image.shape[2]]
    strengths = Runs(binned).mean_of(aligned)
    showing = (strengths > WEAKEST_EDGE * strengths.max(initial=0)).sum()
    return (peak - reach) * step if showing >= min(LEAST_NUCLEI, max(len(strengths), 1)) else None


def _correlated(edges: NDArray[Any], outlines: NDArray[Any], size: list[int]) -> NDArray[Any]:
    """The correlation at every shift, from the planes' Fourier transforms."""
    return np.asarray(fft.irfft2((edges * outlines.conj()).sum(axis=0), size))


def _best_mirrored_fit(edges: NDArray[Any], outlines: NDArray[Any], size: list[int]) -> float:
    """An embryo is nearly symmetric, so a mirrored image of it also gives a peak; but a lower one than this."""
    upside_down = outlines[:, -np.arange(size[0])]
    return max(_correlated(edges, each, size).max() for each in (upside_down, upside_down.conj(), outlines.conj()))  # type: ignore[no-any-return]


def _levelled(image: NDArray[np.float32]) -> NDArray[np.float32]:
    """The image less its background, compressed so that specks or one very bright cell cannot outweigh the nuclei."""
    image = np.nan_to_num(image, posinf=0, neginf=0)
    if not image.size:
        return image
    image -= np.median(image[:, ::2, ::2])
    sample = np.abs(image[:, ::2, ::2])
    if not sample.any():
        return np.zeros_like(image)
    cap = np.quantile(sample[sample > 0], BRIGHT_QUANTILE)
    linear = max(LINEAR_SPREADS * np.quantile(sample, WITHIN_ONE_SD), LINEAR_SHARE * cap)
    return np.asarray(np.arcsinh(np.clip(image, -cap, cap, out=image) / linear), np.float32)


def _clear_peak(correlation: NDArray[Any], bin_um: Floats) -> Floats | None:
    """The centre of the highest peak's upper half, if nothing else comes near its height."""
    top = np.unravel_index(correlation.argmax(), correlation.shape)
    y, x = ((np.arange(size) - at) * um for size, at, um in zip(correlation.shape, top, bin_um, strict=True))
    near = np.hypot(y[:, None], x) <= max(PEAK_RADIUS_UM, 2 * bin_um.max())
    if correlation[top] <= PROMINENCE * max(correlation[~near].max(initial=0), -correlation.min()):
        return None
    return np.array(ndimage.center_of_mass(np.maximum(correlation - correlation[top] / 2, 0) * near))
