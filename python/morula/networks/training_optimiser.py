"""Muon (Jordan et al. 2024) for convolutions. Keras's own version leaves their kernels to Adam."""

import math
from typing import Any

import keras
from keras import ops

MOMENTUM = 0.9
WEIGHT_DECAY = 0.04
UPDATE_SIZE = 0.2
"""The root mean square of an update, in learning rates: about Adam's, so that one rate serves both."""
NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS = (3.4445, -4.775, 2.0315), 5
"""An odd quintic that, applied so many times, takes every singular value close to 1."""
NARROWEST = 8
"""A kernel with fewer input or output channels, as the first and last layers have, is left to Adam."""


class Muon(keras.optimizers.Adam):  # type: ignore[misc]
    """Steps each hidden kernel along its orthogonalised momentum, and all other weights as Adam does."""

    def __init__(self, learning_rate: float) -> None:
        super().__init__(learning_rate, beta_2=0.99, global_clipnorm=1.0)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        shape = tuple(variable.shape)
        if len(shape) < 2 or min(shape[-2:]) < NARROWEST:
            super().update_step(gradient, variable, learning_rate)
            return
        momentum = self._momentums[self._get_variable_index(variable)]
        self.assign(momentum, MOMENTUM * momentum + gradient)
        matrix = ops.reshape(gradient + MOMENTUM * momentum, (-1, shape[-1]))
        step = ops.reshape(_orthogonalised(matrix), shape) * UPDATE_SIZE * math.sqrt(max(matrix.shape))
        self.assign_sub(variable, learning_rate * (step + WEIGHT_DECAY * variable))


def _orthogonalised(matrix: Any) -> Any:
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (ops.sqrt(ops.sum(ops.square(matrix))) + 1e-12)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = ops.matmul(ops.transpose(matrix), matrix)
        matrix = linear * matrix + ops.matmul(matrix, cubic * gram + quintic * ops.matmul(gram, gram))
    return matrix
