"""Bodies painted on a grid of voxels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morula.arrays import AnyFloats
from morula.images import Region, Shape, VoxelSize
from morula.simulate.body import Body, Chromatin


@dataclass(frozen=True)
class Grid:
    """Voxel (0, 0, 0) is centred on `origin_um`."""

    shape: Shape
    voxel_size: VoxelSize
    origin_um: VoxelSize = (0.0, 0.0, 0.0)

    @property
    def places_um(self) -> list[AnyFloats]:
        """The voxels' centres along z, along y and along x."""
        axes = zip(self.origin_um, self.voxel_size, self.shape, strict=True)
        return [origin + step * np.arange(count) for origin, step, count in axes]

    def around(self, body: Body, growth: AnyFloats | float = 1.0) -> tuple[Region, AnyFloats]:
        """The voxels near a body, and their offsets from its centre in micrometres, shaped (3, n)."""
        size, centre = np.array(self.voxel_size), body.centre - self.origin_um
        low = np.clip(np.floor((centre - body.reach * growth) / size), 0, self.shape).astype(int)
        high = np.clip(np.ceil((centre + body.reach * growth) / size) + 1, 0, self.shape).astype(int)
        offsets = np.indices(high - low, np.float32).reshape(3, -1)
        offsets *= size[:, None].astype(np.float32)
        offsets += (low * size - centre)[:, None].astype(np.float32)
        z, y, x = map(slice, low, high)
        return (z, y, x), offsets


def paint_density(bodies: Iterable[Body], grid: Grid, chromatin: Chromatin) -> NDArray[np.float32]:
    """The reporter's concentration. A voxel on a body's surface gets the share of it that lies inside."""
    density = np.zeros(grid.shape, np.float32)
    for body, region, ball in _visible(bodies, grid, (0.0, 0.0, 0.0)):
        radius = np.maximum(np.linalg.norm(ball, axis=0), 1e-3)
        per_voxel = (body.axes / body.radii * np.array(grid.voxel_size)[:, None]).astype(np.float32)
        edge = np.linalg.norm(per_voxel @ ball, axis=0) / radius
        share = np.clip(0.5 + (1 - radius) / np.maximum(edge, 1e-3), 0, 1)
        inside = share > 0
        share[inside] *= body.density(ball[:, inside], chromatin)
        np.maximum(density[region], share.reshape(density[region].shape), out=density[region])
    return density


def paint_labels(bodies: Iterable[Body], grid: Grid, blur_um: VoxelSize = (0.0, 0.0, 0.0)) -> NDArray[np.uint16]:
    """Where bodies overlap, a voxel goes to the one that it is deepest in.

    `blur_um` is added to each body's extent in quadrature, for outlines as people draw them around a blurred signal.
    """
    labels, depth = np.zeros(grid.shape, np.uint16), np.ones(grid.shape, np.float32)
    for body, region, ball in _visible(bodies, grid, blur_um):
        radius = np.linalg.norm(ball, axis=0).reshape(depth[region].shape)
        labels[region][radius < depth[region]] = body.label
        np.minimum(depth[region], radius, out=depth[region])
    return labels


def _visible(bodies: Iterable[Body], grid: Grid, blur_um: VoxelSize) -> Iterator[tuple[Body, Region, AnyFloats]]:
    for body in bodies:
        growth = np.hypot(1, blur_um / np.linalg.norm(body.axes * body.radii, axis=1)).astype(np.float32)
        region, offsets = grid.around(body, growth)
        if offsets.size:
            yield body, region, body.to_ball(offsets / growth[:, None])
