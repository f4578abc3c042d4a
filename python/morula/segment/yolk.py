"""Lumps of a glowing mass, such as a fly's yolk, that the network takes for nuclei.

Nuclei deep in an embryo stand out just as little, but they lie among clearer ones. So only what is faint and also apart
from every clear nucleus is dropped. Near other nuclei it stays a spare candidate, which mending can take back.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from morula.segment.detection import Detection

RING_POINTS = 12
INNER_RING, OUTER_RING = 0.2, 0.8
"""The radii of two rings in the plane, in widths of the nucleus: one well inside it, and one just outside."""
DARK_SIDE = 0.25
"""The light outside is this quantile of the outer ring, since bright neighbours may cover the rest."""
CLEAR_RATIO = 0.7
"""A nucleus is clear if the light outside is less than this share of that inside. Lumps of yolk have 0.7 to 0.95."""
SURE = 0.85
"""A nucleus with this probability is clear, whatever lies around it."""
LEAST_CLEAR_SHARE = 0.5
"""A frame with a smaller share of clear nuclei is hazy as a whole, and keeps them all."""
NEAR_WIDTHS = 2.0
"""Neighbours in a tissue lie within this many typical widths of each other."""


def without_yolk(found: Detection) -> Detection:
    """The same nuclei, less those that are faint and lie apart from all clear ones."""
    if not found.size_um:
        return found
    dark = found.frame.levels.background
    inside = _ring(found, INNER_RING).mean(axis=1) - dark
    outside = np.quantile(_ring(found, OUTER_RING), DARK_SIDE, axis=1) - dark
    is_clear = (outside < CLEAR_RATIO * inside) | (found.nuclei.probabilities >= SURE)
    if is_clear.mean() < LEAST_CLEAR_SHARE:
        return found
    centres_um = found.nuclei.centres * found.frame.voxel_size / found.frame.zoom
    kept = np.asarray(KDTree(centres_um[is_clear]).query(centres_um)[0]) <= NEAR_WIDTHS * found.size_um
    return replace(found, nuclei=found.nuclei.take(kept), widths_um=found.widths_um[kept])


def _ring(found: Detection, radius: float) -> NDArray[np.float64]:
    """The smoothed light at each point of a ring around each nucleus's centre."""
    frame, angles = found.frame, np.linspace(0, 2 * np.pi, RING_POINTS, endpoint=False)
    directions = np.column_stack([np.zeros(RING_POINTS), np.sin(angles), np.cos(angles)])
    centres = (found.nuclei.centres + 0.5) * frame.voxel_size
    points = centres[:, None] + directions * (radius * frame.zoom * found.widths_um)[:, None, None]
    cells = np.moveaxis(points / frame.survey.cell_um - 0.5, -1, 0)
    return np.asarray(ndimage.map_coordinates(frame.survey.smooth, cells, order=1, mode="nearest"), np.float64)
