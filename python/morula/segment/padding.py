"""Zeros that registration or stitching has put around a camera's image. They are not its background."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.images import VoxelSize

LEAST_SHARE = 0.02
"""Padding fills at least this share of the frame; fewer zeros change nothing."""
SOLID_UM = 30.0
"""A camera's image has no zero in a square this wide. Nuclei on a background of zeros leave gaps."""
FLOOR = 0.7
"""A camera's offset keeps nine tenths of its values above this share of their median; denoised light fades to 0."""


def fill_padding(cells: NDArray[np.float32], cell_um: VoxelSize) -> float | None:
    """If the frame is padded, give the padding the camera's background in place, and return that."""
    padding = cells == 0
    if not LEAST_SHARE < padding.mean() < 1:
        return None
    # The cells at the rim are part padding.
    padding = ndimage.maximum_filter(padding, 3)
    if padding.all():
        return None
    low, background = np.percentile(cells[~padding], (10, 50)).tolist()
    square = (1, round(SOLID_UM / cell_um[1]) + 1, round(SOLID_UM / cell_um[2]) + 1)
    if low <= FLOOR * background or ndimage.maximum_filter(padding, square).all():
        return None
    cells[padding] = background
    return float(background)
