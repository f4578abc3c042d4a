"""A scan's grey values: how they are standardised, and whether they are like those that a model learnt from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat

PERCENTILES = (2.0, 99.5)
"""The percentiles that count as dark and bright. The paper's mean and standard deviation change much more with the air
around a specimen."""
BRIGHT = 3.0
"""What bright is standardised to, dark being 0."""
LIMITS = (-BRIGHT, 4 * BRIGHT)
"""The limits of standardised values, so that a speck of metal cannot swamp the network."""
SAMPLED_ROWS = 48
"""About so many rows of each slice are measured."""
TISSUE_ABOVE = 0.2
"""A pixel is tissue above this share of the way from dark to bright."""
QUANTILES = np.linspace(0.025, 0.975, 20)
"""The middles of twenty equal shares of the tissue's pixels."""

MOST_CONTRAST_RATIO = 1.5
"""A contrast so many times larger or smaller than any training scan's suggests other staining."""
MOST_NOISE_RATIO = 2.0
"""A scan with so many times the noise of the noisiest training scan is unlike them."""
MOST_TISSUE_SHIFT = 0.1
"""The mean difference between two scans' quantiles of tissue, as a share of the way from dark to bright."""
LEAST_NOISE = 0.02
"""Noise under this share of the contrast counts as this much, so that two smooth scans are alike."""


class Intensities(BaseModel, frozen=True):
    """The grey values of one scan."""

    dtype: str
    dark: FiniteFloat
    contrast: FiniteFloat = Field(gt=0)
    """The range from dark to bright, in the scan's own grey values."""
    noise: FiniteFloat
    """The median step between neighbours in tissue, as a share of the contrast."""
    tissue: tuple[FiniteFloat, ...] = Field(min_length=len(QUANTILES), max_length=len(QUANTILES))
    """The `QUANTILES` of the tissue's grey values, with dark at 0 and bright at 1."""

    def standardised(self, image: NDArray[Any]) -> NDArray[np.float32]:
        """A slice as the network takes it. What is not a number is dark."""
        values: NDArray[np.float32] = np.subtract(image, self.dark, dtype=np.float32)
        values *= BRIGHT / self.contrast
        if image.dtype.kind == "f":
            values[np.isnan(values)] = 0
        return np.clip(values, *LIMITS, out=values)


@dataclass(frozen=True)
class IntensityCheck:
    """One way in which a scan is like or unlike the training scans."""

    name: str
    alike: bool
    text: str


def measure_intensities(slices: Iterable[NDArray[Any]]) -> Intensities | None:
    """The grey values of some slices of a scan, or None if they are blank."""
    rows = np.concatenate([image[:: max(1, len(image) // SAMPLED_ROWS)].copy() for image in slices])
    dtype, rows = rows.dtype.name, rows.astype(np.float32)
    rows[np.isinf(rows)] = np.nan
    # The lowest value is padding, or air that was clipped: how much of it there is says nothing about the specimen.
    lowest = float(np.fmin.reduce(rows, axis=None))
    if not (values := rows[rows > lowest]).size:
        return None
    dark, bright = np.percentile(values, PERCENTILES).tolist()
    dark = dark if dark < bright else lowest
    rows = (rows - dark) / (bright - dark)
    tissue = rows > TISSUE_ABOVE
    steps = np.abs(np.diff(rows))[tissue[:, 1:] & tissue[:, :-1]]
    return Intensities(
        dtype=dtype,
        dark=dark,
        contrast=bright - dark,
        noise=float(np.median(steps)) if steps.size else 0.0,
        tissue=tuple(np.quantile(rows[tissue], QUANTILES).round(4).tolist()),
    )


def intensity_checks(scan: Intensities, learnt: Sequence[Intensities]) -> list[IntensityCheck]:
    """Each against the training scan that comes closest in that respect."""
    if not learnt:
        return []
    shift = min(float(np.abs(np.subtract(scan.tissue, other.tissue)).mean()) for other in learnt)
    noise = max(scan.noise, LEAST_NOISE) / max(LEAST_NOISE, *(other.noise for other in learnt))
    found = [
        IntensityCheck(
            "Grey values of tissue",
            shift <= MOST_TISSUE_SHIFT,
            f"After standardising, they are {shift:.0%} of the contrast away from the nearest training scan's.",
        ),
        IntensityCheck("Noise", noise <= MOST_NOISE_RATIO, f"It is {noise:.1f} times the noisiest training scan's."),
    ]
    # Grey values of 8 bits cannot be compared with those of 16.
    if ratios := [scan.contrast / other.contrast for other in learnt if other.dtype == scan.dtype]:
        ratio = min(ratios, key=lambda each: max(each, 1 / each))
        text = f"Before standardising, it is {ratio:.2g} times the nearest training scan's."
        found.append(IntensityCheck("Contrast", max(ratio, 1 / ratio) <= MOST_CONTRAST_RATIO, text))
    return found
