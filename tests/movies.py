"""Small simulated movies on disk, and a way to run the command line."""

import subprocess
import sys

from morula.images import Labels, write_labels
from morula.images.tiff import TiffFrame, write_tiff
from morula.pipeline.update import update
from morula.simulate import Microscope, render, simulate_embryo

SMALL = Microscope(shape=(44, 112, 112))
MORULA = [sys.executable, "-m", "morula"]


def write_movie(folder, frames, seed=0, microscope=SMALL):
    """The given frames of an 8-cell embryo, in `folder/images`, `folder/signal` and `folder/truth`."""
    embryo = simulate_embryo(seed=seed, frames=max(frames) + 1, polar_bodies=0)
    for t in frames:
        rendering = render(embryo, t, microscope)
        write_tiff(folder / "images" / f"f{t}.tif", rendering.image, microscope.voxel_size)
        write_tiff(folder / "signal" / f"f{t}.tif", rendering.signal, microscope.voxel_size)
        write_labels(folder / "truth" / f"f{t}.tif", rendering.labels, microscope.voxel_size)
    return folder / "images"


def renumber(folder, without=0):
    """As another segmentation would: label n of 8 becomes 9 - n, and label `without` is missed."""
    for path in folder.iterdir():
        voxels = TiffFrame(path).read()
        renumbered = (9 - voxels) * (voxels > 0) * (voxels != without)
        write_labels(path, Labels.from_array(renumbered), SMALL.voxel_size)


def command(*arguments, **options):
    return subprocess.run([*MORULA, *map(str, arguments)], capture_output=True, text=True, check=False, **options)


def tables(results):
    return {name: (results / name).read_text() for name in ("nuclei.csv", "transforms.csv", "review.csv")}


def modified(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir() if path.is_file()}


def skip_report(monkeypatch):
    """Make `morula.run` stop after measuring. Other commands still write their reports."""
    monkeypatch.setattr(
        "morula.pipeline.run.update", lambda results, through, **options: update(results, through="measure", **options)
    )
