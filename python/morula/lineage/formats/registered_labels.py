"""Label images with the embryo's turning and drift taken out."""

import itertools
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.atomic import replacing_folder
from morula.images import Labels, VoxelSize, write_labels
from morula.images.limits import check_frame
from morula.progress import Progress, counted, silent
from morula.tables import write_table

GRID = "grid.csv"


def write_registered(
    path: Path,
    poses: Mapping[int, NDArray[np.float64]],
    labels_of: Callable[[int], Labels],
    voxel_size: VoxelSize,
    progress: Progress = silent,
) -> None:
    """One TIFF for each frame, all on one grid that holds every nucleus. `poses` are 4x4, in micrometres.

    The voxels are cubes of the input's voxel volume, since a turn mixes the coarse axis with the fine ones.
    """
    side = float(f"{np.cbrt(np.prod(voxel_size)):.3g}")
    onto_grid = {t: np.diag([1 / side] * 3 + [1]) @ pose @ np.diag([*voxel_size, 1]) for t, pose in poses.items()}
    with replacing_folder(path, rf"registered_t\d+\.tif|{GRID}", GRID) as partial:
        reach = {t: _reach(labels_of(t), onto_grid[t]) for t in counted(poses, "Finding the grid", progress)}
        corners = np.concatenate([box for box in reach.values() if box is not None] or [np.zeros((1, 3), int)])
        low = corners.min(axis=0)
        depth, height, width = (corners.max(axis=0) - low + 1).tolist()
        check_frame(path, (depth, height, width), np.dtype(np.uint16))
        for t in counted(poses, "Writing registered labels", progress):
            labels = Labels.empty((depth, height, width))
            if (box := reach[t]) is not None:
                z, y, x = (box[0] - low).tolist()
                labels = Labels(_resampled(labels_of(t), onto_grid[t], box), (z, y, x), labels.shape)
            write_labels(partial / f"registered_t{t:05d}.tif", labels, (side, side, side))
        origin = {f"origin_{axis}_um": [start * side] for axis, start in zip("zyx", low, strict=True)}
        write_table(partial / GRID, pd.DataFrame({"voxel_um": [side], **origin}))


def _reach(labels: Labels, onto_grid: NDArray[np.float64]) -> NDArray[np.int64] | None:
    """The first and the last voxel of the box that holds the frame's nuclei on the grid."""
    starts, lengths, _ = labels.runs()
    if not len(starts):
        return None
    ends = np.concatenate([starts, starts + np.outer(lengths - 1, [0, 0, 1])]) @ onto_grid[:3, :3].T + onto_grid[:3, 3]
    half_voxel = (np.array(list(itertools.product([-0.5, 0.5], repeat=3))) @ onto_grid[:3, :3].T).max(axis=0)
    return np.array([np.floor(ends.min(axis=0) - half_voxel), np.ceil(ends.max(axis=0) + half_voxel)], np.int64)


def _resampled(labels: Labels, onto_grid: NDArray[np.float64], box: NDArray[np.int64]) -> NDArray[np.integer]:
    from morula.images.affine import nearest_voxels

    back = np.linalg.inv(onto_grid)
    offset = back[:3, :3] @ box[0] + back[:3, 3] - labels.offset
    turned = np.zeros(box[1] - box[0] + 1, labels.voxels.dtype)
    nearest_voxels(np.ascontiguousarray(labels.voxels), np.ascontiguousarray(back[:3, :3]), offset, turned)
    return turned
