"""`morula cartilage train`, with its defaults, on the thin skull of a real mouse head template.

One block of slices is held out. The peer is the grey-value threshold that is best on the other slices.
"""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import MORULA, REAL_DATA, timed_command
from morula.cartilage.agreement import dice, surface_distance
from morula.images import open_planes

SCAN = REAL_DATA / "microct" / "mouse_head" / "low_res_template_UCHAR.nii.gz"
LABELS = SCAN.with_name("low_res_template_UCHAR-label.nii.gz")
SKULL = 1
HELD_OUT = range(44, 60)
"""The middle quarter of the slices that have skull in them."""


def run(quick: bool):
    if not SCAN.exists():
        return
    scan = open_planes(SCAN)
    image, truth = scan.read(), open_planes(LABELS).read() == SKULL
    held = np.isin(scan.numbers, HELD_OUT)
    level = max(range(int(image.max())), key=lambda level: dice(image[~held] > level, truth[~held]))
    bright = image[held] > level
    yield row(
        "best threshold", dice(bright, truth[held]), surface_distance(bright, truth[held], scan.voxel_size).mean_um
    )
    with tempfile.TemporaryDirectory() as folder:
        inputs = ("--images", SCAN, "--masks", LABELS, "--label", str(SKULL))
        options = ("--hold-out", f"{HELD_OUT[0]}-{HELD_OUT[-1]}", *["--steps", "50"] * quick)
        cost = timed_command(*MORULA, "cartilage", "train", "-o", folder, *inputs, *options)
        (score,) = json.loads(Path(folder, "training.json").read_text(encoding="utf-8"))["scores"]
    yield row("Morula", score["dice"], score["surface_mean_um"], cost.seconds / 60)


def row(method, overlap, distance_um, minutes=""):
    return {
        "real skull, held-out slices": method,
        "Dice": overlap,
        "mean surface distance (um)": distance_um,
        "minutes to train": minutes,
    }
