"""What a cell's nucleus should look like in a frame that lacks it, judged from the frames around."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from morula.arrays import Floats, Rows
from morula.images import VoxelSize
from morula.lineage import KEY, NO_PARENT, POSITION, Nucleus
from morula.register.rigid import move
from morula.register.transforms import poses_at
from morula.track import Tracking
from morula.track.nodes import COVARIANCE_MATRIX

BETWEEN, BEYOND, STRANGER = 1.12, 1.2, 4.0
"""The factor by which a volume may lie outside what is known: of the cell on both sides, on one, or not at all."""
SAME_CELL_RADII = 2.5
"""A cell that a frame lacks is taken to be meant if it is expected this near."""
FEWEST_STEPS = 4
"""So many cells tell how a frame's labels differ in size from the last one's."""
FURTHEST_FRAMES = 6
"""Frames further off say too little about where a cell is."""


@dataclass(frozen=True, eq=False)
class Expected:
    """A nucleus as an ellipsoid in one frame's own axes."""

    place_um: Floats
    covariance_um2: Floats
    """The covariance of its voxels, of which only the shape counts, and not the size."""
    volume_um3: float
    volumes_um3: tuple[float, float]
    """The least and the most."""
    brightness: float = np.nan
    """The nucleus's mean light above the background, where it is known."""
    generosity: float = 1.0
    """How many times as large this frame's labels are as the nuclei that its image shows."""

    @classmethod
    def usual(cls, place_um: Floats, radius_um: float, shape: Sequence[int], voxel_size: VoxelSize) -> "Expected":
        """A ball, for a nucleus of which only the usual radius is known; in a frame of one slice, a disc."""
        sides = np.array([voxel_size[0] * 0.75 if shape[0] == 1 else radius_um, radius_um, radius_um])
        volume = 4 / 3 * np.pi * float(sides.prod())
        return cls(place_um, np.diag(sides**2), volume, (volume / STRANGER, volume * STRANGER))

    def at(self, place_um: Floats) -> "Expected":
        """The same nucleus at another place."""
        return replace(self, place_um=place_um)

    def carried(self, matrix: Floats) -> "Expected":
        """The same nucleus after the embryo has moved by this 4x4 matrix."""
        turn = matrix[:3, :3]
        return replace(
            self.at(move(matrix, self.place_um[None])[0]), covariance_um2=turn @ self.covariance_um2 @ turn.T
        )

    @property
    def radius_um(self) -> float:
        """The radius of a ball of this volume."""
        return float(np.cbrt(self.volume_um3 * 0.75 / np.pi))


class TrackedCells:
    """A lineage with the shapes of its nuclei. Rows are those of the lineage."""

    def __init__(self, tracking: Tracking, nuclei: pd.DataFrame) -> None:
        """`nuclei` has the columns of `describe_nuclei` for the nuclei of `tracking`."""
        self.lineage, self._transforms = tracking.lineage, tracking.transforms
        table = self.lineage.nuclei[KEY].merge(nuclei, how="left")
        self.t, self.volume = table["t"].to_numpy(), table["volume_um3"].to_numpy(float)
        self.position, self._brightness = table[POSITION].to_numpy(float), table["brightness"].to_numpy(float)
        self._covariance = table[COVARIANCE_MATRIX].to_numpy(float).reshape(-1, 3, 3)
        self._track = self.lineage.nuclei["track"].to_numpy()
        parents = self.lineage.parents
        steps = np.flatnonzero((parents != NO_PARENT) & (self._track == self._track[parents]))
        change = pd.Series(np.log(self.volume[steps] / self.volume[parents[steps]])).groupby(self.t[steps])
        self._swelling = (change.median() * (change.size() >= FEWEST_STEPS)).cumsum()
        """By frame, the logarithm of how all labels have swollen or shrunk together."""

    def row(self, nucleus: Nucleus) -> int:
        """The row of the lineage that holds a nucleus."""
        return int(self.lineage.index.get_indexer(pd.MultiIndex.from_tuples([nucleus]))[0])

    def carrying(self, start: int, t: int) -> Floats:
        """The 4x4 matrix that takes a place of the frame `start` to where the embryo has turned it in frame `t`."""
        here, there = poses_at(self._transforms, [start, t])
        return np.asarray(np.linalg.solve(there, here))

    def expected(self, t: int, row: int, other: int = NO_PARENT) -> Expected:
        """The cell of `row` in frame `t`. `other` is its nucleus on the other side of that frame, if it has one."""
        rows = np.array([row] if other == NO_PARENT or self._track[other] != self._track[row] else [row, other])
        weights = 1 / np.maximum(abs(self.t[rows] - t), 1)
        weights /= weights.sum()
        matrices = np.array([self.carrying(start, t) for start in self.t[rows]])
        swelling = np.r_[0, self._swelling][self._swelling.index.searchsorted(np.r_[t, self.t[rows]], "right")]
        turns, volumes = matrices[:, :3, :3], self.volume[rows] * np.exp(swelling[0] - swelling[1:])
        slack = BETWEEN if len(rows) == 2 else BEYOND
        return Expected(
            weights @ move(matrices, self.position[rows, None])[:, 0],
            np.tensordot(weights, turns @ self._covariance[rows] @ turns.swapaxes(1, 2), 1),
            float(np.exp(weights @ np.log(volumes))),
            (volumes.min() / slack, volumes.max() * slack),
            float(weights @ self._brightness[rows]),
        )

    def lacking_near(self, t: int, place_um: Floats) -> Expected | None:
        """The cell that frame `t` lacks and that would be nearest to this place, if any would be near."""
        cells = [self.expected(t, row, other) for row, other in self._lacking(t).tolist()]
        distances = [np.linalg.norm(cell.place_um - place_um) / cell.radius_um for cell in cells]
        if not cells or min(distances) > SAME_CELL_RADII:
            return None
        return cells[int(np.argmin(distances))].at(place_um)

    def _lacking(self, t: int) -> Rows:
        """The nuclei whose cell has none in frame `t`, each with its parent if that lies before the frame."""
        frame = np.unique(np.r_[t, self.t], return_inverse=True)[1]  # Frames may be numbered in steps of ten.
        parents, near = self.lineage.parents, self.lineage.is_cell & (abs(frame[1:] - frame[0]) <= FURTHEST_FRAMES)
        later = np.flatnonzero(near & (self.t > t) & ((parents == NO_PARENT) | (self.t[parents] < t)))
        goes_on = np.isin(np.arange(len(parents)), parents[self.t <= t])
        earlier = np.flatnonzero(near & (self.t < t) & ~goes_on & (self.lineage.child_counts != 1))
        return np.column_stack([np.r_[later, earlier], np.r_[parents[later], np.full(len(earlier), NO_PARENT)]])
