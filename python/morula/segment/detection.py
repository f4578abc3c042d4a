"""The nuclei that a model finds in a frame at one zoom."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from morula.segment.models import Model
from morula.segment.polyhedra import Polyhedra, distinct, widths
from morula.segment.prediction import find_candidates
from morula.segment.preparation import Prepared
from morula.segment.rays import rays_of
from morula.segment.size import typical_width


@dataclass(frozen=True, eq=False)
class Detection:
    """Polyhedra are on the prepared frame's grid."""

    frame: Prepared
    nuclei: Polyhedra
    widths_um: NDArray[np.float64]
    """The width of each nucleus in the plane, in true micrometres."""
    peaks: Polyhedra
    """All peaks of the network's probability, whether or not they became nuclei."""

    @cached_property
    def size_um(self) -> float:
        """The typical width; 0 without nuclei."""
        return typical_width(self.widths_um)

    @cached_property
    def confidence(self) -> float:
        """The mean probability, with each nucleus weighed by its area; 0 without nuclei."""
        return float(np.average(self.nuclei.probabilities, weights=self.widths_um**2)) if self.size_um else 0.0


def detect(frame: Prepared, model: Model) -> Detection:
    """Run the network, and keep the distinct nuclei."""
    rays, candidates = rays_of(model), find_candidates(frame, model)
    nuclei = distinct(candidates.likely, rays, model.thresholds.nms)
    pixel_um = np.sqrt(frame.voxel_size[1] * frame.voxel_size[2]) / frame.zoom
    return Detection(frame, nuclei, widths(nuclei, rays) * pixel_um, candidates.peaks)
