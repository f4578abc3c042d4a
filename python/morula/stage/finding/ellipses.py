"""The ellipse that best follows the edges around each place. Embryos that touch still have an outline each."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from skimage.draw import ellipse

from morula.stage.finding.drift import Picture

LENGTHS, WIDTHS = np.geomspace(0.55, 1.45, 11), np.geomspace(0.6, 1.45, 8)
"""The lengths and widths that are tried, as multiples of the size that was given."""
ROUNDNESS_RANGE = 1.45
"""The ratio of length to width may be off by this factor."""
SIZE_PENALTY = 0.5
"""A score loses this times the mean squared logarithm of those multiples, so that the given size is preferred."""
LEAST_ELONGATION = 0.95
"""A length may be this share of the width, and is then taken as equal: the grids of sizes may hold no exact circle."""
RIM_POINTS = 40
"""An outline is scored at so many points, which lie about as far apart as its tip moves between two angles."""
RIM_STEP_PX = 3.5
"""Angles are tried so closely that the tip moves this far."""
EDGE_BLUR_PX = 0.9
"""Edges are blurred by this, so that an outline still fits one that it misses by a pixel."""
HALO_PX, HALO_SHARE = 5, 0.15
"""A weak edge right beside a strong one counts for less: it is that edge's halo."""
RELATIVE_SLOPE = 0.8
"""Where the picture shows no outline, an edge is where change or grain falls by this share in an embryo's width."""
MAX_OVERLAP = 0.15
"""The share of an embryo that may lie in others."""
CHUNK = 512
"""So many places are scored at a time, which bounds the memory."""


@dataclass(frozen=True)
class Ellipse:
    """An outline, in pixels. The angle is from x towards y, in radians."""

    y: float
    x: float
    length: float
    width: float
    angle: float

    def pixels(self, shape: tuple[int, ...], scale: float = 1.0) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows and columns inside it, after scaling about its centre."""
        rows, columns = ellipse(self.y, self.x, scale * self.width / 2, scale * self.length / 2, shape, -self.angle)
        return rows, columns

    def rim(self) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
        """Points on it and the directions straight out from them, each as x + iy."""
        turn, spin = np.linspace(0, 2 * np.pi, RIM_POINTS, endpoint=False), np.exp(1j * self.angle)
        points = complex(self.x, self.y) + (self.length * np.cos(turn) + 1j * self.width * np.sin(turn)) / 2 * spin
        outward = (self.width * np.cos(turn) + 1j * self.length * np.sin(turn)) * spin
        return points, outward / np.abs(outward)


def edge_directions(*pictures: tuple[Picture, float]) -> NDArray[np.complex64]:
    """Each pixel's edge: twice its slope's angle, at a length of up to 1. A picture comes with its noise's slope.

    Doubling makes a dark rim, a bright halo and a step alike; and a faint edge counts as much as a strong one.
    """
    slopes = [(np.gradient(picture, axis=1) + 1j * np.gradient(picture, axis=0)) / noise for picture, noise in pictures]
    doubled = ndimage.gaussian_filter(sum(slope**2 for slope in slopes), EDGE_BLUR_PX)
    strength = ndimage.gaussian_filter(sum(np.abs(slope) ** 2 for slope in slopes), EDGE_BLUR_PX)
    nearby = ndimage.maximum_filter(strength, HALO_PX)
    return np.asarray(doubled / ((1 - HALO_SHARE) * strength + HALO_SHARE * nearby + 1), np.complex64)


def best_ellipses(
    edges: NDArray[np.complex64], where: NDArray[np.bool_], length: float, width: float
) -> list[tuple[float, Ellipse]]:
    """The ellipses that fit better than those around them, best first. A score of 1 is an edge all the way round."""
    shapes, penalties = _shapes(length, width)
    reach = int(max(shape.length for shape in shapes) / 2) + 2
    padded = np.pad(edges, reach)
    points, outward = np.array([shape.rim() for shape in shapes]).swapaxes(0, 1)
    offsets = np.rint(points.imag).astype(int) * padded.shape[1] + np.rint(points.real).astype(int)
    used, columns = np.unique(offsets, return_inverse=True)
    places = (np.repeat(np.arange(len(shapes)), RIM_POINTS), columns.ravel())
    wanted = (outward**2 / RIM_POINTS).astype(np.complex64).ravel()
    real, imaginary = (sparse.csr_array((part, places)) for part in (wanted.real, wanted.imag))
    scores, choices = np.zeros(edges.shape, np.float32), np.zeros(edges.shape, int)
    # Every other place, as on a chessboard: the edges are blurred by more than that.
    rows, cols = np.nonzero(where & (np.indices(where.shape).sum(axis=0) % 2 == 0))
    for start in range(0, len(rows), CHUNK):
        y, x = rows[start : start + CHUNK], cols[start : start + CHUNK]
        seen = padded.ravel()[used[:, None] + (y + reach) * padded.shape[1] + x + reach]
        fits = real @ seen.real + imaginary @ seen.imag - penalties[:, None]
        scores[y, x], choices[y, x] = fits.max(axis=0), fits.argmax(axis=0)
    peaks = np.argwhere((scores == ndimage.maximum_filter(scores, 3)) & (scores > 0)).tolist()
    found = [(float(scores[y, x]), y, x, shapes[choices[y, x]]) for y, x in peaks]
    found.sort(key=lambda each: -each[0])
    return [(score, Ellipse(y, x, shape.length, shape.width, shape.angle)) for score, y, x, shape in found]


def _shapes(length: float, width: float) -> tuple[list[Ellipse], Picture]:
    shapes, penalties = [], []
    for longer, wider in product(LENGTHS.tolist(), WIDTHS.tolist()):
        long, wide = longer * length, wider * width
        if long >= LEAST_ELONGATION * wide and abs(np.log(longer / wider)) <= np.log(ROUNDNESS_RANGE):
            turns = max(1, int(np.ceil(np.pi * (long - wide) / RIM_STEP_PX)))
            shapes += [Ellipse(0, 0, max(long, wide), wide, np.pi * turn / turns) for turn in range(turns)]
            penalties += [SIZE_PENALTY * (np.log(longer) ** 2 + np.log(wider) ** 2) / 2] * turns
    return shapes, np.array(penalties, np.float32)
