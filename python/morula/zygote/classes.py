"""The class mask of a frame: one value for each pixel, which is how masks are stored, corrected and measured."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Bools

BACKGROUND, ZONA, SPACE, CYTOPLASM, OVERLAP, HIDDEN = 0, 1, 2, 3, 7, 8
PRONUCLEI = (4, 5, 6)
CLASSES = {
    "zona": None,
    "perivitelline space": "zona",
    "cytoplasm": "perivitelline space",
    "pronucleus A": "cytoplasm",
    "pronucleus B": "cytoplasm",
    "pronucleus C": "cytoplasm",
    "overlap of pronuclei": "cytoplasm",
    "hidden zona": "zona",
}
"""The classes in the order of their values, from 1, each with the class that erasing it gives back."""
SMALLEST_PIECE = 0.15
"""A share of the largest piece of the same pronucleus class. A smaller piece is a slip of the brush."""

ClassMask = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Regions:
    """Filled areas, each inside the one before. Pronuclei may overlap."""

    embryo: Bools
    """All that lies inside the zona's outer edge."""
    inside: Bools
    """All that lies inside the zona's inner edge."""
    cytoplasm: Bools
    pronuclei: tuple[Bools, ...] = ()
    """An area for each of at most three pronuclei."""
    hidden: Bools | None = None
    """Where the zona cannot be seen."""


def paint(regions: Regions) -> ClassMask:
    """The class mask. Pronuclei are cut to the cytoplasm."""
    mask = regions.embryo.astype(np.uint8)
    if regions.hidden is not None:
        mask[regions.embryo & regions.hidden] = HIDDEN
    mask[regions.inside] = SPACE
    mask[regions.cytoplasm] = CYTOPLASM
    for value, area in zip(PRONUCLEI, regions.pronuclei, strict=False):
        within = area & regions.cytoplasm
        mask[within] = np.where(mask[within] == CYTOPLASM, value, OVERLAP)
    return mask


def is_zona(values: NDArray[Any]) -> Bools:
    """Which pixels are zona, whether seen or hidden."""
    return np.asarray((values == ZONA) | (values == HIDDEN))


def is_cytoplasm(values: NDArray[Any]) -> Bools:
    """Which pixels are cytoplasm, with its pronuclei."""
    return np.asarray((values >= CYTOPLASM) & (values <= OVERLAP))


def is_pronucleus(values: NDArray[Any]) -> Bools:
    """Which pixels belong to any pronucleus."""
    return np.asarray((values >= PRONUCLEI[0]) & (values <= OVERLAP))


def regions_of(mask: ClassMask) -> Regions:
    """The filled areas of a class mask: the reverse of `paint`."""
    cytoplasm = is_cytoplasm(mask)
    return Regions(mask > 0, cytoplasm | (mask == SPACE), cytoplasm, pronuclei_of(mask), mask == HIDDEN)


def pronuclei_of(mask: ClassMask) -> tuple[Bools, ...]:
    """Each pronucleus, whole. A pixel of overlap belongs to the two whose circles it lies deepest in."""
    box = bounds(is_pronucleus(mask))
    part = mask[box]
    # A person may draw two pronuclei in one class. A stray stroke of the brush is not one.
    areas = [area for value in PRONUCLEI for area in _pieces(part == value, part == OVERLAP)]
    areas = sorted(areas, key=np.count_nonzero, reverse=True)
    shared = np.nonzero(part == OVERLAP)
    owners = np.ones((len(areas), shared[0].size), bool)
    if len(areas) > 2 and shared[0].size:
        outside = np.array([_outside_circle(area, ~is_pronucleus(part), shared) for area in areas])
        owners = (outside <= np.sort(outside, axis=0)[1]) | (outside < 0)
    whole = np.zeros((len(areas), *mask.shape), bool)
    for pronucleus, area, owns in zip(whole, areas, owners, strict=True):
        area[shared] = owns
        pronucleus[box] = area
    return tuple(whole)


def bounds(area: Bools, margin: int = 1) -> tuple[slice, slice]:
    """The box around an area, with a margin in pixels. That of an empty area is its first pixel."""
    rows, columns = (np.flatnonzero(area.any(axis=axis)) for axis in (1, 0))
    if not rows.size:
        return slice(0, 1), slice(0, 1)
    return (
        slice(max(rows[0] - margin, 0), rows[-1] + 1 + margin),
        slice(max(columns[0] - margin, 0), columns[-1] + 1 + margin),
    )


def _pieces(own: Bools, overlap: Bools) -> list[Bools]:
    if not own.any():
        return []
    numbered, count = ndimage.label(own | overlap, np.ones((3, 3)))
    pieces = [own & (numbered == number) for number in range(1, count + 1)]
    largest = max(map(np.count_nonzero, pieces))
    return [piece for piece in pieces if np.count_nonzero(piece) >= SMALLEST_PIECE * largest]


def _outside_circle(area: Bools, free: Bools, pixels: tuple[NDArray[np.intp], ...]) -> NDArray[np.float64]:
    """How far pixels lie outside the circle through the area's free edge."""
    edge = area & ndimage.binary_dilation(free)
    centre, radius = fit_circle(np.argwhere(edge if np.count_nonzero(edge) >= 3 else area))
    return np.asarray(np.hypot(pixels[0] - centre[0], pixels[1] - centre[1]) - radius)


def fit_circle(points: NDArray[Any]) -> tuple[NDArray[np.float64], float]:
    """The centre and the radius, by linear least squares."""
    terms = np.column_stack([2.0 * points, np.ones(len(points))])
    solution = np.linalg.lstsq(terms, (points**2.0).sum(axis=1))[0]
    return solution[:2], float(np.sqrt(max(solution[2] + solution[:2] @ solution[:2], 0)))
