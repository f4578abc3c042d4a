"""The square of cytoplasm in which pronuclei are looked for, turned so that its relief is always lit the same way.

A pronucleus is a faint dent among bumps, and only the direction of the light tells a dent from a bump.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from morula.zygote.network.preparation import CELL_PIXELS, Pixels

SIDE_PIXELS = 192
"""A close-up is 110 um across, as a usual zygote's cytoplasm is."""
FEWEST_CELLS = 100
"""A smaller piece of cytoplasm, in cells of the maps, is debris."""
LIT_RING = (0.6, 0.95)
"""The part of the cytoplasm's radius in which its shading is steepest."""
CORE_PIXELS = 112
"""The granules in a square of this side set the contrast."""
SHADING_WEIGHT = 0.06
"""The shading decides the light's axis where the granules are less streaky than this, on a scale from 0 to 1."""
LEAST_GRANULARITY = 0.1
"""Contrast is divided by the granules' SD or by this, whichever is more, so that a smooth cell's noise stays small."""
BRIGHTNESS_GAIN = 4.0
"""Brightness that differs from the core's by more than the inverse of this is compressed."""


@dataclass(frozen=True)
class CloseUp:
    """Where a close-up lies. Places are x + iy in pixels, from the corner of a prepared frame."""

    centre: complex
    turn: complex
    """The frame's direction that points right in the close-up. The cell's bright side is then at the bottom."""

    @classmethod
    def of(cls, prepared: Pixels, cytoplasm: NDArray[np.bool_]) -> "CloseUp | None":
        """The close-up of the largest piece of a mask in cells, if there is one."""
        pieces, count = ndimage.label(cytoplasm)
        sizes = np.bincount(pieces.ravel())[1:]
        if not count or sizes.max() < FEWEST_CELLS:
            return None
        rows, columns = np.nonzero(pieces == sizes.argmax() + 1)
        places = columns + 1j * rows
        outwards = (places - places.mean()) / np.sqrt(len(places) / np.pi)
        ring = (abs(outwards) > LIT_RING[0]) & (abs(outwards) < LIT_RING[1])
        # Contrast, not brightness: the well's shadow may lie across the cell.
        contrast = np.asarray(Image.fromarray(prepared[0]).reduce(CELL_PIXELS))[rows, columns]
        bright = np.exp(1j * np.angle(np.sum((contrast - contrast.mean()) * outwards, where=ring)))
        centre = complex(places.mean() + 0.5 + 0.5j) * CELL_PIXELS
        # The granules give the light's axis more exactly than the shading does, but not its way along it.
        axis = np.exp(0.5j * np.angle(_streakiness(prepared[0], centre) + SHADING_WEIGHT * bright**2))
        return cls(centre, complex(axis if (axis / bright).real > 0 else -axis) * -1j)

    def view(self, prepared: Pixels) -> Pixels:
        """The second network's input, in which all cytoplasm is equally granular."""
        contrast, brightness = self.cut(prepared[0], Image.Resampling.BICUBIC), self.cut(prepared[1])
        core = (slice((SIDE_PIXELS - CORE_PIXELS) // 2, (SIDE_PIXELS + CORE_PIXELS) // 2),) * 2
        granularity = max(float(contrast[core].std()), LEAST_GRANULARITY)
        return np.stack([contrast / granularity, np.tanh((brightness - brightness[core].mean()) * BRIGHTNESS_GAIN)])

    def cut(self, plane: Pixels, resampling: Image.Resampling = Image.Resampling.BILINEAR, beyond: float = 0) -> Pixels:
        """The close-up's part of any plane of the frame."""
        corner = self.centre - self.turn * (1 + 1j) * SIDE_PIXELS / 2
        return _moved(plane, (SIDE_PIXELS, SIDE_PIXELS), self.turn, corner, resampling, beyond)

    def pasted(self, cells: Pixels, shape: tuple[int, ...], beyond: float) -> Pixels:
        """A map of the close-up, on the frame's cells."""
        corner = ((1 + 1j) * SIDE_PIXELS / 2 - self.centre / self.turn) / CELL_PIXELS
        return _moved(cells, shape, 1 / self.turn, corner, Image.Resampling.BICUBIC, beyond)


def _streakiness(contrast: Pixels, centre: complex) -> complex:
    """The structure tensor of the granules: twice the angle of their steepest slopes, with a length of at most 1."""
    top, left = (max(round(middle) - CORE_PIXELS // 2, 0) for middle in (centre.imag, centre.real))
    down, across = np.gradient(ndimage.gaussian_filter(contrast[top:, left:][:CORE_PIXELS, :CORE_PIXELS], 1))
    squares = np.square(across + 1j * down)
    # By their square roots, so that one strong edge does not outvote the granules.
    squares /= np.sqrt(abs(squares)) + 1e-6
    return complex(squares.sum() / (abs(squares).sum() + 1e-6))


def _moved(
    plane: Pixels, shape: tuple[int, ...], turn: complex, corner: complex, resampling: Image.Resampling, beyond: float
) -> Pixels:
    """The result's place `p` shows the plane's `corner + turn * p`."""
    matrix = (turn.real, -turn.imag, corner.real, turn.imag, turn.real, corner.imag)
    size = (shape[1], shape[0])
    return np.asarray(
        Image.fromarray(plane).transform(size, Image.Transform.AFFINE, matrix, resampling, fillcolor=beyond)
    )
