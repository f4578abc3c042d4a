"""What becomes of a nucleus in each phase of mitosis, as a histone reporter or a DNA stain shows it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from morula.simulate.body import Body
from morula.simulate.draws import one_of

Range = tuple[float, float]


@dataclass(frozen=True)
class Phase:
    """Sizes and brightness are multiples of the interphase nucleus's."""

    share: float
    """The phase's share of all mitotic cells."""
    width: Range
    """The size across the spindle."""
    thickness: Range
    """The size along the spindle."""
    brightness: Range
    condensed: Range
    hollow: Range = (0.0, 0.0)
    apart: Range | None = None
    """Where there are two sets of chromosomes: from centre to centre, in thicknesses of one."""


PHASES = {
    "prophase": Phase(0.17, width=(0.85, 1.2), thickness=(0.8, 1.1), brightness=(0.8, 1.5), condensed=(0.4, 1)),
    "prometaphase": Phase(
        0.18, width=(0.65, 1.4), thickness=(0.4, 0.8), brightness=(1, 2.5), condensed=(0.9, 1), hollow=(0, 0.7)
    ),
    "metaphase": Phase(0.3, width=(0.65, 1.2), thickness=(0.2, 0.45), brightness=(1.2, 4), condensed=(0.6, 1)),
    "anaphase": Phase(
        0.2, width=(0.5, 0.9), thickness=(0.2, 0.42), brightness=(1.2, 3.5), condensed=(0.5, 1), apart=(1.6, 4)
    ),
    "telophase": Phase(
        0.15, width=(0.5, 0.8), thickness=(0.4, 0.65), brightness=(1, 3), condensed=(0.1, 0.6), apart=(1.4, 3)
    ),
}


def in_mitosis(nucleus: Body, rng: Generator) -> list[Body]:
    """The one or two bodies that take a nucleus's place, in a random phase and with a random spindle."""
    phase = one_of(rng, {phase: phase.share for phase in PHASES.values()})
    width, thickness = rng.uniform(*phase.width), rng.uniform(*phase.thickness)
    body = replace(
        nucleus,
        axes=Rotation.random(rng=rng).as_matrix(),
        radii=np.cbrt(nucleus.radii.prod()) * np.array([thickness, width, width]) * rng.lognormal(0, 0.08, 3),
        brightness=nucleus.brightness * rng.uniform(*phase.brightness),
        condensed=rng.uniform(*phase.condensed),
        hollow=rng.uniform(*phase.hollow),
        lumpiness=rng.uniform(0.03, 0.18),
        bend=rng.normal(0, 0.25),
    )
    if phase.apart is None:
        return [body]
    half = body.axes[:, 0] * body.radii[0] * rng.uniform(*phase.apart)
    return [
        replace(body, centre=body.centre + side * half, bend=side * body.bend, seed=body.seed + 1 + side)
        for side in (-1, 1)
    ]
