"""Wall thickness: its error on known shapes, and the whole command beside Fiji's Local Thickness and PoreSpy.

Fiji is that of `FIJI_DIR`. PoreSpy needs the LGPL's `edt`, so it is no dependency: install it apart, and name its
Python in `PORESPY_PYTHON`. A peer that is absent is left out.
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import thickness_masks as masks
from benchmarks import thickness_peers
from benchmarks.timing import MORULA, REAL_DATA, timed_command
from tests.cartilage.morphometry import shapes

PATIENCE = 4
"""A peer is stopped after so many times Morula's time."""
STOPPED = "stopped"
FULL, HALF, SMALL = (700, 1000, 600), (350, 500, 300), (140, 200, 120)
THICKNESSES = (3, 4, 7, 10, 15)


def run(quick: bool) -> Iterator[dict[str, object]]:
    yield from _accuracy(quick)
    fields = {"thin walls (simulated)": masks.walls}
    if masks.COCHLEA.exists():
        fields["bat cochlea (real, enlarged)"] = masks.cochlea
    with tempfile.TemporaryDirectory() as folder:
        # Numba compiles on a user's first run alone.
        list(_speed("first run", masks.blob(), (20, 20, 20), Path(folder), {}))
        for name, field in fields.items():
            yield from _speed(name, field(), SMALL if quick else FULL, Path(folder), _peers())
        yield from _speed("solid lump (simulated)", masks.blob(), SMALL if quick else HALF, Path(folder), {})


def _accuracy(quick: bool) -> Iterator[dict[str, object]]:
    for kind in ("plate", "cylinder", "shell"):
        cases = [errors for size in THICKNESSES[: 1 if quick else None] for errors in shapes.errors_of(kind, size)]
        medians = [float(np.median(errors)) for errors in cases]
        yield {
            "shape (simulated)": kind,
            "cases": len(cases),
            "median error, least (voxels)": min(medians),
            "greatest": max(medians),
            "voxels within one (%)": 100 * float(np.mean(np.abs(np.concatenate(cases)) <= 1)),
        }
    if masks.COCHLEA.exists():
        ours = shapes.measured(part := shapes.cochlea_part(REAL_DATA))
        for name, other in zip(("Morula's", "twice the radius"), shapes.brute_force(part), strict=True):
            yield {
                "brute force on the bat cochlea (real), by definition": name,
                "voxels": int(part.sum()),
                "largest difference (voxels)": float(np.abs(ours - other).max()),
            }


def _speed(
    name: str, field: np.ndarray, shape: tuple[int, int, int], folder: Path, peers: dict[str, tuple[str, str]]
) -> Iterator[dict[str, object]]:
    masks.write_mask(mask := folder / "mask.tif", field, shape)
    ours = timed_command(*MORULA, "cartilage", "thickness", mask, "-o", folder / "out", "--voxel-size", "6", "6", "6")
    costs = {"Morula, with mesh and report": ours}
    limit = f'timeout --foreground {PATIENCE * ours.seconds:.0f} "$@"; s=$?; [ $s = 124 ] && echo {STOPPED} || exit $s'
    for title, (python, peer) in peers.items():
        job = python, thickness_peers.__file__, peer, mask, folder / "peer.tif"
        costs[title] = timed_command("sh", "-c", limit, "sh", *job)
    for title, cost in costs.items():
        stopped = cost.output.rstrip().endswith(STOPPED)
        yield {
            "mask": f"{name}, {' x '.join(map(str, shape))}",
            "program": title,
            "seconds": f"{'over ' * stopped}{cost.seconds:.1f}",
            "times Morula's": f"{'over ' * stopped}{cost.seconds / ours.seconds:.1f}",
            "peak GB": cost.peak_gb,
        }


def _peers() -> dict[str, tuple[str, str]]:
    peers = {"Fiji's Local Thickness (exact)": (sys.executable, "fiji")} if thickness_peers.fiji_jars() else {}
    if python := os.environ.get("PORESPY_PYTHON"):
        peers["PoreSpy, every radius (exact)"] = python, "porespy-exact"
        peers["PoreSpy's default (whole radii, not exact)"] = python, "porespy"
    return peers
