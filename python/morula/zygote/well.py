"""The well's outer edge, whose known diameter gives the pixel size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Floats
from morula.zygote.rays import Outline, along_rays, rounded

WORKING_SIDE_PX = 250
"""The frame is shrunk to about this side, which is enough for so large a circle."""
RADII = (0.2, 0.7)
"""The well's least and greatest radius, as shares of the frame's shorter side."""
EDGE_QUANTILE = 0.85
"""Slopes above this quantile vote for the well's centre."""
VOTE_POOL_PX = 7
"""Votes are pooled over a square of this side, because the rim is no perfect circle."""
RAYS = 180
"""The edge is looked for every two degrees. The count is even, so that each ray has an opposite."""
EDGE_BANDS = (0.08, 0.04, 0.04)
"""How far to each side of the circle each pass looks for the edge, in radii."""
BAND_SAMPLES = 65
"""Places across a band, which lie less than a pixel apart."""
ON_EDGE, LEAST_ON_EDGE = 0.015, 0.5
"""A well's edge lies within so many radii of an ellipse for at least this share of the way round."""
FLOOR, WALL = (0.85, 0.97), (1.03, 1.15)
"""Where the greys of the floor and of the wall are read, in radii from the centre."""
LEAST_CONTRAST = 1.3
"""How many times brighter the floor is than the wall. It tells a well from an embryo."""
DARK = 0.15
"""This share of the mean grey is added before the logarithm, so that noise in black parts makes no edges."""


def well_diameter_px(frame: NDArray[Any]) -> float | None:
    """The well's diameter, or None if the frame shows no large circle that is brighter inside than outside."""
    shrink = max(min(frame.shape) // WORKING_SIDE_PX, 1)
    image = ndimage.gaussian_filter(frame.astype(np.float32), shrink)[::shrink, ::shrink]
    image -= image.min()
    if not image.mean() > 0:
        return None
    # In ratios, the edge is as strong on the shaded side as on the lit one.
    centre, radius = _voted_circle(np.log(image + DARK * image.mean()))
    outline = Outline(centre, np.full(RAYS, radius))
    for band in EDGE_BANDS:
        radii = _steepest_falls(image, outline, band)
        seen = np.flatnonzero(np.isfinite(radii))
        if seen.size < LEAST_ON_EDGE * RAYS:
            return None
        smooth = rounded(np.interp(np.arange(RAYS), seen, radii[seen], period=RAYS), 2, ON_EDGE * radius / 2)
        on_edge = np.mean(np.abs(radii - smooth) < ON_EDGE * radius)
        outline = Outline(outline.centre, smooth)
        outline = outline.seen_from(outline.centroid)
    inner, outer = (np.nanmedian(_profiles(image, outline, np.linspace(*side, 5))) for side in (FLOOR, WALL))
    if on_edge < LEAST_ON_EDGE or not inner > LEAST_CONTRAST * outer:
        return None
    # Relief contrast eats into the edge on the lit and on the shaded side. Across the light it is true.
    return float((outline.radii + np.roll(outline.radii, RAYS // 2)).max() * shrink)


def _voted_circle(image: NDArray[Any]) -> tuple[Floats, float]:
    """Each edge votes for the centres that lie on its brighter side."""
    slopes = np.array(np.gradient(image))
    strength = np.hypot(*slopes)
    edges = strength >= np.quantile(strength, EDGE_QUANTILE)
    places, inward = np.argwhere(edges).T, slopes[:, edges] / np.maximum(strength[edges], 1e-9)
    best = (-1.0, np.zeros(2), 0.0)
    for radius in np.arange(RADII[0] * min(image.shape), RADII[1] * min(image.shape), 2):
        y, x = np.rint(places + radius * inward).astype(int)
        within = (y >= 0) & (y < image.shape[0]) & (x >= 0) & (x < image.shape[1])
        votes = np.bincount(y[within] * image.shape[1] + x[within], strength[edges][within], image.size)
        votes = ndimage.uniform_filter(votes.reshape(image.shape), VOTE_POOL_PX)
        if votes.max() > best[0]:
            best = (votes.max(), np.array(np.unravel_index(votes.argmax(), image.shape), float), float(radius))
    return best[1], best[2]


def _steepest_falls(image: NDArray[Any], outline: Outline, band: float) -> Floats:
    """On each ray, the radius at which the grey falls fastest; NaN where the frame ends too soon."""
    shares = np.linspace(1 - band, 1 + band, BAND_SAMPLES)
    falls = -np.gradient(_profiles(image, outline, shares), axis=1)
    radii = outline.radii * shares[np.nan_to_num(falls).argmax(axis=1)]
    return np.where(np.isfinite(falls[:, 3 * shares.size // 4]), radii, np.nan)


def _profiles(image: NDArray[Any], outline: Outline, shares: Floats) -> Floats:
    places = along_rays(outline.centre, np.outer(outline.radii, shares), RAYS)
    return np.asarray(ndimage.map_coordinates(image, places, cval=np.nan))
