"""Each pronucleus's course through a movie.

A pronucleus appears once, drifts, and fades once. So the evidence is summed along whole courses before anything is
decided: a frame in which it is faint does not lose it, and a speck that looks like one for a frame does not count.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.zygote.classes import PRONUCLEI
from morula.zygote.sightings import GRID_UM

Chances = NDArray[np.float32]

CELL_UM = float(GRID_UM[1] - GRID_UM[0])
POOLING_UM = 2.0
SEEN = 0.3
"""Evidence, from 0 to 1, above which a frame speaks for a pronucleus."""
LEAST_GAIN = 1.5
"""The evidence above `SEEN` that a course must gather: about three clear frames."""
SHORT_MOVIE_GAIN = 0.05  # for each frame, where that comes to less
STEP_COST = 0.004  # evidence for each square micrometre of a step from one frame to the next
LONGEST_STEP_UM = 12.0
APART_UM = 8.0
"""The centres of two pronuclei are further apart than this."""


@dataclass(frozen=True, eq=False)
class Course:
    """From the frame `first` on, without gaps."""

    first: int
    places: NDArray[np.float64]
    """Shaped (frames, 2), in micrometres from the cytoplasm's centre."""
    evidence: NDArray[np.float64]

    @property
    def frames(self) -> range:
        """Their indices."""
        return range(self.first, self.first + len(self.places))


def find_courses(pronuclei: Chances, centres: Chances) -> list[Course]:
    """From the maps on the grid, shaped (frames, y, x). The surest course comes first."""
    pooling = (0, POOLING_UM / CELL_UM, POOLING_UM / CELL_UM)
    evidence = np.sqrt(ndimage.gaussian_filter(pronuclei * centres, pooling))
    gains, courses = evidence - SEEN, list[Course]()
    together = np.zeros(len(gains), int)
    while True:
        gain, first, cells = _best_course(gains)
        if gain < min(LEAST_GAIN, SHORT_MOVIE_GAIN * len(gains)):
            return courses
        frames = first + np.arange(len(cells))
        courses.append(Course(first, GRID_UM[cells], evidence[frames, *cells.T].astype(float)))
        for frame, (y, x) in zip(frames, GRID_UM[cells], strict=True):
            gains[frame][np.hypot(GRID_UM[:, None] - y, GRID_UM - x) <= APART_UM] = -SEEN
        together[frames] += 1
        gains[together == len(PRONUCLEI)] = -np.inf


def _best_course(gains: Chances) -> tuple[float, int, NDArray[np.intp]]:
    """Viterbi's algorithm, free to begin and to end anywhere: the sum, the first frame, and the cells."""
    reach = round(LONGEST_STEP_UM / CELL_UM)
    costs = STEP_COST * (GRID_UM[:, None] - GRID_UM) ** 2
    costs[np.abs(GRID_UM[:, None] - GRID_UM) > reach * CELL_UM] = np.inf
    sums = gains.copy()
    for frame in range(1, len(sums)):
        if sums[frame - 1].max() > 0:
            sums[frame] += _after_a_step(_after_a_step(np.maximum(sums[frame - 1], 0), reach).T, reach).T
    frame, y, x = (int(index) for index in np.unravel_index(sums.argmax(), sums.shape))
    total, cells = float(sums[frame, y, x]), [(y, x)]
    while frame and (before := sums[frame - 1] - costs[y][:, None] - costs[x]).max() > 0:
        frame, (y, x) = frame - 1, divmod(int(before.argmax()), GRID_UM.size)
        cells.append((y, x))
    return total, frame, np.array(cells[::-1])


def _after_a_step(sums: Chances, reach: int) -> Chances:
    """The best that can arrive in each cell along the first axis."""
    best = sums.copy()
    for cells in range(1, reach + 1):
        paid = sums - STEP_COST * (cells * CELL_UM) ** 2
        np.maximum(best[cells:], paid[:-cells], out=best[cells:])
        np.maximum(best[:-cells], paid[cells:], out=best[:-cells])
    return best
