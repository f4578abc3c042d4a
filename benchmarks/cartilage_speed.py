"""`morula cartilage segment` beside the same network in stock Keras, on simulated slices of the paper's size.

Every slice is noisy tissue from edge to edge. A long scan is hard links to a few slices, so it needs no disk space.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage

from benchmarks.timing import MORULA, timed_command
from tests.cartilage.overlap import dice

SHAPE = (1792, 1280)
DISTINCT = 4
PAPER_NETWORK = ("--neighbours", "0", "--steps", "120", "--patch", "64")
VOXEL_SIZE = ("--voxel-size", "6", "6", "6")


def run(quick: bool):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_slices(folder)
        model = folder / "model"
        inputs = ("--images", folder / "images", "--masks", folder / "masks", *VOXEL_SIZE)
        timed_command(*MORULA, "cartilage", "train", "-o", model, *inputs, *PAPER_NETWORK)
        short = 12 if quick else 150
        script = Path(__file__).with_name("stock_unet.py")
        stock = timed_command(sys.executable, script, model, linked(folder, short), folder / "stock")
        stock_each = float(stock.output.split()[-1]) / short
        yield row("stock Keras", short, stock, stock.seconds, 1.0)
        for count in [short] if quick else [short, 1500]:
            output = folder / f"out-{count}"
            arguments = (linked(folder, count), "-o", output, "--model", model, *VOXEL_SIZE)
            cost = timed_command(*MORULA, "cartilage", "segment", *arguments)
            first = range(DISTINCT)
            theirs = np.array([tifffile.imread(folder / "stock" / f"slice_{z:04d}.tif") for z in first])
            assert theirs.any()
            agreement = dice(tifffile.imread(output / "mask.tif", key=first), theirs)
            yield row("Morula", count, cost, stock.seconds + (count - short) * stock_each, agreement)


def row(method, slices, cost, stock_seconds, agreement):
    """Whole commands. Stock Keras's time for a longer scan than it ran is scaled from its time for each slice."""
    return {
        "simulated 1792 x 1280": method,
        "slices": slices,
        "seconds": cost.seconds,
        "ms a slice": 1000 * cost.seconds / slices,
        "times faster": stock_seconds / cost.seconds,
        "peak GB": cost.peak_gb,
        "Dice with Keras's mask": agreement,
    }


def write_slices(folder):
    """Thin bright walls along the zero lines of a smooth random field."""
    rng = np.random.default_rng(0)
    for name in ("images", "masks"):
        (folder / name).mkdir()
    for z in range(DISTINCT):
        field = ndimage.zoom(rng.standard_normal(np.floor_divide(SHAPE, 128), np.float32), 128)
        walls = np.abs(field) < 0.05
        image = rng.normal(20_000 + 1000 * field + 12_000 * walls, 1500).astype(np.uint16)
        tifffile.imwrite(folder / "images" / f"slice_{z:04d}.tif", image)
        tifffile.imwrite(folder / "masks" / f"slice_{z:04d}.tif", walls.view(np.uint8))


def linked(folder, count):
    scan = folder / f"scan-{count}"
    if not scan.exists():
        scan.mkdir()
        for z in range(count):
            (scan / f"slice_{z:04d}.tif").hardlink_to(folder / "images" / f"slice_{z % DISTINCT:04d}.tif")
    return scan
