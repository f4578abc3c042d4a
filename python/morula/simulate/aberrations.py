"""What thick tissue and imperfect optics do to the light of nuclei. Lengths are scaled by a typical `radius`."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from morula.arrays import AnyFloats
from morula.simulate.draws import log_uniform
from morula.simulate.microscope import Microscope, wide_blur

DEPTH_SHARE, HALO_SHARE, SHADOW_SHARE = 0.55, 0.4, 0.3
"""The shares of the stacks given to `with_depth`, `with_halos` and `shading` that get the effect."""
TAIL_LOSS = 0.75
"""The light that nuclei lose for each unit that their tails get."""
DEEP_HAZE_SHAPE = (1.8, 1, 1)
"""The proportions of the haze over deep planes, along z, y and x."""
MOST_DEEP_HAZE = 2.5
"""The strongest such haze, as a multiple of the light that causes it."""


def with_tails(light: AnyFloats, scope: Microscope, radius: float, rng: Generator) -> AnyFloats:
    """Add out-of-focus light above and below each nucleus."""
    strength, length = rng.uniform(0.8, 1.15), rng.uniform(0.7, 1.15) * radius
    heights = np.subtract.outer(*[np.arange(len(light)) * scope.voxel_size[0]] * 2) / length
    # Spherical aberration puts more of the tail on one side.
    offset, falloff = rng.normal(0, 0.15), rng.uniform(1, 1.4)
    lorentzian = 1 / (1 + (heights - offset) ** 2) ** falloff
    tails = np.tensordot((lorentzian / lorentzian.sum(axis=1).max()).astype(np.float32), light, 1)
    across = radius * log_uniform(rng, 0.05, 0.25) / scope.voxel_size[1]
    tails = ndimage.gaussian_filter(tails, across, axes=(1, 2), truncate=2.5)
    return np.asarray((1 - TAIL_LOSS * strength) * light + strength * tails, np.float32)


def with_depth(light: AnyFloats, scope: Microscope, radius: float, rng: Generator) -> AnyFloats:
    """Deep planes are more blurred, and lie in the haze of all that is above them."""
    if rng.random() > DEPTH_SHARE:
        return light
    top_depth, bottom_depth = np.sort(rng.uniform(-0.3, 1.2, 2))
    depth = np.linspace(top_depth, bottom_depth, len(light), dtype=np.float32).clip(0, 1)[:, None, None]
    if scope.fading_um < 0:
        depth = depth[::-1]
    lateral_radii, axial_radii = rng.uniform(0.08, 0.22), rng.uniform(0.25, 0.7)
    sigmas = radius * np.divide((axial_radii, lateral_radii, lateral_radii), scope.voxel_size)
    blurred = ndimage.gaussian_filter(light, sigmas, truncate=2.5)
    haze_um, haze_strength = radius * rng.uniform(1.3, 3), MOST_DEEP_HAZE * rng.random() ** 2
    haze = wide_blur(light, haze_um * np.divide(DEEP_HAZE_SHAPE, scope.voxel_size))
    return np.asarray(light + depth * (blurred - light + np.float32(haze_strength) * haze))


def with_halos(light: AnyFloats, scope: Microscope, radius: float, rng: Generator) -> AnyFloats:
    """A glow close around each nucleus, which beside a very bright one is as strong as a dim nucleus."""
    if rng.random() > HALO_SHARE:
        return light
    width_um, elongation, strength = radius * rng.uniform(0.45, 1.1), rng.uniform(1.2, 3), rng.uniform(0.15, 0.9)
    sigmas = width_um * np.divide((elongation, 1, 1), scope.voxel_size)
    return np.asarray(light + np.float32(strength) * wide_blur(light, sigmas))


def shading(scope: Microscope, rng: Generator) -> AnyFloats:
    """The shadows that absorbers cast along a light sheet."""
    depth, height, _ = scope.shape
    noise, width_pixels = rng.standard_normal((depth, height, 1), np.float32), rng.uniform(1, 8)
    shadows = ndimage.gaussian_filter(noise, (1, width_pixels, 0))
    contrast = rng.uniform(0, 0.2) if rng.random() < SHADOW_SHARE else 0
    return np.asarray(np.exp(shadows / shadows.std() * contrast))
