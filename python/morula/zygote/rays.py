"""Round shapes, as their radii along evenly spaced rays."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Floats

REFITS = 5
"""Rounds of reweighting in a robust fit, each of which lessens the outliers' say."""


@cache
def directions(rays: int) -> Floats:
    """A unit step along each ray, shaped (2, rays): y, then x."""
    angles = np.arange(rays) * 2 * np.pi / rays
    return np.array([np.sin(angles), np.cos(angles)])


def along_rays(centre: Floats, distances: NDArray[Any], rays: int) -> Floats:
    """The places at these distances along each ray, shaped (2, rays, distances)."""
    return np.asarray(centre[:, None, None] + directions(rays)[:, :, None] * distances)


@dataclass(frozen=True, eq=False)
class Outline:
    """A closed line around a centre, in pixels of the frame."""

    centre: Floats
    radii: Floats

    @property
    def points(self) -> Floats:
        """The y and x of each ray's end, shaped (2, rays)."""
        return np.asarray(self.centre[:, None] + directions(self.radii.size) * self.radii)

    @property
    def centroid(self) -> Floats:
        """The centre of mass of the area inside."""
        moments = directions(self.radii.size) @ self.radii**3
        return np.asarray(self.centre + 2 / 3 * moments / max((self.radii**2).sum(), 1e-9))

    def seen_from(self, centre: Floats) -> "Outline":
        """The same outline on rays from another place inside it."""
        y, x = self.points - centre[:, None]
        rays = self.radii.size
        places = np.arctan2(y, x) * rays / (2 * np.pi)
        return Outline(centre, np.interp(np.arange(rays), places, np.hypot(y, x), period=rays))

    def filled(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        """The pixels whose centres lie inside."""
        area, longest = np.zeros(shape, bool), self.radii.max()
        low = np.clip(self.centre - longest, 0, shape).astype(int)
        high = np.clip(self.centre + longest + 2, 0, shape).astype(int)
        y, x = ((np.arange(low[axis], high[axis]) - self.centre[axis]).astype(np.float32) for axis in (0, 1))
        squares = y[:, None] ** 2 + x**2
        box = squares < self.radii.min() ** 2
        # Angles are slow, and only the band between the shortest and the longest ray needs them.
        rows, columns = np.nonzero(~box & (squares < longest**2))
        places = np.arctan2(-y[rows], -x[columns]) * (self.radii.size / (2 * np.pi)) + self.radii.size / 2
        radii = np.interp(places, np.arange(self.radii.size + 1), np.append(self.radii, self.radii[0]))
        box[rows, columns] = squares[rows, columns] < radii**2
        area[low[0] : high[0], low[1] : high[1]] = box
        return area


def low_pass(radii: Floats, harmonics: int) -> Floats:
    """The radii without the waves that go round more often than `harmonics`."""
    return np.fft.irfft(np.fft.rfft(radii)[: harmonics + 1], radii.size)


def rounded(radii: Floats, harmonics: int, outlier: float) -> Floats:
    """A smooth curve through the radii, on which those further off than `outlier` have little say."""
    waves = _waves(radii.size, harmonics)
    curve = low_pass(radii, 2)
    for _ in range(REFITS):
        weighted = waves / (1 + ((radii - curve) / outlier) ** 2)
        curve = np.linalg.solve(weighted @ waves.T, weighted @ radii) @ waves
    return np.maximum(curve, 0)


@cache
def _waves(rays: int, harmonics: int) -> Floats:
    phases = np.outer(np.arange(1, harmonics + 1), np.arange(rays) * 2 * np.pi / rays)
    return np.vstack([np.ones(rays), np.cos(phases), np.sin(phases)])
