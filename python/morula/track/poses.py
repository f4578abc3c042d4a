"""Each frame's pose: found from the positions alone at first, and then refined from the links."""

import numpy as np

from morula.register.movie import Cloud, register
from morula.register.rigid import Floats, fit, move
from morula.track.links import Links
from morula.track.scene import NONE, Mask, Scene

FEWEST_LINKS = 4
"""A frame with fewer keeps its pose relative to the frame before."""


def find_poses(scene: Scene) -> tuple[Floats, Mask]:
    volumes = scene.log_volume
    rows = [scene.rows(frame) for frame in range(scene.frames)]
    return register(
        [Cloud(scene.position[r], scene.spacing[r.start], None if volumes is None else volumes[r]) for r in rows]
    )


def registered(scene: Scene, poses: Floats) -> Floats:
    return move(poses[scene.frame], scene.position[:, None])[:, 0]


def refine_poses(scene: Scene, poses: Floats, links: Links) -> Floats:
    position, refined = registered(scene, poses), poses.copy()
    correction = np.eye(4)
    for frame in range(1, scene.frames):
        rows = scene.rows(frame)
        child = rows.start + np.flatnonzero(links.previous[rows] != NONE)
        if len(child) >= FEWEST_LINKS:
            source, target = position[child], position[links.parent[child]]
            for _ in range(2):
                error = ((move(correction, source) - target) ** 2).sum(1)
                correction = fit(source, target, 1 / (error + 1.5 * np.median(error) + 1e-9))
        position[rows], refined[frame] = move(correction, position[rows]), correction @ poses[frame]
    return refined
