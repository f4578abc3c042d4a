"""Winograd's F(4x4, 3x3) for batches of small pictures with many channels (Lavin and Gray 2016).

A tile of a convolution's result is `A [(G kernel G') * (B tile B')] A'`, which takes 36 products for 16 pixels in place
of 144. A picture is so small that one matrix both cuts an axis into tiles and transforms them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.networks.layers import Layer
from morula.networks.quiet_openvino import ops

WIDE = 128
"""The least channels of a layer that is done so. With fewer, the transforms take as long as they save."""
TILES_PX = (3, 4)
"""The sides that a tile may have. Larger ones lose digits."""
POINTS = np.array([0, 1, -1, 2, -0.5])
"""With infinity, the points at which the polynomials are multiplied. These lose the fewest digits."""
KERNEL_PX = 3
SPACE_FIRST = np.array([2, 3, 0, 1])
"""The order from batch, channel, y, x to y, x, batch, channel; and back."""


def with_tiles(operation: Callable[[Layer, list[Any]], Any]) -> Callable[[Layer, list[Any]], Any]:
    """An operation for `Layer.evaluate` that does the wide 3x3 convolutions in tiles. The pictures' size is fixed."""

    def either(layer: Layer, inputs: list[Any]) -> Any:
        match (layer.kind, *layer.settings):
            case "convolution", kernel, bias, (1, 1), True if _is_wide(kernel):
                return _convolved(inputs[0], kernel, bias)
        return operation(layer, inputs)

    return either


def _is_wide(kernel: Any) -> bool:
    return bool(kernel.shape[:2] == (KERNEL_PX, KERNEL_PX) and min(kernel.shape[2:]) >= WIDE)


def _convolved(value: Any, kernel: Any, bias: Any) -> Any:
    value = ops.transpose(value, SPACE_FIRST)
    height, width = (value.get_output_partial_shape(0)[axis].get_length() for axis in (0, 1))
    (b_y, g_y, a_y), (b_x, g_x, a_x) = _transforms(height), _transforms(width)
    kernels = np.einsum("ay,bx,yxio->abio", g_y, g_x, kernel, optimize=True)
    tiles = _along_both(b_y, b_x, value)
    # All tiles of all pictures meet one kernel for each pair of points.
    tiles = _reshaped(tiles, len(g_y), len(b_y) // len(g_y), len(g_x), -1, kernel.shape[2])
    sums = _along_both(a_y, a_x, _product(tiles, ops.constant(np.ascontiguousarray(kernels[:, None]))))
    return ops.transpose(ops.add(_reshaped(sums, height, width, -1, len(bias)), bias), SPACE_FIRST)


def _transforms(length: int) -> tuple[NDArray[np.float32], ...]:
    """B, G and A for a whole axis with its padding. Its transformed values are in order of point, then of tile."""
    side = min(TILES_PX, key=lambda side: (side + KERNEL_PX - 1) * -(-length // side))
    points, tiles = side + KERNEL_PX - 1, -(-length // side)

    def powers(count: int) -> NDArray[np.float64]:
        return np.vstack([np.vander(POINTS[: points - 1], count, increasing=True), np.eye(count)[-1]])

    b, a = np.zeros((points, tiles, tiles * side + KERNEL_PX - 1)), np.zeros((tiles * side, points, tiles))
    for tile, start in enumerate(range(0, length, side)):
        b[:, tile, start : start + points] = np.linalg.inv(powers(points)).T
        a[start : start + side, :, tile] = powers(side).T
    matrices = b[..., 1 : length + 1].reshape(-1, length), powers(KERNEL_PX), a[:length].reshape(length, -1)
    return tuple(np.ascontiguousarray(matrix, np.float32) for matrix in matrices)


def _along_both(down: NDArray[np.float32], across: NDArray[np.float32], value: Any) -> Any:
    """One matrix times the first axis of a value, and the other times its second."""
    rows = _product(down, _reshaped(value, down.shape[1], -1))
    return _product(across, _reshaped(rows, len(down), across.shape[1], -1))


def _product(left: Any, right: Any) -> Any:
    return ops.matmul(left, right, transpose_a=False, transpose_b=False)


def _reshaped(value: Any, *shape: int) -> Any:
    return ops.reshape(value, np.array(shape), special_zero=False)
