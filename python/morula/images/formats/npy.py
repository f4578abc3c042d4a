"""NumPy's `.npy`: one array, which names no axes and states no calibration."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from morula.images.arrays import ArrayFrame, Raw, StoredArray
from morula.images.axes import UNNAMED
from morula.images.limits import check_frame


class NpyFrame(ArrayFrame):
    """A frame in a `.npy` file."""

    @contextmanager
    def images(self) -> Iterator[dict[str, StoredArray]]:
        with self.path.open("rb") as file:
            is_first_version = np.lib.format.read_magic(file) == (1, 0)
            read = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
            shape, is_fortran, dtype = read(file)
            array = Raw(self.path, file.tell(), shape, dtype, is_fortran)
        check_frame(self.path, (1,), dtype)  # Cellpose saves a Python object under this ending.
        yield {"": StoredArray(array, UNNAMED * len(shape))}
