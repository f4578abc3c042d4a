"""A volume that lies uncompressed in its file, which the system pages in as it is used."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.images.limits import check_frame
from morula.images.movie import WHOLE, ArrayVolume, Region, Shape
from morula.images.stored import damaged


class MappedVolume(ArrayVolume):
    """`offset` and `strides` are in bytes. Reads stay valid after the frame is closed."""

    def __init__(
        self, path: Path, shape: Shape, dtype: np.dtype[Any], offset: int, strides: Shape | None = None
    ) -> None:
        check_frame(path, shape, dtype)
        try:
            super().__init__(np.ndarray(shape, dtype, np.memmap(path, mode="r"), offset, strides))
        except (TypeError, ValueError) as error:
            raise damaged(path, "it ends before its last plane") from error
        self.dtype = dtype.newbyteorder("=")

    def read(self, region: Region = WHOLE) -> NDArray[Any]:
        return self.voxels[region].astype(self.dtype, copy=False)
