"""Outlines in which nothing changes. To leave out the embryos that were dead from the start would flatter a plate."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.stage.finding.ellipses import Ellipse, best_ellipses
from morula.stage.finding.following import Picture

STILL_OUTLINE = 0.62
"""With no change to confirm it, an outline must be clearer than chance makes one in a grainy background."""
EDGED = 0.04
"""Outlines are sought only where the edges around are this strong on average."""
HALO_WIDTHS = 0.3
"""What blurring spreads this far around an embryo is not another object."""
GRAIN_CORE = 0.6
"""The share of an embryo's length and width that is clear of its shell."""
GRAINY = 1.7
"""Times the fine detail of the empty field. A bubble or an empty shell has no more than that field."""


def still_outlines(
    grain: Picture, edges: NDArray[np.complex64], free: NDArray[np.bool_], length: float, width: float
) -> Iterator[tuple[Ellipse, bool]]:
    """Those centred where it is `free`, best first, each with whether it has content. They may overlap."""
    away = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1] / width
    edged = ndimage.uniform_filter(np.abs(edges) * (away > HALO_WIDTHS), round(1.5 * length)) > EDGED
    for score, outline in best_ellipses(edges, edged & (away > HALO_WIDTHS), length, width):
        if score < STILL_OUTLINE:
            return
        yield outline, bool(np.median(grain[outline.pixels(grain.shape, GRAIN_CORE)]) > GRAINY)
