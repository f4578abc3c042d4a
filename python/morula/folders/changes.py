"""An edit's voxels as the log keeps them: runs that went from one label to another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.folders.corrections import Change
from morula.images import Labels, Region


def changes_between(t: int, region: Region, before: NDArray[Any], after: NDArray[Any]) -> list[Change]:
    """Return the changes that turn one content of a region into another."""
    differs = before != after
    places = np.argwhere(differs) + [part.start for part in region]
    pairs = np.column_stack([before[differs], after[differs]]).astype(np.int64)
    begins = np.ones(len(places), bool)
    begins[1:] = (np.diff(places, axis=0) != (0, 0, 1)).any(axis=1) | np.diff(pairs, axis=0).any(axis=1)
    runs = np.column_stack([places[begins], np.diff(np.flatnonzero(begins), append=len(places))])
    kinds, kind = np.unique(pairs[begins], axis=0, return_inverse=True)
    return [Change(t=t, old=old, new=new, runs=runs[kind == k].tolist()) for k, (old, new) in enumerate(kinds.tolist())]


def inverse(changes: Sequence[Change]) -> list[Change]:
    """Return the changes that undo these. The changes of one edit share no voxel, so their order does not matter."""
    return [change.model_copy(update={"old": change.new, "new": change.old}) for change in changes]


def applied(labels: Labels, changes: Sequence[Change]) -> Labels:
    """Return a frame with its changes made. Refuse if a voxel is not what the change found there."""
    runs = np.array([run for change in changes for run in change.runs])
    low, high = runs[:, :3].min(axis=0), (runs[:, :3] + np.outer(runs[:, 3] - 1, (0, 0, 1))).max(axis=0) + 1
    if labels.voxels.size:
        low, high = np.minimum(low, labels.offset), np.maximum(high, np.add(labels.offset, labels.voxels.shape))
    z0, y0, x0 = low.tolist()
    voxels = labels.read((slice(z0, high[0]), slice(y0, high[1]), slice(x0, high[2])))
    voxels = voxels.astype(np.promote_types(voxels.dtype, np.min_scalar_type(max(c.new for c in changes))), copy=False)
    for change in changes:
        for z, y, x, length in change.runs:
            row = voxels[z - z0 : z - z0 + 1, y - y0 : y - y0 + 1, x - x0 : x - x0 + length]
            if row.size != length or (row != change.old).any():
                raise MorulaError(
                    f"The labels of frame {change.t} were changed in another program after that edit, so it can no "
                    "longer be undone or redone. Correct the frame anew."
                )
            row[:] = change.new
    return Labels(voxels, (z0, y0, x0), labels.shape).trimmed()
