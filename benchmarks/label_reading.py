"""Full-size label frames: `morula track` beside pyklb only reading them, and our TIFFs beside tifffile's."""

import bz2
import importlib.util
import itertools
import math
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import tifffile

from benchmarks.timing import MORULA, REAL_DATA, durations, timed_command
from morula.images import Labels, open_movie, read_labels, write_labels
from morula.images.formats.klb import HEADER, KlbFrame
from morula.images.tiff import TiffFrame

LABELS = REAL_DATA / "mouse_8cell" / "labels"
VOXEL_SIZE = (2.0, 0.208, 0.208)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The fastest of some runs."""
    return min(durations(work, repeats))


def decode_every_block(path: Path) -> None:
    """The peer where pyklb, which needs a compiler, is not installed."""
    stored = path.read_bytes()
    fields = HEADER.unpack_from(stored)
    count = math.prod(-(-size // step) for size, step in zip(fields[1:6], fields[14:], strict=True))
    bounds = np.r_[0, np.frombuffer(stored, "<i8", count, HEADER.size)] + HEADER.size + 8 * count
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(bz2.decompress, (stored[start:stop] for start, stop in itertools.pairwise(bounds))))


def klb_peer() -> tuple[str, Callable[[Path], object]]:
    if importlib.util.find_spec("pyklb") is None:
        return "plain decode of every block", decode_every_block
    import pyklb

    return "pyklb", lambda path: pyklb.readfull(str(path), numthreads=os.cpu_count())


def row(job: str, ours: float, peer: str, theirs: float) -> dict[str, object]:
    return {"job": job, "data": "real", "morula_s": ours, "peer": peer, "peer_s": theirs, "times_faster": theirs / ours}


def tiff_rows(name: str, labels: Labels, folder: Path) -> list[dict[str, object]]:
    whole, ours, theirs = labels.read(), folder / "ours.tif", folder / "theirs.tif"
    options = {"compression": "zlib", "compressionargs": {"level": 1}, "maxworkers": os.cpu_count()}
    writing = seconds(lambda: write_labels(ours, labels, VOXEL_SIZE), 3)
    peer_writing = seconds(lambda: tifffile.imwrite(theirs, whole, **options))
    reading = seconds(lambda: read_labels(TiffFrame(ours)), 3)
    peer_reading = seconds(lambda: tifffile.imread(theirs, maxworkers=os.cpu_count()))
    return [
        row(f"write a TIFF frame, {name}", writing, "tifffile", peer_writing),
        row(f"read a TIFF frame, {name}", reading, "tifffile", peer_reading),
    ]


def run(quick: bool) -> list[dict[str, object]]:
    source = LABELS / ("*_0000[67]*" if quick else "*")
    files = [frame.path for frame in open_movie(source).frames.values()]
    peer, read = klb_peer()
    theirs = seconds(lambda: [read(file) is None for file in files])
    with tempfile.TemporaryDirectory() as folder:
        command = [*MORULA, "track", source, "--voxel-size", *map(str, VOXEL_SIZE), "-o"]
        # The first run after an install also compiles the tracker's loops.
        tracking = min(timed_command(*command, Path(folder) / name).seconds for name in "ab")
        reading = seconds(lambda: [read_labels(KlbFrame(file)) is None for file in files])
        rows = [
            row(f"morula track, {len(files)} KLB frames, whole command", tracking, f"{peer}, reading only", theirs),
            row(f"read {len(files)} KLB frames", reading, peer, theirs),
            *tiff_rows("8 nuclei in 81x2048x2048", read_labels(KlbFrame(files[0])), Path(folder)),
        ]
        if not quick:
            late = read_labels(TiffFrame(REAL_DATA / "blastocyst_labels" / "a374.tif")).voxels
            rows += tiff_rows(
                "a blastocyst in 80x2048x2048", Labels(late, (4, 700, 700), (80, 2048, 2048)), Path(folder)
            )
    return rows
