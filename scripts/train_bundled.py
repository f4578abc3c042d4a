"""Train the bundled nucleus model from scratch. Repeat the command to resume.

DATA holds `mouse_stacks/EMBRYO/{images,labels}` (BBBC050) and `organoid_stacks/{images,labels}` (Cellos).
"""

import argparse
import json
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path

import h5py
import numpy as np

from morula.atomic import copy_file, write_text
from morula.cli.console import progress_bars
from morula.folders.records import Record
from morula.images import VoxelSize
from morula.progress import Progress, counted
from morula.segment import find_model
from morula.segment.config import Thresholds
from morula.train import recipes
from morula.train.fitting import WEIGHTS, fit_recipe, snapshot_path
from morula.train.folder import drafting
from morula.train.frames import paired_frames
from morula.train.labelled import LabelledFrame, score_model

MOUSE_VOXEL_UM = (1.75, 0.8, 0.8)
ORGANOID_VOXEL_UM = (5.0, 0.6, 0.6)
HELD_OUT_EMBRYOS = 2
SIMULATED_SHARE, MOUSE_SHARE, ORGANOID_SHARE = 0.52, 0.435, 0.045
CROWDING_POWER = 0.7
"""A mouse stack is drawn in proportion to its count of nuclei to this power: the crowded ones are the hard ones."""
SNAPSHOTS = (0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 1.0)
AVERAGED = 3
"""The weights are the mean of this many best checkpoints, each of which has quirks of its own."""
THRESHOLDS = Thresholds(prob=0.65, nms=0.3)
"""More lenient than is best for F1, because a missed nucleus costs a lineage far more than a false one."""
MOST_STEPS = 1_000_000


def stacks(folder: Path, voxel_size: VoxelSize, *, is_complete: bool) -> list[LabelledFrame]:
    frames = paired_frames(folder / "images", folder / "labels", None, voxel_size, None)
    return [replace(frame, is_complete=is_complete) for frame in frames]


def average(checkpoints: list[Path], output: Path) -> None:
    copy_file(checkpoints[0], output)
    with ExitStack() as stack:
        files, mean = [stack.enter_context(h5py.File(path)) for path in checkpoints], h5py.File(output, "r+")
        for name, layer in stack.enter_context(mean).items():
            for kind, values in layer.items():
                values[...] = np.mean([file[name][kind][...] for file in files], axis=0)


def train_bundled(data: Path, output: Path, minutes: float, progress: Progress) -> None:
    embryos = sorted((data / "mouse_stacks").iterdir())
    learnt, held = embryos[:-HELD_OUT_EMBRYOS], embryos[-HELD_OUT_EMBRYOS:]
    mouse, held_out = (
        [frame for embryo in part for frame in stacks(embryo, MOUSE_VOXEL_UM, is_complete=False)]
        for part in (learnt, held)
    )
    organoid = stacks(data / "organoid_stacks", ORGANOID_VOXEL_UM, is_complete=True)
    crowding = np.array([len(np.unique(frame.read_labels().voxels)) for frame in mouse]) ** CROWDING_POWER
    shares = [*(MOUSE_SHARE * crowding / crowding.sum()), *[ORGANOID_SHARE / len(organoid)] * len(organoid)]
    recipe = replace(
        recipes.for_simulation(None), frames=mouse + organoid, frame_shares=shares, simulated_share=SIMULATED_SHARE
    )
    with drafting(output) as draft:
        steps, seconds = fit_recipe(recipe, None, draft, MOST_STEPS, minutes, 0, progress, SNAPSHOTS)
        scores = {}
        for share in counted(SNAPSHOTS, "Choosing a checkpoint", progress):
            copy_file(snapshot_path(draft, share), draft / WEIGHTS)
            scores[share] = score_model(find_model(draft), held_out)
        best = sorted(sorted(scores, key=lambda share: scores[share].panoptic_quality)[-AVERAGED:])
        average([snapshot_path(draft, share) for share in best], draft / WEIGHTS)
        write_text(draft / "thresholds.json", THRESHOLDS.model_dump_json() + "\n")
        record = Record().model_dump() | {
            "started_from": None,
            "learnt_from": ["simulated scenes", *(f"BBBC050 {embryo.name}" for embryo in learnt), "Cellos"],
            "held_out": [f"BBBC050 {embryo.name}" for embryo in held],
            "steps": steps,
            "minutes": round(seconds / 60, 1),
            "seed": 0,
            "panoptic_quality_by_share_of_run": {share: round(s.panoptic_quality, 3) for share, s in scores.items()},
            "averaged_shares_of_run": best,
            "after": asdict(score_model(find_model(draft), held_out)),
        }
        write_text(draft / "training.json", json.dumps(record, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("output", type=Path, metavar="MODEL", help="A new folder.")
    parser.add_argument("--minutes", type=float, default=100)
    arguments = parser.parse_args()
    with progress_bars() as bars:
        train_bundled(arguments.data, arguments.output, arguments.minutes, bars)
