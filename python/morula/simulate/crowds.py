"""Random arrangements of nuclei, far more varied than one embryo's, for training. The origin is the field's middle."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from morula.arrays import AnyFloats
from morula.simulate.body import Body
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
PACKING_ROUNDS = 14


def random_crowd(radius: float, rng: Generator) -> list[Body]:
    """Part of a mouse embryo, a packed cluster, a hollow shell, an epithelium, a few lone nuclei, or nothing.

    `radius` is that of a typical nucleus, in micrometres.
    """
    layouts = {_embryo: 0.26, _cluster: 0.33, _shell: 0.12, _epithelium: 0.15, _cleavage: 0.11, _nothing: 0.03}
    bodies = list(layouts)[rng.choice(len(layouts), p=list(layouts.values()))](radius, rng)
    variety = rng.uniform(0.05, 0.55)
    return [
        replace(
            body,
            label=label,
            radii=np.maximum(body.radii, min(THINNEST_UM, radius / 2)),
            brightness=body.brightness * float(np.clip(rng.lognormal(0, variety), 0.22, 3)),
        )
        for label, body in enumerate(bodies, start=1)
    ]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """A number that is as likely to lie in each doubling of the range."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


@cache
def _training_embryo(seed: int) -> SimulatedEmbryo:
    return simulate_embryo(seed=seed, frames=150, interval=22, polar_bodies=2)


def _embryo(radius: float, rng: Generator) -> list[Body]:
    frames = _training_embryo(int(rng.choice(EMBRYO_SEEDS))).bodies
    # Of three frames the one with more mitosis, since a missed daughter costs a whole subtree.
    bodies = max((frames[t] for t in rng.integers(len(frames), size=3)), key=_mitotic_share)
    turn = Rotation.random(rng=rng).as_matrix()
    size = radius / np.cbrt(np.percentile([body.radii.prod() for body in bodies], 65))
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
            lumpiness=min(body.lumpiness * lumps, 0.13),
        )
        for body in bodies
    ]


def _mitotic_share(bodies: list[Body]) -> float:
    return float(np.mean([body.condensed > 0.7 for body in bodies]))


def _cluster(radius: float, rng: Generator) -> list[Body]:
    filling, extent = rng.uniform(0.07, 0.52), rng.uniform(0.55, 1.05, 3) * CROWD_UM
    count = int(np.clip(filling * extent.prod() / radius**3, 2, MOST_NUCLEI))
    extent *= np.cbrt(count * radius**3 / filling / extent.prod())
    centres = unit(rng.normal(size=(count, 3))) * np.cbrt(rng.random((count, 1))) * extent
    return _nuclei(centres, rng.normal(size=(count, 3)), radius, min(rng.uniform(0.55, 1.3), 1), 0.0, rng)


def _shell(radius: float, rng: Generator) -> list[Body]:
    """An epithelium around a lumen, whose nuclei lie flat and curve with it, or stand upright."""
    shell = radius * log_uniform(rng, 2.6, 7)
    count = int(np.clip(rng.uniform(0.35, 0.8) * 4 * (shell / radius) ** 2, 4, MOST_NUCLEI))
    normals = unit(rng.normal(size=(count, 3)))
    for _ in range(PACKING_ROUNDS):
        near = np.exp((normals @ normals.T - 1) * count / 3) - np.eye(count)
        normals = unit(normals + 0.7 * (near.sum(axis=1)[:, None] * normals - near @ normals))
    centres = normals * shell * rng.lognormal(0, 0.1, 3) + unit(rng.normal(size=3)) * max(shell - 20, 0)
    aspect = rng.uniform(0.35, 0.85) if rng.random() < 0.75 else rng.uniform(1, 1.7)
    return _nuclei(centres, normals + rng.normal(0, 0.15, normals.shape), radius, aspect, 1 / shell, rng)


def _epithelium(radius: float, rng: Generator) -> list[Body]:
    """A dense, gently curved sheet of upright nuclei, as in a fly's blastoderm. Most of them face the objective."""
    aspect = rng.uniform(1.0, 3.2)
    spacing = 2 * radius * rng.uniform(1.0, 1.45)
    rows, columns = np.mgrid[-7:8, -7:8].reshape(2, -1)
    places = np.column_stack([rows * np.sqrt(3) / 2, columns + rows % 2 / 2]) + rng.normal(0, 0.15, (len(rows), 2))
    places = spacing * places[np.linalg.norm(places, axis=1) * spacing < 1.1 * CROWD_UM]
    curvature = rng.normal(0, 0.008)
    heights = curvature * (places**2).sum(axis=1) / 2 + rng.normal(0, rng.uniform(0.1, 0.7) * radius, len(places))
    normals = np.column_stack([np.ones(len(places)), -curvature * places]) + rng.normal(0, 0.15, (len(places), 3))
    turn = Rotation.random(rng=rng) if rng.random() < 0.3 else Rotation.from_rotvec(rng.normal(0, (2, 0.15, 0.15)))
    centres = turn.apply(np.column_stack([heights, places]))
    return _nuclei(centres, turn.apply(normals), radius * np.cbrt(aspect), aspect, 0.0, rng)


def _cleavage(radius: float, rng: Generator) -> list[Body]:
    count = int(rng.integers(1, 14))
    return _nuclei(rng.uniform(-26, 26, (count, 3)), rng.normal(size=(count, 3)), radius, 0.97, 0.0, rng)


def _nothing(radius: float, rng: Generator) -> list[Body]:
    return []


def _nuclei(
    centres: AnyFloats, normals: AnyFloats, radius: float, aspect: float, curvature: float, rng: Generator
) -> list[Body]:
    """`radius` (micrometres) and `aspect` (thickness over width) are typical values; `curvature` is the tissue's."""
    size_sd, shape_sd, lumpiness = rng.uniform(0.05, 0.24), rng.uniform(0.02, 0.22), rng.uniform(0.01, 0.12)
    mitotic_share, bend_sd = rng.choice(MITOTIC_SHARES), rng.uniform(0.02, 0.4)
    firsts = unit(normals)
    seconds = unit(np.cross(firsts, rng.normal(size=firsts.shape)))
    bodies = []
    for centre, axes in zip(centres, np.stack([firsts, seconds, np.cross(firsts, seconds)], axis=-1), strict=True):
        radii = rng.lognormal(0, shape_sd, 3) * (aspect, 1, 1)
        radii *= radius * min(max(rng.lognormal(0, size_sd), 0.6), 1.7) / np.cbrt(radii.prod())
        bend = rng.normal(0, bend_sd) - curvature * radii[1] * radii[2] / (2 * radii[0])
        seed = int(rng.integers(2**31))
        body = Body(0, centre, axes, radii, 1.0, seed, lumpiness=lumpiness, bend=min(max(bend, -0.9), 0.9))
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
        push = 0.35 * np.maximum(clearance * covered - 1, 0)[:, None] * offsets
        np.add.at(centres, first, push)
        np.subtract.at(centres, second, push)
    buried = set(second[covered > 1.12].tolist())
    return [replace(body, centre=centres[row]) for row, body in enumerate(bodies) if row not in buried]
