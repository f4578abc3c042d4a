"""The square around one embryo, frame after frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.stage.finding.drift import ShiftTracker, binned, detail
from morula.stage.finding.ellipses import Ellipse

MARGIN = 1.05
"""The square is as long as the size that was given, or this many times the embryo's own length if that is more."""
WATCHED_LENGTHS, WATCHED_WIDTH_PX = 2.5, 16
"""The surroundings in which a slide is looked for, and the width that the embryo is binned to there."""
SLIDE_REACH_WIDTHS, SLIDE_MATCH = 0.45, 0.7
"""How far an embryo may slide between frames, and how well it must then correlate. Its neighbour is a width away."""
SLACK_WIDTHS = 0.12
"""The square stays until the embryo has slid this far, since each move looks like change to the classifier."""
DRIFT_SLACK_PX = 0.7
"""The square stays until the field has drifted this far. With plain rounding, a drift near one half would shake it."""
MATCHED = 1.15
"""An embryo is matched inside its outline enlarged so many times, which takes in the shell's halo."""


class Cutter:
    """Follows the field's drift, and an embryo that slides by up to half its length."""

    def __init__(self, outline: Ellipse, length_px: float) -> None:
        self.side = round(max(length_px, MARGIN * outline.length))
        binning = max(1, round(outline.width / WATCHED_WIDTH_PX))
        self._outline, self._binning = outline, binning
        self._watched = round(WATCHED_LENGTHS * outline.length / binning)
        middle, self._width = (self._watched - 1) / 2, outline.width / binning
        weights = np.zeros((self._watched,) * 2, np.float32)
        centred = Ellipse(middle, middle, outline.length / binning, self._width, outline.angle)
        weights[centred.pixels(weights.shape, MATCHED)] = 1
        self._tracker = ShiftTracker(SLIDE_REACH_WIDTHS * self._width, SLIDE_MATCH, weights)
        self._drift, self._slide = np.zeros(2), np.zeros(2)

    def cut(self, frame: NDArray[Any], drift: NDArray[np.float64]) -> NDArray[Any]:
        """The embryo's square. Call it for each frame in turn, with the field's drift in pixels."""
        self._drift = np.where(np.abs(drift - self._drift) > DRIFT_SLACK_PX, np.rint(drift), self._drift)
        centre = np.array([self._outline.y, self._outline.x]) + self._drift
        around = binned(_square(frame, centre, self._watched * self._binning), self._binning)
        slide = self._tracker.follow(detail(around, self._width)) * self._binning
        if np.hypot(*(slide - self._slide)) > SLACK_WIDTHS * self._outline.width:
            self._slide = np.rint(slide)
        return _square(frame, centre + self._slide, self.side)


def _square(frame: NDArray[Any], centre: NDArray[np.float64], side: int) -> NDArray[Any]:
    """The square around a centre. Beyond the frame, its last row or column is repeated."""
    top, left = np.floor(centre - (side - 1) / 2 + 0.5).astype(int).tolist()
    if min(top, left) >= 0 and top + side <= frame.shape[0] and left + side <= frame.shape[1]:
        return frame[top : top + side, left : left + side]
    rows, columns = (
        np.arange(at, at + side).clip(0, size - 1) for at, size in zip((top, left), frame.shape, strict=True)
    )
    return np.asarray(frame[np.ix_(rows, columns)])
