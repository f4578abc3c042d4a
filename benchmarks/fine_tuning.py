"""`morula train` on the first two frames of a real movie, scored on its other frames."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import MORULA, REAL_DATA, timed_command
from morula.evaluate.labels import LabelScore

MOVIES = {"organoid": ("2 0.26 0.26", 3 / 5), "mouse_dim": ("2 0.832 0.832", 4 / 6)}
"""The voxel size, and the share of the frames that leaves two."""


def run(quick: bool) -> Iterator[dict[str, object]]:
    for name, (voxel_size, share) in list(MOVIES.items())[: 1 if quick else None]:
        with tempfile.TemporaryDirectory() as folder:
            data = ["--images", REAL_DATA / name / "images", "--labels", REAL_DATA / name / "labels"]
            options = ["--voxel-size", *voxel_size.split(), "--hold-out", str(share), *["--steps", "100"] * quick]
            cost = timed_command(*MORULA, "train", "-o", folder, *data, *options)
            record = json.loads((Path(folder) / "training.json").read_text())
        before, after = (LabelScore(**record[when]) for when in ("before", "after"))
        yield {
            "set": f"{name} (real)",
            "frames learnt, held out": f"{len(record['learnt_from'])}, {len(record['held_out'])}",
            "F1 at IoU 0.5": f"{before.f1:.3f} to {after.f1:.3f}",
            "mean IoU": f"{before.mean_iou:.2f} to {after.mean_iou:.2f}",
            "seconds": round(cost.seconds),
            "peak GB": round(cost.peak_gb, 1),
        }
