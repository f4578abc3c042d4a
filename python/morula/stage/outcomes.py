"""Tables of what became of embryos: for each frame, each embryo, each well and each condition."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.stage.decoding import Probabilities
from morula.stage.layout import EmbryoId
from morula.stage.novelty import is_novel
from morula.stage.stages import Stages
from morula.stage.timeline import FrameStages, intervals_of, key_frames

Z_95 = 1.959964
"""95% of a normal distribution lies within so many standard deviations."""
OUTCOME_FRAMES = 10
"""The confidence in an outcome is the mean over this many last frames, or over all of the last stage if fewer."""
SHARES = ["outcome", "count", "embryos", "share", "low_95", "high_95"]


@dataclass(frozen=True)
class StagedEmbryo:
    """One embryo, with the stage of each of its frames."""

    embryo: EmbryoId
    well: str
    condition: str
    numbers: Sequence[int]
    """Each frame's number in the microscope's files."""
    minutes: NDArray[np.float64]
    """Each frame's time since the first; NaN where the interval is unknown."""
    probabilities: Probabilities
    labels: FrameStages
    """Each frame's stage, as its place in the model's stages `with_unknown`."""
    novelty: NDArray[np.float32]
    """Each frame's novelty. Above 1, the frame is unlike the training's."""

    @property
    def is_unknown(self) -> bool:
        return is_novel(self.novelty)

    @property
    def confidence(self) -> Probabilities:
        """The network's own probability for the stage that each frame was given; NaN if that is unknown."""
        if self.is_unknown:
            return np.full(len(self.labels), np.nan, np.float32)
        return self.probabilities[np.arange(len(self.labels)), self.labels]


def frame_table(staged: Sequence[StagedEmbryo], stages: Stages) -> pd.DataFrame:
    """A row for each frame of each embryo."""
    names, chances = np.array(stages.with_unknown().names), [f"p_{name}" for name in stages.names]
    columns = ["embryo", "t", "source_frame", "time_min", "stage", "confidence", *chances, "novelty"]
    tables = []
    for each in staged:
        own = (str(each.embryo), range(len(each.labels)), each.numbers, each.minutes, names[each.labels])
        values = np.column_stack([each.confidence, each.probabilities, each.novelty]).astype(float).round(3)
        tables.append(pd.DataFrame(dict(zip(columns, (*own, *values.T), strict=True))))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def outcome_table(staged: Sequence[StagedEmbryo], stages: Stages) -> pd.DataFrame:
    """A row for each embryo. The stage that it is in when the movie starts has no starting time."""
    entered = [name for name in stages.names if any(after == name for _, after in stages.steps)]
    columns = ["embryo", "dataset_id", "fov_id", "well", "condition", "first_stage", "outcome", "confidence"]
    columns += [f"{name}_{unit}" for unit in ("t", "min") for name in entered]
    rows = []
    for each in staged:
        intervals = intervals_of(each.labels, stages)
        last = each.confidence[intervals[-1].start :][-OUTCOME_FRAMES:]
        own = (str(each.embryo), *each.embryo[:2], each.well, each.condition, intervals[0].stage, intervals[-1].stage)
        row = dict(zip(columns, (*own, round(float(last.mean()), 3)), strict=False))
        for name, t in key_frames(intervals[1:]).items():
            row |= {f"{name}_t": t, f"{name}_min": each.minutes[t]}
        rows.append(row)
    return pd.DataFrame(rows, columns=columns)


def by_well(outcomes: pd.DataFrame, stages: Stages) -> pd.DataFrame:
    """Each outcome's share in each well. A field whose well is unknown stands for itself."""
    rows = []
    for key, group in _with_wells(outcomes).groupby(["dataset_id", "well", "condition"], sort=False):
        rows += [(*key, *_share(group, name)) for name in stages.names]
    return pd.DataFrame(rows, columns=["dataset_id", "well", "condition", *SHARES])


def by_condition(outcomes: pd.DataFrame, stages: Stages) -> pd.DataFrame:
    """Each outcome's share in each condition."""
    rows = []
    for condition, group in _with_wells(outcomes).groupby("condition", sort=False):
        wells = group.groupby(["dataset_id", "well"]).ngroups
        rows += [(condition, wells, *_share(group, name)) for name in stages.names]
    return pd.DataFrame(rows, columns=["condition", "wells", *SHARES])


def share_interval(counts: NDArray[np.int64], totals: NDArray[np.int64]) -> tuple[float, float]:
    """Wilson's 95% interval of the pooled share, from each well's count and total.

    Where wells differ by more than chance, their embryos count as fewer (the design effect of a cluster sample).
    """
    size, wells = float(totals.sum()), len(totals)
    share = float(counts.sum()) / size
    if wells > 1 and 0 < share < 1:
        variance = wells / (wells - 1) * float(np.sum((counts - share * totals) ** 2)) / size**2
        size /= max(1.0, variance / (share * (1 - share) / size))
    pull = Z_95**2 / size
    middle, half = (share + pull / 2) / (1 + pull), (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    return max(0.0, middle - half), min(1.0, middle + half)


def _with_wells(outcomes: pd.DataFrame) -> pd.DataFrame:
    wells = [well or f"fov{fov}" for well, fov in zip(outcomes["well"], outcomes["fov_id"], strict=True)]
    unnamed = "no condition" if any(outcomes["condition"]) else "all"
    return outcomes.assign(well=wells, condition=[condition or unnamed for condition in outcomes["condition"]])


def _share(group: pd.DataFrame, outcome: str) -> tuple[object, ...]:
    has = (group["outcome"] == outcome).to_numpy()
    wells = np.unique((group["dataset_id"] + "/" + group["well"]).to_numpy(str), return_inverse=True)[1]
    low, high = share_interval(np.bincount(wells, has).astype(np.int64), np.bincount(wells))
    return outcome, int(has.sum()), len(has), round(has.mean(), 4), round(low, 4), round(high, 4)
