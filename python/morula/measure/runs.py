"""Sums over each nucleus. They go over runs of one label along x, of which there are far fewer than voxels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images import Labels

Floats = NDArray[np.float64]


class Runs:
    """Results have one value for each of `labels`, which are sorted."""

    def __init__(self, voxels: NDArray[Any]) -> None:
        self.starts, self.lengths, values = Labels(voxels, (0, 0, 0), voxels.shape).runs()
        labels, self.nucleus = np.unique(values, return_inverse=True)
        self.labels: NDArray[np.int64] = labels.astype(np.int64)
        self.voxel_counts = np.bincount(self.nucleus, self.lengths)

    def mean(self, per_run: Floats) -> Floats:
        """The mean over each nucleus's voxels of a value that is given for each run."""
        return np.asarray(np.bincount(self.nucleus, per_run * self.lengths) / self.voxel_counts, float)

    def mean_of(self, image: NDArray[Any]) -> Floats:
        """The mean in each nucleus of an image with the labels' shape."""
        if not len(self.labels):
            return np.empty(0)
        first = np.ravel_multi_index(tuple(self.starts.T), image.shape)
        edges = np.column_stack([first, first + self.lengths]).ravel()
        return self.mean(np.add.reduceat(image.ravel(), edges[edges < image.size], dtype=float)[::2] / self.lengths)
