"""One pass through a field's movie: its drift, what it shows at the start, and where it changes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.stage.finding.drift import BLUR_REACH_SD, TINY, Picture, ShiftTracker, binned, detail, shifted

WORKING_WIDTH_PX = 28
"""Frames are binned until an embryo is about this wide."""
SAMPLED_FRAMES = 24
"""So many frames are kept of the whole movie, and again of its start: memory does not grow with its length."""
START_SHARE, START_FRAMES = 0.125, (6, 24)
"""The start, in which no embryo has yet hatched or slid away: a share of the movie, within these limits."""
DARK_SHARE = 0.2
"""This share of the brightest light is added before the logarithm, so that noise in the dark makes no edges."""
BLUR_WIDTHS = 0.1
"""The change is blurred by this share of an embryo's width, as in the paper."""
SMOOTHING_PX = 0.6
"""Each frame is blurred by this, since a shift by half a pixel would smooth some frames more than others."""
PASSING_SHARE = 0.3
"""What crosses a place in fewer of the frames, as a larva does, is not counted as change."""
DRIFT_REACH, DRIFT_MATCH = 0.25, 0.4
"""How far a field may jump between frames, as a share of its side, and how well it must then correlate."""
LEAST_DRIFT_PX = 0.1
"""The error, in binned pixels, that is left after drift is taken out. It makes still edges flicker."""


@dataclass(frozen=True)
class FieldSurvey:
    """The pictures lie as the first frame does."""

    binning: int
    drift: NDArray[np.float64]
    """Each frame's y and x, in the movie's own pixels."""
    first: Picture
    """The first frame, not binned."""
    start: Picture
    """The median picture at the start, in logarithms: an edge is then as steep in a shadow as in full light."""
    change: Picture
    """The standard deviation over time, blurred."""
    early_change: Picture
    """The standard deviation over the start alone."""


def survey(frames: Iterable[NDArray[Any]], count: int, width_px: float) -> FieldSurvey:
    """Look through `count` frames for embryos that are about `width_px` wide."""
    binning = max(1, round(width_px / WORKING_WIDTH_PX))
    width = width_px / binning
    start_count = min(count, int(np.clip(START_SHARE * count, *START_FRAMES)))
    sampled = set(np.linspace(0, count - 1, SAMPLED_FRAMES).round().astype(int).tolist())
    drift, kept, early = np.zeros((count, 2)), {}, list[Picture]()
    for t, frame in enumerate(frames):
        small = binned(frame, binning)
        if t == 0:
            tracker = ShiftTracker(DRIFT_REACH * min(small.shape), DRIFT_MATCH)
        if t < start_count and not any(each.std() for each in early):
            first = binned(frame, 1)
        fine = detail(small, width)
        drift[t] = tracker.follow(fine)
        if t < start_count:
            early.append(ndimage.shift(small, -drift[t], order=1, mode="nearest"))
        if t < start_count or t in sampled:
            kept[t] = ndimage.gaussian_filter(fine, SMOOTHING_PX)
    aligned = {t: shifted(picture, -drift[t]) for t, picture in kept.items()}
    periods = (range(start_count), sorted(sampled))
    # Debris is still once the drift is taken out, and dust on the camera before. An embryo changes either way.
    views = [aligned, kept] if np.abs(drift).max() > 2 * LEAST_DRIFT_PX else [aligned]
    changes = [[_deviation(np.array([view[t] for t in period]), width) for view in views] for period in periods]
    start = np.median(early, axis=0)
    start = np.log(start - min(start.min(), 0) + DARK_SHARE * np.abs(start).max() + TINY)
    early_change, whole_change = np.min(changes, axis=1)
    return FieldSurvey(binning, drift * binning, first, start, np.maximum(early_change, whole_change), early_change)


def _deviation(frames: Picture, width: float) -> Picture:
    """The standard deviation, with the frames that differ most at each place counted as no worse than the next."""
    usual, blur = np.median(frames, axis=0), BLUR_WIDTHS * width
    squares = ndimage.gaussian_filter((frames - usual) ** 2, (0, blur, blur), truncate=BLUR_REACH_SD)
    variance = np.minimum(squares, np.quantile(squares, 1 - PASSING_SHARE, axis=0)).mean(axis=0)
    flicker = ndimage.gaussian_filter(sum(slope**2 for slope in np.gradient(usual)), blur) * LEAST_DRIFT_PX**2
    deviation: Picture = np.sqrt(np.maximum(variance - flicker, np.minimum(variance, np.median(variance))))
    return deviation
