"""Decoding a noisy KLB, and reading a scan's slices, against what a script would use."""

import bz2
import tempfile
import time
from pathlib import Path

import nibabel
import numpy as np
import tifffile

from morula.images import open_planes, write_planes
from morula.images.formats.klb import KlbFrame
from tests.images.klb_files import WRITTEN_BLOCK, write_klb


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def row(task, ours, peer_name, peer):
    mine, theirs = cpu_seconds(ours), cpu_seconds(peer)
    figures = {"core s": round(mine, 3), "peer": peer_name, "peer core s": round(theirs, 3)}
    return {"task": task, "data": "simulated", **figures, "times as fast": round(theirs / mine, 1)}


def run(quick: bool):
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        voxels = random.normal(110, 4, (8 if quick else 32, 960, 960)).round().astype(np.uint16)
        write_klb(folder / "a.klb", voxels)
        block = bz2.compress(voxels[tuple(map(slice, WRITTEN_BLOCK))].tobytes())
        blocks = [block] * (voxels.size // np.prod(WRITTEN_BLOCK))
        task = f"camera noise, {voxels.size / 1e6:.0f} M voxels of KLB"
        yield row(task, KlbFrame(folder / "a.klb").read, "libbz2", lambda: list(map(bz2.decompress, blocks)))

        plane, count = random.normal(60, 5, (1280, 1792)).astype(np.uint8), 10 if quick else 40
        for name in ("a.nii.gz", "a.tif"):
            write_planes(folder / name, [plane] * count, count)
        scan, stack = open_planes(folder / "a.nii.gz"), open_planes(folder / "a.tif")
        theirs = nibabel.load(folder / "a.nii.gz").dataobj
        yield row(f"{count} slices of NIfTI", scan.read, "nibabel", lambda: np.asarray(theirs))
        yield row(f"{count} slices of TIFF", stack.read, "tifffile", lambda: tifffile.imread(folder / "a.tif"))
