"""What the paper's authors' networks see. It differs from Morula's own features, and only imported models take it."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

BEFORE, AFTER = 2, 1
"""The window of a frame. The paper calls it five frames, but its networks learnt from these four."""
EDGE = 2
"""So many frames at each end have no features of their own, and take the nearest."""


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
