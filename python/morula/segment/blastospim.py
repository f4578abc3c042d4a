"""What is known of BlastoSPIM's two published models, so that they are run as their authors do wherever they lie."""

import math
from dataclasses import dataclass

from morula.segment.config import Config, Thresholds
from morula.segment.model_input import ModelInput

BLASTOSPIM_INPUT = ModelInput(voxel_size_um=(2.0, 0.208, 0.208), scaling="blastospim")
ANISOTROPY = (7.5, 9.7)
"""This is the range of z over x in the configs of models trained on BlastoSPIM's voxels."""
DESIGN = {"backbone": "unet", "grid": (1, 4, 4), "n_rays": 96, "train_patch_size": (32, 256, 256)}
"""These fields are the same in the config of every model that is trained with BlastoSPIM's recipe."""
DIGITS = 3
"""The thresholds below are given to this many decimals."""


@dataclass(frozen=True)
class Published:
    """One of the two models."""

    anisotropy: tuple[float, float, float]
    """StarDist works this out from the labels that a model learns from, so it tells one model from all others."""
    in_archive: Thresholds | None
    """The thresholds in the model's archive, which the authors' pipeline overrides."""
    thresholds: Thresholds


PUBLISHED = {
    "early_embryo_model": Published((229 / 28, 229 / 220, 1), None, Thresholds(prob=0.5, nms=0.3)),
    "late_blastocyst_model": Published(
        (101 / 12, 101 / 92, 1), Thresholds(prob=0.531, nms=0.3), Thresholds(prob=0.451, nms=0.5)
    ),
}
"""The keys are the names of their archives."""


def has_blastospim_design(config: Config) -> bool:
    """Return whether a model was trained with BlastoSPIM's recipe, on its voxels."""
    z, _, x = config.anisotropy or (1, 1, 1)
    is_alike = all(getattr(config, name) == value for name, value in DESIGN.items())
    return is_alike and ANISOTROPY[0] <= z / x <= ANISOTROPY[1]


def authors_thresholds(config: Config, stored: Thresholds | None) -> Thresholds | None:
    """Return the authors' thresholds if this is a published model, unless the user has stored others for it."""
    rounded = stored and Thresholds.model_construct(prob=round(stored.prob, DIGITS), nms=stored.nms)
    for model in PUBLISHED.values():
        is_it = config.anisotropy and all(map(math.isclose, config.anisotropy, model.anisotropy))
        if is_it and rounded in (None, model.in_archive):
            return model.thresholds
    return None
