"""Random numbers and random textures."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Field = NDArray[np.float32]

STOCK_SIZE = 1024
"""Textures are cut from stocks of this many pixels a side, because filtering new noise would take most of the time."""
STOCKS_PER_OCTAVE = 3


class Chance:
    """A stream of random draws. Its numbers are Python's, which leave arrays in 32 bits."""

    def __init__(self, *seed: int) -> None:
        self._generator = np.random.default_rng(seed)

    def between(self, low: float, high: float) -> float:
        """Evenly spread."""
        return low + (high - low) * self._generator.random()

    def scale(self, low: float, high: float) -> float:
        """Evenly spread in its logarithm."""
        return low * math.exp(math.log(high / low) * self._generator.random())

    def around(self, spread: float) -> float:
        """Normally spread about zero."""
        return spread * self._generator.standard_normal()

    def happens(self, probability: float) -> bool:
        """True so often."""
        return self._generator.random() < probability

    def count(self, least: int, most: int) -> int:
        """Both ends included."""
        return int(self.between(least, most + 1))

    def heading(self) -> complex:
        """A direction in the plane, as x + iy."""
        angle = self.between(0, math.tau)
        return complex(math.cos(angle), math.sin(angle))

    def within(self, radius: float) -> complex:
        """A point of a disc."""
        return self.heading() * radius * math.sqrt(self.between(0, 1))

    def texture(self, shape: tuple[int, ...], grain_pixels: float) -> Field:
        """Smooth noise with a standard deviation of 1."""
        stock = _stock(round(STOCKS_PER_OCTAVE * math.log2(max(grain_pixels, 0.25))))
        if max(shape) > STOCK_SIZE:
            stock = np.pad(stock, (0, max(shape) - STOCK_SIZE), "wrap")
        top, left = (self.count(0, len(stock) - size) for size in shape)
        return stock[top : top + shape[0], left : left + shape[1]] * (1 if self.happens(0.5) else -1)


@cache
def _stock(step: int) -> Field:
    white = np.random.default_rng(step + 100).standard_normal((STOCK_SIZE, STOCK_SIZE), np.float32)
    frequencies = fft.fftfreq(STOCK_SIZE)[:, None] ** 2 + fft.rfftfreq(STOCK_SIZE) ** 2
    passed = np.exp(-2 * np.pi**2 * 4 ** (step / STOCKS_PER_OCTAVE) * frequencies)
    smooth = fft.irfft2(fft.rfft2(white) * passed)
    return np.asarray((smooth - smooth.mean()) / smooth.std(), np.float32)
