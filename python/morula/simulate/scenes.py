"""Small stacks from a random specimen, microscope and processing, so that a network learns to rely on none of them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import AnyFloats
from morula.images import WHOLE, Shape, VoxelSize
from morula.simulate.aberrations import shading, with_depth, with_halos, with_tails
from morula.simulate.body import Body, Chromatin
from morula.simulate.clutter import random_clutter
from morula.simulate.crowds import random_crowd
from morula.simulate.draws import log_uniform, one_of
from morula.simulate.microscope import Microscope, wide_blur
from morula.simulate.painting import Grid, paint_density, paint_labels

BACKGROUND = 400.0
READ_NOISE = 10.0
"""The background and the read noise are in counts; only ratios to them matter."""
CONTRASTS = (1.3, 400.0)
"""The range of a typical nucleus's brightness, in read noises."""
LEAST_EVIDENCE = 21.0
"""No nucleus is fainter than this many standard errors of the noise's mean over its voxels."""
TYPICAL_MARGIN = 1.5
"""A typical nucleus is at least this many times as bright as the faintest of its size may be."""
VISIBLE = 6.0
"""The standard errors that a nucleus must keep after haze, fading and all noise, to be asked of a network."""
OPTICS = {"light sheet": 0.42, "deep tissue": 0.33, "spinning disk": 0.25}
"""Shares of the scenes. The first is sharp, the second has halos and worsens with depth, the third has long tails."""
AXIAL_BLUR_RADII = {"light sheet": (0.14, 0.38), "deep tissue": (0.2, 0.62), "spinning disk": (0.25, 0.55)}
"""The range of the point spread function's standard deviation along z, in radii of a typical nucleus."""
COUNTED_SHARE = 0.75
PHOTONS = (8.0, 120.0)
"""The range of photons in a voxel of a typical nucleus, in the `COUNTED_SHARE` of a spinning disk's scenes whose
photons are counted."""

# The share of the scenes that have each trait.
NEAR_Z_SHARE, NEAR_Y_SHARE = 0.35, 0.5
TRUE_Z_SHARE = 0.75
POLAR_BODY_SHARE = 0.25
FOCI_SHARE, NUCLEOLI_SHARE, FAINT_RIM_SHARE = 0.3, 0.7, 0.85
RAMP_SHARE = 0.3
DENOISED_SHARE, DECONVOLVED_SHARE, SUBTRACTED_SHARE, SATURATED_SHARE = 0.25, 0.2, 0.25, 0.1

DECONVOLVED_BLUR_UM = (3.0, 2.0, 2.0)
"""An unsharp mask of these standard deviations stands for deconvolution."""
OUTLINE_RADII = (1.5, 0.55, 0.55)
"""On a spinning disk people outline the blurred signal: this is added to a nucleus's extent, in quadrature. All other
labels are the true shapes. A gradual change would leave a network guessing, and bias the volumes of sharp nuclei."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A stack and its truth."""

    image: NDArray[np.float32]
    """The camera's offset is taken off, and a typical nucleus would be 1 through perfect optics."""
    voxel_size: VoxelSize
    """The voxel size as the microscope would state it. In truth z may be finer, as it is where refractive indices
    differ."""
    invisible: NDArray[np.intp]
    """The labels of the nuclei that haze and noise have left too little of."""
    _grid: Grid
    _bodies: list[Body]
    _blur_um: VoxelSize

    def labels(self, shape: Shape, steps: VoxelSize) -> NDArray[np.uint16]:
        """The true labels, on voxels that each span `steps` of the image's."""
        size = np.multiply(self._grid.voxel_size, steps)
        origin = self._grid.origin_um + (size - self._grid.voxel_size) / 2
        return paint_labels(self._bodies, Grid(shape, tuple(size), tuple(origin)), self._blur_um)


def random_scene(extent_um: VoxelSize, near: VoxelSize, radius: float, rng: Generator) -> Scene:
    """A stack of at least `extent_um`, with nuclei of about this `radius`.

    Its voxels are of the size `near`, or else one that is resampled to it.
    """
    coarsest_z_um, coarsest_y_um = float(np.clip(1.15 * radius, 2.5, 6)), float(np.clip(0.42 * radius, 1, 2.2))
    z = near[0] if rng.random() < NEAR_Z_SHARE else log_uniform(rng, 1.3, coarsest_z_um)
    y = near[1] if rng.random() < NEAR_Y_SHARE else log_uniform(rng, 0.7, coarsest_y_um)
    stretch = 1.0 if rng.random() < TRUE_Z_SHARE else rng.uniform(0.7, 1.55)
    depth, height, width = (int(np.ceil(length / size)) for length, size in zip(extent_um, (z, y, y), strict=True))
    bodies = random_crowd(radius, rng)
    optics = one_of(rng, OPTICS)
    scope = _random_microscope((depth, height, width), (z / stretch, y, y), radius, optics, rng)
    scope = replace(scope, brightness=scope.brightness * max(1, TYPICAL_MARGIN * _faintest(radius**3, scope)))
    grid = Grid(scope.shape, scope.voxel_size, tuple(-scope.centre_um))
    bodies = [replace(b, brightness=max(b.brightness, _faintest(b.radii.prod(), scope))) for b in bodies]
    if len(bodies) > 1 and rng.random() < POLAR_BODY_SHARE:
        row = int(rng.integers(len(bodies)))
        radii = np.minimum(bodies[row].radii, radius * rng.uniform(0.4, 0.8, 3))
        bodies[row] = replace(bodies[row], radii=radii, brightness=log_uniform(rng, 2, 25))

    density = paint_density(bodies, grid, _random_chromatin(radius, rng))
    light = scope.focus(density + random_clutter(grid, density, rng))
    if is_confocal := optics == "spinning disk":
        light = with_tails(light, scope, radius, rng)
    if optics != "light sheet":
        light = with_depth(with_halos(light, scope, radius, rng), scope, radius, rng)
    light = light * shading(scope, rng) + _ramp(scope.shape, rng)
    detected: AnyFloats = light
    if is_confocal and rng.random() < COUNTED_SHARE:
        detected, scope = _counted(light, rng), replace(scope, gain=0.0)
    counts = scope.expose(detected * scope.brightness, WHOLE, int(rng.integers(2**31)), rng).astype(np.float32)
    image = (counts - BACKGROUND) / np.float32(scope.brightness)
    invisible = _invisible(paint_labels(bodies, grid), light, image - light, radius / np.array(scope.voxel_size))
    blur = np.multiply(OUTLINE_RADII, radius * is_confocal)
    return Scene(_processed(image, scope, rng), (z, y, y), invisible, grid, bodies, tuple(blur))


def _invisible(
    labels: NDArray[np.uint16], light: AnyFloats, noise: AnyFloats, radius_voxels: AnyFloats
) -> NDArray[np.intp]:
    """The labels that a matched filter cannot see. It measures the nucleus's light above its surroundings, in standard
    errors of the noise on it."""
    inside = labels > 0
    detail, noise = (light - wide_blur(light, radius_voxels))[inside], (noise - noise.mean())[inside]
    voxels, signal, variance = (np.bincount(labels[inside], weights) for weights in (None, detail**2, noise**2))
    return np.flatnonzero(signal * voxels < VISIBLE**2 * variance)


def _faintest(radii_product: float, scope: Microscope) -> float:
    voxels = 4 / 3 * np.pi * radii_product / np.prod(scope.voxel_size)
    return float(LEAST_EVIDENCE * scope.read_noise / np.sqrt(voxels) / scope.brightness)


def _random_microscope(shape: Shape, voxel_size: VoxelSize, radius: float, optics: str, rng: Generator) -> Microscope:
    """Nobody images nuclei of this `radius` with optics that cannot resolve them."""
    lateral, axial = radius * log_uniform(rng, 0.04, 0.22), radius * rng.uniform(*AXIAL_BLUR_RADII[optics])
    brightness = READ_NOISE * log_uniform(rng, *CONTRASTS)
    # The shot noise's variance in a typical nucleus, over its brightness squared: one over its photons.
    shot_variance = log_uniform(rng, rng.choice([0.0005, 0.01]), 0.12)
    return Microscope(
        shape,
        voxel_size,
        brightness=brightness,
        background=BACKGROUND,
        read_noise=READ_NOISE,
        gain=min(brightness * shot_variance, 1.5 * brightness**0.5),
        blur_um=(axial, lateral, lateral),
        haze=0.5 * rng.random() ** 1.5,
        fading_um=rng.choice([-1, 1]) * log_uniform(rng, 30, 600),
        stripes=READ_NOISE * rng.choice([0, rng.uniform(0, 0.45)]),
        hot_pixels=rng.choice([0, log_uniform(rng, 0.001, 0.03)]),
    )


def _random_chromatin(radius: float, rng: Generator) -> Chromatin:
    return Chromatin(
        texture=rng.uniform(0.03, 0.45),
        grain_um=radius * log_uniform(rng, 0.07, 0.22),
        foci=rng.uniform(0.5, 4) * (rng.random() < FOCI_SHARE),
        chromosomes=min(rng.uniform(0, 1.3), 1),
        nucleoli=int(rng.integers(6)) * (rng.random() < NUCLEOLI_SHARE),
        nucleolus_size=rng.uniform(0.25, 0.6),
        rim=rng.uniform(-0.5, 0.6) if rng.random() < FAINT_RIM_SHARE else rng.uniform(0.6, 1.6),
    )


def _counted(light: AnyFloats, rng: Generator) -> AnyFloats:
    """The light as an amplifying detector sees it from a few photons: speckled nuclei, and lone spikes in the dark."""
    photons, stray_light = log_uniform(rng, *PHOTONS), rng.uniform(0, 0.12)
    counts = rng.poisson((np.maximum(light, 0) + stray_light) * photons).astype(np.float32)
    return np.asarray((rng.standard_gamma(counts, dtype=np.float32) if rng.random() < 0.5 else counts) / photons)


def _ramp(shape: Shape, rng: Generator) -> AnyFloats:
    """An uneven background."""
    slopes = rng.normal(0, 0.1, 3) * (rng.random() < RAMP_SHARE)
    z, y, x = np.ix_(*(np.linspace(0, 1, n, dtype=np.float32) * float(s) for n, s in zip(shape, slopes, strict=True)))
    ramp = z + y + x
    return np.asarray(ramp - ramp.min())


def _processed(image: AnyFloats, scope: Microscope, rng: Generator) -> NDArray[np.float32]:
    """What users do to their stacks before Morula sees them. A typical nucleus comes in near 1."""
    if rng.random() < DENOISED_SHARE:
        lateral_voxels, axial_voxels = rng.uniform(0.4, 0.9), rng.uniform(0, 0.5)
        image = ndimage.gaussian_filter(image, (axial_voxels, lateral_voxels, lateral_voxels))
    if rng.random() < DECONVOLVED_SHARE:
        blurred, strength = wide_blur(image, np.divide(DECONVOLVED_BLUR_UM, scope.voxel_size)), rng.uniform(0.2, 1.0)
        image = image + strength * (image - blurred)
    if rng.random() < SUBTRACTED_SHARE:
        background, gamma = rng.uniform(0, 0.1) * rng.random(), rng.uniform(0.75, 1.25)
        image = np.maximum(image - background, 0) ** gamma
    if rng.random() < SATURATED_SHARE:
        ceiling = rng.uniform(0.7, 2) + 2 * scope.read_noise / scope.brightness
        image = np.minimum(image, ceiling)
    return np.asarray(image, np.float32)
