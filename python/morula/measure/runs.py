"""Labels as runs of one label along x. There are far fewer runs than voxels, so sums over nuclei go over them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Runs:
    """Results have one value for each of `labels`, which are sorted."""

    def __init__(self, voxels: NDArray[Any]) -> None:
        flat = voxels.ravel()
        begins = np.ones(flat.size, bool)
        np.not_equal(flat[1:], flat[:-1], out=begins[1:])
        begins[:: max(voxels.shape[2], 1)] = True
        self._edges = np.flatnonzero(begins)
        self._inside = flat[self._edges] != 0
        self.starts = self._edges[self._inside]
        """Each run's first voxel, in the flattened volume."""
        self.lengths: Floats = np.diff(self._edges, append=flat.size)[self._inside].astype(float)
        labels, self.nucleus = np.unique(flat[self.starts], return_inverse=True)
        self.labels: NDArray[np.int64] = labels.astype(np.int64)
        self.voxel_counts = np.bincount(self.nucleus, self.lengths)

    def mean(self, per_run: Floats) -> Floats:
        """The mean over each nucleus's voxels of a value that is given for each run."""
        return np.asarray(np.bincount(self.nucleus, per_run * self.lengths) / self.voxel_counts, float)

    def mean_of(self, image: NDArray[Any]) -> Floats:
        """The mean in each nucleus of an image with the labels' shape."""
        if not len(self.labels):
            return np.empty(0)
        return self.mean(np.add.reduceat(image.ravel(), self._edges, dtype=np.float64)[self._inside] / self.lengths)
