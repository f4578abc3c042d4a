"""Simulated images of nuclei whose shapes are given, such as those of real labels."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from morula.images import WHOLE
from morula.simulate import Microscope
from morula.simulate.body import NOISE_GRAIN, noise_at
from morula.simulate.rendering import HISTONE


def render_labels(labels: NDArray[np.integer], microscope: Microscope, seed: int = 0) -> NDArray[np.uint16]:
    """An image of nuclei with the shapes of any label volume, whose voxel size is the microscope's."""
    rng = np.random.default_rng(seed)
    inside = np.nonzero(labels)
    places = np.array(inside) * np.array(microscope.voxel_size)[:, None] * NOISE_GRAIN / HISTONE.grain_um
    density = np.zeros(labels.shape, np.float32)
    density[inside] = rng.lognormal(0, 0.25, int(labels.max()) + 1)[labels[inside]]
    density[inside] *= np.exp(HISTONE.texture * noise_at(places))
    scope = replace(microscope, shape=(labels.shape[0], labels.shape[1], labels.shape[2]))
    return scope.expose(scope.focus(density) * scope.brightness, WHOLE, seed, rng)
