"""Each frame's pose: found from the positions alone at first, and then refined from the links."""

import numpy as np

from morula.arrays import Bools, Floats, Rows
from morula.register.matching import Cloud
from morula.register.movie import Registration, register
from morula.register.rigid import fit, move
from morula.track.links import Links
from morula.track.nodes import NONE, Nodes
from morula.track.pins import Constraints

FEWEST_LINKS = 4
"""A frame with fewer links keeps its pose relative to the frame before."""
CONTEXT_FRAMES = 3
"""After an edit, frames are registered again with so many on each side."""
MISPLACED = 0.4
"""A pose is revised only if that moves the usual nucleus by more spacings than this, and so may change its link."""
HALF_WEIGHT_ERROR = 1.5
"""In refining, a link whose squared error is so many times the median has half the weight of a perfect one."""
REFINING_ROUNDS = 2
"""Rounds of that reweighting for each frame."""


def registered(nodes: Nodes, poses: Floats) -> Floats:
    """Each nucleus's position in the first frame's axes."""
    return move(poses[nodes.frame], nodes.position[:, None])[:, 0]


def find_poses(nodes: Nodes, pins: Constraints) -> tuple[Floats, Bools, Links]:
    """The poses, whether each was a close call, and the links between nearest nuclei that they imply."""
    found = _register(nodes, range(nodes.frames), pins)
    parent = np.concatenate([_parents(nodes, frame, partners) for frame, partners in enumerate(found.partners)])
    return found.poses, found.close_call, Links(parent, np.zeros(nodes.size, bool))


def refine_poses(nodes: Nodes, poses: Floats, links: Links) -> Floats:
    """The poses under which the links' steps are shortest, by robust least squares."""
    position, refined = registered(nodes, poses), poses.copy()
    correction = np.eye(4)
    for frame in range(1, nodes.frames):
        rows = nodes.rows(frame)
        child = rows.start + np.flatnonzero(links.previous[rows] != NONE)
        if len(child) >= FEWEST_LINKS:
            source, target = position[child], position[links.parent[child]]
            for _ in range(REFINING_ROUNDS):
                error = ((move(correction, source) - target) ** 2).sum(1)
                correction = fit(source, target, 1 / (error + HALF_WEIGHT_ERROR * np.median(error) + 1e-9))
        position[rows], refined[frame] = move(correction, position[rows]), correction @ poses[frame]
    return refined


def revise_poses(
    nodes: Nodes, poses: Floats, close_call: Bools, touched: Bools, pins: Constraints
) -> tuple[Floats, Bools, dict[int, Rows]]:
    """The poses and close calls after an edit, and the nearest links into each frame that now turns otherwise."""
    poses, close_call, matched = poses.copy(), close_call.copy(), {}
    edited = np.unique(nodes.frame[touched])
    for run in np.split(edited, 1 + np.flatnonzero(np.diff(edited) > 2)) if len(edited) else []:
        frames = range(max(run[0] - CONTEXT_FRAMES, 0), min(run[-1] + CONTEXT_FRAMES + 1, nodes.frames))
        found = _register(nodes, frames, pins)
        for frame in range(max(run[0], 1), min(run[-1] + 2, nodes.frames)):
            k, rows = frame - frames.start, nodes.rows(frame)
            pose = poses[frame - 1] @ np.linalg.inv(found.poses[k - 1]) @ found.poses[k]
            moved = np.linalg.norm(move(pose, nodes.position[rows]) - move(poses[frame], nodes.position[rows]), axis=1)
            if np.median(moved) > MISPLACED * nodes.frame_spacing[frame]:
                poses[frame:] = pose @ np.linalg.inv(poses[frame]) @ poses[frame:]
                close_call[frame], matched[frame] = found.close_call[k], _parents(nodes, frame, found.partners[k])
    return poses, close_call, matched


def _register(nodes: Nodes, frames: range, pins: Constraints) -> Registration:
    clouds = []
    for frame in frames:
        rows = nodes.rows(frame)
        parent = pins.parent[rows]
        known = np.flatnonzero((parent != NONE) & (nodes.frame[parent] == frame - 1) & (pins.child_count[parent] == 1))
        known_parents = dict(zip(known.tolist(), (parent[known] - nodes.bounds[frame - 1]).tolist(), strict=True))
        volumes = None if nodes.log_volume is None else nodes.log_volume[rows]
        paused = frame > 0 and nodes.pauses[frame - 1]
        elapsed = nodes.clock[rows.start] - nodes.clock[rows.start - 1] if paused else 1.0
        clouds.append(Cloud(nodes.position[rows], nodes.frame_spacing[frame], volumes, known_parents, elapsed))
    return register(clouds)


def _parents(nodes: Nodes, frame: int, partners: Rows) -> Rows:
    return np.where(partners == NONE, NONE, partners + nodes.bounds[frame - 1])
