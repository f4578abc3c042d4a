"""Lays the cytoplasm's outline on its membrane, where the network has taken in a polar body or debris.

Most of the outline is right, so it shows what the membrane looks like in this very frame, on each side of the light.
The closed line that looks most like that all the way round is then found by dynamic programming.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Floats
from morula.zygote.rays import Outline, along_rays, rounded

STEP_UM = 0.6
"""The spacing of the greys that are read along a ray: about one pixel of an EmbryoScope."""
BAND_UM = (-20.0, 12.0)
"""Where the membrane is looked for, from the ellipse that fits the outline. A polar body is up to 20 across."""
PROFILE_STEPS = 6
"""A profile reaches so many steps to each side of the membrane, which takes in its bright and dark fringes."""
STRIP_RAYS = 3
"""So many rays side by side are averaged for each one, which evens out granules."""
BLUR_UM = 0.7
"""Slopes are taken under a Gaussian of this width, which is about that of the membrane's line."""
GREY_RANGE = 4
"""Greys are scaled from 1 to 1 plus this before their logarithm is taken, so that the shaded side counts too."""
SHIFT_COST, SHIFT_UM = 0.1, 3.0
"""What it costs to be this far from the network's outline, or any further. A perfect likeness gives 1."""
BENDING_COST = 0.12
"""The cost of each square micrometre that the line moves from one ray to the next."""
WRAP_RAYS = 12
"""The line is followed this far past its start and its end, so that they meet."""
ELLIPSE_OUTLIER_UM = 1.5
"""A part of the outline that is further than this from the ellipse has little say in it."""


def on_membrane(outline: Outline, image: NDArray[Any], pixel_um: float) -> Floats:
    """New radii for the outline's rays, in pixels."""
    rays, step = outline.radii.size, STEP_UM / pixel_um
    offsets = np.arange(round(BAND_UM[0] / STEP_UM) - PROFILE_STEPS, round(BAND_UM[1] / STEP_UM) + PROFILE_STEPS + 1)
    ellipse = rounded(outline.radii, 2, ELLIPSE_OUTLIER_UM / pixel_um)
    strips = np.interp(np.arange(rays * STRIP_RAYS) / STRIP_RAYS, np.arange(rays), ellipse, period=rays)
    places = along_rays(outline.centre, strips[:, None] + offsets * step, strips.size)
    greys = ndimage.map_coordinates(image, places, np.float64, order=1, mode="nearest")
    greys = ndimage.uniform_filter1d(greys, STRIP_RAYS, axis=0, mode="wrap")[::STRIP_RAYS]
    if not np.ptp(greys) > 0:
        return outline.radii
    slopes = ndimage.gaussian_filter1d(
        np.log1p(GREY_RANGE * (greys - greys.min()) / np.ptp(greys)), BLUR_UM / STEP_UM, order=1
    )
    profiles, offsets = (
        sliding_window_view(slopes, 2 * PROFILE_STEPS + 1, axis=1),
        offsets[PROFILE_STEPS:-PROFILE_STEPS],
    )
    away = np.abs(offsets - (outline.radii - ellipse)[:, None] / step)
    looks = _usual(profiles[np.arange(rays), away.argmin(axis=1)])[:, None]
    likeness = 2 * (profiles * looks).sum(axis=2) / ((profiles**2).sum(axis=2) + (looks**2).sum(axis=2) + 1e-12)
    line = _best_loop(likeness - SHIFT_COST * np.minimum(away * STEP_UM / SHIFT_UM, 1))
    return np.asarray(ellipse + offsets[line] * step)


def _usual(profiles: Floats) -> Floats:
    """The membrane's usual profile on each ray. Relief contrast changes it with the sine of the angle to the light."""
    waves = np.fft.rfft(profiles, axis=0)[:2]
    return np.fft.irfft(waves, len(profiles), axis=0)


def _best_loop(scores: Floats) -> NDArray[np.intp]:
    places = np.arange(scores.shape[1])
    costs = BENDING_COST * (STEP_UM * (places[:, None] - places)) ** 2
    sums = np.pad(scores, ((WRAP_RAYS, WRAP_RAYS), (0, 0)), "wrap")
    for ray in range(1, len(sums)):
        sums[ray] += (sums[ray - 1][:, None] - costs).max(axis=0)
    line = [int(sums[-1].argmax())]
    for earlier in sums[-2::-1]:
        line.append(int((earlier - costs[line[-1]]).argmax()))
    return np.array(line[::-1][WRAP_RAYS:-WRAP_RAYS])
