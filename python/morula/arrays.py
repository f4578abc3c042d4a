"""The kinds of NumPy array that signatures name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
AnyFloats = NDArray[np.floating[Any]]
"""Floats of 32 or 64 bits, for code that takes both."""
Bools = NDArray[np.bool_]
Rows = NDArray[np.intp]
"""Row numbers of a table, or indices into an array."""
Voxels = NDArray[Any]
"""An image or its labels, in the type that they are stored in."""
