"""What a segmented frame says about its own labels, without any truth."""

from dataclasses import asdict, dataclass

import numpy as np
from scipy import ndimage

from morula.segment.detection import Detection
from morula.segment.elongation import elongation
from morula.segment.models import Model
from morula.segment.polyhedra import paint
from morula.segment.rays import rays_of

BRIGHT = 0.6
"""Light counts as bright above this share of the typical nucleus's, both taken above the local background."""
EXTREME = 0.005
"""Percent of the frame that count as its darkest and its brightest. A zygote's pronuclei fill 0.03% of a full field."""


@dataclass(frozen=True)
class Evidence:
    """The signs of trouble in one frame. What needs nuclei is NaN without any."""

    nucleus_size_um: float
    confidence: float
    """The network's mean probability for its nuclei. Other models than Morula's own have no scale for it, and give
    NaN."""
    unlabelled: float
    """The share of the bright volume that is neither in nor beside a nucleus."""
    rim: float
    """The light just outside the nuclei over that inside them. Membranes give 1 or more."""
    elongation: float
    """How many times as deep as wide the nuclei look."""
    darkness: float
    """How far the darkest places lie below the median, as a share of their distance to the brightest."""

    def known(self) -> dict[str, float | None]:
        """The values by name, for a JSON file."""
        return {name: None if np.isnan(value) else round(float(value), 4) for name, value in asdict(self).items()}


def weigh_evidence(found: Detection, model: Model) -> Evidence:
    """Measure the evidence on the frame's survey, which is smooth and small."""
    survey = found.frame.survey
    darkest, usual, brightest = np.percentile(survey.smooth[::2, ::2, ::2], (EXTREME, 50, 100 - EXTREME)).tolist()
    darkness = (usual - darkest) / (brightest - darkest) if brightest > darkest else np.nan
    z, y, x = np.divide(found.frame.voxel_size, survey.cell_um).tolist()
    labels = paint(found.nuclei, rays_of(model), (z, y, x), survey.smooth.shape)
    if not labels.voxels.any():
        return Evidence(np.nan, np.nan, np.nan, np.nan, np.nan, darkness)
    z, y, x = box = tuple(slice(max(side.start - 2, 0), side.stop + 2) for side in labels.region)
    inside = labels.read((z, y, x)) > 0
    near = ndimage.maximum_filter(inside, 3)
    light = survey.smooth[box] - found.frame.levels.background
    rim = light[near & ~inside].mean() / max(light[inside].mean(), 1e-9) if (near & ~inside).any() else np.nan

    cells = np.nonzero(found.frame.occupied)
    excess = survey.smooth[cells] - survey.floor[*(axis // 2 for axis in cells)]
    flags = np.zeros(survey.smooth.shape, np.uint8)
    flags[box] = inside.astype(np.uint8) + near
    kinds = flags[cells]
    bright = excess > BRIGHT * np.median(excess[kinds == 2]) if (kinds == 2).any() else np.ones(len(kinds), bool)
    unlabelled = np.mean(kinds[bright] == 0) if bright.any() else np.nan
    confidence = found.confidence if model.input.nucleus_size_um else np.nan
    return Evidence(found.size_um, confidence, float(unlabelled), float(rim), elongation(found), darkness)
