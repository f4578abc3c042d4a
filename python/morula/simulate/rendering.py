"""Frames of a simulated embryo, as a microscope records them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from morula.images import Labels, Region
from morula.lineage import POSITION, Lineage
from morula.simulate.body import Body, Chromatin
from morula.simulate.embryo import SimulatedEmbryo
from morula.simulate.microscope import Microscope
from morula.simulate.painting import Grid, paint_density, paint_labels

MARGIN_UM = 14.0
"""How far light is followed beyond the outermost nuclei."""
HISTONE = Chromatin()
TRANSCRIPTION_FACTOR = Chromatin(texture=0.05, nucleoli=0, rim=0.0)


@dataclass(frozen=True, eq=False)
class Rendering:
    """The images and the true labels of one frame."""

    image: NDArray[np.uint16]
    """The histone channel."""
    labels: Labels
    """The truth, numbered as in the embryo's lineage."""
    _record_signal: Callable[[], NDArray[np.uint16]] = field(repr=False)

    @cached_property
    def signal(self) -> NDArray[np.uint16]:
        """The second channel, high in the trophectoderm. It is rendered when first asked for."""
        return self._record_signal()


def render(embryo: SimulatedEmbryo, t: int, microscope: Microscope) -> Rendering:
    """Image frame `t` of an embryo. The same arguments give the same voxels."""
    bodies = [replace(body, centre=body.centre + microscope.centre_um) for body in embryo.bodies[t]]
    region, grid = _box(bodies, microscope)
    labels = Labels(paint_labels(bodies, grid), (region[0].start, region[1].start, region[2].start), microscope.shape)

    def record(glowing: list[Body], chromatin: Chromatin, scope: Microscope, camera: int) -> NDArray[np.uint16]:
        counts = scope.focus(paint_density(glowing, grid, chromatin)) * scope.brightness
        return scope.expose(counts, region, 2 * embryo.seed + camera, np.random.default_rng([embryo.seed, t, camera]))

    def record_signal() -> NDArray[np.uint16]:
        nuclei = embryo.lineage.nuclei
        level = nuclei[nuclei["t"] == t].set_index("label")["signal"]
        shift = microscope.signal_shift_um
        glowing = [replace(b, centre=b.centre + shift, brightness=level[b.label], condensed=0.0) for b in bodies]
        return record(glowing, TRANSCRIPTION_FACTOR, replace(microscope, brightness=microscope.signal_brightness), 1)

    return Rendering(record(bodies, HISTONE, microscope, 0), labels.trimmed(), record_signal)


def lineage_in_frame(embryo: SimulatedEmbryo, microscope: Microscope) -> Lineage:
    """The true lineage, with positions measured from the frame's first voxel as those of its labels are."""
    nuclei = embryo.lineage.nuclei.copy()
    nuclei[POSITION] += microscope.centre_um
    return Lineage(nuclei)


def _box(bodies: list[Body], microscope: Microscope) -> tuple[Region, Grid]:
    size, margin = np.array(microscope.voxel_size), MARGIN_UM + np.abs(microscope.signal_shift_um)
    low = np.min([body.centre - body.reach for body in bodies], axis=0) - margin
    high = np.max([body.centre + body.reach for body in bodies], axis=0) + margin
    start = np.clip(low / size, 0, np.subtract(microscope.shape, 1)).astype(int)
    stop = np.clip(high / size + 1, start + 1, microscope.shape).astype(int)
    z, y, x = map(slice, start.tolist(), stop.tolist())
    return (z, y, x), Grid(tuple((stop - start).tolist()), microscope.voxel_size, tuple((start * size).tolist()))
