"""One embryo's measured lineage, and what its user has said about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from morula.analyse.specimen import cut_frames, why_no_mouse
from morula.lineage import POSITION, Lineage, Nucleus, Status
from morula.lineage.mending import is_guessed
from morula.measure.field_edges import Corners
from morula.specimen import Specimen

ICM, TE, EXCLUDE = "ICM", "TE", "exclude"
PLACE = ["z_voxel", "y_voxel", "x_voxel"]
"""The columns of the place where a fate was set. Unlike a label, it outlasts a new segmentation and a new voxel
size."""
USUAL_INTERVAL_MIN = 15.0
"""Sizes the time windows of an embryo whose interval is not known. No time is reported with it."""
WHOLE_STAGE = 7 / 8
"""A first frame with less than this share of its stage's cells is only a part of the embryo."""
EARLY_STAGES = (2, 4, 8)
"""At these cell counts, a stack often starts within several nuclei and still misses none."""
END_FRAMES = 3
"""Most of so many frames at each end of a movie decide whether it is cut there, so that one jolt does not."""


@dataclass(frozen=True, eq=False)
class FatesFile:
    """The file in which a person sets fates, and the nuclei that its rows name."""

    name: str = "fates.csv"
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The rows as the user has them, with any columns of their own."""
    nuclei: Sequence[Nucleus | None] = ()
    """The nucleus that each row now names, if any."""
    by_position: bool = False
    """Whether a row's place is a position in micrometres, as in a folder that was made from a table."""

    @property
    def overrides(self) -> dict[Nucleus, str]:
        """The fate that was set for each nucleus. Of two rows for one nucleus the later counts."""
        return {at: fate for at, fate in zip(self.nuclei, self.rows.get("fate", ()), strict=True) if at}


@dataclass(frozen=True, eq=False)
class MeasuredEmbryo:
    """One embryo to analyse. It needs only links: an analysis is left out where its columns are missing."""

    name: str
    lineage: Lineage
    interval: float | None
    """Minutes from one frame number to the next."""
    group: str | None = None
    overrides: Mapping[Nucleus, str] = field(default_factory=dict)
    """`ICM`, `TE` or `exclude`, for a nucleus's cell and its descendants."""
    start_stage: int | None = None
    """The stage of the first frame's cells, for a lineage that holds only some of the embryo's."""
    doubted_signals: tuple[str, ...] = ()
    """Shown, but not analysed."""
    failed: bool = False
    """Whether its run was judged to have failed. It then has no fates or classes, and is in no threshold or test."""
    specimen: Specimen = "auto"
    field_um: Corners | None = None
    """Two opposite corners of the images, where the nuclei are from images."""
    fates_file: FatesFile = field(default_factory=FatesFile)
    """Which `overrides` are from."""
    start_min: float | None = None
    """The time of its first frame on the user's clock."""
    align_at: int | None = None
    """The cell count at which the user wants its time to be 0."""
    neutral_stains: tuple[str, ...] = ()
    """The stains that are known to have had no say in its fates."""

    @cached_property
    def nuclei(self) -> pd.DataFrame:
        """The nuclei of cells, indexed by their rows in the lineage. A volume of two cells, or a guess, is left out."""
        nuclei = self.lineage.nuclei[self.lineage.is_cell].copy()
        if "volume_averaged_um3" in nuclei:
            nuclei["volume_um3"] = nuclei.pop("volume_averaged_um3").fillna(nuclei["volume_um3"])
        if "status" in nuclei:
            unknown = (nuclei["status"] == Status.MERGED) | is_guessed(nuclei)
            for name in {"volume_um3", "aspect_ratio", "flatness"} & set(nuclei.columns):
                nuclei[name] = nuclei[name].mask(unknown)
        return nuclei

    def has(self, *columns: str) -> bool:
        """Whether each of these columns holds a number."""
        return all(
            name in self.nuclei and self.nuclei[name].dtype.kind in "fiu" and self.nuclei[name].notna().any()
            for name in columns
        )

    @property
    def has_positions(self) -> bool:
        """Whether there is a place for any nucleus."""
        return self.has(*POSITION)

    @cached_property
    def no_mouse(self) -> str | None:
        """Why it is not taken for a mouse embryo, if it is not."""
        if self.specimen == "auto":
            return why_no_mouse(self.nuclei, self.interval, partial=self.is_partial or bool(self.cut_frames))
        return "it was said to be another specimen" if self.specimen == "other" else None

    @cached_property
    def no_neighbours(self) -> str | None:
        """Why it does not show what lies around a cell, if it does not."""
        if self.failed:
            return "The run failed, so its nuclei cannot be trusted."
        if not self.has_positions:
            return "The lineage has no positions."
        if self.is_partial:
            return "Only some of the embryo's cells are in the lineage, so it does not show what lies around them."
        if self.whole_frames.empty:
            return "The field cuts the embryo, so it does not show what lies around its cells."
        return None

    @property
    def no_inside(self) -> str | None:
        """Why it has no inner and outer cells to tell apart, if it has none."""
        return "It was not taken for a mouse embryo." if self.no_mouse and not self.failed else self.no_neighbours

    @cached_property
    def whole_frames(self) -> pd.DataFrame:
        """The frame, track and position of the nuclei in the frames that the field does not cut."""
        placed = self.nuclei.reindex(columns=["t", "track", *POSITION]).dropna()
        return placed[~placed["t"].isin(self.cut_frames)]

    @cached_property
    def cut_frames(self) -> list[int]:
        """The frames in which a part of the embryo is outside the field."""
        return [] if self.field_um is None or self.specimen == "whole-mouse" else cut_frames(self.nuclei, self.field_um)

    @property
    def ends_cut(self) -> bool:
        """Whether its last cells are not all in the field."""
        return self._mostly_cut(slice(-END_FRAMES, None))

    @property
    def is_partial(self) -> bool:
        """Whether the first frame has fewer cells than the stage that the user gave."""
        return self._first_count < WHOLE_STAGE * (self.start_stage or 0)

    @cached_property
    def has_stages(self) -> bool:
        """Whether the user or a whole mouse embryo's cell count tells the first frame's stage."""
        counted = self._first_count in EARLY_STAGES or not self._mostly_cut(slice(END_FRAMES))
        return bool(self.start_stage) or (counted and not self.no_mouse)

    @property
    def _first_count(self) -> int:
        return int((self.nuclei["t"] == self.nuclei["t"].min()).sum())

    def _mostly_cut(self, end: slice) -> bool:
        frames = self.nuclei["t"].unique()[end]
        return bool(2 * np.isin(frames, self.cut_frames).sum() > len(frames))

    @cached_property
    def signals(self) -> list[str]:
        """The names of the signals that were measured in it."""
        columns = [name for name in self.nuclei.columns if name.endswith("_mean") and self.has(name)]
        return [name.removesuffix("_mean") for name in columns if name != "histone_mean"]

    def level_column(self, signal: str) -> str:
        """The signal less its background, where that is known."""
        return f"{signal}_net" if self.has(f"{signal}_net") else f"{signal}_mean"

    @property
    def frame_min(self) -> float:
        """Minutes from one frame number to the next, for time windows only."""
        return self.interval or USUAL_INTERVAL_MIN

    @property
    def time_unit(self) -> str:
        """The ending of its columns of times."""
        return "min" if self.interval else "frames"

    @cached_property
    def step_min(self) -> float:
        """The usual minutes from one of its frames to the next, whose numbers may go in steps; for time windows."""
        return self.frame_min * (float(np.median(np.diff(self.counts.index))) if len(self.counts) > 1 else 1)

    @cached_property
    def counts(self) -> "pd.Series[int]":
        """The number of its cells in each frame."""
        return self.nuclei.groupby("t").size()

    def frames_in(self, minutes: float) -> int:
        """How many steps from frame to frame fit into this time."""
        return int(np.floor(minutes / self.frame_min + 1e-9))
