"""Blastocysts with known fates: stained ones, simulated ones, and either expanded, with a polar body or hatching."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import ConvexHull, KDTree

from morula.analyse.fate_odds import spread_directions
from morula.lineage import POSITION
from morula.simulate import simulate_embryo


class Blastocyst(NamedTuple):
    points: np.ndarray
    inner: np.ndarray
    day: str = ""
    """Of a stained embryo's collection. No litter spans two days."""


def stained(table: Path) -> list[Blastocyst]:
    return [
        Blastocyst(rows[POSITION].to_numpy(), (rows["fate"] == "ICM").to_numpy(), re.match(r"\d+\D+\d\d", name)[0])
        for name, rows in pd.read_csv(table).groupby("embryo")
    ]


def simulated_blastocysts(seed: int, frames: int = 150) -> Iterator[Blastocyst]:
    """Every fifth frame from 32 cells on."""
    nuclei = simulate_embryo(seed=seed, frames=frames).lineage.nuclei.query("status == 'ok' and t % 5 == 0")
    for _, rows in nuclei.groupby("t"):
        if len(rows) >= 32:
            yield Blastocyst(rows[POSITION].to_numpy(), (rows["fate"] == "ICM").to_numpy())


def shell(count: int, radius: float) -> np.ndarray:
    return radius * spread_directions(count)


def _surface(points: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float]:
    """A random direction, where it leaves the hull, and the hull's radius as a ball."""
    hull, way = ConvexHull(points), rng.normal(size=3)
    way /= np.linalg.norm(way)
    middle = points[hull.vertices].mean(axis=0)
    speeds, gaps = hull.equations[:, :3] @ way, -(hull.equations @ [*middle, 1])
    return way, middle + way * (gaps / speeds)[speeds > 0].min(), np.cbrt(hull.volume * 3 / (4 * np.pi))


def with_polar_body(embryo: Blastocyst, rng: np.random.Generator) -> Blastocyst:
    """It comes last, 8 to 18 micrometres above the nuclei."""
    way, place, _ = _surface(embryo.points, rng)
    points = np.r_[embryo.points, [place + way * rng.uniform(8, 18)]]
    return embryo._replace(points=points, inner=np.r_[embryo.inner, False])


def hatching(embryo: Blastocyst, rng: np.random.Generator) -> Blastocyst:
    """With a second, smaller ball of trophectoderm on any side, open to the first."""
    way, place, radius = _surface(embryo.points, rng)
    size = radius * rng.uniform(0.45, 0.9)
    middle = place + way * size * rng.uniform(0.55, 0.85)
    bulge = middle + shell(round((~embryo.inner).sum() * (size / radius) ** 2), size)
    bulge += rng.normal(0, 0.05 * size, bulge.shape)
    faces = ConvexHull(embryo.points).equations
    kept = embryo.inner | (np.linalg.norm(embryo.points - middle, axis=1) > size)
    outside = (bulge @ faces[:, :3].T + faces[:, 3]).max(axis=1) > 0
    bulge = bulge[outside & (KDTree(embryo.points[kept]).query(bulge)[0] > 8)]
    inner = np.r_[embryo.inner[kept], np.zeros(len(bulge), bool)]
    return embryo._replace(points=np.r_[embryo.points[kept], bulge], inner=inner)


def expanded(embryo: Blastocyst, rng: np.random.Generator) -> Blastocyst:
    """As in life, unlike after fixing: a taut ball, with the inner cell mass pressed into a plate against it."""
    outer = embryo.points[~embryo.inner]
    middle = (outer.max(axis=0) + outer.min(axis=0)) / 2
    _, lengths, axes = np.linalg.svd(embryo.points[ConvexHull(embryo.points).vertices] - middle, full_matrices=False)
    ways = (embryo.points - middle) @ axes.T / lengths
    radii = np.linalg.norm(ways, axis=1)
    depths = embryo.inner * np.maximum(1 - radii / np.median(radii[~embryo.inner]), 0.2) * rng.uniform(0.3, 0.6)
    points = ways / radii[:, None] * 60 * (1 - depths[:, None]) + rng.normal(0, 1.5, ways.shape)
    return embryo._replace(points=points)
