"""The nuclei of a movie as arrays: the nodes of the graph in which the tracker chooses links.

Their order depends on neither label numbers nor the table's row order.
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter
from scipy.spatial import KDTree

from morula.arrays import Bools, Floats
from morula.lineage import KEY, POSITION, Nucleus
from morula.lineage.pauses import find_pauses

NONE = -1
"""The row that stands for no nucleus."""
NEIGHBOURS = 8
"""How many of its nearest others each nucleus knows: about the cells that touch its own."""
MERGE_NEIGHBOURS = 2
"""How many of those it may share a label with in another frame."""
SPACING_FRAMES = 9
"""The spacing is a running median over this many frames."""
LONE_SPACING_UM = 30.0
"""The spacing of a movie that never has two nuclei: that of an early mouse embryo."""
RADIUS = 0.275
"""A nucleus's radius in spacings, for a table without volumes."""
SQUARED_RADIUS_PER_VARIANCE = 5
"""A solid ellipsoid's squared radius along an axis, over the variance of its voxels along it."""
TOUCHING = 0.35
"""Labels touch where `Nodes.touching` is greater. It is about exp(-1), the value at a distance of one reach."""
SPARE = "spare_probability"
"""The column that holds the network's probability for a spare candidate, and is empty for any other nucleus."""
COVARIANCE_MATRIX = ["zz_um2", "zy_um2", "zx_um2", "zy_um2", "yy_um2", "yx_um2", "zx_um2", "yx_um2", "xx_um2"]


def in_order(nuclei: pd.DataFrame) -> pd.DataFrame:
    """The table sorted by frame and position."""
    return nuclei.sort_values(["t", *POSITION, "label"], ignore_index=True)


class Nodes:
    """Arrays with a row for each nucleus. A `frame` counts only the frames that have nuclei."""

    def __init__(self, table: pd.DataFrame) -> None:
        """`table` is `in_order` and not empty."""
        self.table = table
        self.size = len(table)
        self.times, self.frame = np.unique(table["t"].to_numpy(np.int64), return_inverse=True)
        self.frames = len(self.times)
        self.bounds = np.searchsorted(self.frame, np.arange(self.frames + 1))
        self.spare: Bools = table[SPARE].notna().to_numpy() if SPARE in table else np.zeros(self.size, bool)
        """Candidates that the lineage may take or leave. They are nobody's neighbours, and are not counted."""
        self.counts = np.bincount(self.frame[~self.spare])
        usual_interval = np.median(np.diff(self.times)) if self.frames > 1 else 1
        self.clock: Floats = (self.times[self.frame] - self.times[0]) / usual_interval
        """Time in usual intervals, which runs on through empty and missing frames."""
        self.pauses: Bools = np.isin(self.times, find_pauses(table["t"])["last_t"])
        """Whether a pause follows each frame."""
        self.position = table[POSITION].to_numpy(float)
        self.log_volume = self._log_of("volume_um3")
        self.log_brightness = self._log_of("brightness")

        self.neighbours = np.full((self.size, NEIGHBOURS), NONE)
        self.distances = np.full((self.size, NEIGHBOURS), np.inf)
        spacing = np.full(self.frames, np.inf)
        for frame in range(self.frames):
            rows = self.rows(frame)
            spare, accepted = self.spare[rows], rows.start + np.flatnonzero(~self.spare[rows])
            distance, found = KDTree(self.position[accepted]).query(self.position[rows], NEIGHBOURS + 1)
            others = np.arange(NEIGHBOURS) + ~spare[:, None]  # An accepted nucleus finds itself first.
            self.distances[rows] = np.take_along_axis(np.asarray(distance), others, 1)
            self.neighbours[rows] = np.r_[accepted, NONE][np.take_along_axis(np.asarray(found), others, 1)]
            spacing[frame] = np.median(self.distances[accepted, 0])
        known = np.flatnonzero(np.isfinite(spacing) & (spacing > 0))
        self.frame_spacing: Floats = np.full(self.frames, LONE_SPACING_UM)
        if len(known):
            smooth = median_filter(spacing[known], SPACING_FRAMES, mode="mirror")
            self.frame_spacing = np.interp(np.arange(self.frames), known, smooth)
        self.spacing = self.frame_spacing[self.frame]
        """The usual distance from a nucleus to the nearest other, in micrometres: the tracker's unit of length."""

    def rows(self, frame: int) -> slice:
        return slice(int(self.bounds[frame]), int(self.bounds[frame + 1]))

    def usual(self, values: Floats) -> Floats:
        """For each nucleus, the median of its frame and of those around."""
        medians = pd.Series(values).mask(self.spare).groupby(self.frame).median().to_numpy()
        return np.asarray(median_filter(medians, SPACING_FRAMES, mode="mirror")[self.frame], float)

    @cached_property
    def radius(self) -> Floats:
        """The radius of a ball of the nucleus's volume, in micrometres; without volumes, a share of the spacing."""
        if self.log_volume is None:
            return RADIUS * self.spacing
        return np.asarray(np.cbrt(np.exp(self.log_volume) * 3 / (4 * np.pi)))

    @cached_property
    def reach(self) -> Floats:
        """For each nucleus and its two nearest neighbours, the distance within which they could be one label."""
        other = self.neighbours[:, :MERGE_NEIGHBOURS]
        reach: Floats = self.radius[:, None] + self.radius[other]
        if self.covariance is not None:  # The pieces of a flat nucleus lie further apart than balls would.
            towards = (self.position[other] - self.position[:, None]) / (
                self.distances[:, :MERGE_NEIGHBOURS, None] + 1e-9
            )
            ends = self.covariance[:, None], self.covariance[other]
            variances = np.array([(towards[:, :, None] @ end @ towards[..., None])[..., 0, 0] for end in ends])
            reach = np.maximum(reach, np.sqrt(SQUARED_RADIUS_PER_VARIANCE * variances.clip(0)).sum(0))
        return reach

    @cached_property
    def touching(self) -> Floats:
        """exp(-(distance / reach)^4): 1 for a neighbour that is well within reach, and 0 for one well beyond it."""
        return np.asarray(np.exp(-((self.distances[:, :MERGE_NEIGHBOURS] / self.reach) ** 4)) * ~self.spare[:, None])

    @cached_property
    def keys(self) -> list[Nucleus]:
        return list(zip(*(self.table[column].tolist() for column in KEY), strict=True))

    @cached_property
    def row_of(self) -> dict[Nucleus, int]:
        return {key: row for row, key in enumerate(self.keys)}

    @cached_property
    def covariance(self) -> Floats | None:
        """Each nucleus's 3x3 voxel covariance in square micrometres, if the table has them all."""
        if not set(COVARIANCE_MATRIX) <= set(self.table):
            return None
        values = self.table[COVARIANCE_MATRIX].to_numpy(float, na_value=np.nan).reshape(-1, 3, 3)
        return values if np.isfinite(values).all() else None

    def _log_of(self, column: str) -> Floats | None:
        """A column's logarithms, or None if most are missing. Missing values, and any up to 0, take the median."""
        if column not in self.table:
            return None
        values = self.table[column].to_numpy(float, na_value=np.nan)
        usable = np.isfinite(values) & (values > 0)
        if usable.mean() < 0.5:
            return None
        return np.log(np.where(usable, values, np.median(values[usable])))
