"""Random numbers and random textures."""

import math
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Raster = NDArray[np.float32]

STOCK_SIZE = 1024
"""Textures are cut from stocks of this many pixels a side, because filtering new noise would take most of the time."""
STOCKS_PER_OCTAVE = 3
"""There are so many stocks for each doubling of the grain, which is finer than the eye tells apart."""


class Stream(IntEnum):
    """Each part of a scene draws from its own stream, so it keeps its look when another part comes or goes."""

    LIGHT = 0
    MOMENT = 1
    DIRT = 2
    CAMERA = 3
    RELIEF = 4
    ZONA = 5
    CELL = 6
    INCLUSIONS = 7
    CLEAVAGE = 8
    ONE_PRONUCLEUS = 9
    SPACE = 10
    CUMULUS = 11
    FOCUS = 12
    CLUMPS = 13
    BODIES_ABOVE = 14
    PRONUCLEI = 15
    FRAME = 20
    MOVIE = 21


class RandomStream:
    """A stream of random draws. Its numbers are Python's, which leave arrays in 32 bits."""

    def __init__(self, *seed: int) -> None:
        self._generator = np.random.default_rng(seed)

    def uniform(self, low: float, high: float) -> float:
        """A number between the two."""
        return low + (high - low) * self._generator.random()

    def log_uniform(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform between those of the two."""
        return low * math.exp(math.log(high / low) * self._generator.random())

    def normal(self, spread: float) -> float:
        """A Gaussian number about zero, with this standard deviation."""
        return spread * self._generator.standard_normal()

    def happens(self, probability: float) -> bool:
        """Whether an event of this probability occurs."""
        return self._generator.random() < probability

    def integer(self, least: int, most: int) -> int:
        """A whole number, with both ends included."""
        return int(self.uniform(least, most + 1))

    def direction(self) -> complex:
        """A direction in the plane, as x + iy."""
        angle = self.uniform(0, math.tau)
        return complex(math.cos(angle), math.sin(angle))

    def in_disc(self, radius: float) -> complex:
        """A point of a disc."""
        return self.direction() * radius * math.sqrt(self.uniform(0, 1))

    def texture(self, shape: tuple[int, ...], grain_pixels: float) -> Raster:
        """Smooth noise with a standard deviation of 1."""
        stock = _stock(round(STOCKS_PER_OCTAVE * math.log2(max(grain_pixels, 0.25))))
        if max(shape) > STOCK_SIZE:
            stock = np.pad(stock, (0, max(shape) - STOCK_SIZE), "wrap")
        top, left = (self.integer(0, len(stock) - size) for size in shape)
        return stock[top : top + shape[0], left : left + shape[1]] * (1 if self.happens(0.5) else -1)


@cache
def _stock(step: int) -> Raster:
    white = np.random.default_rng(step + 100).standard_normal((STOCK_SIZE, STOCK_SIZE), np.float32)
    frequencies = fft.fftfreq(STOCK_SIZE)[:, None] ** 2 + fft.rfftfreq(STOCK_SIZE) ** 2
    passed = np.exp(-2 * np.pi**2 * 4 ** (step / STOCKS_PER_OCTAVE) * frequencies)
    smooth = fft.irfft2(fft.rfft2(white) * passed)
    return np.asarray((smooth - smooth.mean()) / smooth.std(), np.float32)
