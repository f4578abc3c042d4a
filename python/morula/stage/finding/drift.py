"""Following a picture that moves: a whole field as it drifts, or one embryo as it slides."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

Picture = NDArray[np.float32]

TINY = 1e-12
"""This is added to the light, so that a black frame can be divided by it."""
BLUR_REACH_SD = 3
"""A Gaussian blur is cut off here, short of SciPy's 4, for speed."""
DETAIL_WIDTHS = 0.2
"""What is coarser than this share of an embryo's width is taken for uneven light."""
DARK_SHARE = 0.4
"""Light under this share of the brightest counts as this much. As a share of less, detail would be all noise."""
CLIP_SD = 3
"""Values are clipped at so many standard deviations: a black speck or a dark embryo must not outweigh all else."""
LEAST_REACH_PX = 2
"""A smaller search leaves no room for the parabola that finds a shift between pixels."""
MEMORY_FRAMES = 8
"""The reference is a running mean of about so many frames, so that it follows an embryo that develops."""
FIRST_LOOK_SHARE = 0.3
"""The reference keeps this much of the first frame, so that small errors do not add up."""


def binned(frame: NDArray[Any], factor: int) -> Picture:
    """The means of square blocks."""
    rows, columns = frame.shape[0] // factor, frame.shape[1] // factor
    bands = frame[: rows * factor, : columns * factor].reshape(rows, factor, -1).sum(axis=1, dtype=np.float32)
    small: Picture = sum((bands[:, k::factor] for k in range(1, factor)), bands[:, ::factor]) / factor**2
    return np.nan_to_num(small, copy=False, posinf=0, neginf=0)


def detail(picture: Picture, width: float) -> Picture:
    """Fine structure as a share of the light around it, for embryos that are `width` pixels wide."""
    light = ndimage.gaussian_filter(picture, DETAIL_WIDTHS * width, truncate=BLUR_REACH_SD)
    result: Picture = (picture - light) / np.maximum(light, DARK_SHARE * np.abs(light).max() + TINY)
    return result


def shifted(picture: Picture, shift: NDArray[np.float64]) -> Picture:
    """A picture moved by a number of pixels that need not be whole; what comes in from outside is 0."""
    for axis, distance in enumerate(shift.tolist()):
        whole, part = divmod(distance, 1)
        picture = (1 - part) * np.roll(picture, int(whole), axis) + part * np.roll(picture, int(whole) + 1, axis)
        np.moveaxis(picture, axis, 0)[slice(round(distance)) if distance > -0.5 else slice(round(distance), None)] = 0
    return picture


class ShiftTracker:
    """Matches each picture with those before it, by cross-correlation."""

    def __init__(self, reach: float, least_match: float, weights: Picture | float = 1.0) -> None:
        """A move counts if it is within `reach` pixels, and correlates by `least_match` where `weights` is not 0."""
        self._reach, self._least_match, self._weights = max(LEAST_REACH_PX, reach), least_match, weights
        self._first: Picture | None = None
        self.shift = np.zeros(2)

    def follow(self, picture: Picture) -> NDArray[np.float64]:
        """How far its content lies from where it was at first, in y and x. Without a match, as far as before."""
        limit = CLIP_SD * float(picture.std())
        if not limit:
            return self.shift
        picture = picture.clip(-limit, limit) / limit
        if self._first is None:
            self._first = self._recent = picture
            return self.shift
        reference = FIRST_LOOK_SHARE * self._first + (1 - FIRST_LOOK_SHARE) * self._recent
        shift = self._peak(picture, reference * self._weights)
        back = shifted(picture, -shift)
        power = np.sum(back**2 * self._weights) * np.sum(reference**2 * self._weights)
        if np.sum(back * reference * self._weights) > self._least_match * np.sqrt(power):
            self.shift = shift
        else:
            back = shifted(picture, -self.shift)
        self._recent = self._recent + (back - self._recent) / MEMORY_FRAMES
        return self.shift

    def _peak(self, picture: Picture, reference: Picture) -> NDArray[np.float64]:
        shape = [fft.next_fast_len(size, real=True) for size in picture.shape]
        match = fft.irfft2(fft.rfft2(picture, shape) * fft.rfft2(reference, shape).conj(), shape)
        y, x = (np.arange(round(at - self._reach), round(at + self._reach) + 1) for at in self.shift)
        near = match[np.ix_(y % shape[0], x % shape[1])]
        row, column = np.array(np.unravel_index(near[1:-1, 1:-1].argmax(), (len(y) - 2, len(x) - 2))) + 1
        return np.array(
            [y[row] + _top(*near[row - 1 : row + 2, column]), x[column] + _top(*near[row, column - 1 : column + 2])]
        )


def _top(before: float, middle: float, after: float) -> float:
    """Where the parabola through three values peaks, in steps from the middle one."""
    bend = 2 * middle - before - after
    return float(np.clip((after - before) / (2 * bend), -0.5, 0.5)) if bend > 0 else 0.0
