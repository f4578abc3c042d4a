"""`morula cartilage compare`: how well two masks of one scan agree."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from morula.cartilage.agreement import dice_of, same_orientation, slice_counts, surface_distance
from morula.cartilage.morphometry.distribution import histograms, spearman
from morula.cartilage.morphometry.folder import HISTOGRAM, REPORT, SLICES, SUMMARY, ComparisonRecord
from morula.cartilage.morphometry.mask_input import MaskInput, open_mask
from morula.cartilage.morphometry.pages import score_rows, write_comparison_page
from morula.cartilage.morphometry.thickness_map import ThicknessMap, input_notes, measurable
from morula.errors import MorulaError
from morula.folders.lock import holding
from morula.folders.outputs import renewing
from morula.images import VoxelSize
from morula.images.calibration import chosen_voxel_size, same_size
from morula.mentions import option
from morula.progress import Progress, silent
from morula.tables import write_table
from morula.words import sides

ROLES = ("mask", "truth")


@dataclass(frozen=True)
class MaskComparison:
    """What `compare` found."""

    folder: Path
    scores: Mapping[str, float]
    """The columns of `summary.csv`."""
    slices: pd.DataFrame
    notes: Sequence[str]

    def lines(self) -> list[str]:
        """What to tell the user."""
        return [
            *(f"{name}: {value}".replace("µ", "u") for name, value, _ in score_rows(self.scores)),
            *(f"Note: {note}" for note in self.notes),
            f"Open {self.folder / REPORT} in a browser. {SLICES} has the Dice of each slice.",
        ]


def compare(
    mask: str | Path,
    truth: str | Path,
    output: str | Path,
    *,
    voxel_size: VoxelSize | None = None,
    labels: Sequence[int] = (),
    truth_labels: Sequence[int] = (),
    progress: Progress = silent,
) -> MaskComparison:
    """Compare two masks of one scan: by Dice and, where the voxel size is known, by surface and wall thickness."""
    ours, true, folder = open_mask(mask), open_mask(truth), Path(output)
    size = _common_grid(ours, true, voxel_size)
    paths, values = [str(each.path.resolve()) for each in (ours, true)], [list(labels), list(truth_labels)]
    record = ComparisonRecord(masks=paths, labels=values, voxel_size_um=size)
    record.check_folder(folder, [ours, true])
    with holding(folder):
        masks = ours.read(labels, "labels", progress), true.read(truth_labels, "truth_labels", progress)
        counts = slice_counts(*masks)
        slices = pd.DataFrame(counts, columns=["shared_voxels", "mask_voxels", "truth_voxels"])
        slices.insert(0, "slice", true.numbers)
        slices.insert(1, "dice", dice_of(*counts.T))
        occupied = slices.loc[counts.sum(axis=1) > 0, "dice"]
        scores = {"dice": float(dice_of(*counts.sum(axis=0)))}
        scores["median_slice_dice"] = float(occupied.median()) if len(occupied) else math.nan
        notes, table = input_notes([ours, true], size), None
        measured: dict[str, ThicknessMap] = {}
        if size is None:
            notes.append(
                f"Give {option('voxel_size')} as z, y and x, in micrometres, to compare surfaces and wall thickness "
                "too."
            )
        elif unfit := [each for each, voxels in zip((ours, true), masks, strict=True) if not measurable(voxels)]:
            notes.append(f"{unfit[0].path} is empty or has no background, so it has no surface and no thickness.")
        else:
            scores |= {f"surface_{name}": value for name, value in asdict(surface_distance(*masks, size)).items()}
            measured = {role: ThicknessMap.of(each, size, progress) for role, each in zip(ROLES, masks, strict=True)}
            table = histograms([each.distribution for each in measured.values()], [f"{role}_" for role in ROLES])
            scores["spearman"], scores["spearman_p"] = spearman(table["mask_voxels"], table["truth_voxels"])
            for role, each in measured.items():
                scores |= {f"{role}_{name}": value for name, value in asdict(each.distribution.statistics()).items()}
                notes += each.doubts(f"The {role}")
        with renewing(folder, record, record.OUTPUTS):
            write_table(folder / SLICES, slices)
            write_table(folder / SUMMARY, pd.DataFrame([{"mask": ours.name, "truth": true.name, **scores}]))
            if table is not None:
                write_table(folder / HISTOGRAM, table)
            write_comparison_page(folder, (ours.name, true.name), scores, slices, measured, table, notes)
    return MaskComparison(folder, scores, slices, notes)


def _common_grid(ours: MaskInput, true: MaskInput, given: VoxelSize | None) -> VoxelSize | None:
    """The voxel size, if it is known. Refuse masks whose voxels are not the same places."""
    remedy = "Compare masks of one scan, saved on its own grid."
    if ours.shape != true.shape:
        raise MorulaError(f"{ours.path} has {sides(ours.shape)} voxels and {true.path} {sides(true.shape)}. {remedy}")
    if ours.affine is not None and true.affine is not None and not same_orientation(ours.affine, true.affine):
        raise MorulaError(f"{ours.path} is stored in another orientation than {true.path}. {remedy}")
    # Programs count slices from 0 or from 1; numbers further apart are other slices.
    if min(len(ours.files), len(true.files)) > 1 and np.abs(np.subtract(ours.numbers, true.numbers)).max() > 1:
        raise MorulaError(
            f"{ours.path} has the slices {ours.numbers[0]} to {ours.numbers[-1]} and {true.path} "
            f"{true.numbers[0]} to {true.numbers[-1]}. Give the same slices of both, numbered alike."
        )
    stated = [each.voxel_size for each in (true, ours) if each.voxel_size]
    if not given and not stated:
        return None
    if not given and not same_size(stated[0], stated[-1]):
        raise MorulaError(
            f"{ours.path} states voxels of {sides(stated[-1])} um and {true.path} of {sides(stated[0])}. Give the "
            f"right size with {option('voxel_size')}."
        )
    return chosen_voxel_size(given, stated[0] if stated else None, true.path)
