"""Simulated movies for the speed benchmark: `python -m benchmarks.speed_frames FOLDER NUCLEI FORMAT FRAMES Z Y X`.

This is a command of its own because on Linux a child's peak memory starts from its parent's.
"""

import itertools
import shutil
import sys
from pathlib import Path

import h5py
import numpy as np

from morula.images.klb import write_klb
from morula.images.tiff import write_tiff
from morula.simulate import Microscope, render, render_labels, simulate_embryo

VOXEL_SIZE = (2.0, 0.208, 0.208)
BRIGHTNESS = 600
"""Counts; the paper's scaling keeps only every 16th."""
PATTERN = (16, 128, 128)
"""A full field repeats this block, which holds eight nuclei."""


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


def main(folder: str, nuclei: str, kind: str, frames: str, *shape: str) -> None:
    microscope = Microscope(shape=tuple(map(int, shape)), voxel_size=VOXEL_SIZE, brightness=BRIGHTNESS)
    embryo = (
        None
        if nuclei == "full"
        else simulate_embryo(seed=1, frames=int(frames), start_cells=int(nuclei), polar_bodies=0)
    )
    Path(folder).mkdir()
    for t in range(int(frames)):
        path = Path(folder, f"t{t}.{kind}")
        if kind == "klb" and t:  # bzip2 is slow to write.
            shutil.copyfile(path.with_stem("t0"), path)
            continue
        image = render(embryo, t, microscope).image if embryo else full_field(microscope)
        if kind == "lux.h5":
            with h5py.File(path, "w") as file:
                file.create_dataset("Data", data=image, chunks=tuple(min(64, size) for size in image.shape))
        else:
            (write_klb if kind == "klb" else write_tiff)(path, image, VOXEL_SIZE)


if __name__ == "__main__":
    main(*sys.argv[1:])
