"""Where a nucleus is expected next, and how surely. All of it is estimated from the links found so far.

    r = child - parent - strain - g . (own last step, near flow, far flow, push, the child's next step), in micrometres
    cost = T_3(r' S^-1 r, width) + 1/2 ln det S, in nats of a density per cubic micrometre
    width = sqrt(intervals) * exp(RESTLESSNESS * (speed before the parent + speed after the child))

A flow is the mean of the neighbours' steps, with Gaussian weights of their distance. The push points away from close
neighbours. The five gains `g` are one ridge regression over the movie. `S` is the 3x3 scatter of `r` in the parent's
frame. A speed is the fading sum, over two steps, of `ln(1 + r' S^-1 r)` less its mean over the movie.

Wherever a step foretells another, it has the weight `1 / (1 + (length / (HALF_TRUSTED * the usual length))^2)`.
"""

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.densities import FREEDOM, Scatter, student_cost, sum_by, sum_nearby
from morula.track.costs.observed_steps import CellSteps
from morula.track.costs.strain import Strain
from morula.track.nodes import NONE, Nodes

FIRST_STEP, SMALLEST_STEP = 0.11, 0.015
"""The prior for a step's scale along one axis, in spacings; and its floor, so that noiseless positions leave room."""
FIRST_STEP_WORTH = 5
"""How many steps that prior is worth in the median from which the fit of the scatter starts."""
MEDIAN_SQUARED_STEP = 2.8
"""The median squared length under `T_3`, in squared scales."""
STEP_FRAMES = 5.0
"""The scale of steps is averaged over about this many frames on each side."""
PRIOR_STEPS, FRAME_PRIOR_STEPS = 20.0, 15.0
"""How many steps the prior is worth against the movie, and the frames around against one frame."""
GAIN_PRIOR_STEPS = 5.0
"""How many usual steps the prior that each gain is 0 is worth."""
HALF_TRUSTED = 2.5
"""A step of so many times the usual length has half the weight, as it may be a wrong link."""
FLOW_REACHES = (0.8, 1.8)
"""The standard deviations, in spacings, of the near and the far flow's weights: neighbours are carried together."""
CROWDED, PUSHING_NEIGHBOURS = 0.6, 4
"""The spacings within which neighbours push each other away, and how many of the nearest can be so close."""
RESTLESSNESS = 0.14
"""How the scale of a cell's step grows with the squared size of its steps before and after, as an exponent."""
SCATTER_ROUNDS = 4
"""Rounds of reweighting in which the scatter is fitted."""


class Motion:
    """A step is the sum of the embryo's strain, the neighbours' flow and push, the cell's own velocity, and noise."""

    def __init__(self, nodes: Nodes, position: Floats, to_centre: Floats, steps: CellSteps) -> None:
        """`position` is registered, and `to_centre` moves the pieces of a split nucleus to its centre."""
        self.nodes, self.position = nodes, position
        parent, child, own = steps.parent, steps.child, steps.own
        centred = position + to_centre
        self.strain = Strain(nodes, centred, parent[own], child[own])
        step = centred[child] - centred[parent] - self.strain.unseen[parent]
        step /= np.sqrt(nodes.clock[child] - nodes.clock[parent])[:, None]
        length = np.linalg.norm(step, axis=1) / nodes.spacing[parent]
        usual = np.median(np.r_[length[own], FIRST_STEP]) + SMALLEST_STEP
        trust = 1 / (1 + (length / (HALF_TRUSTED * usual)) ** 2)

        trusted = step * trust[:, None]
        hints = [steps.into(trusted), *_flows(nodes, steps, trusted, trust), _push(nodes, centred)]
        from_parent, from_child = np.stack(hints, axis=2), steps.out_of(trusted)
        design = np.dstack([from_parent[parent], from_child[child]])
        weighted = (design * (trust / nodes.spacing[parent] ** 2)[:, None, None])[own].reshape(-1, design.shape[2])
        ridge = GAIN_PRIOR_STEPS * usual**2 * np.eye(design.shape[2])
        normal = weighted.T @ design[own].reshape(weighted.shape) + ridge
        gains = np.linalg.solve(normal, weighted.T @ step[own].ravel())
        self.ahead: Floats = position + self.strain.unseen + from_parent @ gains[:-1]
        """Where each nucleus is expected in the next frame."""
        self._from_child = gains[-1] * from_child

        self.residual: Floats = step - design @ gains
        """What the model leaves unexplained of each step."""
        frame = nodes.frame[parent]
        in_spacings = _scatter((self.residual / nodes.spacing[parent, None])[own], frame[own], nodes.frames)
        self.scatter = Scatter(in_spacings * nodes.frame_spacing[:, None, None] ** 2)
        self.squared = self.scatter.squared(frame, self.residual)
        """Each step's squared size, in units of its frame's scatter."""
        speed = np.log(self.squared + 1)
        speed -= speed[own].sum() / max(own.stop, 1)
        self._width_before, self._width_after = RESTLESSNESS * steps.before(speed), RESTLESSNESS * steps.after(speed)

    def surprise(self, parent: Rows, child: Rows) -> Floats:
        """The vector from where `parent` should be by the frame of `child`, to where `child` is."""
        return self.position.take(child, 0) - self.ahead.take(parent, 0) - self.strain.carried(parent, child)

    def cost(self, parent: Rows, child: Rows, offset: Floats | float = 0.0) -> Floats:
        """The negative log density, for each cubic micrometre, of the child's position plus `offset`."""
        frame, elapsed = self.nodes.frame[parent], self.nodes.clock[child] - self.nodes.clock[parent]
        squared = self.scatter.squared(frame, self.surprise(parent, child) - self._from_child.take(child, 0) + offset)
        width = np.exp(self._width_before[parent] + self._width_after[child]) * np.sqrt(elapsed)
        return student_cost(squared, width, 3) + self.scatter.log_volume[frame]


def _flows(nodes: Nodes, steps: CellSteps, trusted: Floats, trust: Floats) -> list[Floats]:
    """The neighbours' mean step within each reach. One more neighbour that stands still keeps it short among few."""
    flows, around, trust_around = [], steps.around(trusted), steps.around(trust)
    for reach in FLOW_REACHES:
        nearness = np.exp(-0.5 * (nodes.distances / (reach * nodes.spacing[:, None])) ** 2)
        flows.append((nearness[:, None] @ around)[:, 0] / ((nearness * trust_around).sum(1, keepdims=True) + 1))
    return flows


def _push(nodes: Nodes, position: Floats) -> Floats:
    """The sum of the vectors away from the nearest neighbours, each weighted by exp(-(distance / CROWDED)^4)."""
    nearest = nodes.neighbours[:, :PUSHING_NEIGHBOURS]
    away = position[:, None] - position[nearest]
    crowding = np.exp(-((np.linalg.norm(away, axis=2) / (CROWDED * nodes.spacing[:, None])) ** 4))
    return np.asarray(((crowding * (nearest != NONE))[:, None] @ away)[:, 0])


def _scatter(residual: Floats, frame: Rows, frames: int) -> Floats:
    """Each frame's 3x3 scatter: its shape from the frames around, which finds a noisy z, and its size its own."""
    outer = residual[:, :, None] * residual[:, None, :]
    count = np.bincount(frame, minlength=frames).astype(float)
    start = np.median(np.r_[(residual**2).sum(1) / MEDIAN_SQUARED_STEP, [FIRST_STEP**2] * FIRST_STEP_WORTH])
    start += SMALLEST_STEP**2
    worth = sum_nearby(count, STEP_FRAMES) + PRIOR_STEPS
    scatter: Floats = np.tile(start * np.eye(3), (frames, 1, 1))

    for _ in range(SCATTER_ROUNDS):
        weight = (FREEDOM + 3) / (FREEDOM + Scatter(scatter).squared(frame, residual))
        sums = sum_by(frame, outer * weight[:, None, None], frames)
        whole = (sums.sum(0) + PRIOR_STEPS * start * np.eye(3)) / (count.sum() + PRIOR_STEPS)
        smooth = (sum_nearby(sums, STEP_FRAMES) + PRIOR_STEPS * whole) / worth[:, None, None]
        smooth += SMALLEST_STEP**2 * np.eye(3)
        own = (np.linalg.inv(smooth) * sums).sum((1, 2)) / 3
        scatter = smooth * ((own + FRAME_PRIOR_STEPS) / (count + FRAME_PRIOR_STEPS))[:, None, None]
    return scatter
