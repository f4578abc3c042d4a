"""Simulated movies for the speed benchmark: `python -m benchmarks.speed_frames FOLDER NUCLEI FORMAT FRAMES Z Y X`.

NUCLEI is a number, `full` for a field full of them, or `blastocyst_labels` for the real shapes of that set.
This is a command of its own because on Linux a child's peak memory starts from its parent's.
"""

import itertools
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np
import tifffile

from benchmarks.timing import REAL_DATA
from morula.images.tiff import write_tiff
from morula.simulate import Microscope, render, simulate_embryo
from tests.images.klb_files import write_klb
from tests.simulate.given_shapes import render_labels

VOXEL_SIZE = (2.0, 0.208, 0.208)
BRIGHTNESS = 600
"""Counts; the paper's scaling keeps only every 16th."""
PATTERN = (16, 128, 128)
"""A full field repeats this block, which holds eight nuclei."""
REAL_SHAPES = REAL_DATA / "blastocyst_labels"


def full_field(microscope: Microscope) -> np.ndarray:
    """Nuclei 9 um wide and 13 to 16 um apart, from face to face."""
    labels = np.zeros(PATTERN, np.uint8)
    for label, centre in enumerate(itertools.product((4, 12), (32, 96), (32, 96)), start=1):
        grid = np.ogrid[tuple(map(slice, PATTERN))]
        labels[
            sum(((axis - at) * size) ** 2 for axis, at, size in zip(grid, centre, VOXEL_SIZE, strict=True)) < 4.5**2
        ] = label
    image = np.tile(render_labels(labels, microscope), -(np.negative(microscope.shape) // PATTERN))
    return np.ascontiguousarray(image[tuple(map(slice, microscope.shape))])


def real_shapes(t: int, microscope: Microscope) -> np.ndarray:
    """The nuclei of one of the label volumes, in the middle of the frame."""
    labels = tifffile.imread(sorted(REAL_SHAPES.glob("*.tif"))[t])
    room = np.subtract(microscope.shape, labels.shape)
    return render_labels(np.pad(labels, np.column_stack([room // 2, room - room // 2])), microscope, seed=t)


def main(folder: str, nuclei: str, kind: str, frames: str, *shape: str) -> None:
    microscope = Microscope(shape=tuple(map(int, shape)), voxel_size=VOXEL_SIZE, brightness=BRIGHTNESS)
    embryo = (
        simulate_embryo(seed=1, frames=int(frames), start_cells=int(nuclei), polar_bodies=0)
        if nuclei.isdigit()
        else None
    )
    Path(folder).mkdir()
    for t in range(int(frames)):
        path = Path(folder, f"t{t}.{kind}")
        if kind == "klb" and t:  # bzip2 is slow to write.
            shutil.copyfile(path.with_stem("t0"), path)
            continue
        if embryo:
            image = render(embryo, t, microscope).image
        else:
            image = real_shapes(t, microscope) if nuclei == REAL_SHAPES.name else full_field(microscope)
        if kind == "lux.h5":
            with h5py.File(path, "w") as file:
                file.create_dataset("Data", data=image, chunks=tuple(min(64, size) for size in image.shape))
        else:
            (write_klb if kind == "klb" else write_tiff)(path, image, VOXEL_SIZE)


if __name__ == "__main__":
    main(*sys.argv[1:])
