"""Each pronucleus's track through a movie.

A pronucleus appears once, drifts, and fades once. So the evidence is summed along whole tracks before anything is
decided: a frame in which it is faint does not lose it, and a speck that looks like one for a frame does not count.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.zygote.outlines.detection import GRID_UM
from morula.zygote.outlines.viterbi import CELL_UM, LONGEST_STEP_CELLS, Gains, GridPath, best_path, lead_in

Probabilities = NDArray[np.float32]

POOLING_UM = 2.0
"""Evidence is averaged under a Gaussian of this width, which is one cell of the grid."""
THRESHOLDS = np.array([0.5, 0.12, 0.4])
"""The evidence, from 0 to 1, above which a frame speaks for a first, a second and a third pronucleus.

Two are usual, so a second needs little more than bare cytoplasm gives, which is about 0.05.
"""
CLEAR, DIMMEST = 0.7, 0.3
"""Where a movie's best evidence is below the first, the thresholds fall with it, down to the second."""
STEADY_FRAMES = 5
"""A movie's best evidence is its highest median over so many frames, so that a speck does not set it."""
EVIDENCE_FLOOR = 0.03
"""This is added to all evidence before its logarithm is taken, which bounds what one frame can veto."""
LEAST_GAIN = 2.5
"""What a track must gather, and more in a dim movie. A clear frame gives 0.5 alone, and 1.8 with a partner."""
SHORT_MOVIE_GAIN = 0.15
"""What a track must gather for each frame of a movie that is too short for `LEAST_GAIN`."""
LEAST_SHARE = 0.15
"""A third track, or one that does not meet the first in time, must gather this share of the best one's gain."""
APART_UM = 8.0
"""The centres of two pronuclei are further apart than this."""
USUAL_COUNT = 2
"""A normally fertilised zygote has two pronuclei."""
OUTLASTING_FRAMES = 4
"""Two pronuclei fade within fewer frames of each other than this. What outlasts them by more is a vacuole."""


@dataclass(frozen=True, eq=False)
class PronucleusTrack:
    """One pronucleus in each frame from `first` on, without gaps."""

    first: int
    places: NDArray[np.float64]
    """The pronucleus's y and x in each frame, in micrometres from the cytoplasm's centre."""
    evidence: NDArray[np.float64]

    @property
    def frames(self) -> range:
        """The indices of the track's frames."""
        return range(self.first, self.first + len(self.places))


def track_pronuclei(pronuclei: Probabilities, centres: Probabilities) -> list[PronucleusTrack]:
    """The tracks in maps that are shaped (frames, y, x). At most three share a frame."""
    evidence = _CentreEvidence(pronuclei, centres)
    paths = _without_vacuoles(_joined(_sure_paths(evidence)), len(pronuclei))
    for place, path in enumerate(paths):
        # Pronuclei appear faintly and slowly. They fade at once, and together.
        gains = evidence.gains(paths, np.full(USUAL_COUNT, THRESHOLDS.min()))
        before = lead_in(gains[: path.first], path.cells[0])
        after = lead_in(gains[path.end : max(each.end for each in paths)][::-1], path.cells[-1])[::-1]
        paths[place] = GridPath(path.first - len(before), np.concatenate([before, path.cells, after]))
    return [PronucleusTrack(path.first, GRID_UM[path.cells], evidence.along(path)) for path in _uncrossed(paths)]


class _CentreEvidence:
    """How strongly each cell of each frame speaks for a pronucleus's centre: sqrt(P(pronucleus) P(centre))."""

    def __init__(self, pronuclei: Probabilities, centres: Probabilities) -> None:
        pooling = POOLING_UM / CELL_UM
        self.values = np.sqrt(ndimage.gaussian_filter(pronuclei * centres, (0, pooling, pooling)))
        self._free = np.log(self.values + EVIDENCE_FLOOR)
        peaks = self.values == ndimage.maximum_filter(self.values, (1, 3, 3))
        self._peaks = ndimage.maximum_filter(peaks, (1, 3, 3))
        self._partners = np.array([_second_peak(frame) for frame in self.values * peaks])

    def along(self, path: GridPath) -> NDArray[np.float64]:
        return np.asarray(self.values[np.arange(path.first, path.end), *path.cells.T], float)

    def take(self, path: GridPath) -> None:
        """Keep later paths off this one's cells and slopes. A close neighbour stays free, as it has its own peak."""
        y, x = GRID_UM[path.cells.T][:, :, None, None]
        squares, frames = (GRID_UM[:, None] - y) ** 2 + (GRID_UM - x) ** 2, slice(path.first, path.end)
        taken = (squares <= APART_UM**2) | ((squares <= (2 * APART_UM) ** 2) & ~self._peaks[frames])
        self._free[frames][taken] = np.log(EVIDENCE_FLOOR)

    def gains(self, paths: Sequence[GridPath], thresholds: NDArray[np.float64]) -> Gains:
        """log(evidence / threshold) for one more pronucleus beside the paths. Past the last threshold it is -inf."""
        for path in paths:
            self.take(path)
        together = np.minimum(_together(paths, len(self.values)), thresholds.size)
        threshold = np.append(thresholds, np.inf)[together]
        # A false spot comes alone. So a partner's evidence lowers the first's threshold, as far as the second's.
        threshold = np.where(together == 0, np.maximum(threshold - self._partners, thresholds.min()), threshold)
        return np.asarray(self._free - np.log(threshold + EVIDENCE_FLOOR)[:, None, None], np.float32)


def _second_peak(peaks: Probabilities) -> float:
    """The highest of a frame's peaks that is far enough from the very highest to be another pronucleus."""
    y, x = GRID_UM[list(np.unravel_index(peaks.argmax(), peaks.shape))]
    return float(peaks[np.hypot(GRID_UM[:, None] - y, GRID_UM - x) > APART_UM].max())


def _sure_paths(evidence: _CentreEvidence) -> list[GridPath]:
    frames = len(evidence.values)
    best = ndimage.median_filter(evidence.values.max(axis=(1, 2)), STEADY_FRAMES, mode="constant").max()
    # A few frames are too few to tell dim pronuclei from noise.
    clarity = np.clip(best, DIMMEST, CLEAR) / CLEAR if frames >= 2 * STEADY_FRAMES else 1
    paths, surest = list[GridPath](), 0.0
    while True:
        gain, path = best_path(evidence.gains(paths, THRESHOLDS * clarity))
        # Only a track that the movie cuts short is excused: one that comes and goes within it has shown all it has.
        cut_short = path.first == 0 or path.end == frames
        if gain < min(LEAST_GAIN, SHORT_MOVIE_GAIN * frames if cut_short else np.inf) / clarity:
            return paths
        evidence.take(path)
        surest = max(surest, gain)
        if np.median(_together(paths, frames)[path.first : path.end]) == 1 or gain >= LEAST_SHARE * surest:
            paths.append(path)


def _together(paths: Sequence[GridPath], frames: int) -> NDArray[np.intp]:
    counts = np.zeros(frames, np.intp)
    for path in paths:
        counts[path.first : path.end] += 1
    return counts


def _joined(paths: list[GridPath]) -> list[GridPath]:
    """A path that begins where another has ended is the same pronucleus, back in focus."""
    for early, late in permutations(paths, 2):
        near = np.hypot(*(late.cells[0] - early.cells[-1])) <= LONGEST_STEP_CELLS
        if near and early.end <= late.first and (_together(paths, late.first)[early.end :] < THRESHOLDS.size).all():
            gap = np.linspace(early.cells[-1], late.cells[0], late.first - early.end + 2).round().astype(np.intp)
            whole = GridPath(early.first, np.concatenate([early.cells, gap[1:-1], late.cells]))
            return _joined([whole, *(path for path in paths if path is not early and path is not late)])
    return paths


def _uncrossed(paths: list[GridPath]) -> list[GridPath]:
    """The best path hops to whichever pronucleus is clearer. Swap two paths' later parts where that shortens a step."""
    paths = list(paths)
    for frame in range(1, max((path.end for path in paths), default=0)):
        for one, other in combinations([at for at, path in enumerate(paths) if path.first < frame < path.end], 2):
            (head, tail), (other_head, other_tail) = (
                np.split(paths[at].cells, [frame - paths[at].first]) for at in (one, other)
            )
            # The sum of squared steps falls by a swap just if the line between the two has turned round.
            if (head[-1] - other_head[-1]) @ (tail[0] - other_tail[0]) < 0:
                paths[one] = GridPath(paths[one].first, np.concatenate([head, other_tail]))
                paths[other] = GridPath(paths[other].first, np.concatenate([other_head, tail]))
    return paths


def _without_vacuoles(paths: list[GridPath], frames: int) -> list[GridPath]:
    """What is there before two pronuclei fade together, and stays to the end, is something else."""
    faded = sorted(path.end for path in paths if path.end <= frames - OUTLASTING_FRAMES)
    if not (np.diff(faded) < OUTLASTING_FRAMES).any():
        return paths
    return [path for path in paths if path.end < frames - 1 or path.first >= faded[-1]]
