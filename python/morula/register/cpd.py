"""Rigid coherent point drift (Myronenko and Song 2010) from many starts, with no scale or reflection."""

import numba
import numpy as np
from numpy.typing import NDArray

OUTLIER_WEIGHT = 0.02
"""What a point with no partner weighs, where a perfect partner weighs 1."""
SQUARINGS = 7
"""Horn's matrix is squared so many times. Its 128th power is taken for its leading eigenvector alone."""


def drift(
    source: NDArray[np.float64], target: NDArray[np.float64], starts: NDArray[np.float64], widths: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Move `source` onto `target` from each 3x4 start, one iteration for each kernel width.

    Returns the 3x4 transforms and their log-likelihoods. Both sets of points should lie around the origin.
    """
    transforms, scores = np.array(starts, order="C"), np.empty(len(starts))
    columns = np.ascontiguousarray(target.T, np.float32)
    _iterate(np.ascontiguousarray(source), columns, transforms, widths, scores, np.empty((3, 4, 4)))
    return transforms, scores


# Scalar loops on arrays that the caller made: array expressions would take several times as long to compile.
@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _iterate(
    source: NDArray[np.float64],
    target: NDArray[np.float32],
    transforms: NDArray[np.float64],
    widths: NDArray[np.float64],
    scores: NDArray[np.float64],
    scratch: NDArray[np.float64],
) -> None:
    moments, horn, square = scratch[0], scratch[1], scratch[2]
    for start in range(len(transforms)):
        m = transforms[start]
        for width in widths:
            # Expectation. (1 + d^2 / 16 width^2)^-8 is the Gaussian with a slightly heavier tail, and vectorises.
            sharpness, one = np.float32(1 / (16 * width * width)), np.float32(1)
            for a in range(4):
                for b in range(4):
                    moments[a, b] = 0.0
            score = 0.0
            for i in range(len(source)):
                p0, p1, p2 = source[i, 0], source[i, 1], source[i, 2]
                z = np.float32(m[0, 0] * p0 + m[0, 1] * p1 + m[0, 2] * p2 + m[0, 3])
                y = np.float32(m[1, 0] * p0 + m[1, 1] * p1 + m[1, 2] * p2 + m[1, 3])
                x = np.float32(m[2, 0] * p0 + m[2, 1] * p1 + m[2, 2] * p2 + m[2, 3])
                total = sum_z = sum_y = sum_x = np.float32(0)
                for j in range(target.shape[1]):
                    dz, dy, dx = target[0, j] - z, target[1, j] - y, target[2, j] - x
                    w = one / (one + sharpness * (dz * dz + dy * dy + dx * dx))
                    w *= w
                    w *= w
                    w *= w
                    total += w
                    sum_z += w * target[0, j]
                    sum_y += w * target[1, j]
                    sum_x += w * target[2, j]
                score += np.log(total + OUTLIER_WEIGHT)
                for a in range(4):
                    share = (source[i, a] if a < 3 else 1.0) / (total + OUTLIER_WEIGHT)
                    moments[a, 0] += share * sum_z
                    moments[a, 1] += share * sum_y
                    moments[a, 2] += share * sum_x
                    moments[a, 3] += share * total
            scores[start] = score

            # Maximisation. The best rotation is the leading eigenvector of Horn's matrix, found by squaring it.
            mass, size = moments[3, 3] + 1e-30, 1e-30
            for a in range(3):
                for b in range(3):
                    moments[a, b] -= moments[a, 3] * moments[3, b] / mass
                    size += abs(moments[a, b])
            trace = moments[0, 0] + moments[1, 1] + moments[2, 2]
            horn[0, 0] = size + trace
            for a in range(3):
                b, c = (a + 1) % 3, (a + 2) % 3
                horn[0, a + 1] = horn[a + 1, 0] = moments[b, c] - moments[c, b]
                horn[b + 1, c + 1] = horn[c + 1, b + 1] = moments[b, c] + moments[c, b]
                horn[a + 1, a + 1] = size - trace + 2 * moments[a, a]
            for _ in range(SQUARINGS):
                scale = 1 / (horn[0, 0] + horn[1, 1] + horn[2, 2] + horn[3, 3]) ** 2
                for a in range(4):
                    for b in range(4):
                        square[a, b] = scale * (
                            horn[a, 0] * horn[0, b]
                            + horn[a, 1] * horn[1, b]
                            + horn[a, 2] * horn[2, b]
                            + horn[a, 3] * horn[3, b]
                        )
                horn, square = square, horn
            best = 0
            for a in range(4):
                if horn[a, a] > horn[best, best]:
                    best = a
            q = horn[best]
            double = 2 / (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3])
            for a in range(3):
                b, c = (a + 1) % 3, (a + 2) % 3
                m[a, a] = double * (q[0] * q[0] + q[a + 1] * q[a + 1]) - 1
                m[a, b] = double * (q[a + 1] * q[b + 1] - q[0] * q[c + 1])
                m[a, c] = double * (q[a + 1] * q[c + 1] + q[0] * q[b + 1])
                turned = m[a, 0] * moments[0, 3] + m[a, 1] * moments[1, 3] + m[a, 2] * moments[2, 3]
                m[a, 3] = (moments[3, a] - turned) / mass
