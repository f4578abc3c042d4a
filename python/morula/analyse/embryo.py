"""One embryo's measured lineage, and what its user has said about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from morula.lineage import POSITION, Lineage, Nucleus, Status

ICM, TE, EXCLUDE = "ICM", "TE", "exclude"
PLACE = ["z_voxel", "y_voxel", "x_voxel"]
"""Where in its frame a fate was set by hand. Unlike a label, it outlasts a new segmentation and a new voxel size."""
USUAL_INTERVAL_MIN = 15.0
"""Sizes the time windows of an embryo whose interval is not known. No time is reported with it."""


@dataclass(frozen=True, eq=False)
class Embryo:
    """Only the lineage's links are needed. Each analysis is left out where the columns that it needs are."""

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

    @cached_property
    def nuclei(self) -> pd.DataFrame:
        """The nuclei of cells, indexed by their rows in the lineage. A volume that covers two cells is left out."""
        nuclei = self.lineage.nuclei[self.lineage.is_cell].copy()
        if "volume_averaged_um3" in nuclei:
            nuclei["volume_um3"] = nuclei.pop("volume_averaged_um3").fillna(nuclei["volume_um3"])
        if "status" in nuclei:
            merged = nuclei["status"] == Status.MERGED
            for name in {"volume_um3", "aspect_ratio", "flatness"} & set(nuclei.columns):
                nuclei[name] = nuclei[name].mask(merged)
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
    def signals(self) -> list[str]:
        """Their names."""
        columns = [name for name in self.nuclei.columns if name.endswith("_mean") and self.has(name)]
        return [name.removesuffix("_mean") for name in columns if name != "histone_mean"]

    def level_column(self, signal: str) -> str:
        """The signal less its background, where that is known."""
        return f"{signal}_net" if self.has(f"{signal}_net") else f"{signal}_mean"

    def frames_in(self, minutes: float) -> int:
        """How many steps from frame to frame fit into this time."""
        return int(np.floor(minutes / (self.interval or USUAL_INTERVAL_MIN) + 1e-9))
