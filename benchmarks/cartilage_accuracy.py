"""`morula cartilage train` on the thin skull of a real mouse head template, and on the vessels of a real cortex.

One block of slices is held out. The peers are the grey-value threshold that is best on the other slices, and the same
network without neighbouring slices.
"""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import MORULA, REAL_DATA, timed_command
from morula.cartilage.agreement import surface_distance
from morula.images import open_planes
from tests.cartilage.overlap import dice

HEAD, CORTEX = REAL_DATA / "microct" / "mouse_head", REAL_DATA / "microct" / "cortex"
CASES = {
    "skull": (HEAD / "low_res_template_UCHAR.nii.gz", HEAD / "low_res_template_UCHAR-label.nii.gz", range(44, 60)),
    "vessels": (CORTEX / "image.tif", CORTEX / "labels.tif", range(60, 80)),
}
"""A scan, its labels and the held-out slices. The skull's are the middle quarter of those that have skull in them."""
LABEL = 1
NETWORKS = {"one slice": ("--neighbours", "0"), "Morula": ()}


def run(quick: bool):
    for name, (path, labels, held_out) in CASES.items():
        if not path.exists():
            continue
        scan = open_planes(path)
        image, truth = scan.read(), open_planes(labels).read() == LABEL
        if image[truth].mean() < image.mean():
            image = image.max() - image
        held = np.isin(scan.numbers, held_out)
        level = max(range(int(image.max())), key=lambda level: dice(image[~held] > level, truth[~held]))
        marked = image[held] > level
        distance = surface_distance(marked, truth[held], scan.voxel_size).mean_um
        yield row(name, "best threshold", dice(marked, truth[held]), distance)
        inputs = ("--images", path, "--masks", labels, "--label", str(LABEL))
        options = ("--hold-out", f"{held_out[0]}-{held_out[-1]}", *["--steps", "50"] * quick)
        for method, network in NETWORKS.items():
            with tempfile.TemporaryDirectory() as folder:
                cost = timed_command(*MORULA, "cartilage", "train", "-o", folder, *inputs, *options, *network)
                (score,) = json.loads(Path(folder, "training.json").read_text(encoding="utf-8"))["scores"]
            yield row(name, method, score["dice"], score["surface_mean_um"], cost.seconds / 60)


def row(name, method, overlap, distance_um, minutes=""):
    return {
        "real, held-out slices": name,
        "method": method,
        "Dice": overlap,
        "mean surface distance (um)": distance_um,
        "minutes to train": minutes,
    }
