"""Light that is not a nucleus: glowing cytoplasm, clouds, streaks and specks. The origin is the field's middle."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage
from scipy.spatial.transform import Rotation

from morula.arrays import AnyFloats
from morula.simulate.body import Body, Chromatin, noise_at
from morula.simulate.crowds import log_uniform
from morula.simulate.microscope import wide_blur
from morula.simulate.painting import Grid, paint_density

FIELD_UM = 32.0
"""Clutter is centred within this of the origin."""
SMOOTH = Chromatin(texture=0.0, nucleoli=0, rim=0.0)


def random_clutter(grid: Grid, density: AnyFloats, rng: Generator) -> AnyFloats:
    """Fluorescence to add to the nuclei's `density`, in the same unit: a typical nucleus has 1."""
    size = np.array(grid.voxel_size)
    clutter = np.zeros(grid.shape, np.float32)
    if rng.random() < 0.35:
        clutter += log_uniform(rng, 0.03, 0.45) * _cytoplasm(density, size, rng)
    if rng.random() < 0.3:
        clutter += log_uniform(rng, 0.06, 0.7) * _yolk(grid, rng)
    if rng.random() < 0.3:
        # A spinning disk's pinholes pass light from nuclei far out of focus.
        ghosts = wide_blur(density, np.array([rng.uniform(5, 12), *[rng.uniform(2.5, 6)] * 2]) / size)
        shift = round(rng.uniform(15, 35) / size[0])
        clutter += rng.uniform(0.05, 0.4) * np.roll(ghosts, shift, axis=0)
    for _ in range(rng.poisson(1.0)):
        clutter += log_uniform(rng, 0.02, 0.3) * _cloud(grid, log_uniform(rng, 3.5, 14), rng)
    for _ in range(rng.poisson(rng.choice([0.5, 6]))):
        clutter += log_uniform(rng, 0.015, 0.16) * _cloud(grid, rng.uniform(1.0, 3.0), rng)
    if rng.random() < (0.35 if density.any() else 0.8):
        clutter += ndimage.gaussian_filter(_streak(grid, rng), rng.uniform(0.1, 0.8) / size, truncate=2.5)
    if rng.random() < 0.45:
        clutter += paint_density([_speck(rng) for _ in range(round(log_uniform(rng, 1, 25)))], grid, SMOOTH)
    if rng.random() < 0.25:
        clutter += paint_density([_debris(rng) for _ in range(round(log_uniform(rng, 1, 8)))], grid, SMOOTH)
    return clutter


def _cytoplasm(density: AnyFloats, size: AnyFloats, rng: Generator) -> AnyFloats:
    """An uneven glow that fills the tissue around the nuclei and ends at its surface."""
    near = wide_blur((density > 0.1).astype(np.float32), rng.uniform(4, 9) / size)
    grain = wide_blur(rng.standard_normal(density.shape, np.float32), rng.uniform(1.5, 5) / size)
    uneven = np.exp(grain * (rng.uniform(0.05, 0.3) / grain.std()))
    return np.asarray(np.clip(near * 60 - rng.uniform(0.3, 1.5), 0, 1) * uneven * (1 - np.minimum(density * 4, 1)))


def _yolk(grid: Grid, rng: Generator) -> AnyFloats:
    """A body far larger than a nucleus that glows unevenly: yolk, a whole egg, or the part that a mask has kept."""
    radii = rng.uniform(0.7, 2.5, 3) * FIELD_UM
    z, y, x = np.ix_(
        *(
            ((origin + step * np.arange(count) - rng.normal(0, 0.45) * radius) / radius).astype(np.float32)
            for origin, step, count, radius in zip(grid.origin_um, grid.voxel_size, grid.shape, radii, strict=True)
        )
    )
    grain = wide_blur(rng.standard_normal(grid.shape, np.float32), rng.uniform(1.5, 6) / np.array(grid.voxel_size))
    edge = np.clip((1 - z**2 - y**2 - x**2) / log_uniform(rng, 0.02, 0.6), 0, 1)
    return np.asarray(edge * np.exp(grain * (rng.uniform(0, 0.3) / grain.std())))


def _cloud(grid: Grid, width_um: float, rng: Generator) -> AnyFloats:
    """A Gaussian: unlike a dim nucleus, it has no edge."""
    widths = width_um * rng.lognormal(0, 0.25, 3)
    z, y, x = (
        np.exp(-(((origin + step * np.arange(count) - rng.uniform(-FIELD_UM, FIELD_UM)) / width) ** 2) / 2)
        for origin, step, count, width in zip(grid.origin_um, grid.voxel_size, grid.shape, widths, strict=True)
    )
    return np.asarray(z.astype(np.float32)[:, None, None] * np.outer(y, x).astype(np.float32))


def _streak(grid: Grid, rng: Generator) -> AnyFloats:
    """A curved fibre or ribbon with a grain along its length, such as the glint of a well's wall."""
    points = np.indices(grid.shape, np.float32).reshape(3, -1) * np.array(grid.voxel_size, np.float32)[:, None]
    points += (grid.origin_um - rng.uniform(-FIELD_UM, FIELD_UM, 3) * 0.7).astype(np.float32)[:, None]
    lying = Rotation.from_euler("xz", rng.uniform(0, 2 * np.pi, 2)).inv()
    turn = Rotation.random(rng=rng) if rng.random() < 0.5 else lying
    thick, wide, long = turn.as_matrix().astype(np.float32) @ points
    thick, wide = thick + rng.normal(0, 0.005) * long**2, wide + rng.normal(0, 0.005) * long**2
    thickness = rng.triangular(0.8, 1.8, 4.5)
    section = (thick / thickness) ** 2 + (wide / (thickness * rng.uniform(1, 7))) ** 2
    near = section < 8
    grain = np.stack([thick[near], wide[near], long[near] / rng.uniform(4, 16)]) * rng.uniform(0.8, 3.5)
    level = -(section[near] ** rng.uniform(0.7, 2)) - (long[near] / rng.uniform(18, 70)) ** 2
    streak = np.zeros(len(section), np.float32)
    streak[near] = log_uniform(rng, 0.15, 1.5) * np.exp(level + rng.uniform(0.05, 0.45) * noise_at(grain))
    return streak.reshape(grid.shape)


def _debris(rng: Generator) -> Body:
    """Larger than a speck, and far fainter than any nucleus."""
    radii = rng.uniform(1.2, 3.2) * rng.lognormal(0, 0.2, 3)
    return replace(_speck(rng), radii=radii, brightness=log_uniform(rng, 0.015, 0.1))


def _speck(rng: Generator) -> Body:
    radius = rng.uniform(0.3, 1.0)
    centre, axes = rng.uniform(-FIELD_UM, FIELD_UM, 3), Rotation.random(rng=rng).as_matrix()
    return Body(0, centre, axes, radius * rng.lognormal(0, 0.2, 3), log_uniform(rng, 0.3, 4) / radius, seed=0)
