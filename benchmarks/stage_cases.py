"""Labelled crops for the stage benchmarks: simulated worms on the authors' timelines, and the real zebrafish."""

from pathlib import Path

import numpy as np
import pandas as pd

import morula.stage
from benchmarks.timing import REAL_DATA
from morula.images import write_planes
from morula.stage.annotations import read_annotations, save_annotations
from morula.stage.layout import ANNOTATIONS
from morula.stage.timeline import Interval, key_frames
from tests.stage.intervals import from_key_frames
from tests.stage.simulate import WormField

EGGS_IN_A_FIELD, FRAMES = 6, 192
MATCH_PX = 15
ZEBRAFISH = REAL_DATA / "zebrafish"
BOX_SCALE = 4
"""The authors' boxes are in the pixels of larger pictures."""


def worm_crops(folder: Path, name: str, every: int, seed: int) -> tuple[int, int, int]:
    """Simulate, crop and label every n-th timeline of an annotation file. Counts all, found and false eggs."""
    rows = list(read_annotations(REAL_DATA / "nematode" / f"{name}_annotations.csv").intervals.values())[::every]
    rows = [rows[at] for at in np.random.default_rng(seed).permutation(len(rows))]
    groups, fields = [rows[at : at + EGGS_IN_A_FIELD] for at in range(0, len(rows), EGGS_IN_A_FIELD)], {}
    for number, group in enumerate(groups):
        field = WormField([_timeline(row) for row in group], FRAMES, seed + number, side_um=220)
        path = folder / "movies" / name / f"{name}_A{number + 1:02d}.tif"
        write_planes(path, field, FRAMES, pixel_size=(field.pixel_um,) * 2)
        fields[path.stem] = field.centres, group
    crops, labels = morula.stage.crop(folder / "movies" / name, folder / name, interval=5), {}
    for record in crops.fields:
        centres, group = fields[record.dataset]
        for embryo, thing in record.embryos.items():
            if (distances := np.hypot(*(centres - (thing.y_px, thing.x_px)).T)).min() < MATCH_PX:
                labels[embryo] = group[distances.argmin()]
    save_annotations(folder / name / ANNOTATIONS, labels)
    return len(rows), len(labels), len(crops.embryos) - len(labels)


def _timeline(intervals: tuple[Interval, ...]) -> list[str]:
    """For every frame. Where the authors stopped labelling at the comma stage, the embryo goes on to fold."""
    keys = key_frames(intervals) | {intervals[0].stage: 0}
    if intervals[-1].stage == "comma":
        keys["fold"] = intervals[-1].end + 1
    return [stage for stage, start, end in from_key_frames(keys, FRAMES - 1) for _ in range(start, end + 1)]


def zebrafish_crops(folder: Path) -> dict:
    """Crop the real field. Gives each embryo's intervals of alive and dead, from the authors' phenotypes."""
    (field,) = morula.stage.crop(
        ZEBRAFISH / "frames", folder, pixel_size=13, embryo_size=(1250, 1250), interval=6
    ).fields
    table, labels = pd.read_csv(ZEBRAFISH / "phenotypes.csv"), {}
    for _, rows in table.groupby("id"):
        y, x = (rows[[f"tl{axis}", f"br{axis}"]].iloc[0].mean() / BOX_SCALE for axis in "yx")
        keys, dead = {"alive": 0}, rows.loc[rows["className"] == "BOOM", "LO"]
        if len(dead):
            keys["dead"] = int(np.searchsorted(field.numbers, dead.min()))
        for embryo, thing in field.embryos.items():
            if np.hypot(thing.y_px - y, thing.x_px - x) < MATCH_PX:
                labels[embryo] = from_key_frames(keys, len(field.numbers) - 1)
    return labels
