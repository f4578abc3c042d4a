"""A model's folder, ready to run."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from morula.errors import MorulaError
from morula.networks.folder import model_key, read_card, read_network
from morula.networks.runtime import compile_network
from morula.zygote.network.maps import NESTED, Maps
from morula.zygote.network.preparation import CELL_PIXELS, PIXEL_UM, prepare, rescaled

BUNDLED = Path(__file__).parents[1] / "bundled"
FIELD_UM = (60.0, 1500.0)
"""The least and the greatest side of a frame. A zygote is 160 across, and its well 250."""


class Card(BaseModel):
    """What a zygote model's folder says about it."""

    workflow: Literal["zygote"]
    trained_on: str
    steps: int
    enhanced: bool = False
    """Whether the network begins with an enhancer."""


class Segmenter:
    """Finds the parts of an embryo in one frame at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.card, self.key = folder, read_card(folder, Card), model_key(folder)
        self._network = compile_network(read_network(folder))

    def __call__(self, frame: NDArray[Any], pixel_um: float) -> Maps:
        check_field(frame.shape, pixel_um)
        step = CELL_PIXELS * PIXEL_UM / pixel_um
        rows, columns = (int(np.ceil(size / step)) for size in frame.shape)
        logits = self._network(prepare(rescaled(frame, pixel_um)))[:, :rows, :columns].copy()
        for child in range(1, len(NESTED)):
            np.minimum(logits[child], logits[child - 1], out=logits[child])
        return Maps(logits, step, frame.shape)


def load_segmenter(model: Path | None = None) -> Segmenter:
    """A model that `morula zygote train` wrote, or the bundled one."""
    return Segmenter(model or BUNDLED)


def check_field(shape: tuple[int, ...], pixel_um: float) -> None:
    """Refuse a pixel size with which the frame cannot show one well."""
    least, most = FIELD_UM
    if not least <= min(shape) * pixel_um <= max(shape) * pixel_um <= most:
        raise MorulaError(
            f"At {pixel_um:g} um a pixel the frames are {shape[1] * pixel_um:.4g} x {shape[0] * pixel_um:.4g} um, but "
            f"must be {least:g} to {most:g} um across. Check the pixel size, or crop the frames to one well."
        )
