"""Small stacks from a random specimen, microscope and processing, so that a network learns to rely on none of them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import WHOLE, Shape, VoxelSize
from morula.simulate.body import Body, Chromatin, Floats
from morula.simulate.clutter import random_clutter
from morula.simulate.crowds import log_uniform, random_crowd
from morula.simulate.microscope import Microscope, wide_blur
from morula.simulate.specimen import Grid, paint_density, paint_labels

BACKGROUND = 400.0
READ_NOISE = 10.0
"""Counts; only ratios to them matter."""
CONTRASTS = (1.2, 300.0)
"""The range of a typical nucleus's brightness, in read noises."""
LEAST_EVIDENCE = 21.0
"""No nucleus is fainter than this many standard errors of the noise's mean over its voxels."""
TAILS_SHARE = 0.34
"""Of the scenes have the long axial tails of a confocal or spinning-disk microscope."""
SHARP_UM = (2.2, 0.9, 0.9)
OUTLINE_SPREAD = 3.5
"""People outline the blurred signal: a label grows by this many times the tails and the blur beyond `SHARP_UM`."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A stack and its truth."""

    image: NDArray[np.float32]
    """The camera's offset is taken off, and a typical nucleus would be 1 through perfect optics."""
    voxel_size: VoxelSize
    """As the microscope would state it. In truth z may be finer, as it is where refractive indices differ."""
    _grid: Grid
    _bodies: list[Body]
    _spread_um: VoxelSize

    def labels(self, shape: Shape, steps: VoxelSize) -> NDArray[np.uint16]:
        """The true labels, on voxels that each span `steps` of the image's."""
        size = np.multiply(self._grid.voxel_size, steps)
        origin = self._grid.origin_um + (size - self._grid.voxel_size) / 2
        return paint_labels(self._bodies, Grid(shape, tuple(size), tuple(origin)), self._spread_um)


def random_scene(extent_um: VoxelSize, near: VoxelSize, rng: Generator) -> Scene:
    """A stack of at least `extent_um`. Its voxels are of the size `near`, or else one that is resampled to it."""
    z = near[0] if rng.random() < 0.6 else log_uniform(rng, 1.0, 4.5)
    y = near[1] if rng.random() < 0.8 else log_uniform(rng, 0.65, 1.5)
    stretch = 1.0 if rng.random() < 0.75 else rng.uniform(0.85, 1.55)
    depth, height, width = (int(np.ceil(length / size)) for length, size in zip(extent_um, (z, y, y), strict=True))
    bodies = random_crowd(rng)
    radius = float(np.cbrt(np.median([body.radii.prod() for body in bodies]))) if bodies else rng.uniform(4, 9)
    scope = _random_microscope((depth, height, width), (z / stretch, y, y), radius, rng)
    scope = replace(scope, brightness=scope.brightness * max(1, 1.5 * _faintest(radius**3, scope)))
    grid = Grid(scope.shape, scope.voxel_size, tuple(-scope.centre_um))
    bodies = [replace(b, brightness=max(b.brightness, _faintest(b.radii.prod(), scope))) for b in bodies]
    if bodies and rng.random() < 0.15:
        smallest = min(range(len(bodies)), key=lambda row: bodies[row].radii.prod())
        bodies[smallest] = replace(bodies[smallest], brightness=log_uniform(rng, 3, 15))

    density = paint_density(bodies, grid, _random_chromatin(rng))
    light, tails = _with_tails(scope.focus(density + random_clutter(grid, density, rng)), scope, radius, rng)
    counts = (light * _shading(scope, rng) + _ramp(scope.shape, rng)) * scope.brightness
    image = scope.expose(counts, WHOLE, int(rng.integers(2**31)), rng).astype(np.float32) - BACKGROUND
    spread = OUTLINE_SPREAD * np.hypot(np.maximum(np.subtract(scope.blur_um, SHARP_UM), 0), tails)
    image = _processed(image / scope.brightness, scope, rng)
    return Scene(image, (z, y, y), grid, bodies, tuple(spread))


def _faintest(radii_product: float, scope: Microscope) -> float:
    voxels = 4 / 3 * np.pi * radii_product / np.prod(scope.voxel_size)
    return float(LEAST_EVIDENCE * scope.read_noise / np.sqrt(voxels) / scope.brightness)


def _random_microscope(shape: Shape, voxel_size: VoxelSize, radius: float, rng: Generator) -> Microscope:
    """Nobody images nuclei of this `radius` with optics that cannot resolve them."""
    lateral = log_uniform(rng, 0.25, min(0.2 * radius, 1.1))
    axial = log_uniform(rng, 0.7, min(0.55 * radius, 3.5))
    brightness = READ_NOISE * log_uniform(rng, *CONTRASTS)
    return Microscope(
        shape,
        voxel_size,
        brightness=brightness,
        background=BACKGROUND,
        read_noise=READ_NOISE,
        gain=min(brightness * log_uniform(rng, rng.choice([0.0005, 0.01]), 0.12), 1.5 * brightness**0.5),
        blur_um=(axial, lateral, lateral),
        haze=0.5 * rng.random() ** 1.5,
        fading_um=rng.choice([-1, 1]) * log_uniform(rng, 45, 600),
        stripes=READ_NOISE * rng.choice([0, rng.uniform(0, 0.45)]),
        hot_pixels=rng.choice([0, log_uniform(rng, 0.001, 0.03)]),
    )


def _random_chromatin(rng: Generator) -> Chromatin:
    return Chromatin(
        texture=rng.uniform(0.05, 0.45),
        grain_um=log_uniform(rng, 0.4, 1.4),
        nucleoli=int(rng.integers(6)),
        nucleolus_size=rng.uniform(0.25, 0.6),
        rim=rng.uniform(-0.5, 0.6) if rng.random() < 0.85 else rng.uniform(0.6, 1.6),
    )


def _with_tails(light: Floats, scope: Microscope, radius: float, rng: Generator) -> tuple[Floats, Floats]:
    """With out-of-focus light above and below each nucleus; and how far it shows along each axis, in micrometres."""
    if rng.random() > TAILS_SHARE:
        return light, np.zeros(3)
    strength, length = rng.uniform(0.55, 1), rng.uniform(0.6, 1) * min(1.15 * radius, 6.0)
    heights = np.subtract.outer(*[np.arange(len(light)) * scope.voxel_size[0]] * 2) / length
    # Spherical aberration puts more of the tail on one side.
    lorentzian = 1 / (1 + (heights - rng.normal(0, 0.15)) ** 2) ** rng.uniform(1, 1.4)
    tails = np.tensordot((lorentzian / lorentzian.sum(axis=1).max()).astype(np.float32), light, 1)
    tails = ndimage.gaussian_filter(tails, log_uniform(rng, 0.3, 1.5) / scope.voxel_size[1], axes=(1, 2), truncate=3)
    light = (1 - 0.75 * strength) * light + strength * tails
    # People follow a tail only where it rises above the noise, and not in a crowd of small nuclei.
    followed = np.interp(scope.brightness / scope.read_noise, (3, 8), (0, 1)) * np.interp(radius, (3.4, 4.4), (0, 1))
    return np.asarray(light, np.float32), followed * strength * np.array([length, 1.0, 1.0])


def _shading(scope: Microscope, rng: Generator) -> Floats:
    """The shadows that absorbers cast along a light sheet."""
    depth, height, _ = scope.shape
    shadows = ndimage.gaussian_filter(rng.standard_normal((depth, height, 1), np.float32), (1, rng.uniform(1, 8), 0))
    return np.asarray(np.exp(shadows / shadows.std() * (rng.uniform(0, 0.2) if rng.random() < 0.3 else 0)))


def _ramp(shape: Shape, rng: Generator) -> Floats:
    """An uneven background."""
    slopes = rng.normal(0, 0.1, 3) * (rng.random() < 0.3)
    z, y, x = np.ix_(*(np.linspace(0, 1, n, dtype=np.float32) * float(s) for n, s in zip(shape, slopes, strict=True)))
    ramp = z + y + x
    return np.asarray(ramp - ramp.min())


def _processed(image: Floats, scope: Microscope, rng: Generator) -> NDArray[np.float32]:
    """What users do to their stacks before Morula sees them. A typical nucleus comes in near 1."""
    if rng.random() < 0.25:  # denoised
        lateral = rng.uniform(0.4, 0.9)
        image = ndimage.gaussian_filter(image, (rng.uniform(0, 0.5), lateral, lateral))
    if rng.random() < 0.2:  # deconvolved
        blurred = wide_blur(image, np.divide((3.0, 2.0, 2.0), scope.voxel_size))
        image = image + rng.uniform(0.2, 1.0) * (image - blurred)
    if rng.random() < 0.25:  # background subtracted
        image = np.maximum(image - rng.uniform(0, 0.1) * rng.random(), 0) ** rng.uniform(0.75, 1.25)
    if rng.random() < 0.1:  # saturated
        image = np.minimum(image, rng.uniform(0.7, 2) + 2 * scope.read_noise / scope.brightness)
    return np.asarray(image, np.float32)
