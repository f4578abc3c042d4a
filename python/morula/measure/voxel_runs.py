"""Sums over each nucleus. They go over runs of one label along x, of which there are far fewer than voxels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Floats
from morula.images import Labels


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
        sums, first = np.empty(len(self.starts)), self.starts[:, 1] * image.shape[2] + self.starts[:, 2]
        # Plane by plane, because `reduceat` first makes floats of all that it is given.
        planes, begins = np.unique(self.starts[:, 0], return_index=True)
        for z, runs in zip(planes, np.split(np.arange(len(sums)), begins[1:]), strict=False):
            edges = np.column_stack([first[runs], first[runs] + self.lengths[runs]]).ravel()
            sums[runs] = np.add.reduceat(image[z].ravel(), edges[edges < image[z].size], dtype=float)[::2]
        return self.mean(sums / self.lengths)
