"""Where a nucleus is expected next, and how surely. All of it is estimated from the links found so far."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import gammaln

from morula.register.rigid import Floats
from morula.track.links import Links
from morula.track.scene import NONE, Rows, Scene

FIRST_STEP, SMALLEST_STEP = 0.11, 0.015
"""Spacings along one axis: the prior for the scale of a step, and its floor."""
FREEDOM = 4.0
"""Of the Student t that steps follow."""
STEP_FRAMES = 5.0
"""The scale of steps is averaged over about this many frames on each side."""
PRIOR_STEPS = 20.0
"""How many steps a prior is worth."""
FLOW_REACHES = (0.8, 1.8)
"""Spacings within which neighbours are carried along together."""
RESTLESSNESS = 0.12
FRAME_PRIOR = 15.0
GAP_POWER = 0.5


class Motion:
    def __init__(self, scene: Scene, position: Floats, links: Links) -> None:
        """`position` is registered."""
        self.scene, self.position = scene, position
        child = np.flatnonzero(links.previous != NONE)
        child = child[scene.frame[child] == scene.frame[links.parent[child]] + 1]
        parent = links.parent[child]
        elapsed = np.sqrt(scene.clock[child] - scene.clock[parent])
        step = (position[child] - position[parent]) / elapsed[:, None]
        length = np.linalg.norm(step, axis=1) / scene.spacing[parent]
        usual = np.median(np.r_[length, FIRST_STEP]) + SMALLEST_STEP
        trust = 1 / (1 + (length / (2.5 * usual)) ** 2)

        def at(rows: Rows, values: Floats) -> Floats:
            spread = np.zeros((scene.size + 1, *values.shape[1:]))  # The last row answers for NONE.
            spread[rows] = values
            return spread

        # A step is predicted from the neighbours' steps, and from the cell's own steps before and after it.
        trusted = step * trust[:, None]
        leaving, leaving_trust = at(parent, trusted), at(parent, trust)
        hints = []
        for reach in FLOW_REACHES:
            nearness = np.exp(-0.5 * (scene.distances / (reach * scene.spacing[:, None])) ** 2)
            total = (nearness * leaving_trust[scene.neighbours]).sum(1, keepdims=True)
            hints.append(np.einsum("nk,nkd->nd", nearness, leaving[scene.neighbours]) / (total + 1))
        hints.append(at(child, trusted)[:-1])
        design = np.stack([*(hint[parent] for hint in hints), leaving[child]], axis=2)
        weighted = design * (trust / scene.spacing[parent] ** 2)[:, None, None]
        ridge = PRIOR_STEPS * usual**2 * np.eye(design.shape[2]) / 4
        gains = np.linalg.solve(
            np.einsum("ndi,ndj->ij", weighted, design) + ridge, np.einsum("ndi,nd->i", weighted, step)
        )
        self.ahead: Floats = position + np.stack(hints, axis=2) @ gains[:-1]
        self.behind: Floats = position - gains[-1] * leaving[:-1]

        residual = (step - design @ gains) / scene.spacing[parent, None]
        scatter, size = _scatter(residual, scene.frame[parent], scene.frames)
        self.whiten = np.linalg.inv(np.linalg.cholesky(scatter * scene.frame_spacing[:, None, None] ** 2))
        self.log_scale = -np.log(np.linalg.det(self.whiten))

        # A cell that moved far just before or after tends to move far now.
        speed = np.log(size + 1)
        speed -= speed.mean() if len(speed) else 0
        into, out = at(child, speed), at(parent, speed)
        self.restless_before = RESTLESSNESS * (into[:-1] + 0.6 * into[links.previous])
        self.restless_after = RESTLESSNESS * (out[:-1] + 0.6 * out[links.next])

    def cost(self, parent: Rows, end: Floats, elapsed: Floats, log_width: Floats | float = 0.0) -> Floats:
        """Of moving from `parent` to the position `end`: the negative log density, for each cubic micrometre."""
        frame = self.scene.frame[parent]
        white = np.einsum("nij,nj->ni", self.whiten[frame], end - self.ahead[parent])
        log_width = log_width + GAP_POWER * np.log(elapsed)
        size = (white**2).sum(1) * np.exp(-2 * log_width)
        constant = gammaln(FREEDOM / 2) - gammaln((FREEDOM + 3) / 2) + 1.5 * np.log(FREEDOM * np.pi)
        cost: Floats = constant + self.log_scale[frame] + 3 * log_width + (FREEDOM + 3) / 2 * np.log1p(size / FREEDOM)
        return cost


def _scatter(residual: Floats, frame: Rows, frames: int) -> tuple[Floats, Floats]:
    """Each frame's 3x3 scatter of the residuals, and each residual's squared size under it."""
    outer = (residual[:, :, None] * residual[:, None, :]).reshape(-1, 9)
    count = np.bincount(frame, minlength=frames).astype(float)
    start = np.median(np.r_[(residual**2).sum(1) / 2.8, [FIRST_STEP**2] * 5]) + SMALLEST_STEP**2
    scatter = np.tile(start * np.eye(3), (frames, 1, 1))

    def nearby(values: Floats) -> Floats:
        return gaussian_filter1d(values, STEP_FRAMES, axis=0, mode="constant") * 2.5 * STEP_FRAMES

    for _ in range(4):
        size = (outer * np.linalg.inv(scatter).reshape(-1, 9)[frame]).sum(1)
        weighted = outer * ((FREEDOM + 3) / (FREEDOM + size))[:, None]
        sums = np.stack([np.bincount(frame, column, frames) for column in weighted.T], axis=1).reshape(-1, 3, 3)
        whole = (sums.sum(0) + PRIOR_STEPS * start * np.eye(3)) / (count.sum() + PRIOR_STEPS)
        smooth = (nearby(sums) + PRIOR_STEPS * whole) / (nearby(count) + PRIOR_STEPS)[:, None, None]
        smooth += SMALLEST_STEP**2 * np.eye(3)
        own = np.einsum("fij,fij->f", np.linalg.inv(smooth), sums) / 3
        scatter = smooth * ((own + FRAME_PRIOR) / (count + FRAME_PRIOR))[:, None, None]
    return scatter, size
