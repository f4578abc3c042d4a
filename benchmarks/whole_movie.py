"""`morula run` on two days of full-size TIFF frames, from the images to the report. It needs Linux.

Such a movie takes 134 GB. Here each distinct frame is hard-linked to several frame numbers in a row, and only the first
of these is read from the disk. So the distinct frames are also run as a movie of their own, all from the disk.
An embryo that stands still and then jumps misleads the tracker: the long movie's lineage is wrong, and slow to find.
"""

import multiprocessing
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from benchmarks.timing import MORULA

FRAMES = 200
INTERVAL_MIN = 15
SHAPE = (80, 2048, 2048)
VOXEL_SIZE = (2.0, 0.208, 0.208)
FRAME_GB = 2 * SHAPE[0] * SHAPE[1] * SHAPE[2] / 1e9
DISTINCT = (40, 25, 20)
"""The first that the disk holds is taken."""
SPARE_GB = 8
SAMPLE_SECONDS = 0.05


def run(quick: bool) -> Iterator[dict[str, object]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        free_gb = shutil.disk_usage(folder).free / 1e9 - SPARE_GB
        distinct = next((n for n in ((2,) if quick else DISTINCT) if n * FRAME_GB < free_gb), None)
        if distinct is None:
            raise SystemExit(f"{folder} has too little room for the frames. Name another disk in TMPDIR.")
        repeats = 2 if quick else FRAMES // distinct
        # In other processes, because on Linux a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            files = list(pool.map(partial(write_frame, folder / "distinct", distinct, repeats), range(distinct)))
        (folder / "whole").mkdir()
        for t in range(distinct * repeats):
            os.link(files[t // repeats], folder / "whole" / f"t{t:03d}.tif")
        for movie, frames, interval in ("whole", distinct * repeats, 1), ("distinct", distinct, repeats):
            forget(files)
            yield {
                "data": f"simulated, {frames} x {SHAPE}, {distinct} distinct",
                **timed_run(folder / movie, folder / f"{movie}-results", interval * INTERVAL_MIN),
                "movie_gb": frames * FRAME_GB,
            }
        forget(files)
        start = time.perf_counter()
        for path in files[:5]:
            with path.open("rb") as file, Path(os.devnull).open("wb") as nowhere:
                shutil.copyfileobj(file, nowhere, 2**22)
        yield {"only reading a frame from this disk, s": (time.perf_counter() - start) / len(files[:5])}


def write_frame(folder: Path, distinct: int, repeats: int, t: int) -> Path:
    """Of an embryo that starts with 8 cells."""
    from morula.images.tiff import write_tiff
    from morula.simulate import Microscope, render, simulate_embryo

    embryo = simulate_embryo(seed=3, frames=distinct, interval=repeats * INTERVAL_MIN)
    path = folder / f"t{t:03d}.tif"
    write_tiff(path, render(embryo, t, Microscope(shape=SHAPE, voxel_size=VOXEL_SIZE)).image, VOXEL_SIZE)
    return path


def forget(files: list[Path]) -> None:
    """Take the files out of the system's page cache."""
    for path in files:
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def timed_run(movie: Path, results: Path, interval: float) -> dict[str, object]:
    """A task's seconds run from the last line of the task before, or from the start, to its own last line."""
    start = last = time.perf_counter()
    command = [*MORULA, "run", movie, "-o", results, "--interval", str(interval)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    sizes, ended = [0], threading.Event()
    threading.Thread(target=watch, args=(psutil.Process(process.pid), sizes, ended), daemon=True).start()
    tasks: dict[str, float] = {}
    output = ""
    with process.stdout:
        for line in process.stdout:
            output += line
            if step := re.match(r"([\w ]+): \d+ of \d+", line):
                column, now = f"{step[1].lower()}, s", time.perf_counter()
                tasks[column], last = tasks.get(column, 0) + now - last, now
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"morula run failed:\n{output}")
    return {
        "cells": re.search(r"Tracked (\d+) cells? to (\d+)", output).expand(r"\1 to \2"),
        **tasks,
        "total, s": time.perf_counter() - start,
        "cpu, s": usage.ru_utime + usage.ru_stime,
        "peak_gb": max(*sizes, usage.ru_maxrss * 1024) / 1e9,
        "read_from_disk_gb": usage.ru_inblock * 512 / 1e9,
    }


def watch(process: psutil.Process, sizes: list[int], ended: threading.Event) -> None:
    """Note the resident bytes of a process and all its children, again and again."""
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(psutil.Error):
            sizes.append(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
