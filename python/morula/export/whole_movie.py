"""Where results of some frames, or of a crop, lie in the whole movie that another program opens."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images.selection import crop_start
from morula.lineage import POSITION, Lineage
from morula.results import Results


def time_points(results: Results) -> Sequence[int]:
    """Return the frame number of each time point of the movie. A table's are its own."""
    frames = results.manifest.frames
    if not (source := results.manifest.movie or results.manifest.labels):
        return range(frames[-1] + 1)
    whole = source.model_copy(update={"frames": None})
    for place in source.places(results.path):
        with suppress(MorulaError):
            if set(frames) <= set(numbers := whole.open(place).frames):
                return sorted(numbers)
    return range(frames[-1] + 1) if source.frames else frames


def crop_corner(results: Results) -> NDArray[np.float64]:
    """Return the micrometres along z, y and x at which the results' crop begins."""
    source = results.manifest.movie or results.manifest.labels
    if not source or not source.crop:
        return np.zeros(3)
    return np.array(crop_start(source.crop) * results.voxel_size, float)


def moved(lineage: Lineage, step: NDArray[np.float64]) -> Lineage:
    """Return the lineage with this step added to its positions."""
    return Lineage(lineage.nuclei.assign(**lineage.nuclei[POSITION].add(step))) if step.any() else lineage
