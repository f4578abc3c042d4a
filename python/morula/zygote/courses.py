"""Each pronucleus's course through a movie.

A pronucleus appears once, drifts, and fades once. So the evidence is summed along whole courses before anything is
decided: a frame in which it is faint does not lose it, and a speck that looks like one for a frame does not count.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.zygote.sightings import GRID_UM

Chances = NDArray[np.float32]
Cells = NDArray[np.intp]

CELL_UM = float(GRID_UM[1] - GRID_UM[0])
POOLING_UM = 2.0
SEEN = np.array([0.3, 0.2, 0.4])
"""Evidence, from 0 to 1, above which a frame speaks for a first, a second and a third pronucleus: two are usual."""
YOUNG = 0.07
"""The same for the frames before a course: pronuclei appear faintly and slowly, though they fade at once."""
DOUBT = 0.03
"""Added to all evidence before its logarithm is taken, which bounds what one frame can veto."""
LEAST_GAIN = 2.5
"""What a course must gather. A clear frame gives about 1."""
SHORT_MOVIE_GAIN = 0.15  # for each frame, where that comes to less
LEAST_SHARE = 0.15
"""Of the first course's gain, for one that is a third or does not meet the first in time."""
STEP_COST = 0.008  # gain for each square micrometre of a step from one frame to the next
LONGEST_STEP_UM = 12.0
APART_UM = 8.0
"""The centres of two pronuclei are further apart than this."""
USUAL_COUNT = 2
OUTLASTING_FRAMES = 4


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
    """From the maps on the grid, shaped (frames, y, x)."""
    pooling = (0, POOLING_UM / CELL_UM, POOLING_UM / CELL_UM)
    evidence = np.sqrt(ndimage.gaussian_filter(pronuclei * centres, pooling))
    peaks = ndimage.maximum_filter(evidence == ndimage.maximum_filter(evidence, (1, 3, 3)), (1, 3, 3))
    # The logarithm of the evidence that no course has taken, and the number of courses in each frame.
    free, together = np.log(evidence + DOUBT), np.zeros(len(evidence), int)

    def take(first: int, cells: Cells) -> None:
        for frame, (y, x) in enumerate(GRID_UM[cells], start=first):
            away = np.hypot(GRID_UM[:, None] - y, GRID_UM - x)
            # A close neighbour has a peak of its own. Else this one's slopes would pass for it.
            free[frame][(away <= APART_UM) | ((away <= 2 * APART_UM) & ~peaks[frame])] = np.log(DOUBT)
            together[frame] += 1

    found: list[tuple[int, Cells]] = []
    surest, bars = 0.0, np.log(np.append(SEEN, np.inf) + DOUBT).astype(np.float32)
    while True:
        gain, first, cells = _best_course(free - bars[together, None, None])
        if gain < min(LEAST_GAIN, SHORT_MOVIE_GAIN * len(evidence)):
            break
        surest = max(surest, gain)
        is_second = np.median(together[first : first + len(cells)]) == 1
        take(first, cells)
        if is_second or gain >= LEAST_SHARE * surest:
            found.append((first, cells))
        else:
            together[first : first + len(cells)] -= 1

    found, courses = _without_vacuoles(_joined(found), len(evidence)), []
    together[:] = 0
    for first, cells in found:
        take(first, cells)
    for first, cells in found:
        gains = free[: first + 1] - np.float32(np.log(YOUNG + DOUBT))
        gains[together[: first + 1] >= USUAL_COUNT] = -np.inf
        gains[first] = -np.inf
        gains[first, *cells[0]] = 0
        _, first, youth = _best_course(gains, to_the_end=True)
        take(first, youth[:-1])
        cells = np.concatenate([youth[:-1], cells])
        courses.append(Course(first, GRID_UM[cells], evidence[first + np.arange(len(cells)), *cells.T].astype(float)))
    return courses


def _joined(found: list[tuple[int, Cells]]) -> list[tuple[int, Cells]]:
    """A course that begins where another has ended is the same pronucleus, back in focus."""
    for (early, (first, cells)), (late, (later, more)) in permutations(enumerate(found), 2):
        gap = range(first + len(cells), later)
        near = np.hypot(*(more[0] - cells[-1])) * CELL_UM <= LONGEST_STEP_UM
        crowds = (sum(start <= frame < start + len(own) for start, own in found) for frame in gap)
        if near and gap.start <= later and max(crowds, default=0) < SEEN.size:
            between = np.linspace(cells[-1], more[0], len(gap) + 2).round().astype(np.intp)[1:-1]
            others = [each for place, each in enumerate(found) if place not in (early, late)]
            return _joined([(first, np.concatenate([cells, between, more])), *others])
    return found


def _without_vacuoles(found: list[tuple[int, Cells]], frames: int) -> list[tuple[int, Cells]]:
    """Pronuclei fade together. What stays to the end after two have faded is something else."""
    ends = np.array([first + len(cells) for first, cells in found])
    faded = ends[ends <= frames - OUTLASTING_FRAMES]
    if not (np.diff(np.sort(faded)) < OUTLASTING_FRAMES).any():
        return found
    return [each for each, end in zip(found, ends, strict=True) if end < frames - 1 or each[0] >= faded.max()]


def _best_course(gains: Chances, *, to_the_end: bool = False) -> tuple[float, int, Cells]:
    """Viterbi's algorithm, free to begin and to end anywhere: the sum, the first frame, and the cells."""
    reach = round(LONGEST_STEP_UM / CELL_UM)
    costs = STEP_COST * (GRID_UM[:, None] - GRID_UM) ** 2
    costs[np.abs(GRID_UM[:, None] - GRID_UM) > reach * CELL_UM] = np.inf
    sums = gains.copy()
    for frame in range(1, len(sums)):
        if sums[frame - 1].max() > 0:
            sums[frame] += _after_a_step(_after_a_step(np.maximum(sums[frame - 1], 0), reach).T, reach).T
    frame = len(sums) - 1 if to_the_end else int(sums.max(axis=(1, 2)).argmax())
    y, x = divmod(int(sums[frame].argmax()), GRID_UM.size)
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
