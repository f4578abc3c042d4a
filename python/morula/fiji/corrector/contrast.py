"""A display range that shows nuclei well, however dim they are; or a whole image."""

from dataclasses import dataclass

import numpy as np

from morula.arrays import Voxels

SAMPLES = 40_000
LEAST_NUCLEAR_SAMPLES = 30
HEADROOM = 1.5
"""White is this many times the contrast of the brighter parts of nuclei."""
WANTED_CONTRAST = 12.0
"""The picture is blurred until nuclei stand out by this many standard deviations of the noise."""
BLUR_PIXELS = (0.5, 2.5)
"""Less is not worth doing, and more would hide the outline."""
SHOWN_PERCENTILES = (0.1, 99.9)
TOLERANCE = 1.6
"""From frame to frame the range is kept until it is wrong by this factor, so that the picture does not flicker."""


@dataclass(frozen=True)
class Contrast:
    """Grey values for black and white, and a Gaussian's standard deviation in pixels."""

    black: float
    white: float
    blur: float

    def suits(self, other: "Contrast") -> bool:
        """Whether this is near enough to the other."""
        span = other.white - other.black
        return (
            1 / TOLERANCE < (self.white - other.black) / span < TOLERANCE and abs(self.black - other.black) < span / 4
        )


def choose_contrast(image: Voxels, labels: Voxels) -> tuple[Contrast, bool]:
    """The contrast for one slice, and whether the slice has enough of nuclei to go by."""
    step = max(1, round(np.sqrt(image.size / SAMPLES)))
    values, inside = np.nan_to_num(image[::step, ::step].astype(float)), labels[::step, ::step] != 0
    sure = LEAST_NUCLEAR_SAMPLES <= inside.sum() < inside.size
    dark = float(np.median(values[~inside] if sure else values))
    differences = np.diff(np.nan_to_num(image[::step].astype(float)), axis=1)
    noise = float(np.abs(differences).mean() * np.sqrt(np.pi) / 2) if differences.size else 0.0
    bright = float(np.percentile(values[inside], 80) if sure else np.percentile(values, 99.5))
    contrast = max(bright - dark, noise) or 1.0
    # A Gaussian of sigma pixels divides white noise by 2 sigma sqrt(pi).
    blur = min(WANTED_CONTRAST * noise / contrast / (2 * np.sqrt(np.pi)), BLUR_PIXELS[1])
    blur *= blur >= BLUR_PIXELS[0]
    left = noise / max(2 * blur * np.sqrt(np.pi), 1)
    return Contrast(dark - left, dark + HEADROOM * contrast, float(blur)), bool(sure)


def whole_contrast(image: Voxels) -> Contrast:
    """The contrast for bright-field images and scans, which fill their range: all but the darkest and brightest
    pixels."""
    step = max(1, round(np.sqrt(image.size / SAMPLES)))
    black, white = np.percentile(np.nan_to_num(image[::step, ::step].astype(float)), SHOWN_PERCENTILES).tolist()
    return Contrast(black, white if white > black else black + 1, 0.0)
