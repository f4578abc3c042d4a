"""Where a nucleus is expected next, and how surely. All of it is estimated from the links found so far."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from morula.arrays import Floats, Rows
from morula.track.costs.densities import FREEDOM, Scatter, student_cost, sum_by
from morula.track.costs.steps import CellSteps
from morula.track.costs.strain import Strain
from morula.track.nodes import NONE, Nodes

FIRST_STEP, SMALLEST_STEP = 0.11, 0.015
"""Spacings along one axis: the prior for the scale of a step, and its floor."""
STEP_FRAMES = 5.0
"""The scale of steps is averaged over about this many frames on each side."""
PRIOR_STEPS, FRAME_PRIOR_STEPS = 20.0, 15.0
"""How many steps the prior is worth against the movie, and the frames around against one frame."""
FLOW_REACHES = (0.8, 1.8)
"""Spacings within which neighbours are carried along together."""
CROWDED = 0.6
"""Spacings within which neighbours push each other away."""
RESTLESSNESS = 0.14
"""How the scale of a cell's step grows with the squared size of its steps before and after, as an exponent."""


class Motion:
    """A step is the sum of the embryo's strain, the neighbours' flow and push, the cell's own velocity, and noise."""

    def __init__(self, nodes: Nodes, position: Floats, healing: Floats, steps: CellSteps) -> None:
        """`position` is registered, and `healing` moves the pieces of a split nucleus to its centre."""
        self.nodes, self.position = nodes, position
        parent, child, own = steps.parent, steps.child, steps.own
        healed = position + healing
        self.strain = Strain(nodes, healed, parent[own], child[own])
        step = healed[child] - healed[parent] - self.strain.unseen[parent]
        step /= np.sqrt(nodes.clock[child] - nodes.clock[parent])[:, None]
        length = np.linalg.norm(step, axis=1) / nodes.spacing[parent]
        usual = np.median(np.r_[length[own], FIRST_STEP]) + SMALLEST_STEP
        trust = 1 / (1 + (length / (2.5 * usual)) ** 2)

        trusted = step * trust[:, None]
        hints, around, trust_around = [steps.into(trusted)], steps.around(trusted), steps.around(trust)
        for reach in FLOW_REACHES:
            nearness = np.exp(-0.5 * (nodes.distances / (reach * nodes.spacing[:, None])) ** 2)
            hints.append((nearness[:, None] @ around)[:, 0] / ((nearness * trust_around).sum(1, keepdims=True) + 1))
        away = healed[:, None] - healed[nodes.neighbours[:, :4]]
        crowding = np.exp(-((np.linalg.norm(away, axis=2) / (CROWDED * nodes.spacing[:, None])) ** 4))
        hints.append(((crowding * (nodes.neighbours[:, :4] != NONE))[:, None] @ away)[:, 0])
        from_parent, from_child = np.stack(hints, axis=2), steps.out_of(trusted)
        design = np.dstack([from_parent[parent], from_child[child]])
        weighted = (design * (trust / nodes.spacing[parent] ** 2)[:, None, None])[own].reshape(-1, design.shape[2])
        ridge = PRIOR_STEPS * usual**2 * np.eye(design.shape[2]) / 4
        normal = weighted.T @ design[own].reshape(weighted.shape) + ridge
        gains = np.linalg.solve(normal, weighted.T @ step[own].ravel())
        self.ahead: Floats = position + self.strain.unseen + from_parent @ gains[:-1]
        self._from_child = gains[-1] * from_child

        self.residual: Floats = step - design @ gains
        frame = nodes.frame[parent]
        in_spacings = _scatter((self.residual / nodes.spacing[parent, None])[own], frame[own], nodes.frames)
        self.scatter = Scatter(in_spacings * nodes.frame_spacing[:, None, None] ** 2)
        self.squared = self.scatter.squared(frame, self.residual)
        """Each step's squared size, in units of its frame's scatter."""
        speed = np.log(self.squared + 1)
        speed -= speed[own].sum() / max(own.stop, 1)
        self._width_before, self._width_after = RESTLESSNESS * steps.before(speed), RESTLESSNESS * steps.after(speed)

    def surprise(self, parent: Rows, child: Rows) -> Floats:
        """From where `parent` should be by the frame of `child`, to where `child` is."""
        return self.position.take(child, 0) - self.ahead.take(parent, 0) - self.strain.carried(parent, child)

    def cost(self, parent: Rows, child: Rows, offset: Floats | float = 0.0) -> Floats:
        """The negative log density, for each cubic micrometre, of the child's position plus `offset`."""
        frame, elapsed = self.nodes.frame[parent], self.nodes.clock[child] - self.nodes.clock[parent]
        squared = self.scatter.squared(frame, self.surprise(parent, child) - self._from_child.take(child, 0) + offset)
        width = np.exp(self._width_before[parent] + self._width_after[child]) * np.sqrt(elapsed)
        return student_cost(squared, width, 3) + self.scatter.log_volume[frame]


def _scatter(residual: Floats, frame: Rows, frames: int) -> Floats:
    """Each frame's 3x3 scatter: its shape from the frames around, which finds a noisy z, and its size its own."""
    outer = residual[:, :, None] * residual[:, None, :]
    count = np.bincount(frame, minlength=frames).astype(float)
    start = np.median(np.r_[(residual**2).sum(1) / 2.8, [FIRST_STEP**2] * 5]) + SMALLEST_STEP**2
    scatter: Floats = np.tile(start * np.eye(3), (frames, 1, 1))

    def nearby(values: Floats) -> Floats:
        return np.asarray(
            gaussian_filter1d(values, STEP_FRAMES, axis=0, mode="constant") * np.sqrt(2 * np.pi) * STEP_FRAMES
        )

    for _ in range(4):
        weight = (FREEDOM + 3) / (FREEDOM + Scatter(scatter).squared(frame, residual))
        sums = sum_by(frame, outer * weight[:, None, None], frames)
        whole = (sums.sum(0) + PRIOR_STEPS * start * np.eye(3)) / (count.sum() + PRIOR_STEPS)
        smooth = (nearby(sums) + PRIOR_STEPS * whole) / (nearby(count) + PRIOR_STEPS)[:, None, None]
        smooth += SMALLEST_STEP**2 * np.eye(3)
        own = (np.linalg.inv(smooth) * sums).sum((1, 2)) / 3
        scatter = smooth * ((own + FRAME_PRIOR_STEPS) / (count + FRAME_PRIOR_STEPS))[:, None, None]
    return scatter
