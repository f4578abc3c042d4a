"""Random arrangements of nuclei, far more varied than one embryo's, for training. The origin is the field's middle."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from morula.arrays import AnyFloats
from morula.simulate.body import Body
from morula.simulate.draws import log_uniform, one_of
from morula.simulate.embryo import SimulatedEmbryo, simulate_embryo
from morula.simulate.mitosis import in_mitosis
from morula.simulate.tissue import unit

EMBRYO_SEEDS = range(1_000_000, 1_000_012)
"""Far from the seeds of tests and benchmarks, so that those embryos are never trained on."""
MOST_NUCLEI = 220
CROWD_UM = 44.0
"""A large crowd reaches about this far from the origin."""
MITOTIC_SHARES = (0.04, 0.12, 0.2, 0.55)
"""A crowd has one of these. The last is a wave of divisions."""
THINNEST_UM = 1.1
"""No radius is shorter."""

# The limits of random draws.
BRIGHTNESS_LIMITS = (0.22, 3)
SIZE_LIMITS = (0.6, 1.7)
"""A nucleus's brightness and radius stay within these multiples of the typical ones."""
MOST_LUMPINESS = 0.13
MOST_BEND = 0.9

TYPICAL_PERCENTILE = 65
"""An embryo is scaled until its nucleus at this percentile of volume has the typical radius."""
MITOTIC_FROM = 0.7
"""Chromatin that is more condensed than this counts as mitotic."""
FLAT_SHELL_SHARE = 0.75
"""The share of shells whose nuclei lie flat."""
CENTRED_SHELL_UM = 20
"""A shell of a larger radius is moved aside, until its wall passes this near to the origin."""
TILTED_SHEET_SHARE = 0.3
"""The share of epithelia that face any way."""
SHEET_ROWS = 7
"""An epithelium has at most so many rows of nuclei on each side of its middle."""
TILT_SD = 0.15
"""The standard deviation of a nucleus's tilt from its tissue's normal, and of a sheet's from z, in radians."""

PACKING_ROUNDS = 14
SPREADING_STEP, PACKING_STEP = 0.7, 0.35
"""The share of their repulsion by which nuclei move in one round: over a shell, and out of each other."""
BURIED = 1.12
"""Two nuclei lie deep in each other if their radii add up to this many times the distance between their centres."""


def random_crowd(radius: float, rng: Generator) -> list[Body]:
    """Part of a mouse embryo, a packed cluster, a hollow shell, an epithelium, a few lone nuclei, or nothing.

    `radius` is that of a typical nucleus, in micrometres.
    """
    layouts = {_embryo: 0.26, _cluster: 0.33, _shell: 0.12, _epithelium: 0.15, _cleavage: 0.11, _nothing: 0.03}
    bodies = one_of(rng, layouts)(radius, rng)
    brightness_sd = rng.uniform(0.05, 0.55)
    return [
        replace(
            body,
            label=label,
            radii=np.maximum(body.radii, min(THINNEST_UM, radius / 2)),
            brightness=body.brightness * float(np.clip(rng.lognormal(0, brightness_sd), *BRIGHTNESS_LIMITS)),
        )
        for label, body in enumerate(bodies, start=1)
    ]


@cache
def _training_embryo(seed: int) -> SimulatedEmbryo:
    return simulate_embryo(seed=seed, frames=150, interval=22, polar_bodies=2)


def _embryo(radius: float, rng: Generator) -> list[Body]:
    frames = _training_embryo(int(rng.choice(EMBRYO_SEEDS))).bodies
    # Of three frames the one with more mitosis, since a missed daughter costs a whole subtree.
    bodies = max((frames[t] for t in rng.integers(len(frames), size=3)), key=_mitotic_share)
    turn = Rotation.random(rng=rng).as_matrix()
    size = radius / np.cbrt(np.percentile([body.radii.prod() for body in bodies], TYPICAL_PERCENTILE))
    spacing = size * rng.uniform(0.86, 1.08)
    middle = bodies[rng.integers(len(bodies))].centre * rng.uniform(0.3, 0.8)
    lumps, shape_sd = log_uniform(rng, 0.7, 2.0), rng.uniform(0.02, 0.16)
    return [
        replace(
            body,
            centre=turn @ (body.centre - middle) * spacing,
            axes=turn @ body.axes,
            radii=body.radii * size * rng.lognormal(0, shape_sd, 3),
            seed=int(rng.integers(2**31)),
            lumpiness=min(body.lumpiness * lumps, MOST_LUMPINESS),
        )
        for body in bodies
    ]


def _mitotic_share(bodies: list[Body]) -> float:
    return float(np.mean([body.condensed > MITOTIC_FROM for body in bodies]))


def _cluster(radius: float, rng: Generator) -> list[Body]:
    filling, extent = rng.uniform(0.07, 0.52), rng.uniform(0.55, 1.05, 3) * CROWD_UM
    count = int(np.clip(filling * extent.prod() / radius**3, 2, MOST_NUCLEI))
    extent *= np.cbrt(count * radius**3 / filling / extent.prod())
    centres = unit(rng.normal(size=(count, 3))) * np.cbrt(rng.random((count, 1))) * extent
    return _nuclei(centres, rng.normal(size=(count, 3)), radius, rng, aspect=min(rng.uniform(0.55, 1.3), 1))


def _shell(radius: float, rng: Generator) -> list[Body]:
    """An epithelium around a lumen, whose nuclei lie flat and curve with it, or stand upright."""
    shell, coverage = radius * log_uniform(rng, 2.6, 7), rng.uniform(0.35, 0.8)
    count = int(np.clip(coverage * 4 * (shell / radius) ** 2, 4, MOST_NUCLEI))
    normals = unit(rng.normal(size=(count, 3)))
    for _ in range(PACKING_ROUNDS):
        near = np.exp((normals @ normals.T - 1) * count / 3) - np.eye(count)
        normals = unit(normals + SPREADING_STEP * (near.sum(axis=1)[:, None] * normals - near @ normals))
    proportions = rng.lognormal(0, 0.1, 3)
    centres = normals * shell * proportions + unit(rng.normal(size=3)) * max(shell - CENTRED_SHELL_UM, 0)
    aspect = rng.uniform(0.35, 0.85) if rng.random() < FLAT_SHELL_SHARE else rng.uniform(1, 1.7)
    tilted = normals + rng.normal(0, TILT_SD, normals.shape)
    return _nuclei(centres, tilted, radius, rng, aspect=aspect, curvature=1 / shell)


def _epithelium(radius: float, rng: Generator) -> list[Body]:
    """A dense, gently curved sheet of upright nuclei, as in a fly's blastoderm. Most of them face the objective."""
    aspect = rng.uniform(1.0, 3.2)
    spacing = 2 * radius * rng.uniform(1.0, 1.45)
    rows, columns = np.mgrid[-SHEET_ROWS : SHEET_ROWS + 1, -SHEET_ROWS : SHEET_ROWS + 1].reshape(2, -1)
    hexagonal = np.column_stack([rows * np.sqrt(3) / 2, columns + rows % 2 / 2])
    jitter = rng.normal(0, 0.15, (len(rows), 2))
    places, reach_um = hexagonal + jitter, 1.1 * CROWD_UM
    places = spacing * places[np.linalg.norm(places, axis=1) * spacing < reach_um]
    curvature_per_um, height_sd = rng.normal(0, 0.008), rng.uniform(0.1, 0.7) * radius
    heights = curvature_per_um * (places**2).sum(axis=1) / 2 + rng.normal(0, height_sd, len(places))
    normals = np.column_stack([np.ones(len(places)), -curvature_per_um * places])
    normals += rng.normal(0, TILT_SD, normals.shape)
    if rng.random() < TILTED_SHEET_SHARE:
        turn = Rotation.random(rng=rng)
    else:
        turn = Rotation.from_rotvec(rng.normal(0, (2, TILT_SD, TILT_SD)))  # Any turn about z, and a slight tilt.
    centres = turn.apply(np.column_stack([heights, places]))
    return _nuclei(centres, turn.apply(normals), radius * np.cbrt(aspect), rng, aspect=aspect)


def _cleavage(radius: float, rng: Generator) -> list[Body]:
    count = int(rng.integers(1, 14))
    centres = rng.uniform(-26, 26, (count, 3))
    return _nuclei(centres, rng.normal(size=(count, 3)), radius, rng, aspect=0.97)


def _nothing(radius: float, rng: Generator) -> list[Body]:
    return []


def _nuclei(
    centres: AnyFloats, normals: AnyFloats, radius: float, rng: Generator, *, aspect: float, curvature: float = 0.0
) -> list[Body]:
    """`radius` (micrometres) and `aspect` (thickness over width) are typical values; `curvature` is the tissue's."""
    size_sd, shape_sd, lumpiness = rng.uniform(0.05, 0.24), rng.uniform(0.02, 0.22), rng.uniform(0.01, 0.12)
    mitotic_share, bend_sd = rng.choice(MITOTIC_SHARES), rng.uniform(0.02, 0.4)
    firsts = unit(normals)
    seconds = unit(np.cross(firsts, rng.normal(size=firsts.shape)))
    bodies = []
    for centre, axes in zip(centres, np.stack([firsts, seconds, np.cross(firsts, seconds)], axis=-1), strict=True):
        radii = rng.lognormal(0, shape_sd, 3) * (aspect, 1, 1)
        radii *= radius * np.clip(rng.lognormal(0, size_sd), *SIZE_LIMITS) / np.cbrt(radii.prod())
        bend = rng.normal(0, bend_sd) - curvature * radii[1] * radii[2] / (2 * radii[0])
        bend, seed = min(max(bend, -MOST_BEND), MOST_BEND), int(rng.integers(2**31))
        body = Body(0, centre, axes, radii, brightness=1.0, seed=seed, lumpiness=lumpiness, bend=bend)
        bodies += in_mitosis(body, rng) if rng.random() < mitotic_share else [body]
    return _packed(bodies, rng)


def _packed(bodies: list[Body], rng: Generator) -> list[Body]:
    """Push nuclei apart until they at most touch; one that still lies deep in another is left out."""
    centres = np.array([body.centre for body in bodies])
    to_ball = np.array([body.axes / body.radii for body in bodies])
    clearance, reach = rng.uniform(1.0, 1.3), 3 * max(body.radii.max() for body in bodies)
    first, second = KDTree(centres).query_pairs(reach, output_type="ndarray").T
    for _ in range(PACKING_ROUNDS):
        offsets = centres[first] - centres[second]
        # The shares of the way from one centre to the other that lie inside each of the two nuclei.
        radii = (np.linalg.norm(np.einsum("ij,ijk->ik", offsets, to_ball[own]), axis=1) for own in (first, second))
        covered = np.sum([1 / np.maximum(radius, 1e-2) for radius in radii], axis=0)
        push = PACKING_STEP * np.maximum(clearance * covered - 1, 0)[:, None] * offsets
        np.add.at(centres, first, push)
        np.subtract.at(centres, second, push)
    buried = set(second[covered > BURIED].tolist())
    return [replace(body, centre=centres[row]) for row, body in enumerate(bodies) if row not in buried]
