"""How the embryo as a whole swelled, shrank or sheared from each frame to the next. It is a part of `motion`.

    strain = (position - the frame's middle, spacing) @ A, in micrometres

The 4x3 matrix `A` of each frame is fitted to the steps that leave it, under Student t noise. Its elements have a
Gaussian prior around 0, whose standard deviation is one of `STRAINS`; the fits are averaged by their likelihoods.
"""

import numpy as np

from morula.arrays import Floats, Rows
from morula.track.costs.densities import FREEDOM, sum_by
from morula.track.nodes import Nodes

STRAINS = np.array([0.003, 0.02, 0.06, 0.2])
"""Relative changes in length, from a still embryo to a collapse. Each frame's own steps say which to expect."""
PRIOR_STEPS = 5.0
"""How many steps the movie's usual noise is worth against one frame's."""
PRIOR_VARIANCE, LEAST_VARIANCE = 0.01, 1e-4
"""A step's variance along one axis, in squared spacings: that of a movie without steps, and a floor."""
ROUNDS = 3
"""Rounds of reweighting, in which wrong links lose their say."""


class Strain:
    """An affine field of displacement for each frame, by robust ridge regression on the steps that leave it."""

    def __init__(self, nodes: Nodes, position: Floats, parent: Rows, child: Rows) -> None:
        frame, step = nodes.frame[parent], position[child] - position[parent]

        def by_frame(values: Floats) -> Floats:
            return sum_by(frame, values, nodes.frames)

        middle = np.add.reduceat(position, nodes.bounds[:-1]) / np.diff(nodes.bounds)[:, None]
        basis = np.c_[position - middle[nodes.frame], nodes.spacing]
        x, residual = basis[parent], step
        usual = np.median(np.r_[(step**2).sum(1) / 3 / nodes.spacing[parent] ** 2, PRIOR_VARIANCE]) + LEAST_VARIANCE
        usual *= nodes.frame_spacing**2
        worth = np.bincount(frame, minlength=nodes.frames) + PRIOR_STEPS
        noise = (by_frame((step**2).sum(1) / 3) + PRIOR_STEPS * usual) / worth
        for _ in range(ROUNDS):
            size = (residual**2).sum(1) / noise[frame]
            weight = (FREEDOM + 3) / (FREEDOM + size) / noise[frame]
            values, vectors = np.linalg.eigh(by_frame(weight[:, None, None] * x[:, :, None] * x[:, None, :]))
            pull = vectors.swapaxes(1, 2) @ by_frame(weight[:, None, None] * x[:, :, None] * step[:, None, :])
            variance = 1 / (values + STRAINS[:, None, None] ** -2)
            log_likelihood = ((pull**2).sum(2) * variance + 3 * np.log(variance / STRAINS[:, None, None] ** 2)).sum(
                2
            ) / 2
            share = np.exp(log_likelihood - log_likelihood.max(0))
            variance = (variance * (share / share.sum(0))[:, :, None]).sum(0)
            field = vectors @ (variance[:, :, None] * pull)
            leverage = weight * (np.einsum("ni,nij->nj", x, vectors[frame]) ** 2 * variance[frame]).sum(1)
            residual = step - np.einsum("ni,nid->nd", x, field[frame])
            noise = (by_frame(weight * (residual**2).sum(1) / 3 / (1 - leverage)) * noise + PRIOR_STEPS * usual) / worth

        self.unseen: Floats = np.einsum("ni,nid->nd", basis, field[nodes.frame])
        """Each nucleus's displacement, as fitted without its own step, so that a wrong link cannot prop itself up."""
        self.unseen[parent] = step - residual / (1 - leverage)[:, None]
        self._frame, self._basis, self._summed = nodes.frame, basis, np.cumsum(field, axis=0)

    def carried(self, parent: Rows, child: Rows) -> Floats:
        """The further displacement of `parent` in the frames that a link to `child` skips."""
        shift = np.zeros((len(parent), 3))
        gap = np.flatnonzero(self._frame[child] > self._frame[parent] + 1)
        fields = self._summed[self._frame[child[gap]] - 1] - self._summed[self._frame[parent[gap]]]
        shift[gap] = np.einsum("ni,nid->nd", self._basis[parent[gap]], fields)
        return shift
