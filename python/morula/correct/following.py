"""Where a nucleus, or any place in the embryo, is in another frame."""

import numpy as np

from morula.correct.spot import Spot
from morula.images import VoxelSize
from morula.lineage import NO_PARENT, POSITION, Lineage, Nucleus
from morula.register.transforms import poses_at
from morula.track import Tracking


def nucleus_at(lineage: Lineage, row: int) -> Nucleus:
    """A row's frame and label."""
    return int(lineage.nuclei["t"].iloc[row]), int(lineage.nuclei["label"].iloc[row])


def spot_of(lineage: Lineage, row: int, voxel_size: VoxelSize) -> Spot:
    """The spot at the centre of the nucleus in this row."""
    t, label = nucleus_at(lineage, row)
    z, y, x = (float(lineage.nuclei[axis].iloc[row]) / size for axis, size in zip(POSITION, voxel_size, strict=True))
    return Spot(t, (z, y, x), label)


def row_of(lineage: Lineage, nucleus: Nucleus) -> int | None:
    """A nucleus's row in the lineage; None where there is no such nucleus."""
    found = np.flatnonzero(
        (lineage.nuclei["t"].to_numpy() == nucleus[0]) & (lineage.nuclei["label"].to_numpy() == nucleus[1])
    )
    return int(found[0]) if len(found) else None


def follow(tracking: Tracking, start: Spot, t: int, voxel_size: VoxelSize) -> Spot:
    """The same cell in frame `t`, or its mother, or its first daughter.

    Where the track has ended or has a gap, it is the place that the embryo's turning has carried the cell to.
    """
    lineage = tracking.lineage
    if (row := row_of(lineage, start.nucleus)) is not None:
        times = lineage.nuclei["t"].to_numpy()
        while times[row] != t:
            steps = np.flatnonzero(lineage.parents == row) if t > start.t else lineage.parents[row : row + 1]
            if not len(steps) or steps[0] == NO_PARENT or (times[steps[0]] - t) * (t - start.t) > 0:
                break
            row = int(steps[0])
        start = spot_of(lineage, row, voxel_size)
        if start.t == t:
            return start
    if tracking.transforms.empty:
        return Spot(t, start.point)
    here, there = poses_at(tracking.transforms, [start.t, t])
    z, y, x = (np.linalg.solve(there, here @ [*np.multiply(start.point, voxel_size), 1])[:3] / voxel_size).tolist()
    return Spot(t, (z, y, x))


def sister(lineage: Lineage, row: int) -> int | None:
    """The row of the first nucleus of the cell that was born with this one."""
    track = lineage.nuclei["track"].to_numpy()
    first = int(np.argmax(track == track[row]))
    born = np.flatnonzero((lineage.parents == lineage.parents[first]) & (lineage.parents != NO_PARENT))
    return next((int(other) for other in born if other != first), None)
