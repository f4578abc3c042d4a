"""A network's input with the maps that it should give for it, and batches of them."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import special

from morula.zygote.network.close_up import CloseUp
from morula.zygote.network.maps import CLOSE_UP_MAPS, FRAME_MAPS
from morula.zygote.network.preparation import CELL_PIXELS, Pixels

EDGE_UM = 1.2
"""A target's logit grows by 1 for each such length inside an outline."""
OUTSIDE_UM = -30.0
"""The depth that stands for any place far outside an outline."""
UNKNOWN = -1.0
"""The target of a cell that the loss leaves out."""
TURN_JITTER, SHIFT_JITTER_PIXELS = 0.12, 5.0
"""Standard deviations of a close-up's turn, in radians, and of its place."""
GAIN_JITTER = 0.1
"""The standard deviation of the logarithm of an example's contrast."""

ExampleBatch = tuple[NDArray[np.float32], NDArray[np.float32]]


@dataclass(frozen=True, eq=False)
class ZygoteExample:
    """A network's input and its targets, with channels last as Keras takes them."""

    inputs: NDArray[np.float16]
    targets: NDArray[np.float16]

    def turned(self, quarters: int, mirrored: bool) -> "ZygoteExample":
        """The example mirrored left to right, which leaves a close-up lit as it was, and then turned."""
        return ZygoteExample(
            *(np.rot90(one[:, ::-1] if mirrored else one, quarters) for one in (self.inputs, self.targets))
        )


@dataclass(frozen=True, eq=False)
class Sample:
    """A prepared frame and what is known about it. Maps that it does not name are not learnt from it."""

    prepared: Pixels
    depths: dict[str, Pixels]
    """Micrometres inside each outline."""
    states: dict[str, bool] = field(default_factory=dict)
    """Whether the frame is `cleaved` and whether it is `blurred`."""

    def full_frame(self) -> ZygoteExample:
        """The example for the first network, which sees all of the frame."""
        example = _example(self.prepared, self.depths, FRAME_MAPS)
        cytoplasm = example.targets[..., FRAME_MAPS.index("cytoplasm")] > 0.5
        for name, state in self.states.items():
            example.targets[cytoplasm, FRAME_MAPS.index(name)] = state
        return example

    def close_up(self, cytoplasm: NDArray[np.bool_], generator: np.random.Generator) -> ZygoteExample | None:
        """The example for the second network, around a mask in cells; None if pronuclei are unknown."""
        if "pronuclei" not in self.depths or (exact := CloseUp.of(self.prepared, cytoplasm)) is None:
            return None
        shift, turn = (
            complex(*generator.normal(0, SHIFT_JITTER_PIXELS, 2)),
            np.exp(1j * generator.normal(0, TURN_JITTER)),
        )
        close_up = replace(exact, centre=exact.centre + shift, turn=exact.turn * turn)
        depths = {name: close_up.cut(self.depths[name], beyond=OUTSIDE_UM) for name in CLOSE_UP_MAPS}
        return _example(close_up.view(self.prepared), depths, CLOSE_UP_MAPS)


def in_cells(plane: Pixels) -> Pixels:
    """The mean of each cell of the maps."""
    return np.asarray(Image.fromarray(plane).reduce(CELL_PIXELS))


def batch_of(examples: list[ZygoteExample], generator: np.random.Generator, *, upright: bool) -> ExampleBatch:
    """Square examples of one size, mirrored at random, turned unless `upright`, and with their contrast varied."""
    varied = [one.turned(0 if upright else int(generator.integers(4)), generator.random() < 0.5) for one in examples]
    inputs = np.array([one.inputs for one in varied], np.float32)
    inputs *= np.exp(generator.normal(0, GAIN_JITTER, (len(varied), 1, 1, 1))).astype(np.float32)
    return inputs, np.array([one.targets for one in varied], np.float32)


def _example(inputs: Pixels, depths: dict[str, Pixels], maps: tuple[str, ...]) -> ZygoteExample:
    targets = np.full((*np.floor_divide(inputs.shape[1:], CELL_PIXELS), len(maps)), UNKNOWN, np.float16)
    for index, name in enumerate(maps):
        if name in depths:
            cells = in_cells(depths[name])
            targets[: len(cells), : cells.shape[1], index] = special.expit(cells / EDGE_UM)
    return ZygoteExample(np.moveaxis(inputs, 0, -1).astype(np.float16, order="C"), targets)
