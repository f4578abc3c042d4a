"""The directions in which a model measures a nucleus, and the triangles between their tips."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from morula.errors import MorulaError
from morula.extras import require_extra
from morula.segment.models import Model

GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
MOST_LEVELS = 6
"""A solid is subdivided at most this often; each level has four times the rays of the one before."""


@dataclass(frozen=True, eq=False)
class Rays:
    """A nucleus is the polyhedron whose corners are `centre + distance * direction`."""

    directions: NDArray[np.float64]
    """A row of z, y, x for each ray, in the model's voxels."""
    faces: NDArray[np.int64]
    """A row of three rays for each triangle."""


@lru_cache(4)
def rays_of(model: Model) -> Rays:
    """The rays that a model was trained with."""
    name, settings = model.config.rays_json.name, model.config.rays_json.kwargs
    try:
        # Checked first, because making the rays takes time and memory in proportion to these numbers.
        if any(
            isinstance(n, int) and n > (MOST_LEVELS if key == "n_level" else model.config.n_rays)
            for key, n in settings.items()
        ):
            raise ValueError("too many rays")
        directions, faces = (
            _golden_spiral(**settings) if name == "Rays_GoldenSpiral" else _from_stardist(name, settings)
        )
        rays = Rays(np.array(directions, np.float64, order="C"), np.array(faces, np.int64, order="C"))
        corners = rays.directions[rays.faces]
        if corners.shape[1:] != (3, 3) or len(directions) != model.config.n_rays or not np.isfinite(corners).all():
            raise ValueError("not the network's rays")
    except (TypeError, ValueError, IndexError, RuntimeError) as error:
        raise MorulaError(
            f"The rays in {model.folder / 'config.json'} are not valid. Use the file that StarDist wrote."
        ) from error
    return rays


def _golden_spiral(n: int = 70, anisotropy: list[float] | None = None) -> tuple[NDArray[Any], NDArray[Any]]:
    # Nearly every model has these, and importing StarDist for them would take longer than a frame does.
    height = np.linspace(-1, 1, n)
    circle = np.sqrt(1 - height**2) * np.exp(1j * GOLDEN_ANGLE * np.arange(n))
    points = np.column_stack([height, circle.imag, circle.real]) / (anisotropy or 1)
    return points / np.linalg.norm(points, axis=1, keepdims=True), ConvexHull(points).simplices


def _from_stardist(name: str, settings: dict[str, Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    require_extra("train", f"A model with {name}")
    from stardist import rays3d

    rays = getattr(rays3d, name)(**settings)
    return rays.vertices, rays.faces
