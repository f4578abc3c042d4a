"""A small movie with nested masks, and a few cropped embryos."""

import numpy as np
import tifffile

from morula.images import open_planes, writing_zarr
from morula.masks.folder import MaskClass, writing_masks
from morula.stage.layout import EmbryoId

SHAPE = (60, 80)
NUMBERS = (2, 4, 6, 8)
CLASSES = (MaskClass("zona"), MaskClass("cytoplasm", "zona"), MaskClass("pronucleus", "cytoplasm"))
EMBRYOS = tuple(EmbryoId("plate é", 0, f"00{n}0-0100") for n in (1, 2, 3))


def rings(grow=0):
    """The three classes around the middle."""
    away = np.hypot(*np.ogrid[-30:30, -40:40])
    return sum((away < radius + grow).astype(np.uint8) for radius in (24, 18, 6))


def write_frames(folder, seed=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number in NUMBERS:
        noise = np.random.default_rng([seed, number]).integers(0, 30, SHAPE, np.uint8)
        tifffile.imwrite(folder / f"frame{number}.tif", 50 * rings() + noise)
    return folder


def compute(images, folder, grow=0):
    """As a workflow does; returns the planes that it had to compute."""
    with writing_masks(folder, open_planes(images), CLASSES, workflow="zygote", method=str(grow)) as masks:
        for number in (missing := masks.missing()):
            masks.write_computed(number, rings(grow))
    return missing


def write_crops(folder):
    """The second movie is shorter and smaller. A frame's brightness tells its embryo and its time."""
    for k, (embryo, frames, side) in enumerate(zip(EMBRYOS, (30, 20, 30), (40, 32, 40), strict=True)):
        with writing_zarr(embryo.path(folder), frames, (side, side), np.uint16) as append:
            for t in range(frames):
                append(np.full((side, side), 1000 * k + t, np.uint16))
    return folder
