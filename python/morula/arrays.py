"""The kinds of NumPy array that signatures name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Rows = NDArray[np.intp]
"""Row numbers of a table, or indices into an array."""
Voxels = NDArray[Any]
"""An image or its labels, in the type that they are stored in."""
