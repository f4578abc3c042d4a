"""What the network says about a frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage, special

NESTED = ("embryo", "inside", "cytoplasm", "pronuclei")
"""The areas within the zona's outer edge, within its inner edge, and so on: each lies in the one before."""
MAPS = (*NESTED, "centres", "clear", "cleaved", "blurred")
"""`centres` has a spot for each pronucleus, and `clear` is where the well's rim hides nothing. `cleaved` and `blurred`
are states of the frame, to be averaged over the cytoplasm."""
FRAME_MAPS = ("embryo", "inside", "cytoplasm", "clear", "cleaved", "blurred")
CLOSE_UP_MAPS = ("pronuclei", "centres")
"""One network sees the whole frame, and a second the cytoplasm that the first found."""


@dataclass(frozen=True, eq=False)
class Maps:
    """Logits on a coarse grid. Near an edge they grow with the distance from it, so interpolation finds it finely."""

    logits: NDArray[np.float32]
    """One plane for each of `MAPS`."""
    step: float
    """Cell `i` is centred on the frame's pixel `(i + 0.5) * step - 0.5`."""
    shape: tuple[int, ...]
    """The frame's height and width in pixels."""

    def coarse(self, name: str) -> NDArray[np.float32]:
        """The probability in each cell."""
        return np.asarray(special.expit(self.logits[MAPS.index(name)]))

    def sample(self, name: str, y: ArrayLike, x: ArrayLike) -> NDArray[np.float32]:
        """The logits at places given in the frame's pixels."""
        cells = (np.array(np.broadcast_arrays(y, x)) + 0.5) / self.step - 0.5
        return np.asarray(ndimage.map_coordinates(self.logits[MAPS.index(name)], cells, order=1, mode="nearest"))
