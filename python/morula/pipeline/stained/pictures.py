"""The planes in which a person checks a match: the stack's own, and the movie's last frame bent to lie like them."""

import base64
import io
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import ValidationError
from scipy import ndimage
from scipy.interpolate import RBFInterpolator

from morula.analyse.stained import StainedEmbryo
from morula.arrays import Floats
from morula.atomic import write_text
from morula.images import Frame, Labels, VoxelSize
from morula.lineage import POSITION
from morula.measure.binning import bin_planes
from morula.measure.signals import surroundings
from morula.pipeline.stained.changes import Changes
from morula.pipeline.stained.record import StainedStack
from morula.pipeline.stained.update import stained_embryo
from morula.report.embryo.match_check import CheckPlanes, MatchCheck
from morula.results import Results

KEPT = "match-planes.json"
SIDE_PX, MOST_PLANES = 256, 48
MARGIN_UM = 8.0
BLACK, WHITE = 0.3, 0.998
"""The quantiles of a channel that are shown as black and as white."""
QUALITY = 55
BEND_POINTS = 16
"""The bend is smooth, so it is computed at only so many points along a plane's side."""


def keep_planes(results: Results, labels: Labels, channels: Mapping[str, Frame], size: VoxelSize) -> None:
    """Keep small pictures of each channel, so that the report needs the stack no more."""
    pictures = {}
    for name, frame in channels.items():
        voxels, corner, steps = _around(labels, frame, size)
        stride = -(-len(voxels) // MOST_PLANES)
        pictures[name] = _addresses(voxels[::stride])
    shape = (len(pictures[name]), voxels.shape[1], voxels.shape[2])
    planes = CheckPlanes(
        corner_um=corner.tolist(), step_um=(steps * (stride, 1, 1)).tolist(), shape=shape, stack=pictures
    )
    write_text(results.work / KEPT, planes.model_dump_json())


def match_check(results: Results) -> MatchCheck | None:
    """Gather what the report shows of the folder's stained embryo, if it has one."""
    if not ((embryo := stained_embryo(results)[0]) and (stack := StainedStack.of(results.path))):
        return None
    changes, planes = Changes(results, stack, embryo.live), _kept_planes(results, embryo, results.reachable_images())
    return MatchCheck(embryo, planes, changes.stained_rows, changes.live_rows, changes.read()[1])


def _kept_planes(results: Results, embryo: StainedEmbryo, images: Mapping[int, Frame]) -> CheckPlanes | None:
    """Give the stack's planes, if it had any, with the movie's if that can be reached."""
    with suppress(FileNotFoundError, ValidationError):
        planes = CheckPlanes.model_validate_json((results.work / KEPT).read_bytes())
        if (t := int(embryo.live["t"].iloc[0])) in images:
            planes.movie = _bent_frame(planes, embryo, *_around(results.labels.read(t), images[t], results.voxel_size))
        return planes
    return None


def _around(labels: Labels, frame: Frame, size: VoxelSize) -> tuple[NDArray[np.float32], Floats, Floats]:
    """Give the binned voxels around the labels, the position of the first, and the steps between them."""
    region = surroundings(labels, round(MARGIN_UM / size[1]), round(MARGIN_UM / size[2]))
    step = -(-max(part.stop - part.start for part in region[1:]) // SIDE_PX)
    steps = np.array(size) * (1, step, step)
    corner = (np.array([part.start for part in region]) - 0.5) * size + steps / 2
    return np.nan_to_num(bin_planes(frame.read(region), step)), corner, steps


def _bent_frame(
    planes: CheckPlanes, embryo: StainedEmbryo, voxels: NDArray[np.float32], corner: Floats, steps: Floats
) -> list[str]:
    back = RBFInterpolator(embryo.matching.places_um, embryo.live[POSITION].to_numpy(float), smoothing=1.0)
    depth, height, width = planes.shape
    axes = np.arange(depth), np.linspace(0, height - 1, BEND_POINTS), np.linspace(0, width - 1, BEND_POINTS)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), -1, dtype=float) * planes.step_um + planes.corner_um
    coarse = np.moveaxis((back(grid.reshape(-1, 3)).reshape(grid.shape) - corner) / steps, -1, 1)
    down, across = (
        np.stack([np.interp(np.arange(side), axis, unit) for unit in np.eye(BEND_POINTS)])
        for side, axis in zip((height, width), axes[1:], strict=True)
    )
    smooth = ndimage.uniform_filter(voxels, (1, 3, 3))
    dark = float(np.median(smooth))
    return _addresses(
        np.stack([ndimage.map_coordinates(smooth, down.T @ at @ across, order=1, cval=dark) for at in coarse])
    )


def _addresses(voxels: NDArray[Any]) -> list[str]:
    black, white = np.quantile(voxels[:, ::2, ::2], [BLACK, WHITE])
    addresses = []
    for plane in np.clip((voxels - black) * (255 / max(white - black, 1e-6)), 0, 255).astype(np.uint8):
        Image.fromarray(plane).save(packed := io.BytesIO(), "WEBP", quality=QUALITY, method=1)
        addresses.append("data:image/webp;base64," + base64.b64encode(packed.getvalue()).decode())
    return addresses
