"""What thick tissue and imperfect optics do to the light of nuclei. Lengths are scaled by a typical `radius`."""

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from morula.arrays import AnyFloats
from morula.simulate.crowds import log_uniform
from morula.simulate.microscope import Microscope, wide_blur

DEPTH_SHARE = 0.55
HALO_SHARE = 0.4


def with_tails(light: AnyFloats, scope: Microscope, radius: float, rng: Generator) -> AnyFloats:
    """Add out-of-focus light above and below each nucleus."""
    strength, length = rng.uniform(0.8, 1.15), rng.uniform(0.7, 1.15) * radius
    heights = np.subtract.outer(*[np.arange(len(light)) * scope.voxel_size[0]] * 2) / length
    # Spherical aberration puts more of the tail on one side.
    lorentzian = 1 / (1 + (heights - rng.normal(0, 0.15)) ** 2) ** rng.uniform(1, 1.4)
    tails = np.tensordot((lorentzian / lorentzian.sum(axis=1).max()).astype(np.float32), light, 1)
    across = radius * log_uniform(rng, 0.05, 0.25) / scope.voxel_size[1]
    tails = ndimage.gaussian_filter(tails, across, axes=(1, 2), truncate=2.5)
    return np.asarray((1 - 0.75 * strength) * light + strength * tails, np.float32)


def with_depth(light: AnyFloats, scope: Microscope, radius: float, rng: Generator) -> AnyFloats:
    """Deep planes are more blurred, and lie in the haze of all that is above them."""
    if rng.random() > DEPTH_SHARE:
        return light
    first, last = np.sort(rng.uniform(-0.3, 1.2, 2))
    depth = np.linspace(first, last, len(light), dtype=np.float32).clip(0, 1)[:, None, None]
    if scope.fading_um < 0:
        depth = depth[::-1]
    across = rng.uniform(0.08, 0.22)
    sigmas = radius * np.divide((rng.uniform(0.25, 0.7), across, across), scope.voxel_size)
    blurred = ndimage.gaussian_filter(light, sigmas, truncate=2.5)
    haze = wide_blur(light, radius * rng.uniform(1.3, 3) * np.divide((1.8, 1, 1), scope.voxel_size))
    return np.asarray(light + depth * (blurred - light + np.float32(2.5 * rng.random() ** 2) * haze))


def with_halos(light: AnyFloats, scope: Microscope, radius: float, rng: Generator) -> AnyFloats:
    """A glow close around each nucleus, which beside a very bright one is as strong as a dim nucleus."""
    if rng.random() > HALO_SHARE:
        return light
    sigmas = radius * rng.uniform(0.45, 1.1) * np.divide((rng.uniform(1.2, 3), 1, 1), scope.voxel_size)
    return np.asarray(light + np.float32(rng.uniform(0.15, 0.9)) * wide_blur(light, sigmas))


def shading(scope: Microscope, rng: Generator) -> AnyFloats:
    """The shadows that absorbers cast along a light sheet."""
    depth, height, _ = scope.shape
    shadows = ndimage.gaussian_filter(rng.standard_normal((depth, height, 1), np.float32), (1, rng.uniform(1, 8), 0))
    return np.asarray(np.exp(shadows / shadows.std() * (rng.uniform(0, 0.2) if rng.random() < 0.3 else 0)))
