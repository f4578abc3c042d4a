"""A frame as the network sees it: at one pixel size, smoothed by a bilateral filter, and free of its exposure."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Pixels = NDArray[np.float32]

PIXEL_UM = 0.572
"""The networks work at an EmbryoScope's pixel size, so that its frames need no resampling."""
CELL_PIXELS = 4
"""The side of a cell of the network's maps."""
ALIGNMENT_PIXELS = 32
"""A frame is padded to a multiple of this, because the first network halves it five times."""
LEVEL_PERCENTILE = 70
"""This grey level is taken for the light on the well's floor; all others are shares of it."""
BILATERAL_RANGE = 0.03
"""Neighbours that differ by much less than this share of the light are averaged: noise goes, and granules stay."""
BILATERAL_WEIGHT = 0.6
"""The weight of an equal neighbour, against the pixel's own 1: a Gaussian of one pixel."""
SURROUND_PIXELS = 14.0
"""Contrast is measured against the mean under a Gaussian of this width."""
DARKEST = 0.25
"""This share of the light is added to the surround, so that noise in the well's shadow is not amplified."""
BRIGHTEST = 3
"""The rim's glare is cut off at so many times the light on the floor."""
CONTRAST_GAIN = 14.0
"""Contrasts beyond the inverse of this are compressed: a membrane's is ten times a pronucleus's."""


def rescaled(frame: NDArray[Any], pixel_um: float) -> Pixels:
    """The frame at the network's pixel size, with its top left corner in place."""
    plane = np.nan_to_num(frame.astype(np.float32), posinf=0, neginf=0)
    if pixel_um == PIXEL_UM:
        return plane
    zoom = pixel_um / PIXEL_UM
    height, width = (max(1, int(size * zoom)) for size in plane.shape)
    box = (0, 0, min(width / zoom, plane.shape[1]), min(height / zoom, plane.shape[0]))
    return np.asarray(Image.fromarray(plane).resize((width, height), Image.Resampling.BICUBIC, box))


def prepare(plane: Pixels) -> Pixels:
    """Local contrast and broad brightness, channels first, padded at the bottom and the right for the network."""
    level = float(np.percentile(plane[::CELL_PIXELS, ::CELL_PIXELS], LEVEL_PERCENTILE))
    light = np.asarray(np.maximum(plane, 0) / (level if level > 0 else max(float(plane.max()), 1)), np.float32)
    light = bilateral(np.pad(light, [(0, -size % ALIGNMENT_PIXELS) for size in plane.shape], "edge"))
    cells = np.asarray(Image.fromarray(light).reduce(CELL_PIXELS))
    broad = Image.fromarray(ndimage.gaussian_filter(cells, SURROUND_PIXELS / CELL_PIXELS, truncate=3))
    surround = np.asarray(broad.resize(light.shape[::-1], Image.Resampling.BILINEAR))
    contrast = np.arcsinh((light - surround) * (CONTRAST_GAIN / (surround + DARKEST)))
    return np.stack([contrast, np.minimum(surround, BRIGHTEST) - 1])


def bilateral(light: Pixels) -> Pixels:
    """Each pixel averaged with those of its four neighbours that are like it."""
    change, weights = np.zeros_like(light), np.ones_like(light)
    for here, there in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        difference = light[there] - light[here]
        # Bounded, because processors are slow with the tiniest numbers.
        weight = BILATERAL_WEIGHT * np.exp(np.maximum(np.square(difference) * (-0.5 / BILATERAL_RANGE**2), -20))
        difference *= weight
        change[here] += difference
        change[there] -= difference
        weights[here] += weight
        weights[there] += weight
    return light + change / weights
