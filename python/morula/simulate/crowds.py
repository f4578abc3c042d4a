"""Random arrangements of nuclei, far more varied than one embryo's, for training. The origin is the field's middle."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from morula.simulate.body import Body, Floats
from morula.simulate.embryo import Embryo, simulate_embryo
from morula.simulate.tissue import unit

EMBRYO_SEEDS = range(1_000_000, 1_000_012)
"""Far from the seeds of tests and benchmarks, so that those embryos are never trained on."""
MOST_NUCLEI = 110
MITOTIC_SHARE = 0.14
SMALLEST_RADIUS_UM = 2.6
"""Of the ball with the volume of the smallest nucleus."""
THINNEST_UM = 1.4
PACKING_ROUNDS = 14


def random_crowd(rng: Generator) -> list[Body]:
    """Part of an embryo, a packed cluster, a hollow shell, a few very large nuclei, or nothing."""
    layout = rng.choice(5, p=[0.42, 0.22, 0.19, 0.11, 0.06])
    bodies = (_embryo, _cluster, _shell, _cleavage, lambda _: [])[layout](rng)
    variety = rng.uniform(0.05, 0.5)
    return [
        replace(body, label=label, brightness=body.brightness * float(np.clip(rng.lognormal(0, variety), 0.25, 3)))
        for label, body in enumerate(bodies, start=1)
    ]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """A number that is as likely to lie in each doubling of the range."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@cache
def _training_embryo(seed: int) -> Embryo:
    return simulate_embryo(seed=seed, frames=150, interval=22, polar_bodies=2)


def _embryo(rng: Generator) -> list[Body]:
    frames = _training_embryo(int(rng.choice(EMBRYO_SEEDS))).bodies
    # Of three frames the one with more mitosis, since a missed daughter costs a whole subtree.
    bodies = max((frames[t] for t in rng.integers(len(frames), size=3)), key=_mitotic_share)
    turn, size = Rotation.random(rng=rng).as_matrix(), log_uniform(rng, 0.85, 1.35)
    spacing = size * rng.uniform(0.86, 1.08)
    middle = bodies[rng.integers(len(bodies))].centre * rng.uniform(0.3, 0.8)
    lumps, shape_spread = log_uniform(rng, 0.7, 2.0), rng.uniform(0.02, 0.16)
    return [
        replace(
            body,
            centre=turn @ (body.centre - middle) * spacing,
            axes=turn @ body.axes,
            radii=np.maximum(body.radii * size * rng.lognormal(0, shape_spread, 3), THINNEST_UM),
            seed=int(rng.integers(2**31)),
            lumpiness=min(body.lumpiness * lumps, 0.13),
        )
        for body in bodies
    ]


def _mitotic_share(bodies: list[Body]) -> float:
    return float(np.mean([body.condensed > 0.7 for body in bodies]))


def _cluster(rng: Generator) -> list[Body]:
    radius, filling = rng.uniform(3.4, 9), rng.uniform(0.1, 0.55)
    extent = rng.uniform(22, 42, 3)
    count = int(np.clip(filling * extent.prod() / radius**3, 2, MOST_NUCLEI))
    extent *= np.cbrt(count * radius**3 / filling / extent.prod())
    centres = unit(rng.normal(size=(count, 3))) * np.cbrt(rng.random((count, 1))) * extent
    return _packed(_nuclei(centres, rng.normal(size=(count, 3)), radius, rng.uniform(0.55, 1.1), 0.0, rng), rng)


def _shell(rng: Generator) -> list[Body]:
    """An epithelium around a lumen, whose nuclei lie flat and curve with it, or stand upright."""
    radius = rng.uniform(3.2, 7.5)
    shell = radius * log_uniform(rng, 2.6, 7)
    count = int(np.clip(rng.uniform(0.35, 0.8) * 4 * (shell / radius) ** 2, 4, MOST_NUCLEI))
    normals = unit(rng.normal(size=(count, 3)))
    for _ in range(PACKING_ROUNDS):
        near = np.exp((normals @ normals.T - 1) * count / 3) - np.eye(count)
        normals = unit(normals + 0.7 * (near.sum(axis=1)[:, None] * normals - near @ normals))
    centres = normals * shell * rng.lognormal(0, 0.1, 3) + unit(rng.normal(size=3)) * max(shell - 20, 0)
    aspect = rng.uniform(0.4, 0.85) if rng.random() < 0.8 else rng.uniform(1, 1.7)
    tilted = normals + rng.normal(0, 0.15, normals.shape)
    return _packed(_nuclei(centres, tilted, radius, aspect, 1 / shell, rng), rng)


def _cleavage(rng: Generator) -> list[Body]:
    count = int(rng.integers(1, 9))
    centres = rng.uniform(-26, 26, (count, 3))
    return _packed(_nuclei(centres, rng.normal(size=(count, 3)), rng.uniform(6.5, 11.5), 0.95, 0.0, rng), rng)


def _nuclei(
    centres: Floats, normals: Floats, radius: float, aspect: float, curvature: float, rng: Generator
) -> list[Body]:
    """`radius` (micrometres) and `aspect` (thickness over width) are typical values; `curvature` is the tissue's."""
    size_spread, shape_spread, lumpiness = rng.uniform(0.05, 0.2), rng.uniform(0.04, 0.24), rng.uniform(0.02, 0.1)
    bodies = []
    for centre, normal in zip(centres, unit(normals), strict=True):
        mitotic = rng.random() < MITOTIC_SHARE
        plate = mitotic and rng.random() < 0.7
        first = unit(rng.normal(size=3)) if plate else normal
        second = unit(np.cross(first, rng.normal(size=3)))
        radii = rng.lognormal(0, shape_spread, 3) * (rng.uniform(0.3, 0.6) if plate else aspect, 1, 1)
        size = radius * rng.lognormal(0, size_spread) * (rng.uniform(0.6, 0.95) if mitotic else 1)
        radii = np.maximum(radii * np.clip(size, SMALLEST_RADIUS_UM, 13) / np.cbrt(radii.prod()), THINNEST_UM)
        bend = rng.normal(0, 0.2) - (0 if plate else curvature * radii[1] * radii[2] / (2 * radii[0]))
        body = Body(
            label=0,
            centre=centre,
            axes=np.column_stack([first, second, np.cross(first, second)]),
            radii=radii,
            brightness=rng.uniform(1.1, 3) if mitotic else 1.0,
            seed=int(rng.integers(2**31)),
            condensed=rng.uniform(0.4, 1) if mitotic else 0.0,
            lumpiness=rng.uniform(0.05, 0.14) if mitotic else lumpiness,
            bend=float(np.clip(bend, -0.9, 0.9)),
        )
        if plate and rng.random() < 0.3:
            half = first * radii[0] * rng.uniform(1.3, 2.5)
            bodies.append(replace(body, centre=centre - half, seed=body.seed + 1))
            body = replace(body, centre=centre + half)
        bodies.append(body)
    return bodies


def _packed(bodies: list[Body], rng: Generator) -> list[Body]:
    """Push nuclei apart until they at most touch; one that still lies deep in another is left out."""
    centres = np.array([body.centre for body in bodies], np.float32)
    to_ball = np.array([body.axes / body.radii for body in bodies], np.float32)
    clearance = rng.uniform(1.0, 1.3)
    for _ in range(PACKING_ROUNDS):
        offsets = centres[:, None] - centres
        # The share of the way from one centre to the other that lies inside the first nucleus.
        inside = 1 / np.maximum(np.linalg.norm(offsets @ to_ball, axis=-1), 1e-2)
        covered = inside + inside.T
        np.fill_diagonal(covered, 0)
        centres += 0.35 * np.einsum("ij,ijk->ik", np.maximum(clearance * covered - 1, 0), offsets)
    buried = np.tril(covered > 1.12).any(axis=1)
    return [replace(body, centre=centre) for body, centre, out in zip(bodies, centres, buried, strict=True) if not out]
