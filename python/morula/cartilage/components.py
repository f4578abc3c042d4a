"""The 3D connected components of a mask, found a slice at a time. Voxels that touch at a corner are connected."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


@dataclass(frozen=True, eq=False)
class Components:
    """A mask's components, in order of size. A region is a connected part of one slice."""

    ranks: list[NDArray[np.intp]]
    """For each slice and each of its regions, the place of its component by size. The largest is 0."""
    voxels: NDArray[np.int64]
    """The size of each component, in that order."""

    @classmethod
    def of(cls, slices: Iterable[NDArray[Any]]) -> "Components":
        """Find the components of a mask. Memory follows the number of regions, not of voxels."""
        areas, links, before, first = [], [np.zeros((2, 0), np.int64)], None, 0
        for plane in slices:
            regions = np.pad(_regions(plane), 1)
            places = np.flatnonzero(regions)
            own = regions.ravel()[places].astype(np.int64) - 1
            areas.append(np.bincount(own))
            if before is not None:
                links.append(_touching(before, places, own) + np.array([[first - len(areas[-2])], [first]]))
            before, first = regions, first + len(areas[-1])
        pairs = np.concatenate(links, axis=1)
        _, component_of = connected_components(
            coo_array((np.ones(pairs.shape[1]), pairs), (first, first)), directed=False
        )
        voxels = np.bincount(component_of, np.concatenate(areas)).astype(np.int64)
        by_size, ends = np.argsort(-voxels, kind="stable"), np.cumsum([len(each) for each in areas])
        return cls(np.split(np.argsort(by_size)[component_of], ends[:-1]), voxels[by_size])

    def largest(self, count: int, z: int, plane: NDArray[Any]) -> NDArray[np.bool_]:
        """What the `count` largest components have of slice `z`."""
        return np.asarray(np.append(False, self.ranks[z] < count)[_regions(plane)])


def _regions(plane: NDArray[Any]) -> NDArray[np.int32]:
    return np.asarray(ndimage.label(plane, np.ones((3, 3)))[0])


def _touching(before: NDArray[np.int32], places: NDArray[np.intp], own: NDArray[np.int64]) -> NDArray[np.int64]:
    """A column for each region of the slice `before` and region of this one that touch, both counted from 0."""
    pairs = []
    for dy, dx in itertools.product((-1, 0, 1), repeat=2):
        other = before.ravel()[places + dy * before.shape[1] + dx].astype(np.int64) - 1
        pairs.append(np.unique((other << 32 | own)[other >= 0]))
    return np.stack(np.divmod(np.unique(np.concatenate(pairs)), 2**32))
