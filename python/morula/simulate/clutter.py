"""Light that is not a nucleus: glowing cytoplasm, clouds, streaks and specks. The origin is the field's middle."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage
from scipy.spatial.transform import Rotation

from morula.arrays import AnyFloats
from morula.simulate.body import Body, Chromatin, noise_at
from morula.simulate.draws import log_uniform
from morula.simulate.microscope import wide_blur
from morula.simulate.painting import Grid, paint_density

FIELD_UM = 32.0
"""Clutter is centred within this of the origin."""
SMOOTH = Chromatin(texture=0.0, nucleoli=0, rim=0.0)

# The share of the scenes that have each kind.
CYTOPLASM_SHARE = 0.35
YOLK_SHARE = 0.3
GHOST_SHARE = 0.3
STREAK_SHARE = 0.35
EMPTY_FIELD_STREAK_SHARE = 0.8
SPECK_SHARE = 0.45
DEBRIS_SHARE = 0.25

MEAN_LARGE_CLOUDS = 1.0
MEAN_SMALL_CLOUDS = (0.5, 6)
"""A scene's mean number of small clouds is one of these."""
NUCLEAR_DENSITY = 0.1
"""Cytoplasm is laid around the voxels that are denser than this."""
TISSUE_STEEPNESS = 60
"""Cytoplasm rises from none to full as the nuclei's share of the space around grows by one part in so many."""
STREAK_SPREAD = 0.7
"""A streak is centred within this share of `FIELD_UM`."""
STREAK_EDGE = 8
"""A streak is drawn out to this squared distance from its axis, in its own half-widths."""


def random_clutter(grid: Grid, density: AnyFloats, rng: Generator) -> AnyFloats:
    """Fluorescence to add to the nuclei's `density`, in the same unit: a typical nucleus has 1."""
    size = np.array(grid.voxel_size)
    clutter = np.zeros(grid.shape, np.float32)
    if rng.random() < CYTOPLASM_SHARE:
        brightness = log_uniform(rng, 0.03, 0.45)
        clutter += brightness * _cytoplasm(density, size, rng)
    if rng.random() < YOLK_SHARE:
        brightness = log_uniform(rng, 0.06, 0.7)
        clutter += brightness * _yolk(grid, rng)
    if rng.random() < GHOST_SHARE:
        clutter += _ghosts(density, size, rng)
    for _ in range(rng.poisson(MEAN_LARGE_CLOUDS)):
        brightness, width_um = log_uniform(rng, 0.02, 0.3), log_uniform(rng, 3.5, 14)
        clutter += brightness * _cloud(grid, width_um, rng)
    for _ in range(rng.poisson(rng.choice(MEAN_SMALL_CLOUDS))):
        brightness, width_um = log_uniform(rng, 0.015, 0.16), rng.uniform(1.0, 3.0)
        clutter += brightness * _cloud(grid, width_um, rng)
    if rng.random() < (STREAK_SHARE if density.any() else EMPTY_FIELD_STREAK_SHARE):
        streak, blur_um = _streak(grid, rng), rng.uniform(0.1, 0.8)
        clutter += ndimage.gaussian_filter(streak, blur_um / size, truncate=2.5)
    if rng.random() < SPECK_SHARE:
        count = round(log_uniform(rng, 1, 25))
        clutter += paint_density([_speck(rng) for _ in range(count)], grid, SMOOTH)
    if rng.random() < DEBRIS_SHARE:
        count = round(log_uniform(rng, 1, 8))
        clutter += paint_density([_debris(rng) for _ in range(count)], grid, SMOOTH)
    return clutter


def _ghosts(density: AnyFloats, size: AnyFloats, rng: Generator) -> AnyFloats:
    """The light that a spinning disk's pinholes pass from nuclei far out of focus."""
    axial_um, lateral_um = rng.uniform(5, 12), rng.uniform(2.5, 6)
    shift_um, brightness = rng.uniform(15, 35), rng.uniform(0.05, 0.4)
    blurred = wide_blur(density, np.array([axial_um, lateral_um, lateral_um]) / size)
    return brightness * np.roll(blurred, round(shift_um / size[0]), axis=0)


def _cytoplasm(density: AnyFloats, size: AnyFloats, rng: Generator) -> AnyFloats:
    """An uneven glow that fills the tissue around the nuclei and ends at its surface."""
    reach_um = rng.uniform(4, 9)
    near = wide_blur((density > NUCLEAR_DENSITY).astype(np.float32), reach_um / size)
    noise, grain_um = rng.standard_normal(density.shape, np.float32), rng.uniform(1.5, 5)
    grain, unevenness, surface = wide_blur(noise, grain_um / size), rng.uniform(0.05, 0.3), rng.uniform(0.3, 1.5)
    tissue, outside_nuclei = np.clip(near * TISSUE_STEEPNESS - surface, 0, 1), 1 - np.minimum(density * 4, 1)
    return np.asarray(tissue * np.exp(grain * (unevenness / grain.std())) * outside_nuclei)


def _yolk(grid: Grid, rng: Generator) -> AnyFloats:
    """A body far larger than a nucleus that glows unevenly: yolk, a whole egg, or the part that a mask has kept."""
    radii = rng.uniform(0.7, 2.5, 3) * FIELD_UM
    centre = rng.normal(0, 0.45, 3) * radii
    z, y, x = np.ix_(
        *(
            ((places - middle) / radius).astype(np.float32)
            for places, middle, radius in zip(grid.places_um, centre, radii, strict=True)
        )
    )
    noise, grain_um = rng.standard_normal(grid.shape, np.float32), rng.uniform(1.5, 6)
    grain = wide_blur(noise, grain_um / np.array(grid.voxel_size))
    softness, unevenness = log_uniform(rng, 0.02, 0.6), rng.uniform(0, 0.3)
    edge = np.clip((1 - z**2 - y**2 - x**2) / softness, 0, 1)
    return np.asarray(edge * np.exp(grain * (unevenness / grain.std())))


def _cloud(grid: Grid, width_um: float, rng: Generator) -> AnyFloats:
    """A Gaussian: unlike a dim nucleus, it has no edge."""
    widths, centre = width_um * rng.lognormal(0, 0.25, 3), rng.uniform(-FIELD_UM, FIELD_UM, 3)
    z, y, x = (
        np.exp(-(((places - middle) / width) ** 2) / 2)
        for places, middle, width in zip(grid.places_um, centre, widths, strict=True)
    )
    return np.asarray(z.astype(np.float32)[:, None, None] * np.outer(y, x).astype(np.float32))


def _streak(grid: Grid, rng: Generator) -> AnyFloats:
    """A curved fibre or ribbon with a grain along its length, such as the glint of a well's wall."""
    points = np.indices(grid.shape, np.float32).reshape(3, -1) * np.array(grid.voxel_size, np.float32)[:, None]
    points += (grid.origin_um - rng.uniform(-FIELD_UM, FIELD_UM, 3) * STREAK_SPREAD).astype(np.float32)[:, None]
    lying = Rotation.from_euler("xz", rng.uniform(0, 2 * np.pi, 2)).inv()
    turn = Rotation.random(rng=rng) if rng.random() < 0.5 else lying
    thick, wide, long = turn.as_matrix().astype(np.float32) @ points
    thick_bend_per_um, wide_bend_per_um = rng.normal(0, 0.005), rng.normal(0, 0.005)
    thick, wide = thick + thick_bend_per_um * long**2, wide + wide_bend_per_um * long**2
    thickness_um = rng.triangular(0.8, 1.8, 4.5)
    width_um = thickness_um * rng.uniform(1, 7)
    section = (thick / thickness_um) ** 2 + (wide / width_um) ** 2
    near = section < STREAK_EDGE
    grain_elongation, grain_per_um = rng.uniform(4, 16), rng.uniform(0.8, 3.5)
    grain = np.stack([thick[near], wide[near], long[near] / grain_elongation]) * grain_per_um
    sharpness, length_um = rng.uniform(0.7, 2), rng.uniform(18, 70)
    level = -(section[near] ** sharpness) - (long[near] / length_um) ** 2
    brightness, unevenness = log_uniform(rng, 0.15, 1.5), rng.uniform(0.05, 0.45)
    streak = np.zeros(len(section), np.float32)
    streak[near] = brightness * np.exp(level + unevenness * noise_at(grain))
    return streak.reshape(grid.shape)


def _debris(rng: Generator) -> Body:
    """A body that is larger than a speck, and far fainter than any nucleus."""
    radii = rng.uniform(1.2, 3.2) * rng.lognormal(0, 0.2, 3)
    return replace(_speck(rng), radii=radii, brightness=log_uniform(rng, 0.015, 0.1))


def _speck(rng: Generator) -> Body:
    radius = rng.uniform(0.3, 1.0)
    centre, axes = rng.uniform(-FIELD_UM, FIELD_UM, 3), Rotation.random(rng=rng).as_matrix()
    radii, brightness = radius * rng.lognormal(0, 0.2, 3), log_uniform(rng, 0.3, 4) / radius
    return Body(label=0, centre=centre, axes=axes, radii=radii, brightness=brightness, seed=0)
