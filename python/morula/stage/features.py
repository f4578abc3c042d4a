"""What the network sees: the moving mean and standard deviation of an embryo's frames."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

WINDOW_FRAMES = 5
"""The frames of the moving window, as the paper states them."""
DEVIATION_KNEE = 0.2
"""Above this share of the embryo's contrast the deviation is compressed, so that faint motion stays visible."""
MEAN_KNEE = 3.0
"""The mean saturates at so many times the embryo's contrast, so that a black speck does not outweigh the embryo."""
FADE = 0.08
"""The picture fades out over this share of its radius: in the corners are only neighbours."""
BEFORE, AFTER = 2, 1
"""The window of a frame. The paper calls it five frames, but its networks learnt from these four."""
EDGE = 2
"""So many frames at each end have no features of their own, and take the nearest."""


def resized(frame: NDArray[Any], size: int) -> NDArray[np.float32]:
    """A frame resized to a square, with smoothing where it shrinks."""
    picture = Image.fromarray(np.ascontiguousarray(frame, np.float32))
    return np.nan_to_num(
        np.asarray(picture.resize((size, size), Image.Resampling.BILINEAR), np.float32), posinf=0, neginf=0
    )


def moving_features(frames: Iterable[NDArray[Any]], size: int) -> Iterator[NDArray[np.float32]]:
    """For each frame, the mean and the standard deviation of the window around it, as (2, size, size).

    The first and last frames take the nearest whole window. Each frame is measured from its own background, in units
    of the embryo's contrast at the start, so neither the lamp nor what happens later in the movie matters.
    """
    inside, window = _disc(size) > 0, deque[NDArray[np.float32]](maxlen=WINDOW_FRAMES)
    contrast, given = 0.0, 0
    for t, frame in enumerate(frames):
        small = resized(frame, size)
        window.append(small - np.median(small[~inside]))
        if len(window) == WINDOW_FRAMES:
            stack = np.array(window)
            contrast = contrast or float(np.median(stack[:, inside].std(axis=1)))
            features = np.stack([stack.mean(axis=0), stack.std(axis=0)]) / (contrast or 1)
            yield from [features] * (t - WINDOW_FRAMES // 2 + 1 - given)
            given = t - WINDOW_FRAMES // 2 + 1
    if given:
        yield from [features] * (WINDOW_FRAMES // 2)


def network_input(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """A batch of features, (n, 2, size, size), in about the range of the pictures that the ResNet was trained on."""
    mean = MEAN_KNEE * np.tanh(features[:, 0] / MEAN_KNEE)
    deviation = 2 * np.log1p(np.maximum(features[:, 1], 0) / DEVIATION_KNEE) - 1
    batch: NDArray[np.float32] = np.stack([mean, deviation], axis=1) * _disc(features.shape[-1])
    return batch


@cache
def _disc(size: int) -> NDArray[np.float32]:
    y, x = np.mgrid[:size, :size] / (size - 1) * 2 - 1
    return np.asarray(((1 + FADE / 2 - np.hypot(y, x)) / FADE).clip(0, 1), np.float32)


def paper_features(frames: Iterable[NDArray[Any]], size: int, *, raw: bool) -> Iterator[NDArray[np.float32]]:
    """For each frame its moving mean and standard deviation, or the `raw` frame. Each spans 0 to 1 over the movie."""
    movie = [np.nan_to_num(frame.astype(np.float32), posinf=0, neginf=0) for frame in frames]

    def channels(t: int) -> NDArray[np.float32]:
        window = np.array(movie[t - BEFORE : t + AFTER + 1])
        return movie[t][None] if raw else np.stack([window.mean(axis=0), window.std(axis=0)])

    inner = range(EDGE, len(movie) - EDGE)
    extremes = np.array([(each.min(axis=(1, 2)), each.max(axis=(1, 2))) for each in map(channels, inner)])
    low, high = extremes[:, 0].min(axis=0)[:, None, None], extremes[:, 1].max(axis=0)[:, None, None]
    for t in np.clip(range(len(movie)), inner[0], inner[-1]):
        scaled = (channels(t) - low) / np.where(high > low, high - low, 1)
        # Bilinear, with no smoothing where it shrinks, as in their training.
        zoom = np.divide(size, scaled.shape[1:])
        yield np.array([ndimage.zoom(each, zoom, order=1, mode="nearest", grid_mode=True) for each in scaled])
