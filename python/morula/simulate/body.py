"""The chromatin of one nucleus, mitotic figure or polar body: a bent, lumpy, textured ellipsoid."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from morula.arrays import AnyFloats

NOISE_SIDE = 64
"""The side of the cube of noise from which every texture is taken, in its own voxels."""
NOISE_GRAIN = 2.0
"""The width of the noise cube's features, in its own voxels."""
LUMP_SIZE = 1.7
"""Radians of a surface wave for each radius: about three lumps around the outline."""
LUMP_WAVES, WAVE_HEIGHT = 4, 0.7
"""The lumps are the sum of so many waves, each of this height times a body's `lumpiness`."""
HIGHEST_LUMP = 2.5
"""The room that a body's box leaves for its lumps, as a multiple of its `lumpiness`."""
CONDENSED_TEXTURE = 0.25
"""What full condensation adds to the standard deviation of the log brightness."""
ROSETTE_CORE = 0.4
"""Within this share of its hollow's radius, a rosette gets no darker."""
NUCLEOLUS_DARKNESS = 0.85
"""The share of the reporter that a nucleolus excludes."""
FOCI_FROM = 1.2
"""Standard deviations of the grain above which chromatin is a bright focus."""


@dataclass(frozen=True)
class Chromatin:
    """How the reporter is spread inside interphase nuclei."""

    texture: float = 0.2
    """Standard deviation of the log brightness."""
    grain_um: float = 0.7
    nucleoli: int = 3
    """The most nucleoli in a nucleus; they are dark."""
    nucleolus_size: float = 0.36
    """The largest, as a share of the nucleus's radius."""
    rim: float = 0.2
    """How much brighter the envelope is than the centre, as a share."""
    foci: float = 0.0
    """How much brighter the specks of heterochromatin are, as a share. A DNA stain shows them in the mouse."""
    chromosomes: float = 0.0
    """How dark the gaps between condensed chromosomes are, from 0 to 1."""


@dataclass(frozen=True)
class Body:
    """Lengths are micrometres, along (z, y, x)."""

    label: int
    centre: AnyFloats
    axes: AnyFloats
    """Unit vectors, as columns. The first is the normal of a flat nucleus or a metaphase plate."""
    radii: AnyFloats
    brightness: float
    """1 for a typical interphase nucleus."""
    seed: int
    """Fixes the lumps and the texture, so that a cell keeps them from frame to frame."""
    condensed: float = 0.0
    """How condensed the chromatin is, from 0 in interphase to 1 in metaphase."""
    lumpiness: float = 0.05
    """The height of the surface's lumps, as a share of the radius."""
    bend: float = 0.0
    """How far the rim is lifted along the first axis, in first radii."""
    hollow: float = 0.0
    """The radius of the empty middle of a prometaphase rosette, as a share."""

    @property
    def reach(self) -> AnyFloats:
        """Half the sides of a box that holds the body."""
        half = np.linalg.norm(self.axes * self.radii, axis=1) * (1 + HIGHEST_LUMP * self.lumpiness)
        return np.asarray(half + np.abs(self.axes[:, 0] * self.bend * self.radii[0]))

    def to_ball(self, offsets: AnyFloats) -> AnyFloats:
        """Offsets from the centre, shaped (3, n), in the coordinates where the body is the unit ball."""
        ball = (self.axes / self.radii).T.astype(np.float32) @ offsets
        # A bent ellipsoid's centroid lies 2/5 of the bend from its middle.
        ball[0] -= np.float32(self.bend) * (ball[1] ** 2 + ball[2] ** 2 - 2 / 5)
        rng = np.random.default_rng(self.seed)
        waves = rng.normal(0, LUMP_SIZE, (LUMP_WAVES, 3)).astype(np.float32)
        phases = rng.uniform(0, 2 * np.pi, (LUMP_WAVES, 1)).astype(np.float32)
        lumps = np.float32(self.lumpiness * WAVE_HEIGHT) * np.sin(waves @ ball + phases).sum(axis=0)
        return np.asarray(ball / (1 + lumps))

    def density(self, ball: AnyFloats, chromatin: Chromatin) -> AnyFloats:
        """The reporter's concentration at points inside the body."""
        rng = np.random.default_rng([self.seed, 1])
        places = ball * (self.radii * NOISE_GRAIN / chromatin.grain_um)[:, None] + rng.uniform(0, NOISE_SIDE, (3, 1))
        strength = chromatin.texture + self.condensed * CONDENSED_TEXTURE
        grain = noise_at(places)
        density = np.exp(strength * grain - strength**2 / 2)
        envelope = 1 - self.condensed
        density *= 1 + envelope * chromatin.foci * np.clip(grain - FOCI_FROM, 0, 1)
        density *= 1 + self.condensed * chromatin.chromosomes * np.clip(3 * grain, -1, 1)
        if self.hollow:
            density *= np.clip(np.hypot(ball[1], ball[2]) / self.hollow, ROSETTE_CORE, 1) ** 3
        # The mean of r^4 over a ball is 3/7, so the rim leaves the mean brightness as it is.
        density *= 1 + envelope * chromatin.rim * (np.minimum((ball**2).sum(axis=0), 1) ** 2 - 3 / 7)
        for _ in range(rng.integers(chromatin.nucleoli + 1)):
            centre, size = rng.uniform(-0.4, 0.4, (3, 1)), chromatin.nucleolus_size * rng.uniform(0.4, 1)
            distance = np.linalg.norm(ball - centre.astype(np.float32), axis=0)
            inside = np.clip(4.5 - 4 * distance / size, 0, 1)  # It falls from 1 to 0 between 7/8 and 9/8 of the size.
            density *= 1 - NUCLEOLUS_DARKNESS * envelope * inside
        return np.asarray(density * self.brightness, np.float32)


def noise_at(places: AnyFloats) -> AnyFloats:
    """Smooth, periodic noise of unit variance at points shaped (3, n)."""
    z, y, x = np.floor(places).astype(np.intp) % NOISE_SIDE
    return np.asarray(_noise_cube()[z, y, x])


@cache
def _noise_cube() -> AnyFloats:
    white = np.random.default_rng(0).standard_normal((NOISE_SIDE,) * 3, np.float32)
    cube = ndimage.gaussian_filter(white, NOISE_GRAIN, mode="wrap")
    return np.asarray(cube / cube.std())
