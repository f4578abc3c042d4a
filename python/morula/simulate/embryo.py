"""A developing embryo as the microscope's clock samples it: tumbling, with polar bodies, and its true lineage."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from morula.arrays import AnyFloats
from morula.errors import MorulaError
from morula.lineage import PARENT, POSITION, Lineage, Status
from morula.simulate.body import Body
from morula.simulate.cell import Cell
from morula.simulate.tissue import STEP_MINUTES, Tissue, unit

MOST_CELLS = 2000
LONGEST_INTERVAL = 240
"""The longest time between frames, in minutes. No cell divides twice in this time."""
MEDIAN_TURN_DEGREES, TURN_SD = 6.0, 0.6
"""The usual turn from frame to frame, and the standard deviation of its logarithm."""
TUMBLE_DEGREES = (30.0, 180.0)
DRIFT_UM = 1.2
"""Standard deviation of the whole embryo's step from frame to frame."""
DRIFT_KEPT = 0.8
"""The share of its offset that the embryo keeps from frame to frame, as its well pulls it back."""
POLAR_BODY_HEIGHT_UM = 13.0
"""A polar body lies this far above the outer nuclei."""
POLAR_BODY_RADII_UM = (2.7, 3.8)
POLAR_BODY_BRIGHTNESS = (1.5, 4.0)
MITOTIC_BRIGHTNESS = 2.2
"""Fully condensed chromatin is this many times as bright as the same nucleus in interphase."""


@dataclass(frozen=True)
class SimulatedEmbryo:
    """Frames count from 0. Positions are measured from the middle of the field."""

    seed: int
    interval: float
    """The minutes between frames."""
    lineage: Lineage
    """The true lineage, with `z_um, y_um, x_um, volume_um3, status, fate` (ICM, TE or undecided), `generation` (3 at
    the 8-cell stage), `brightness`, `signal` and `condensed` (1 in metaphase). Labels are shuffled in each frame."""
    bodies: list[list[Body]]
    """The nuclei and polar bodies of each frame."""
    rotations: AnyFloats
    """For each frame, the matrix that turns the embryo's own axes into the microscope's."""
    centres: AnyFloats
    """For each frame, where the embryo's middle is."""
    shells_um: AnyFloats
    """For each frame, the radius of the sphere on which the outer nuclei settle."""


def simulate_embryo(
    *,
    seed: int,
    frames: int,
    interval: float = 15,
    start_cells: int = 8,
    tumbling: float = 0.1,
    polar_bodies: int = 1,
    ingressions: Collection[int] = (),
) -> SimulatedEmbryo:
    """Develop an embryo. From 8 cells it has 16 after 6 hours, 32 after 18, 64 after 33 and over 100 after 48.

    `interval` is in minutes, and `tumbling` is the share of frames in which the embryo turns by 30 to 180 degrees.
    After each frame in `ingressions`, the outer cell that is furthest from any division starts to move inside.
    """
    if frames < 1 or start_cells < 1 or seed < 0 or not 0 < interval <= LONGEST_INTERVAL:
        raise MorulaError(
            "Cannot simulate that embryo. Give at least one frame and one cell, a seed from 0, and an interval above 0 "
            f"and up to {LONGEST_INTERVAL} minutes."
        )
    rng = np.random.default_rng(seed)
    tissue = Tissue(min(start_cells, 8), rng)
    while len(tissue.cells) < min(start_cells, MOST_CELLS + 1):
        tissue.advance(STEP_MINUTES)
    polar = [_polar_body(rng) for _ in range(polar_bodies)]
    # The pose has its own stream, so that one seed gives the same development however it tumbles.
    motion = np.random.default_rng([seed, 1])
    turn, shift = Rotation.random(rng=motion).as_matrix(), np.zeros(3)
    rows, bodies, poses = [], [], []
    before: dict[int, int] = {}
    for t in range(frames):
        if t:
            tissue.advance(interval)
            turn, shift = _turn(tumbling, motion) @ turn, DRIFT_KEPT * shift + motion.normal(0, DRIFT_UM, 3)
        if len(tissue.cells) > MOST_CELLS:
            raise MorulaError(f"The simulated embryo passes {MOST_CELLS} cells at frame {t}. Ask for fewer frames.")
        own = _nuclei(tissue, seed)
        own += [replace(body, centre=body.centre * (tissue.shell + POLAR_BODY_HEIGHT_UM)) for body in polar]
        labels = (motion.permutation(len(own)) + 1).tolist()
        posed = [
            replace(body, label=label, centre=turn @ body.centre + shift, axes=turn @ body.axes)
            for body, label in zip(own, labels, strict=True)
        ]
        cells: list[Cell | None] = [*tissue.cells, *[None] * polar_bodies]
        numbers = [cell.number if cell else -row - 1 + len(tissue.cells) for row, cell in enumerate(cells)]
        for number, cell, body in zip(numbers, cells, posed, strict=True):
            while t and number not in before:
                number = tissue.mothers[number]
            parent = dict(zip(PARENT, (t - 1, before[number]) if t else (None, None), strict=True))
            rows.append({"t": t, **_geometry(body), **parent, **_identity(cell, tissue.now)})
        before = dict(zip(numbers, labels, strict=True))
        bodies.append(posed)
        poses.append((turn, shift, tissue.shell))
        if t in ingressions and (outer := [cell for cell in tissue.cells if cell.fate != "ICM"]):
            max(outer, key=lambda cell: min(cell.division - tissue.now, tissue.now - cell.birth)).fate = "ICM"
    rotations, centres, shells = (np.array(each) for each in zip(*poses, strict=True))
    return SimulatedEmbryo(seed, interval, Lineage(pd.DataFrame(rows)), bodies, rotations, centres, shells)


def _nuclei(tissue: Tissue, seed: int) -> list[Body]:
    first = np.array([cell.axis for cell in tissue.cells])
    second = unit(np.cross(first, tissue.pole))
    bodies = []
    for cell, place, axes in zip(
        tissue.cells, tissue.positions, np.stack([first, second, np.cross(first, second)], axis=-1), strict=True
    ):
        condensed, aspect = cell.condensed(tissue.now), tissue.aspect(cell)
        bodies.append(
            Body(
                label=0,
                centre=place,
                axes=axes,
                radii=cell.radii(tissue.now, aspect),
                brightness=cell.brightness * (1 + condensed * (MITOTIC_BRIGHTNESS - 1)),
                seed=seed * 2 * MOST_CELLS + cell.number,
                condensed=condensed,
                lumpiness=0.04 + 0.05 * condensed,
            )
        )
    return bodies


def _polar_body(rng: np.random.Generator) -> Body:
    """A polar body, whose centre is so far only a direction from the embryo's middle."""
    return Body(
        label=0,
        centre=unit(rng.normal(size=3)),
        axes=Rotation.random(rng=rng).as_matrix(),
        radii=rng.uniform(*POLAR_BODY_RADII_UM, 3),
        brightness=rng.uniform(*POLAR_BODY_BRIGHTNESS),
        seed=int(rng.integers(2**31)),
        condensed=0.6,
    )


def _turn(tumbling: float, rng: np.random.Generator) -> AnyFloats:
    small, large = MEDIAN_TURN_DEGREES * rng.lognormal(0, TURN_SD), rng.uniform(*TUMBLE_DEGREES)
    degrees = large if rng.random() < tumbling else small
    return Rotation.from_rotvec(unit(rng.normal(size=3)) * degrees, degrees=True).as_matrix()


def _geometry(body: Body) -> dict[str, object]:
    return {
        "label": body.label,
        **dict(zip(POSITION, body.centre.tolist(), strict=True)),
        "volume_um3": 4 / 3 * np.pi * body.radii.prod(),
        "brightness": body.brightness,
        "condensed": body.condensed,
    }


def _identity(cell: Cell | None, now: float) -> dict[str, object]:
    if cell is None:
        return {"status": Status.POLAR_BODY.value, "fate": "", "generation": 0, "signal": 0.0}
    return {"status": Status.OK.value, "fate": cell.fate, "generation": cell.generation, "signal": cell.signal(now)}
