"""Novelty detection: how far a frame lies from the nearest training frame. The network itself is sure of anything."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, PositiveFloat, field_validator
from scipy import ndimage
from scipy.spatial.distance import cdist

from morula.stage.features import MEAN_KNEE, resized

SIDE_PX, RINGS = 48, 6
"""A frame is measured at this size, in rings that are 4 pixels wide."""
SCALES_PX = (0.7, 1.5, 3.0)
"""Detail is measured between each of these blurs and the one before."""
LEAST_DETAIL = 0.03
"""Detail under this share of the embryo's contrast is the camera's noise."""
MEASURES = RINGS * (1 + len(SCALES_PX))
BRIGHTNESS_WEIGHT = 0.5
"""The weight of a ring's brightness beside its detail. Brightness changes more with the focus."""
BLUR_REACH_SD = 2.5
"""A blur is cut off here. Stored models were measured so."""
KEPT, LEAST_KEPT = 200, 3
"""About so many frames of the training stay with a model, and at least so many of each embryo."""
MARGIN, LEAST_LIMIT = 2.0, 0.25
"""A frame is unlike the training's at so many times the distance that parts its embryos, and never at less."""


class Appearances(BaseModel):
    """The appearance of some training frames, and the distance from them at which a frame is novel."""

    frames: list[list[FiniteFloat]] = Field(min_length=1)
    limit: PositiveFloat

    @field_validator("frames")
    @classmethod
    def _check(cls, frames: list[list[float]]) -> list[list[float]]:
        if any(len(frame) != MEASURES for frame in frames):
            raise ValueError(f"{MEASURES} measures for each frame")
        return frames

    @classmethod
    def of(cls, embryos: Sequence[NDArray[np.float32]]) -> "Appearances":
        """Keep a sample of the `appearance` of each embryo's frames."""
        each = max(LEAST_KEPT, KEPT // len(embryos))
        kept = [own[np.unique(np.linspace(0, len(own) - 1, each).round().astype(int))] for own in embryos]
        frames, owners = np.concatenate(kept), np.repeat(np.arange(len(kept)), [len(own) for own in kept])
        apart = [np.median(_nearest(own, frames[owners != at])) for at, own in enumerate(kept) if len(kept) > 1]
        limit = max(LEAST_LIMIT, MARGIN * float(np.median(apart or 0)))
        return cls(frames=frames.astype(float).round(2).tolist(), limit=round(limit, 3))

    def novelty(self, frames: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each frame's distance from the nearest of the training's, as a multiple of the limit."""
        return np.asarray(_nearest(frames, np.array(self.frames)) / self.limit, np.float32)


def appearance(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """The brightness and the logarithm of detail of a frame's moving mean, in rings, so that no turn changes them."""
    blurs = [MEAN_KNEE * np.tanh(resized(features[0], SIDE_PX) / MEAN_KNEE)]
    blurs += [ndimage.gaussian_filter(blurs[0], scale, truncate=BLUR_REACH_SD) for scale in SCALES_PX]
    detail = np.abs(np.diff(blurs, axis=0)).reshape(len(SCALES_PX), -1) @ _rings()
    return np.concatenate(
        [blurs[0].ravel() @ _rings() * BRIGHTNESS_WEIGHT, *np.log(detail + LEAST_DETAIL)], dtype=np.float32
    )


def is_novel(novelty: NDArray[np.float32]) -> bool:
    """Whether most of these frames lie beyond the limit."""
    return bool((novelty > 1).mean() > 0.5)


def _nearest(frames: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(cdist(frames, others).min(axis=1) / np.sqrt(MEASURES))


@cache
def _rings() -> NDArray[np.float32]:
    """Each pixel's weight in the mean of each ring."""
    radius = np.hypot(*(np.mgrid[:SIDE_PX, :SIDE_PX] / (SIDE_PX - 1) * 2 - 1))
    inside = (radius * RINGS).astype(int).reshape(-1, 1) == np.arange(RINGS)
    return np.asarray(inside / inside.sum(axis=0), np.float32)
