"""The well's outer edge, whose known diameter gives the pixel size."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Floats
from morula.zygote.rays import Outline, along_rays, rounded

WORKING_SIDE_PX = 250
RADII = (0.2, 0.7)
"""The least and the greatest, in shorter sides of the frame."""
RAYS = 180
EDGE_BANDS = (0.08, 0.04, 0.04)
"""In radii: how far to each side of the circle each pass looks for the edge."""
ON_EDGE = 0.015  # radii
LEAST_ON_EDGE = 0.5  # of the way round
FLOOR, WALL = (0.85, 0.97), (1.03, 1.15)  # radii
LEAST_CONTRAST = 1.3
"""How much brighter the floor is than the wall. It tells a well from an embryo."""
DARK = 0.15
"""Of the mean grey value. Added before the logarithm, so that noise in black parts makes no edges."""


def well_diameter_px(frame: NDArray[Any]) -> float | None:
    """None where the frame shows no well: a large circle that is brighter inside than outside."""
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
    edges = strength >= np.quantile(strength, 0.85)
    places, inward = np.argwhere(edges).T, slopes[:, edges] / np.maximum(strength[edges], 1e-9)
    best = (-1.0, np.zeros(2), 0.0)
    for radius in np.arange(RADII[0] * min(image.shape), RADII[1] * min(image.shape), 2):
        y, x = np.rint(places + radius * inward).astype(int)
        within = (y >= 0) & (y < image.shape[0]) & (x >= 0) & (x < image.shape[1])
        votes = np.bincount(y[within] * image.shape[1] + x[within], strength[edges][within], image.size)
        votes = ndimage.uniform_filter(votes.reshape(image.shape), 7)
        if votes.max() > best[0]:
            best = (votes.max(), np.array(np.unravel_index(votes.argmax(), image.shape), float), float(radius))
    return best[1], best[2]


def _steepest_falls(image: NDArray[Any], outline: Outline, band: float) -> Floats:
    """The radius on each ray; NaN where the frame ends too soon."""
    shares = np.linspace(1 - band, 1 + band, 65)
    falls = -np.gradient(_profiles(image, outline, shares), axis=1)
    radii = outline.radii * shares[np.nan_to_num(falls).argmax(axis=1)]
    return np.where(np.isfinite(falls[:, 3 * shares.size // 4]), radii, np.nan)


def _profiles(image: NDArray[Any], outline: Outline, shares: Floats) -> Floats:
    places = along_rays(outline.centre, np.outer(outline.radii, shares), RAYS)
    return np.asarray(ndimage.map_coordinates(image, places, cval=np.nan))
