"""How fast frames are registered, movies tracked and edits followed. All on simulated nuclei."""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from benchmarks.timing import MORULA, durations, timed_command
from morula.lineage import KEY, POSITION, Pin
from morula.register.matching import Cloud
from morula.register.movie import register
from morula.register.paper import register_pair
from morula.register.rigid import move
from morula.simulate import simulate_embryo
from morula.track import Tracker, track

COLUMNS = [*KEY, *POSITION, "volume_um3"]
RESUME = """
import sys
from morula.pipeline.detections import detections
from morula.pipeline.track import resume_tracker
from morula.results import open_results
resume_tracker(results := open_results(sys.argv[1]), detections(results))
"""


def run(quick: bool) -> Iterator[dict[str, object]]:
    yield from _registration((8,) if quick else (8, 32, 100), starts=20 if quick else 1000)
    yield from _one_movie(40 if quick else 200)
    yield from _scaling(*((10, 20) if quick else (200, 100)))


def _seconds(call: Callable[[], object], repeats: int = 1) -> float:
    return float(np.median(durations(call, repeats)))


def _registration(sizes: tuple[int, ...], starts: int) -> Iterator[dict[str, object]]:
    for cells in sizes:
        nuclei = simulate_embryo(seed=7, frames=2, start_cells=cells, tumbling=1, polar_bodies=0).lineage.nuclei
        target, source = (frame[POSITION].to_numpy(float) for _, frame in nuclei.groupby("t"))
        clouds = [Cloud(points, np.median(KDTree(points).query(points, [2])[0])) for points in (target, source)]
        ours = register(clouds).poses[1]
        start = time.perf_counter()
        theirs, _ = register_pair(source, target, starts=starts)
        peer, seconds = time.perf_counter() - start, _seconds(partial(register, clouds), 20)
        yield {
            "a tumbled pair of frames (simulated)": f"{cells} nuclei",
            "Morula, ms": 1000 * seconds,
            f"pycpd, {starts} starts, ms": round(1000 * peer),
            "times faster": round(peer / seconds),
            "they differ by, um": np.linalg.norm(move(ours, source) - move(theirs, source), axis=1).mean().round(2),
        }


def _one_movie(frames: int) -> Iterator[dict[str, object]]:
    nuclei = simulate_embryo(seed=7, frames=frames, interval=13.5).lineage.nuclei[COLUMNS]
    tracking = track(nuclei)
    late = nuclei[nuclei.t == frames - 10]
    keys = [(int(t), int(label)) for t, label in nuclei.loc[[late.index[0], late.index[-1] + 1], KEY].to_numpy()]
    jobs = {
        "register and track": partial(track, nuclei),
        "re-solve after deleting a nucleus": lambda: Tracker(nuclei, tracking).update(nuclei.drop(late.index[0])),
        "re-solve after pinning a link": lambda: Tracker(nuclei, tracking).update(nuclei, [Pin("link", tuple(keys))]),
    }
    seconds = {name: _seconds(job, 3) for name, job in jobs.items()}
    with tempfile.TemporaryDirectory() as folder:
        table, results = Path(folder) / "nuclei.csv", Path(folder) / "results"
        nuclei.to_csv(table, index=False)
        seconds["`morula track`, with start-up"] = timed_command(*MORULA, "track", table, "-o", results).seconds
        seconds["resume from the folder, with start-up"] = timed_command(sys.executable, "-c", RESUME, results).seconds
    movie = f"{frames} frames, up to {nuclei.groupby('t').size().max()} nuclei (simulated)"
    for name, taken in seconds.items():
        yield {movie: name, "seconds": taken}


def _scaling(frames: int, cells: int) -> Iterator[dict[str, object]]:
    first = None
    for size in (frames, cells), (10 * frames, cells), (frames, 10 * cells):
        nuclei = jostling(*size)
        seconds = _seconds(partial(track, nuclei))
        tracemalloc.start()
        found = track(nuclei).lineage.nuclei
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        first = first or (seconds, megabytes)
        yield {
            "frames x nuclei (simulated)": "{} x {}".format(*size),
            "seconds": seconds,
            "MB allocated": round(megabytes),
            "times the time": round(seconds / first[0], 1),
            "times the memory": round(megabytes / first[1], 1),
            "links right": (found.parent_label == found.label).sum() / (found.t > 0).sum(),
        }


def jostling(frames: int, cells: int) -> pd.DataFrame:
    """A ball of cells, as restless as a blastocyst's, that turns a little in each frame. A cell keeps its label."""
    rng = np.random.default_rng(0)
    side = int(np.cbrt(cells)) + 2
    grid = np.mgrid[-side:side, -side:side, -side:side].reshape(3, -1).T + rng.uniform(-0.2, 0.2, (8 * side**3, 3))
    home = 14 * grid[np.argsort(np.linalg.norm(grid, axis=1))[:cells]]
    offset, turn, tables = np.zeros_like(home), Rotation.identity(), []
    for t in range(frames):
        offset = 0.8 * offset + 1.1 * rng.standard_t(5, home.shape)
        turn = Rotation.from_rotvec(rng.normal(0, 3, 3), degrees=True) * turn
        table = pd.DataFrame(turn.apply(home + offset), columns=POSITION)
        tables.append(table.assign(t=t, label=np.arange(cells) + 1, volume_um3=rng.lognormal(6.3, 0.1, cells)))
    return pd.concat(tables, ignore_index=True)
