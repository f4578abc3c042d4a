"""A model's folder, ready to run."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.networks.folder import model_key, read_card, read_network
from morula.networks.runtime import compile_network
from morula.zygote.network.close_up import CloseUp
from morula.zygote.network.maps import CLOSE_UP_MAPS, FRAME_MAPS, MAPS, NESTED, Maps
from morula.zygote.network.preparation import CELL_PIXELS, PIXEL_UM, Pixels, prepare, rescaled

BUNDLED = Path(__file__).parents[1] / "bundled"
CLOSE_UP_FOLDER, ENHANCER_FOLDER = "pronuclei", "enhancer"
"""The other networks lie in these folders of the first's."""
ABSENT_LOGIT = -10.0
"""The pronuclei's logit outside the close-up: a probability of almost nothing."""
FIELD_UM = (60.0, 1500.0)
"""The least and the greatest side of a frame. A zygote is 160 across, and its well 250."""


class ZygoteCard(BaseModel):
    """What a zygote model's folder says about it."""

    workflow: Literal["zygote"]
    labelled_frames: int = 0
    """How many labelled frames the model has learnt from, besides simulated ones."""
    steps: int
    enhanced: bool = False
    """Whether frames pass through an enhancer first."""


class Segmenter:
    """Finds the parts of an embryo in one frame at a time."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.card = folder, read_card(folder, ZygoteCard)
        parts = [folder, folder / CLOSE_UP_FOLDER, *[folder / ENHANCER_FOLDER] * self.card.enhanced]
        self.key = digest(*map(model_key, parts))
        self._frame, self._close_up, *self._enhancer = (compile_network(read_network(part)) for part in parts)

    def enhance(self, prepared: Pixels) -> Pixels:
        """The prepared frame after the model's enhancer, or unchanged if it has none."""
        return self._enhancer[0](prepared) if self._enhancer else prepared

    def __call__(self, frame: NDArray[Any], pixel_um: float, other_planes: Sequence[NDArray[Any]] = ()) -> Maps:
        """The maps of `frame`. Its other focal planes add to the pronuclei and to `cleaved`."""
        check_field(frame.shape, pixel_um)
        # A network's next call overwrites its output.
        planes = [self.enhance(prepare(rescaled(plane, pixel_um))).copy() for plane in (frame, *other_planes)]
        found, *others = (dict(zip(FRAME_MAPS, self._frame(plane).copy(), strict=True)) for plane in planes)
        cytoplasm = found["cytoplasm"] > 0
        shape = cytoplasm.shape
        found |= dict.fromkeys(CLOSE_UP_MAPS, np.full(shape, ABSENT_LOGIT, np.float32))
        if close_up := CloseUp.of(planes[0], cytoplasm):
            usable = [(planes[0], found)]
            usable += [pair for pair in zip(planes[1:], others, strict=True) if _shows(pair[1], cytoplasm)]
            found["cleaved"] = np.mean([maps["cleaved"] for _, maps in usable], axis=0)
            logits = np.max([self._pronuclei(close_up.view(plane)) for plane, _ in usable], axis=0)
            found |= {
                name: close_up.pasted(cells, shape, ABSENT_LOGIT)
                for name, cells in zip(CLOSE_UP_MAPS, logits, strict=True)
            }
        for parent, child in itertools.pairwise(NESTED):
            found[child] = np.minimum(found[child], found[parent])
        step = CELL_PIXELS * PIXEL_UM / pixel_um
        rows, columns = (int(np.ceil(size / step)) for size in frame.shape)
        return Maps(np.array([found[name][:rows, :columns] for name in MAPS]), step, frame.shape)

    def _pronuclei(self, view: Pixels) -> Pixels:
        """The mean of the logits for a close-up and for its mirror image, which is lit the same way."""
        halved = self._close_up(view) / 2
        return np.asarray(halved + self._close_up(view[..., ::-1])[..., ::-1] / 2, np.float32)


def _shows(maps: dict[str, Pixels], cytoplasm: NDArray[np.bool_]) -> bool:
    """Whether a focal plane has this cytoplasm, and is not blurred."""
    return bool(maps["cytoplasm"][cytoplasm].mean() > 0 > maps["blurred"][cytoplasm].mean())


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
